//! examples/minimal.rs in a real window, under validation.

use std::process::Command;
use std::time::Duration;

use crate::support::{Running, Screen, Weston, Window, minimal_example, reference, repository, wait_until};

/// The example, holding the moment of a reference frame.
fn held_at(threshold: &str) -> Command {
    let mut command = minimal_example();
    command.args(["--threshold", threshold, "--base", "base.png", "--noise", "noise.png"]);
    command.current_dir(repository("tests/reference"));
    command
}

/// Escape must close it, and validation must have had nothing to say.
fn quit(window: &Window, example: Running) {
    window.press("Escape");
    example.finish().assert_validated();
}

#[test]
fn the_window_shows_the_reference_frames() {
    let screen = Screen::start();
    for (threshold, frame) in [("0", "cube-0.png"), ("0.45", "cube-2.png")] {
        let mut example = screen.spawn(&mut held_at(threshold));
        let window = screen.window(&mut example);
        window.wait_for_picture(&reference(frame), frame);
        quit(&window, example);
    }
}

#[test]
fn the_cube_dissolves_by_itself_and_the_title_gives_a_gpu_time() {
    let screen = Screen::start();
    let mut example = screen.spawn(&mut minimal_example());
    let window = screen.window(&mut example);
    let lit = || window.screenshot().pixels().filter(|pixel| pixel.0 != [0, 0, 0, 255]).count();
    let whole = reference("cube-0.png").pixels().filter(|pixel| pixel.0 != [0, 0, 0, 255]).count();
    wait_until("most of the cube", || lit() > whole * 3 / 4);
    wait_until("the cube to dissolve", || lit() < whole / 4);
    wait_until("the animation to loop", || lit() > whole * 3 / 4);
    wait_until("a time", || window.title().split(' ').any(|word| word.parse().is_ok_and(|ms: f64| ms > 0.0)));
    quit(&window, example);
}

#[test]
fn the_picture_is_right_after_a_storm_of_resizes() {
    let screen = Screen::start();
    let mut example = screen.spawn(&mut held_at("0.2"));
    let window = screen.window(&mut example);
    window.wait_for_picture(&reference("cube-1.png"), "before the storm");
    let mut random = fastrand::Rng::with_seed(7);
    for (width, height) in (0..40).map(|_| (random.u32(1..900), random.u32(1..700))).chain([(1, 1), (712, 512)]) {
        window.resize(width, height);
    }
    // The angle of view is vertical, so a wider window shows the same cube with more black beside it.
    let mut wider = image::RgbaImage::from_pixel(712, 512, [0, 0, 0, 255].into());
    image::imageops::replace(&mut wider, &reference("cube-1.png"), 100, 0);
    window.wait_for_picture(&wider, "after the storm");
    quit(&window, example);
}

/// The processor time that a program has used, in hundredths of a second.
fn processor_ticks(program: &Running) -> u64 {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", program.id())).unwrap();
    stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
}

#[test]
fn a_minimised_window_rests_and_draws_again_once_restored() {
    let screen = Screen::with_window_manager();
    let mut example = screen.spawn(&mut held_at("0.2"));
    let window = screen.window(&mut example);
    window.wait_for_picture(&reference("cube-1.png"), "before minimising");
    window.xdotool("windowminimize", &[]);
    wait_until("the example to stop drawing", || {
        let before = processor_ticks(&example);
        std::thread::sleep(Duration::from_millis(500));
        processor_ticks(&example) == before
    });
    window.xdotool("windowactivate", &[]);
    window.wait_for_picture(&reference("cube-1.png"), "after restoring");
    let restored = processor_ticks(&example);
    wait_until("frames to flow again", || processor_ticks(&example) > restored + 20);
    quit(&window, example);
}

#[test]
fn the_example_draws_on_wayland() {
    let weston = Weston::start();
    let run = weston.spawn(minimal_example().args(["--frames", "10"]).env("WAYLAND_DEBUG", "client")).finish();
    run.assert_validated();
    assert_eq!(run.wayland_frames(), 10, "{}", run.stderr);
}

#[test]
fn bad_input_is_named_in_one_line() {
    let screen = Screen::start();
    for (arguments, named) in [
        (["--frames", "many"], "--frames"),
        (["--threshold", "NaN"], "--threshold"),
        (["--base", "missing.png"], "missing.png"),
        (["--noise", "Cargo.toml"], "Cargo.toml"),
    ] {
        let run = screen.spawn(minimal_example().args(arguments)).finish();
        let last = run.stderr.lines().last().unwrap();
        assert!(run.status.code() == Some(1) && last.starts_with("error: ") && last.contains(named), "{run:?}");
    }
}
