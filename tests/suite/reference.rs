//! The frames in tests/reference/, drawn by the original WebGL shaders, against ours.

use std::process::Command;

use crate::support::{Running, assert_matches, has_cells, reference, validated, with_renderer};

/// Renders every case whose frame's name starts with `prefix`, through the command line.
fn check(prefix: &str, technique: &str) {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reference");
    let cases: Vec<serde_json::Value> = serde_json::from_str(include_str!("../reference/cases.json")).unwrap();
    let cases: Vec<_> = cases.iter().filter(|case| case["frame"].as_str().unwrap().starts_with(prefix)).collect();
    assert!(!cases.is_empty());
    let scratch = tempfile::tempdir().unwrap();
    for case in cases {
        let name = case["frame"].as_str().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_dissolve"));
        command.current_dir(folder).args(["render", "--validate", "--technique", technique]);
        for (option, value) in case["options"].as_object().unwrap() {
            command.arg(format!("--{option}")).arg(value.as_str().map_or(value.to_string(), str::to_owned));
        }
        let out = scratch.path().join(name);
        validated(|_| Running::start(command.arg("-o").arg(&out)).finish()).assert_validated();
        assert_matches(&image::open(out).unwrap().into_rgba8(), &reference(name), &format!("{technique}-{name}"));
    }
}

#[test]
fn discard_matches_every_reference_frame() {
    check("", "discard");
}

#[test]
fn demote_matches_every_reference_frame() {
    check("", "demote");
}

#[test]
fn prepass_matches_every_reference_frame() {
    check("", "prepass");
}

#[test]
fn cells_matches_every_reference_frame() {
    if with_renderer(has_cells) {
        check("", "cells");
    }
}

#[test]
fn coverage_with_one_sample_matches_every_reference_frame() {
    check("", "coverage");
}

#[test]
fn blend_matches_every_reference_frame() {
    check("", "blend");
}

#[test]
fn the_control_matches_the_untouched_cube() {
    check("cube-0", "opaque");
    check("cube-4", "opaque");
}
