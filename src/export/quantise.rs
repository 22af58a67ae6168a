//! Choosing a few colours to stand for many pixels.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use quantette::color_map::NearestNeighborColorMap;
use quantette::deps::palette::Srgb;
use quantette::kmeans::{Kmeans, KmeansOptions};
use quantette::wu::{BinnerU8x3, WuU8x3};
use quantette::{PaletteBuf, PaletteSize};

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
    /// How many colours may be chosen: at most 256.
    room: usize,
    samples: Vec<Srgb<u8>>,
    /// Every colour seen, until there are too many to keep exactly.
    distinct: BTreeSet<[u8; 3]>,
}

impl Census {
    pub fn new(room: usize) -> Self {
        Self { room, samples: Vec::new(), distinct: BTreeSet::new() }
    }

    pub fn sample(&mut self, colors: impl Iterator<Item = [u8; 3]>) {
        self.samples.extend(colors.map(Srgb::from));
    }

    pub fn count(&mut self, colors: impl Iterator<Item = [u8; 3]>) {
        let mut last = None;
        for color in colors.filter(|&color| last.replace(color) != Some(color)) {
            if self.distinct.len() > self.room {
                return;
            }
            self.distinct.insert(color);
        }
    }

    pub fn choose(&self) -> Result<Vec<[u8; 3]>> {
        if self.distinct.len() <= self.room || self.samples.is_empty() {
            return Ok(self.distinct.iter().copied().take(self.room).collect());
        }
        let wu = WuU8x3::run_slice(&self.samples, BinnerU8x3::<32, 32, 32>::new())?;
        let mut seeds = wu.palette(PaletteSize::try_from(self.room as u16)?).into_vec();
        // Wu's method cannot part colours closer than its bins, such as a fine ramp's. Pixels fill the room that it leaves.
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..16 * self.room {
            let color = self.samples[random.usize(..self.samples.len())];
            if seeds.len() < self.room && !seeds.contains(&color) {
                seeds.push(color);
            }
        }
        let seeds = PaletteBuf::new(seeds).ok().context("the palette is empty")?;
        let refined = Kmeans::run_slice(&self.samples, seeds, KmeansOptions::new().max_samples(10_000))?;
        Ok(refined.into_palette().into_iter().map(Into::into).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_common_colour_is_kept_exactly_and_a_fine_ramp_is_followed_within_a_level() {
        let ramp = (0..400_u32).map(|step| [(step / 2) as u8, step.div_ceil(2) as u8, 7]);
        let mut census = Census::new(254);
        census.count(ramp.clone().chain([[99, 101, 8]; 50]));
        census.sample(ramp.clone().chain([[99, 101, 8]; 50]));
        let colors = census.choose().unwrap();
        let is_near = |a: &[u8; 3], b: [u8; 3]| a.iter().zip(b).all(|(a, b)| a.abs_diff(b) <= 1);
        assert!(colors.len() <= 254 && colors.contains(&[99, 101, 8]));
        assert!(ramp.into_iter().all(|wanted| colors.iter().any(|color| is_near(color, wanted))));
    }
}
