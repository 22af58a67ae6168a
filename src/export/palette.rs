//! A GIF's colours. One palette serves the whole film, so that nothing flickers, and it is drawn
//! from a few frames first, so that no more than a few are ever held.

use anyhow::{Context, Result};
use quantette::color_map::{IndexedColorMap, NearestNeighborColorMap};
use quantette::deps::palette::Srgb;
use quantette::kmeans::{Kmeans, KmeansOptions};
use quantette::wu::{BinnerU8x3, WuU8x3};
use quantette::{PaletteBuf, PaletteSize};

use crate::{Moment, Renderer, Shot};

/// The index that shows what is underneath.
pub const CLEAR: u8 = 255;

/// One bit of alpha: a pixel is there if at least half of it is.
pub fn is_solid(pixel: [u8; 4]) -> bool {
    pixel[3] >= 128
}

pub struct Palette {
    pub colors: Vec<[u8; 3]>,
    search: NearestNeighborColorMap<Srgb<u8>, u8, 3>,
    /// For each bin, one more than its index; or 0 until it is first asked for.
    found: Vec<u8>,
}

impl Palette {
    pub fn of_film(renderer: &mut Renderer, shot: &Shot, moments: &[Moment]) -> Result<Self> {
        let last = moments.len() - 1;
        // Small frames are cheap, and each has few colours to offer.
        let gaps = (200_000 / (shot.size[0] as usize * shot.size[1] as usize)).clamp(3, 15);
        let mut picks: Vec<_> = (0..=gaps).map(|gap| last * gap / gaps).collect();
        picks.dedup();
        let mut samples = Vec::new();
        renderer.render_each(
            picks.into_iter().map(|index| Shot { moment: moments[index], ..shot.clone() }),
            |frame| {
                let pixels = frame.image.as_chunks::<4>().0.iter().step_by((frame.image.len() / 4 / 40_000) | 1);
                samples.extend(
                    pixels
                        .filter(|pixel| is_solid(**pixel) && **pixel != shot.background.0)
                        .map(|&[r, g, b, _]| [r, g, b]),
                );
                anyhow::Ok(())
            },
        )?;
        let [r, g, b, _] = shot.background.0;
        Self::new(&samples, [r, g, b])
    }

    /// The `background` is kept exactly, since it is often meant to match a page.
    fn new(samples: &[[u8; 3]], background: [u8; 3]) -> Result<Self> {
        let room = usize::from(CLEAR) - 1;
        let mut distinct = std::collections::BTreeSet::new();
        let few = samples.iter().all(|color| !distinct.insert(*color) || distinct.len() <= room);
        let mut colors: Vec<[u8; 3]> = if few {
            distinct.into_iter().collect()
        } else {
            let samples: Vec<_> = samples.iter().map(|&color| Srgb::from(color)).collect();
            let size = PaletteSize::try_from(room as u16)?;
            // Wu's method cannot part colours closer than its bins, such as a faint halo's. K-means can.
            let mut rough = WuU8x3::run_slice(&samples, BinnerU8x3::<32, 32, 32>::new())?.palette(size).into_vec();
            let spare = room - rough.len();
            rough.extend(samples.iter().step_by(samples.len() / room).take(spare));
            let rough = PaletteBuf::new(rough).ok().context("the palette is empty")?;
            let refined = Kmeans::run_slice(&samples, rough, KmeansOptions::new().max_samples(10_000))?;
            refined.into_palette().into_iter().map(Into::into).collect()
        };
        colors.insert(0, background);
        let buffer = PaletteBuf::new(colors.iter().map(|&color| Srgb::from(color)).collect())
            .ok()
            .context("the palette is empty")?;
        let mut found = vec![0; 1 << 21];
        // Backwards, so that the background has the last word on its own bin.
        for (index, &color) in colors.iter().enumerate().rev() {
            found[bin(color)] = index as u8 + 1;
        }
        Ok(Self { colors, search: NearestNeighborColorMap::new(buffer), found })
    }

    /// The index that stands for `pixel`.
    pub fn index(&mut self, pixel @ [r, g, b, _]: [u8; 4]) -> u8 {
        if !is_solid(pixel) {
            return CLEAR;
        }
        let found = &mut self.found[bin([r, g, b])];
        if *found == 0 {
            *found = self.search.palette_index(&Srgb::new(r, g, b)) + 1;
        }
        *found - 1
    }
}

/// Colours that agree in their top seven bits share one search of the palette.
fn bin([r, g, b]: [u8; 3]) -> usize {
    usize::from(r >> 1) << 14 | usize::from(g >> 1) << 7 | usize::from(b >> 1)
}
