//! Translucency in a GIF, whose pixels are either there or not.
//!
//! Where the subject is translucent for good, as a ghost or smoke is, an ordered dither keeps that share
//! of its pixels. The pattern is fixed to the frame, so it does not crawl. Antialiased edges and the
//! glow are left to round: dithered, they would only look frayed.

use image::RgbaImage;

/// For each pixel, the least alpha at which it is shown.
pub struct Dither(Vec<u8>);

impl Dither {
    /// From the `whole` subject, whose edges may fade over `edge` pixels. `None` if no area of it is translucent.
    pub fn of(whole: &RgbaImage, edge: usize) -> Option<Self> {
        let width = whole.width() as usize;
        let is_clear_or_solid: Vec<_> = whole.pixels().map(|pixel| !(4..240).contains(&pixel[3])).collect();
        let radius = edge.div_ceil(2);
        // An opening: what is wider than an edge, grown back to its own size.
        let inner: Vec<_> = grown(&is_clear_or_solid, width, radius).into_iter().map(|near| !near).collect();
        let least =
            |(index, is_dithered): (usize, bool)| if is_dithered { bayer(index % width, index / width) } else { 128 };
        inner.contains(&true).then(|| Self(grown(&inner, width, radius).into_iter().enumerate().map(least).collect()))
    }

    /// Makes every pixel clear or solid.
    pub fn apply(&self, frame: &mut RgbaImage) {
        for (pixel, &least) in frame.pixels_mut().zip(&self.0) {
            pixel[3] = if pixel[3] >= least { u8::MAX } else { 0 };
        }
    }
}

/// An 8×8 Bayer matrix, from 2 to 254.
fn bayer(x: usize, y: usize) -> u8 {
    let rank = (0..3).fold(0, |rank, bit| rank << 2 | ((x ^ y) >> bit & 1) << 1 | y >> bit & 1);
    4 * rank as u8 + 2
}

/// Whether each pixel is within a square's `radius` of one that is set.
fn grown(set: &[bool], width: usize, radius: usize) -> Vec<bool> {
    let height = set.len() / width;
    let mut grown = set.to_vec();
    for (lines, next_line, length, step) in [(height, width, width, 1), (width, 1, height, width)] {
        let before = grown.clone();
        for start in (0..lines).map(|line| line * next_line) {
            // How many are set in a window that slides along the line.
            let is_set = |at: usize| usize::from(at < length && before[start + at * step]);
            let mut count: usize = (0..radius).map(is_set).sum();
            for at in 0..length {
                count += is_set(at + radius);
                grown[start + at * step] = count > 0;
                count -= at.checked_sub(radius).map_or(0, is_set);
            }
        }
    }
    grown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_translucent_area_keeps_its_share_of_pixels_and_a_soft_edge_is_not_dithered() {
        for alpha in (4..240).step_by(7) {
            let mut image = RgbaImage::from_pixel(16, 16, [0, 0, 0, alpha].into());
            Dither::of(&image, 3).unwrap().apply(&mut image);
            assert!(image.pixels().filter(|pixel| pixel[3] > 0).count().abs_diff(alpha.into()) <= 2);
        }
        let edge = RgbaImage::from_fn(16, 16, |x, _| [0, 0, 0, (x.saturating_sub(6) * 64).min(255) as u8].into());
        assert!(Dither::of(&edge, 3).is_none());
    }

    #[test]
    fn growing_agrees_with_looking_at_every_neighbour() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let (width, height, radius) = (random.usize(1..12), random.usize(1..12), random.usize(..5));
            let set: Vec<_> = (0..width * height).map(|_| random.u8(..20) == 0).collect();
            let is_near =
                |a: usize, b: usize| (a % width).abs_diff(b % width).max((a / width).abs_diff(b / width)) <= radius;
            let expected = (0..set.len()).map(|a| (0..set.len()).any(|b| set[b] && is_near(a, b)));
            assert!(expected.eq(grown(&set, width, radius)));
        }
    }
}
