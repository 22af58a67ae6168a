//! ICC profiles: what a picture's numbers mean. We draw in sRGB, so a picture with another profile is converted.

use image::{DynamicImage, RgbImage, RgbaImage};
use moxcms::{CmsError, ColorProfile, DataColorSpace, Layout, TransformExecutor, TransformOptions};
use rayon::prelude::*;

/// The picture in sRGB, or `None` if it is that already. A CMYK file's `inks` are asked for only if its profile is CMYK.
pub fn to_srgb(
    image: &DynamicImage,
    icc: &[u8],
    inks: impl FnOnce() -> Option<RgbaImage>,
) -> Result<Option<DynamicImage>, CmsError> {
    let (profile, srgb, options) =
        (ColorProfile::new_from_slice(icc)?, ColorProfile::new_srgb(), TransformOptions::default());
    let (width, height) = (image.width(), image.height());
    let from = |layout, to| profile.create_transform_8bit(layout, &srgb, to, options);
    Ok(match profile.color_space {
        DataColorSpace::Rgb if is_srgb(&*from(Layout::Rgb, Layout::Rgb)?)? => None,
        DataColorSpace::Rgb if image.color().bytes_per_pixel() > image.color().channel_count() => {
            let transform = profile.create_transform_16bit(Layout::Rgba, &srgb, Layout::Rgba, options)?;
            image::ImageBuffer::from_raw(width, height, convert(&*transform, &image.to_rgba16(), 4, 4)?)
                .map(DynamicImage::ImageRgba16)
        }
        DataColorSpace::Rgb => {
            let pixels = convert(&*from(Layout::Rgba, Layout::Rgba)?, &image.to_rgba8(), 4, 4)?;
            RgbaImage::from_raw(width, height, pixels).map(Into::into)
        }
        DataColorSpace::Gray if !image.color().has_color() => {
            let pixels = convert(&*from(Layout::GrayAlpha, Layout::Rgba)?, &image.to_luma_alpha8(), 2, 4)?;
            RgbaImage::from_raw(width, height, pixels).map(Into::into)
        }
        // The crate's name for any four channels is `Rgba`.
        DataColorSpace::Cmyk => match inks() {
            Some(inks) => RgbImage::from_raw(width, height, convert(&*from(Layout::Rgba, Layout::Rgb)?, &inks, 4, 3)?)
                .map(Into::into),
            None => None,
        },
        // A profile for another kind of picture was left behind by some conversion, and says nothing of this one.
        _ => None,
    })
}

/// Most profiles are one of sRGB's many copies. Converting by one would only add rounding.
fn is_srgb(transform: &(dyn TransformExecutor<u8> + Send + Sync)) -> Result<bool, CmsError> {
    let levels = [30, 90, 160, 230];
    let colors: Vec<u8> =
        (0..64).flat_map(|index| [index % 4, index / 4 % 4, index / 16].map(|at| levels[at])).collect();
    Ok(convert(transform, &colors, 3, 3)?.iter().zip(&colors).all(|(now, was)| now.abs_diff(*was) <= 1))
}

/// Transforms pixels of `from` channels into pixels of `to`.
fn convert<T: Copy + Default + Send + Sync>(
    transform: &(dyn TransformExecutor<T> + Send + Sync),
    samples: &[T],
    from: usize,
    to: usize,
) -> Result<Vec<T>, CmsError> {
    const PIXELS: usize = 1 << 14;
    let mut converted = vec![T::default(); samples.len() / from * to];
    let chunks = samples.par_chunks(PIXELS * from).zip(converted.par_chunks_mut(PIXELS * to));
    chunks.try_for_each(|(source, destination)| transform.transform(source, destination))?;
    Ok(converted)
}
