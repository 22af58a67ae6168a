//! The kinds of TIFF that the `image` crate does not read rightly: palette, grey with alpha, some floating-point,
//! RGB with further channels, and premultiplied alpha.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, LumaA, Rgba, RgbaImage};
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{ExtraSamples, Tag};
use tiff::{ColorType, TiffResult};

/// Values of `PhotometricInterpretation`.
const RGB: u16 = 2;
const PALETTE: u16 = 3;

pub struct Tiff<'a> {
    bytes: &'a [u8],
    decoder: Decoder<Cursor<&'a [u8]>>,
}

impl<'a> Tiff<'a> {
    /// Reads its tags, and none of its pixels.
    pub fn open(bytes: &'a [u8]) -> TiffResult<Self> {
        // The caller holds its size to our own limits.
        let mut limits = Limits::default();
        limits.decoding_buffer_size = 5 << 29;
        Ok(Self { bytes, decoder: Decoder::new(Cursor::new(bytes))?.with_limits(limits) })
    }

    pub fn size(&mut self) -> TiffResult<(u32, u32)> {
        self.decoder.dimensions()
    }

    fn tag(&mut self, tag: Tag) -> Option<u16> {
        self.decoder.find_tag_unsigned_vec(tag).ok()??.first().copied()
    }

    pub fn orientation(&mut self) -> Orientation {
        let exif = self.tag(Tag::Orientation).and_then(|value| Orientation::from_exif(value as u8));
        exif.unwrap_or(Orientation::NoTransforms)
    }

    pub fn icc_profile(&mut self) -> Option<Vec<u8>> {
        self.decoder.get_tag_u8_vec(Tag::IccProfile).ok()
    }

    /// Photoshop saves transparency so, and passed on as it is it gives a dark fringe.
    pub fn is_premultiplied(&mut self) -> bool {
        self.tag(Tag::ExtraSamples) == Some(ExtraSamples::AssociatedAlpha.to_u16())
    }

    /// Whether it is for [`read_unusual`](Self::read_unusual).
    pub fn is_unusual(&mut self) -> bool {
        let is_grey =
            matches!(self.decoder.colortype(), Ok(ColorType::Multiband { .. } | ColorType::Gray(2 | 4 | 32 | 64)));
        let is_half = self.tag(Tag::SampleFormat) == Some(3) && self.tag(Tag::BitsPerSample) == Some(16);
        let has_further_channels = self.tag(Tag::SamplesPerPixel) > Some(3 + u16::from(self.has_alpha()));
        match self.tag(Tag::PhotometricInterpretation) {
            Some(PALETTE) => true,
            Some(RGB) => is_half || has_further_channels,
            _ => is_grey || (is_half && matches!(self.decoder.colortype(), Ok(ColorType::Gray(_)))),
        }
    }

    /// Any other extra sample is data, such as a saved selection.
    fn has_alpha(&mut self) -> bool {
        matches!(self.tag(Tag::ExtraSamples), Some(1 | 2))
    }

    /// Such a picture, with any alpha that it has. The crate gives every sample as stored only if it takes them for grey.
    pub fn read_unusual(&mut self) -> TiffResult<DynamicImage> {
        let (width, height) = self.size()?;
        let widen = |value: u16, most: u16| (u32::from(value) * 65535 / u32::from(most)) as u16;
        Ok(match self.tag(Tag::PhotometricInterpretation) {
            Some(RGB) => {
                let (channels, most) = Tiff::open(&self.relabelled_as_grey(RGB))?.channels::<4>()?;
                let pixels = channels.into_iter().flatten().map(|value| widen(value, most)).collect();
                ImageBuffer::<Rgba<u16>, _>::from_raw(width, height, pixels).unwrap_or_default().into()
            }
            Some(PALETTE) => {
                let colors = self.decoder.get_tag_u16_vec(Tag::ColorMap)?;
                let (channels, most) = Tiff::open(&self.relabelled_as_grey(PALETTE))?.channels()?;
                let color = |channel: usize, index: u16| colors.get(channel * (colors.len() / 3) + usize::from(index));
                let pixels = channels.into_iter().flat_map(|[index, alpha]| {
                    let [r, g, b] = [0, 1, 2].map(|channel| color(channel, index).copied().unwrap_or(0));
                    [r, g, b, widen(alpha, most)].map(|level| (level >> 8) as u8)
                });
                RgbaImage::from_raw(width, height, pixels.collect()).unwrap_or_default().into()
            }
            _ => {
                let (channels, most) = self.channels::<2>()?;
                let pixels = channels.into_iter().flatten().map(|value| widen(value, most)).collect();
                ImageBuffer::<LumaA<u16>, _>::from_raw(width, height, pixels).unwrap_or_default().into()
            }
        })
    }

