//! Colour for transparent texels.
//!
//! Editors save them as black, and filtering mixes that black into the visible texels beside them:
//! a dark fringe. Giving each the colour of what is near it cures that and changes nothing visible.

use image::{Rgba, RgbaImage};
use rayon::prelude::*;

/// Gives each wholly transparent texel the colour of the visible ones nearest to it.
pub fn bleed(image: &mut RgbaImage) {
    let (width, height) = image.dimensions();
    if width * height <= 1 || image.pixels().all(|pixel| pixel[3] > 0) {
        return;
    }
    // A half-size copy, in which a texel is visible if any of the 4×4 round it is. Its own holes
    // are filled in the same way, and it then fills ours.
    let mut half = RgbaImage::new(width.div_ceil(2), height.div_ceil(2));
    let row_bytes = half.width() as usize * 4;
    half.par_chunks_mut(row_bytes).enumerate().for_each(|(y, row)| {
        let around = |middle: u32, side: u32| (middle * 2).saturating_sub(1)..(middle * 2 + 3).min(side);
        for (x, out) in (0..).zip(row.as_chunks_mut::<4>().0) {
            let mut sum = [0; 4];
            for y in around(y as u32, height) {
                for x in around(x, width) {
                    let [r, g, b, a] = image[(x, y)].0.map(u32::from);
                    sum = [sum[0] + r * a, sum[1] + g * a, sum[2] + b * a, sum[3] + a];
                }
            }
            let [r, g, b, a] = sum.map(|total| (total + sum[3] / 2).checked_div(sum[3]).unwrap_or(0) as u8);
            *out = [r, g, b, a];
        }
    });
    bleed(&mut half);
    for (x, y, pixel) in image.enumerate_pixels_mut().filter(|(_, _, pixel)| pixel[3] == 0) {
        let [r, g, b, _] = half[(x / 2, y / 2)].0;
        *pixel = Rgba([r, g, b, 0]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_transparent_texels_change_and_they_take_the_visible_colour() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..50 {
            let mut image = RgbaImage::new(random.u32(1..40), random.u32(1..40));
            for _ in 0..3 {
                let at = (random.u32(..image.width()), random.u32(..image.height()));
                image[at] = Rgba([200, 90, 30, random.u8(1..)]);
            }
            let before = image.clone();
            bleed(&mut image);
            assert!(image.pixels().zip(before.pixels()).all(|(now, was)| now.0 == [200, 90, 30, was[3]]));
        }
    }
}
