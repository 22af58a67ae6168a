//! Image files, as people really have them. The content decides the format, not the name.

use std::io::Cursor;
use std::path::Path;

use image::codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder};
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::Sources;
use crate::error::{Error, Result};

/// Refuses an image, frame or sheet past the limits. The reason follows "it is".
pub fn check_size(width: u64, height: u64) -> Result<(), String> {
    let limit = match () {
        _ if width == 0 || height == 0 => "it needs at least one pixel",
        _ if width.max(height) > 16_384 => "the limit is 16384 pixels a side",
        _ if width * height > 128 << 20 => "the limit is 128 megapixels",
        _ => return Ok(()),
    };
    Err(format!("{width}×{height}, and {limit}"))
}

impl Sources {
    /// Reads a PNG, JPEG, WebP, GIF, BMP, TGA or TIFF, turned upright, at its own bit depth.
    pub fn image(&mut self, path: impl AsRef<Path>) -> Result<DynamicImage> {
        let path = path.as_ref();
        let bytes = self.read(path)?;
        // TGA has no signature, so it alone goes by its name.
        let format = image::guess_format(&bytes).ok().or((super::extension(path) == "tga").then_some(ImageFormat::Tga));
        let image = decode(&bytes, format).map_err(|reason| Error::file(path, reason))?;
        if is_animated(&bytes, format) {
            self.notes.push(format!("{} is animated; its first frame is used", path.display()));
        }
        Ok(image)
    }
}

pub(super) fn decode(bytes: &[u8], format: Option<ImageFormat>) -> Result<DynamicImage, String> {
    let format = format
        .filter(ImageFormat::reading_enabled)
        .ok_or("it is not a PNG, JPEG, WebP, GIF, BMP, TGA or TIFF image")?;
    let explain = |error| match error {
        ImageError::Unsupported(error) => format!("{error}. Save it as a PNG"),
        other => format!("it is damaged or cut off ({})", other.to_string().trim()),
    };
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    // Enough for the largest image that we allow, as RGBA floats.
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(5 << 29);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    check_size(width.into(), height.into()).map_err(|reason| format!("it is {reason}"))?;
    if format == ImageFormat::Jpeg && !jpeg_is_whole(bytes) {
        return Err("it is damaged or cut off (the JPEG has no end marker)".into());
    }
    let orientation = decoder.orientation().map_err(explain)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(explain)?;
    image.apply_orientation(orientation);
    Ok(if format == ImageFormat::Tiff && tiff_is_premultiplied(bytes) { unpremultiply(image) } else { image })
}

/// Photoshop saves transparency so, and the decoder passes it on as it is: a dark fringe.
fn tiff_is_premultiplied(bytes: &[u8]) -> bool {
    tiff::decoder::Decoder::new(Cursor::new(bytes))
        .and_then(|mut tiff| tiff.find_tag_unsigned_vec::<u16>(tiff::tags::Tag::ExtraSamples))
        .is_ok_and(|extra| extra == Some(vec![tiff::tags::ExtraSamples::AssociatedAlpha.to_u16()]))
}

fn unpremultiply(image: DynamicImage) -> DynamicImage {
    let mut image = image.into_rgba16();
    for image::Rgba([color @ .., alpha]) in image.pixels_mut() {
        *color = color.map(|value| (f32::from(value) * 65535.0 / f32::from(*alpha)).round() as u16);
    }
    image.into()
}

/// The decoder fills a cut-off JPEG with grey and says nothing, so we look for the end ourselves.
fn jpeg_is_whole(mut bytes: &[u8]) -> bool {
    loop {
        bytes = match bytes {
            [0xFF, 0xD9, ..] => return true,
            // A segment is skipped whole: it may hold a thumbnail, with an end marker of its own.
            [0xFF, 0xC0..=0xCF | 0xDA..=0xFE, high, low, ..] => {
                bytes.get(2 + usize::from(u16::from_be_bytes([*high, *low]))..).unwrap_or_default()
            }
            [_, rest @ ..] => rest,
            [] => return false,
        };
    }
}

fn is_animated(bytes: &[u8], format: Option<ImageFormat>) -> bool {
    let bytes = Cursor::new(bytes);
    match format {
        Some(ImageFormat::Gif) => GifDecoder::new(bytes).is_ok_and(|gif| gif.into_frames().nth(1).is_some()),
        Some(ImageFormat::Png) => PngDecoder::new(bytes).is_ok_and(|png| png.is_apng().unwrap_or(false)),
        Some(ImageFormat::WebP) => WebPDecoder::new(bytes).is_ok_and(|webp| webp.has_animation()),
        _ => false,
    }
}