    /// The file, with the directory's entry for `PhotometricInterpretation` changed to grey.
    fn relabelled_as_grey(&mut self, from: u16) -> Vec<u8> {
        let (entry, value_at) = match self.bytes[0] {
            b'I' => ([6, 1, 3, 0, 1, 0, 0, 0, from as u8, 0], 8),
            _ => ([1, 6, 0, 3, 0, 0, 0, 1, 0, from as u8], 9),
        };
        let mut bytes = self.bytes.to_vec();
        let directory = self.decoder.ifd_pointer().map_or(0, |pointer| pointer.0 as usize).min(bytes.len());
        if let Some(at) = bytes[directory..].windows(entry.len()).position(|window| window == entry) {
            bytes[directory + at + value_at] = 1;
        }
        bytes
    }

    /// Each pixel's first `N` − 1 samples and its alpha, and the greatest value that they can have.
    fn channels<const N: usize>(&mut self) -> TiffResult<(Vec<[u16; N]>, u16)> {
        let (width, height) = self.size().map(|(width, height)| (width as usize, height as usize))?;
        let bits = usize::from(self.tag(Tag::BitsPerSample).unwrap_or(1));
        let count = usize::from(self.tag(Tag::SamplesPerPixel).unwrap_or(1));
        if count > 8 {
            return Err(tiff::TiffUnsupportedError::UnsupportedDataType.into());
        }
        let has_alpha = count >= N && self.has_alpha();
        let is_planar = self.tag(Tag::PlanarConfiguration) == Some(2);
        let mut decoded = DecodingResult::U8(Vec::new());
        self.decoder.read_image_to_buffer(&mut decoded)?;
        let unit = |value: f64| (value * 65535.0).round() as u16;
        let samples: Vec<u16> = match decoded {
            DecodingResult::U8(bytes) => {
                unpack(&bytes, bits.clamp(1, 8), if is_planar { width } else { width * count })
            }
            DecodingResult::U16(samples) => samples,
            DecodingResult::U32(samples) => samples.into_iter().map(|value| (value >> 16) as u16).collect(),
            DecodingResult::F16(samples) => samples.into_iter().map(|value| unit(value.into())).collect(),
            DecodingResult::F32(samples) => samples.into_iter().map(|value| unit(value.into())).collect(),
            DecodingResult::F64(samples) => samples.into_iter().map(unit).collect(),
            _ => return Err(tiff::TiffUnsupportedError::UnsupportedDataType.into()),
        };
        let most = u16::MAX >> (16 - bits.clamp(1, 16));
        let sample = |pixel: usize, channel: usize| {
            let at = if is_planar { channel * width * height + pixel } else { pixel * count + channel };
            samples.get(at).copied().filter(|_| channel < N - 1 || has_alpha).unwrap_or(most)
        };
        Ok(((0..width * height).map(|pixel| std::array::from_fn(|channel| sample(pixel, channel))).collect(), most))
    }

    /// A CMYK picture's four inks.
    pub fn inks(&mut self) -> Option<RgbaImage> {
        let (width, height) = self.size().ok()?;
        let inks = match (self.decoder.colortype().ok()?, self.decoder.read_image().ok()?) {
            (ColorType::CMYK(_), DecodingResult::U8(inks)) => inks,
            (ColorType::CMYK(_), DecodingResult::U16(inks)) => inks.into_iter().map(|ink| (ink >> 8) as u8).collect(),
            _ => return None,
        };
        RgbaImage::from_raw(width, height, inks)
    }
}

/// Samples of so many `bits`, in rows of `length` that each start on a new byte.
fn unpack(bytes: &[u8], bits: usize, length: usize) -> Vec<u16> {
    let sample = |row: &[u8], at: usize| {
        let pair = [at / 8, at / 8 + 1].map(|index| row.get(index).copied().unwrap_or(0));
        u16::from_be_bytes(pair) << (at % 8) >> (16 - bits)
    };
    bytes
        .chunks((length * bits).div_ceil(8).max(1))
        .flat_map(|row| (0..length).map(move |x| sample(row, x * bits)))
        .collect()
}

pub fn unpremultiply(image: DynamicImage) -> DynamicImage {
    let mut image = image.into_rgba16();
    for Rgba([color @ .., alpha]) in image.pixels_mut() {
        *color = color.map(|value| (f32::from(value) * 65535.0 / f32::from(*alpha)).round() as u16);
    }
    image.into()
}
