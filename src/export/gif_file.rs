//! GIF. An opaque film stores only what changed in each frame. A transparent one cannot, since a
//! pixel can be cleared only by clearing its whole frame, so each frame is stored whole and then
//! wiped.

use std::io::Write;

use anyhow::Result;
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use image::RgbaImage;

use super::Film;
use super::palette::{CLEAR, Palette, is_solid};
use crate::Shot;

pub fn write(
    file: impl Write,
    frames: impl Iterator<Item = RgbaImage>,
    shot: &Shot,
    film: &Film,
    mut palette: Palette,
) -> Result<()> {
    let [width, height] = shot.size.map(|side| side as u16);
    let mut colors = palette.colors.clone();
    colors.resize(256, colors[0]);
    let mut encoder = Encoder::new(file, width, height, colors.as_flattened())?;
    if film.looping {
        encoder.set_repeat(Repeat::Infinite)?;
    }
    let wiped = shot.is_see_through() && !is_solid(shot.background.0);
    let mut last = RgbaImage::default();
    let mut shown = vec![CLEAR; usize::from(width) * usize::from(height)];
    let mut changes = shown.clone();

    for (image, delay) in frames.zip(delays(film.seconds, film.moments.len())) {
        let (pixels, before) = (image.as_chunks::<4>().0, last.as_chunks::<4>().0);
        for (start, row) in (0..).step_by(64).zip(pixels.chunks(64)) {
            let range = start..start + row.len();
            if before.get(range.clone()) != Some(row) {
                for ((&pixel, shown), change) in row.iter().zip(&mut shown[range.clone()]).zip(&mut changes[range]) {
                    let index = if is_solid(pixel) { palette.nearest(pixel) } else { CLEAR };
                    *change = if index == *shown { CLEAR } else { index };
                    *shown = index;
                }
            } else {
                changes[range].fill(CLEAR);
            }
        }
        let dispose = if wiped { DisposalMethod::Background } else { DisposalMethod::Keep };
        let frame = crop(if wiped { &shown } else { &changes }, width.into());
        encoder.write_frame(&Frame { delay, dispose, transparent: Some(CLEAR), ..frame })?;
        last = image;
    }
    encoder.into_inner()?;
    Ok(())
}

/// The smallest rectangle that holds every index but [`CLEAR`], or one pixel if there is none.
fn crop(indices: &[u8], width: usize) -> Frame<'static> {
    let drawn = |index: &u8| *index != CLEAR;
    let spans = indices
        .chunks(width)
        .enumerate()
        .filter_map(|(y, row)| Some([row.iter().position(drawn)?, y, row.iter().rposition(drawn)?, y]));
    let [left, top, right, bottom] =
        spans.reduce(|a, b| [a[0].min(b[0]), a[1], a[2].max(b[2]), b[3]]).unwrap_or_default();
    let rows: Vec<_> = (top..=bottom).map(|y| &indices[y * width + left..=y * width + right]).collect();
    let [left, top, width, height] = [left, top, right - left + 1, bottom - top + 1].map(|value| value as u16);
    Frame { left, top, width, height, buffer: rows.concat().into(), ..Frame::default() }
}

/// Whole hundredths of a second. Each frame ends at the hundredth nearest to its true end, so
/// the rounding never adds up.
fn delays(seconds: f64, count: usize) -> impl Iterator<Item = u16> {
    let total = (seconds * 100.0).round().max(2.0 * count as f64);
    let end = move |frame: usize| (total * frame as f64 / count as f64).round();
    (0..count).map(move |frame| (end(frame + 1) - end(frame)) as u16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_are_at_least_two_hundredths_and_add_up_to_the_length() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..200 {
            let hundredths = random.u32(4..3000);
            let delays: Vec<_> =
                delays(f64::from(hundredths) / 100.0, random.usize(1..=hundredths as usize / 2)).collect();
            assert!(delays.iter().all(|&delay| delay >= 2));
            assert_eq!(delays.into_iter().map(u32::from).sum::<u32>(), hundredths);
        }
    }
}
