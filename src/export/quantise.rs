//! Choosing a few colours to stand for many pixels.

use anyhow::{Context, Result};
use glam::{DVec4, IVec3, U8Vec3};
use quantette::color_map::{IndexedColorMap, NearestNeighborColorMap};
use quantette::deps::palette::Srgb;
use quantette::kmeans::{Kmeans, KmeansOptions};
use quantette::wu::{BinnerU8x3, WuU8x3};
use quantette::{PaletteBuf, PaletteSize};

/// Up to so many distinct colours, every pixel is counted.
const FEW: usize = 10_000;

/// A colour's place in a table of them all. Like colours share a page of memory, so most pages are
/// never touched.
pub fn slot([r, g, b]: [u8; 3]) -> usize {
    let bits = u32::from_le_bytes([r, g, b, 0]);
    let gather = |nibbles: u32| (nibbles & 0xF) | (nibbles >> 4 & 0xF0) | (nibbles >> 8 & 0xF00);
    (gather(bits >> 4) << 12 | gather(bits)) as usize
}

pub fn nearest_of(colors: &[[u8; 3]]) -> Result<NearestNeighborColorMap<Srgb<u8>, u8, 3>> {
    let colors = PaletteBuf::new(colors.iter().map(|&color| color.into()).collect());
    Ok(NearestNeighborColorMap::new(colors.ok().context("the palette is empty")?))
}

/// What is known of the pixels so far.
pub struct Census {
    samples: Vec<Srgb<u8>>,
    /// Each distinct colour and its pixels, until there are more than [`FEW`].
    counts: Vec<([u8; 3], usize)>,
    /// For every colour, one more than its place in `counts`; or 0.
    places: Vec<u16>,
}

impl Census {
    pub fn new() -> Self {
        Self { samples: Vec::new(), counts: Vec::new(), places: vec![0; 1 << 24] }
    }

    pub fn sample(&mut self, colors: impl Iterator<Item = [u8; 3]>) {
        self.samples.extend(colors.map(Srgb::from));
    }

    pub fn count(&mut self, colors: impl Iterator<Item = [u8; 3]>) {
        for color in colors {
            if self.counts.len() > FEW {
                return;
            }
            let place = &mut self.places[slot(color)];
            if *place == 0 {
                self.counts.push((color, 0));
                *place = self.counts.len() as u16;
            }
            self.counts[usize::from(*place) - 1].1 += 1;
        }
    }

    /// At most `room` colours, which is at most 256.
    pub fn choose(&self, room: usize) -> Result<Vec<[u8; 3]>> {
        if self.counts.len() <= room {
            return Ok(self.counts.iter().map(|&(color, _)| color).collect());
        }
        // Wu's method cannot part colours closer than its bins, such as a fine ramp's.
        if self.counts.len() <= FEW || self.samples.is_empty() {
            return (0..3).try_fold(self.worst_served(room), |colors, _| self.centred(&colors));
        }
        let wu = WuU8x3::run_slice(&self.samples, BinnerU8x3::<32, 32, 32>::new())?;
        let rough = wu.palette(PaletteSize::try_from(room as u16)?);
        let refined = Kmeans::run_slice(&self.samples, rough, KmeansOptions::new().max_samples(10_000))?;
        Ok(refined.into_palette().into_iter().map(Into::into).collect())
    }

    /// Picks in turn the colour whose pixels are, in all, furthest from those picked so far.
    fn worst_served(&self, room: usize) -> Vec<[u8; 3]> {
        let point = |color| U8Vec3::from(color).as_ivec3();
        let mut errors: Vec<_> = self.counts.iter().map(|&(_, count)| count << 18).collect();
        let pick = || {
            let ((picked, _), _) = self.counts.iter().zip(&errors).max_by_key(|(_, error)| **error)?;
            for (&(color, count), error) in self.counts.iter().zip(&mut errors) {
                *error = (*error).min(count * IVec3::distance_squared(point(color), point(*picked)) as usize);
            }
            Some(*picked)
        };
        std::iter::from_fn(pick).take(room).collect()
    }

    /// Moves each colour to the mean of the pixels that it stands for: one step of k-means.
    fn centred(&self, colors: &[[u8; 3]]) -> Result<Vec<[u8; 3]>> {
        let (search, mut sums) = (nearest_of(colors)?, vec![DVec4::ZERO; colors.len()]);
        for &(color, count) in &self.counts {
            let weighted = U8Vec3::from(color).as_dvec3().extend(1.0) * count as f64;
            sums[usize::from(search.palette_index(&color.into()))] += weighted;
        }
        Ok(sums
            .iter()
            .filter(|sum| sum.w > 0.0)
            .map(|sum| (sum.truncate() / sum.w).round().as_u8vec3().into())
            .collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_common_colour_is_kept_exactly_and_a_fine_ramp_is_followed_within_a_level() {
        let ramp = (0..400_u32).map(|step| [(step / 2) as u8, step.div_ceil(2) as u8, 7]);
        let mut census = Census::new();
        census.count(ramp.clone().chain([[99, 101, 8]; 50]));
        let colors = census.choose(254).unwrap();
        let is_near = |a: &[u8; 3], b: [u8; 3]| a.iter().zip(b).all(|(a, b)| a.abs_diff(b) <= 1);
        assert!(colors.len() <= 254 && colors.contains(&[99, 101, 8]));
        assert!(ramp.into_iter().all(|wanted| colors.iter().any(|color| is_near(color, wanted))));
    }
}
