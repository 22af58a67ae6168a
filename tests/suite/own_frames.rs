//! Burn, glow and models against the frames in tests/reference/own/, which this program drew.

use std::process::Command;

use image::{Pixel, RgbaImage};

use crate::support::{Difference, Running, assert_matches, open_device, reference, repository, validated};

/// Each frame's name, and the options that draw it.
fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("../reference/own/frames.txt").lines().map(|line| line.split_once(' ').unwrap())
}

/// The colour of a pixel that is barely there means little.
fn premultiplied(mut image: RgbaImage) -> RgbaImage {
    for pixel in image.pixels_mut() {
        let alpha = u16::from(pixel[3]);
        pixel.apply_without_alpha(|channel| (u16::from(channel) * alpha / 255) as u8);
    }
    image
}

fn pinned(name: &str) -> RgbaImage {
    premultiplied(reference(&format!("own/{name}.png")))
}

fn draw(options: &str) -> RgbaImage {
    let out = tempfile::Builder::new().suffix(".png").tempfile().unwrap().into_temp_path();
    let mut command = Command::new(env!("CARGO_BIN_EXE_dissolve"));
    command.current_dir(repository("tests/reference/own")).args(["render", "--validate"]);
    Running::start(command.args(shlex::split(options).unwrap()).arg("-o").arg(&out)).finish().assert_validated();
    premultiplied(image::open(&out).unwrap().into_rgba8())
}

/// Another rasteriser rounds vertices and filter weights in its own way.
fn is_match_on_any_device(difference: Difference) -> bool {
    difference.over_2 <= 0.05 && difference.over_8 <= 0.015
}

fn check_every_frame(more_options: &str) {
    let is_lavapipe = validated(|validation| open_device(validation).adapter().name.contains("llvmpipe"));
    for (name, options) in cases() {
        let (actual, expected) = (draw(&format!("{options} {more_options}")), pinned(name));
        if is_lavapipe {
            assert_matches(&actual, &expected, name);
        }
        let difference = Difference::between(&actual, &expected);
        assert!(is_match_on_any_device(difference), "{name}: {difference:?}");
    }
}

#[test]
fn discard_matches_every_frame() {
    check_every_frame("--technique discard");
}

#[test]
fn the_default_technique_matches_every_frame() {
    check_every_frame("");
}

#[test]
fn a_hundredth_more_progress_or_a_little_more_glow_is_no_match() {
    let (name, options) = cases().find(|(name, _)| *name == "model-burn").unwrap();
    for wrong in [options.replace("--progress 0.4", "--progress 0.41"), format!("{options} --glow 1.3")] {
        assert!(!is_match_on_any_device(Difference::between(&draw(&wrong), &pinned(name))), "{wrong}");
    }
}
