//! Alpha testing that looks the same at every size.
//!
//! A mip level averages alpha, and testing that average is not the same as averaging the tests: a net
//! that covers 44% of its card falls wholly below a cutoff of a half, and vanishes. So the test is made
//! first. Alpha becomes the share of each texel that passes it, which mips do average rightly.

use std::collections::HashMap;

use image::RgbaImage;
use rayon::prelude::*;

use super::mesh::{Alpha, Mesh};

/// Changes each textured cut-out material to [`Alpha::Coverage`], unless its vertices' alpha varies.
pub fn to_coverage(mesh: &mut Mesh) {
    let mut cutoffs = vec![None; mesh.materials.len()];
    for part in &mesh.parts {
        if let Alpha::CutOut(cutoff) = mesh.materials[part.material].alpha {
            let mut alphas = mesh.corners(part).map(|vertex| vertex.color[3]);
            let only = alphas.next().filter(|&first| alphas.all(|alpha| alpha == first));
            cutoffs[part.material] = only.map(|alpha| cutoff * 65535.0 / f32::from(alpha));
        }
    }
    // An image can hold the answer to one test. Opaque materials do not read its alpha at all.
    let mut tests: HashMap<usize, Option<f32>> = HashMap::new();
    for (material, cutoff) in mesh.materials.iter().zip(cutoffs).filter(|(it, _)| it.alpha != Alpha::Ignore) {
        if let Some(image) = material.image {
            tests.entry(image).and_modify(|test| *test = test.filter(|_| *test == cutoff)).or_insert(cutoff);
        }
    }
    for (image, cutoff) in tests.into_iter().filter_map(|(image, cutoff)| Some((image, cutoff?))) {
        apply_test(&mut mesh.images[image], cutoff);
        let users = mesh.materials.iter_mut().filter(|it| it.image == Some(image) && it.alpha != Alpha::Ignore);
        users.for_each(|material| material.alpha = Alpha::Coverage);
    }
}

/// Dividing by the slope leaves the outline where it was, to a fraction of a texel, at an alpha of a half.
fn apply_test(image: &mut RgbaImage, cutoff: f32) {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let alphas: Vec<u8> = image.pixels().map(|pixel| pixel[3]).collect();
    let cutoff = cutoff * 255.0;
    image.par_chunks_mut(4 * width).enumerate().for_each(|(y, row)| {
        for (x, pixel) in row.chunks_mut(4).enumerate() {
            let around = [
                (x.saturating_sub(1), y),
                ((x + 1).min(width - 1), y),
                (x, y.saturating_sub(1)),
                (x, (y + 1).min(height - 1)),
            ];
            let above = f32::from(pixel[3]) - cutoff;
            // The outline runs only between texels on different sides of the cutoff.
            let neighbours = around.iter().map(|&(x, y)| alphas[y * width + x]);
            let across = neighbours.filter(|&alpha| (f32::from(alpha) >= cutoff) != (above >= 0.0));
            let slope = across.map(|alpha| alpha.abs_diff(pixel[3])).max();
            let share = slope.map_or(f32::from(above >= 0.0), |slope| 0.5 + above / f32::from(slope));
            pixel[3] = (share * 255.0).round() as u8;
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn where_every_texel_passes_the_surface_is_solid() {
        let mut random = fastrand::Rng::with_seed(9);
        for (alphas, cutoff) in [(128..=255, 0.5), (0..=255, 0.0)] {
            let mut image = RgbaImage::from_fn(16, 16, |_, _| [0, 0, 0, random.u8(alphas.clone())].into());
            apply_test(&mut image, cutoff);
            assert!(image.pixels().all(|pixel| pixel[3] == 255));
        }
    }

    #[test]
    fn each_texel_stays_on_its_side_of_the_cutoff() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..50 {
            let before = RgbaImage::from_fn(random.u32(1..20), 7, |_, _| [0, 0, 0, random.u8(..)].into());
            let (mut after, level) = (before.clone(), random.u8(..255));
            apply_test(&mut after, (f32::from(level) + 0.5) / 255.0);
            assert!(after.pixels().zip(before.pixels()).all(|(now, was)| (now[3] >= 128) == (was[3] > level)));
        }
    }
}
