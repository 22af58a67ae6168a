//! The untimed run: what a case draws, and how much work that is.

use image::RgbaImage;

use crate::render::{Counts, Report};

/// Pixels this many levels apart, or fewer, count as the same.
pub const SAME_LEVELS: u8 = 2;

/// One case's counts, beside those of `discard`. What the device cannot count is `None`.
pub struct Census {
    pub report: Report,
    pub samples_passed: Option<u64>,
    pub fragments_rasterised: Option<u64>,
    pub overdraw: Option<f64>,
    pub scene_overdraw: Option<f64>,
    pub pixels_differing: u64,
}

impl Census {
    pub fn of(case: &Counts, discard: &Counts) -> Self {
        // Always over the pixels that `discard` covers: `cells` skips some, and that is its saving.
        let covered = Some(discard.pixels_rasterised).filter(|&pixels| pixels > 0);
        let overdraw = |counts: &Counts| Some(counts.fragments_rasterised? as f64 / covered? as f64);
        Self {
            report: case.frame.report.clone(),
            samples_passed: case.samples_passed,
            fragments_rasterised: case.fragments_rasterised,
            overdraw: overdraw(case),
            scene_overdraw: overdraw(discard),
            pixels_differing: pixels_differing(&case.frame.image, &discard.frame.image),
        }
    }
}

fn pixels_differing(one: &RgbaImage, other: &RgbaImage) -> u64 {
    let pairs = one.pixels().zip(other.pixels());
    pairs.filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > SAME_LEVELS)).count() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pixel_differs_from_three_levels_in_any_channel() {
        let off = RgbaImage::from_raw(3, 1, vec![2, 2, 2, 2, 0, 0, 0, 3, 9, 9, 0, 0]).unwrap();
        assert_eq!(pixels_differing(&off, &RgbaImage::new(3, 1)), 2);
    }
}
