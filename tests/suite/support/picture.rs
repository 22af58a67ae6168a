//! Comparing pictures, with the tolerance of tests/reference/README.md.

use std::path::Path;

use image::RgbaImage;

use super::repository;

/// A picture in tests/reference/.
pub fn reference(name: &str) -> RgbaImage {
    image::open(repository("tests/reference").join(name)).unwrap_or_else(|error| panic!("{name}: {error}")).into_rgba8()
}

/// How far apart two pictures are, by each pixel's worst channel, alpha included.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    /// The share of pixels that are more than 2 levels off.
    pub over_2: f64,
    /// The share of pixels that are more than 8 levels off.
    pub over_8: f64,
}

impl Difference {
    /// Pictures of different sizes differ everywhere.
    pub fn between(one: &RgbaImage, other: &RgbaImage) -> Self {
        if one.dimensions() != other.dimensions() {
            return Self { over_2: 1.0, over_8: 1.0 };
        }
        let share_over = |levels| {
            let pairs = one.pixels().zip(other.pixels());
            let off = pairs.filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > levels));
            off.count() as f64 / one.pixels().len() as f64
        };
        Self { over_2: share_over(2), over_8: share_over(8) }
    }

    /// Whether it is no more than two correct renderers may differ by.
    pub fn is_match(self) -> bool {
        self.over_2 <= 0.015 && self.over_8 <= 0.005
    }
}

/// Fails unless the pictures match, and then keeps `actual` under target/tmp/ to be looked at.
#[track_caller]
pub fn assert_matches(actual: &RgbaImage, expected: &RgbaImage, name: &str) {
    let difference = Difference::between(actual, expected);
    if !difference.is_match() {
        let file = format!("{}.png", name.replace(|letter: char| !letter.is_alphanumeric(), "-"));
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(file);
        actual.save(&kept).unwrap();
        let sizes = (actual.dimensions(), expected.dimensions());
        panic!("{name} does not match: {difference:?}, sizes {sizes:?}. See {}", kept.display());
    }
}

#[test]
fn the_tolerance_ends_exactly_where_the_readme_says() {
    let with = |pixels, levels| {
        let off = RgbaImage::from_fn(1000, 1, |x, _| [0, if x < pixels { levels } else { 0 }, 0, 0].into());
        Difference::between(&off, &RgbaImage::new(1000, 1)).is_match()
    };
    assert!(with(1000, 2) && with(15, 8) && with(5, 255));
    assert!(!with(16, 3) && !with(6, 9));
}
