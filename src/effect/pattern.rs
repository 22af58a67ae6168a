//! The built-in masks. Each is a function of position, so it fills a volume as well as an image.

use fastnoise_lite::{CellularDistanceFunction, CellularReturnType, FastNoiseLite, FractalType, NoiseType};
use glam::{UVec3, Vec3};
use rayon::prelude::*;

use super::choice;

choice! {
    /// A built-in mask.
    pub enum Pattern {
        /// Soft fractal noise
        Clouds,
        /// Round holes that grow until only a web is left
        Voronoi,
        /// Square blocks in random order
        Pixels,
    }
}

impl Pattern {
    /// The values on a grid of `size` texels, row by row, from 0 to 65,535. A depth of 1 is an
    /// image. `scale` multiplies the number of features along the grid's longest side.
    pub fn generate(self, seed: u32, size: [u32; 3], scale: f32) -> Vec<u16> {
        let size = UVec3::from(size);
        let flat = size.z == 1;
        let noise = self.noise(seed, flat);
        let step = scale / size.max_element() as f32;
        let read = |at: Vec3| if flat { noise.get_noise_2d(at.x, at.y) } else { noise.get_noise_3d(at.x, at.y, at.z) };
        let value = |at: Vec3| match self {
            Self::Clouds => 0.5 + 0.56 * read(at),
            Self::Voronoi => 1.0 + read(at),
            // Value noise is a plain random number at each whole coordinate.
            Self::Pixels => 0.5 + 0.5 * read((at * if flat { 24.0 } else { 16.0 }).floor()),
        };

        let mut values = vec![0; size.element_product() as usize];
        values.par_chunks_mut(size.x.max(1) as usize).enumerate().for_each(|(row, values)| {
            for (x, out) in (0..).zip(values) {
                let texel = UVec3::new(x, row as u32 % size.y, row as u32 / size.y);
                *out = (value((texel.as_vec3() + 0.5) * step) * 65535.0) as u16;
            }
        });
        values
    }

    fn noise(self, seed: u32, flat: bool) -> FastNoiseLite {
        // An octave adds 1 to the seed, so neighbouring seeds would share octaves if not spread out.
        let mut noise = FastNoiseLite::with_seed(fastrand::Rng::with_seed(seed.into()).i32(0..1 << 30));
        let (kind, frequency) = match self {
            Self::Clouds => {
                noise.set_fractal_type(Some(FractalType::FBm));
                noise.set_fractal_octaves(Some(if flat { 5 } else { 4 }));
                noise.set_fractal_gain(Some(0.46));
                noise.set_fractal_lacunarity(Some(2.1));
                (NoiseType::OpenSimplex2, 1.9)
            }
            Self::Voronoi => {
                noise.set_cellular_distance_function(Some(CellularDistanceFunction::Euclidean));
                noise.set_cellular_return_type(Some(CellularReturnType::Distance2Div));
                (NoiseType::Cellular, 5.0)
            }
            Self::Pixels => (NoiseType::Value, 1.0),
        };
        noise.set_noise_type(Some(kind));
        noise.set_frequency(Some(frequency));
        noise
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn a_seed_gives_one_mask_and_another_seed_another() {
        for pattern in Pattern::VARIANTS {
            for size in [[48, 32, 1], [16, 16, 16]] {
                let mask = pattern.generate(7, size, 1.0);
                assert_eq!(mask, pattern.generate(7, size, 1.0));
                assert_ne!(mask, pattern.generate(8, size, 1.0));
                assert!(mask.iter().max().unwrap() - mask.iter().min().unwrap() > 30_000, "{pattern} is too flat");
            }
        }
    }
}
