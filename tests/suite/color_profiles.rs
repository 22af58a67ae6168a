//! ICC profiles: a picture's is applied, and a mask's is not.

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, Rgba, RgbaImage};
use moxcms::ColorProfile;
use vk_dissolve::Sources;

use crate::support::Folder;

/// A PNG of one row.
fn png(row: &[u8], color: ExtendedColorType, profile: Vec<u8>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = PngEncoder::new(&mut bytes);
    encoder.set_icc_profile(profile).unwrap();
    encoder.write_image(row, row.len() as u32 * 8 / u32::from(color.bits_per_pixel()), 1, color).unwrap();
    bytes
}

fn picture(bytes: &[u8]) -> (RgbaImage, Vec<String>) {
    let mut sources = Sources::default();
    (sources.picture(Folder::default().write("a", bytes)).unwrap(), sources.notes)
}

#[track_caller]
fn assert_near(pixel: Rgba<u8>, expected: [u8; 4], levels: u8) {
    assert!(pixel.0.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= levels), "{pixel:?} is not {expected:?}");
}

/// sRGB's red is (0.9175, 0.2003, 0.1386) in Display P3.
const RED_IN_P3: [u8; 4] = [234, 51, 35, 99];

#[test]
fn a_display_p3_picture_is_converted_at_either_depth_and_as_a_mask_is_not() {
    let p3 = || ColorProfile::new_display_p3().encode().unwrap();
    let deep = RED_IN_P3.map(|level| [level; 2]).concat();
    for bytes in [png(&RED_IN_P3, ExtendedColorType::Rgba8, p3()), png(&deep, ExtendedColorType::Rgba16, p3())] {
        let folder = Folder::default();
        let path = folder.write("p3.png", bytes);
        assert_near(folder.still("p3.png --progress 0")[(0, 0)], [255, 0, 0, 99], 2);
        assert_eq!(Sources::default().image(path).unwrap().to_rgba8()[(0, 0)].0, RED_IN_P3);
    }
}

#[test]
fn an_srgb_profile_changes_no_pixel_and_a_broken_one_gives_a_note() {
    let row: Vec<u8> = (0..=255).flat_map(|level: u8| [level, !level, level / 3, 255]).collect();
    for (profile, notes) in [(ColorProfile::new_srgb().encode().unwrap(), 0), (vec![7; 200], 1)] {
        let (image, said) = picture(&png(&row, ExtendedColorType::Rgba8, profile));
        assert!(*image == *row && said.len() == notes, "{said:?}");
    }
}

#[test]
fn a_grey_profile_is_applied() {
    let linear = ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
    // Half the light is 188 in sRGB.
    assert_near(picture(&png(&[128], ExtendedColorType::L8, linear)).0[(0, 0)], [188, 188, 188, 255], 1);
}

/// A press that prints only grey: its cyan takes L* from 100 to 50, and its other inks do nothing.
fn grey_press() -> Vec<u8> {
    let ramps = |count| (0..count).flat_map(|_| [0_u16, 65535]);
    let grid = (0..16).flat_map(|corner| [if corner < 8 { 0xFF00 } else { 0x7F80 }, 0x8000, 0x8000]);
    let matrix = [1_u32, 0, 0, 0, 1, 0, 0, 0, 1].map(|entry| (entry << 16).to_be_bytes()).concat();
    let tables: Vec<u8> =
        [2, 2].into_iter().chain(ramps(4)).chain(grid).chain(ramps(3)).flat_map(u16::to_be_bytes).collect();
    let lut = [&b"mft2\0\0\0\0\x04\x03\x02\0"[..], &matrix, &tables].concat();
    let mut header = [0; 128];
    header[..4].copy_from_slice(&(144 + lut.len() as u32).to_be_bytes());
    header[8..24].copy_from_slice(b"\x02\x10\0\0prtrCMYKLab ");
    header[36..40].copy_from_slice(b"acsp");
    [&header[..], &1_u32.to_be_bytes(), b"A2B0", &144_u32.to_be_bytes(), &(lut.len() as u32).to_be_bytes(), &lut]
        .concat()
}

#[test]
fn a_cmyk_jpeg_or_tiff_gets_the_colours_that_its_profile_gives_its_inks() {
    let cyan = [255, 0, 0, 0].repeat(64);
    let mut files = Vec::new();
    for color in [jpeg_encoder::ColorType::Cmyk, jpeg_encoder::ColorType::CmykAsYcck] {
        let mut bytes = Vec::new();
        let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, 100);
        encoder.add_icc_profile(&grey_press()).unwrap();
        encoder.encode(&cyan, 8, 8, color).unwrap();
        files.push(bytes);
    }
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut tiff = tiff::encoder::TiffEncoder::new(&mut bytes).unwrap();
    let mut image = tiff.new_image::<tiff::encoder::colortype::CMYK8>(8, 8).unwrap();
    image.encoder().write_tag(tiff::tags::Tag::IccProfile, &grey_press()[..]).unwrap();
    image.write_data(&cyan).unwrap();
    files.push(bytes.into_inner());
    for bytes in files {
        // L* = 50 is 18.4% of the light, which is 119 in sRGB.
        assert_near(picture(&bytes).0[(4, 4)], [119, 119, 119, 255], 3);
    }
}
