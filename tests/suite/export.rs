//! The files that `dissolve render` writes, and the ones that it must leave alone.

use std::io::Cursor;

use image::codecs::{gif::GifDecoder, png::PngDecoder};
use image::{AnimationDecoder, Frame, GenericImageView, ImageBuffer, Luma, Rgba, RgbaImage};

use crate::support::{Folder, oval};

/// A strip 100 pixels long that goes from left to right, so that each column is a percent.
const STRIP: &str = "strip.png --noise ramp.png --look rim --edge-width 0";

fn folder() -> Folder {
    let folder = Folder::default();
    folder.save("hero.png", oval(48, 32));
    folder.save("strip.png", RgbaImage::from_pixel(100, 1, Rgba([0, 0, 255, 255])));
    folder.save("ramp.png", ImageBuffer::from_fn(100, 1, |x, _| Luma([((2 * x + 1) * 65535 / 200) as u16])));
    folder
}

/// The frames of a GIF or APNG, as a player shows them.
fn play(folder: &Folder, name: &str) -> Vec<Frame> {
    let bytes = Cursor::new(folder.read(name));
    if name.ends_with(".gif") {
        GifDecoder::new(bytes).unwrap().into_frames().collect_frames().unwrap()
    } else {
        PngDecoder::new(bytes).unwrap().apng().unwrap().into_frames().collect_frames().unwrap()
    }
}

fn milliseconds(frames: &[Frame]) -> Vec<u128> {
    frames.iter().map(|frame| std::time::Duration::from(frame.delay()).as_millis()).collect()
}

fn percent_gone(image: &RgbaImage) -> usize {
    image.pixels().filter(|pixel| pixel[3] == 0).count()
}

fn percents_gone(frames: &[Frame]) -> Vec<usize> {
    frames.iter().map(|frame| percent_gone(frame.buffer())).collect()
}

#[test]
fn a_png_with_no_moment_is_a_still_half_way_and_the_gpu_time_is_printed() {
    let folder = folder();
    let printed = folder.render(&format!("{STRIP} -o OUT.PNG")).stdout;
    assert!(printed.starts_with("OUT.PNG: 100×1\nGPU time: "), "{printed}");
    assert!(!PngDecoder::new(Cursor::new(folder.read("OUT.PNG"))).unwrap().is_apng().unwrap());
    assert_eq!(percent_gone(&folder.image("OUT.PNG")), 50);
}

#[test]
fn an_apng_a_sequence_and_a_sheet_hold_the_same_frames_as_stills() {
    let folder = folder();
    folder.render("hero.png --frames 5 -o animated.png");
    folder.render("hero.png --frames 5 -o new/frames/f%03d.png");
    let printed = folder.render("hero.png --frames 5 --sheet 3 -o sheet.png").stdout;
    assert!(printed.contains("5 cells of 48×32, in a grid of 3×2"), "{printed}");

    let (animated, sheet) = (play(&folder, "animated.png"), folder.image("sheet.png"));
    assert_eq!((milliseconds(&animated), sheet.dimensions()), (vec![400; 5], (144, 64)));
    assert_eq!(folder.names().iter().filter(|name| name.starts_with("new/frames/")).count(), 5);
    let cell = |index: u32| sheet.view(index % 3 * 48, index / 3 * 32, 48, 32).to_image();
    for (index, frame) in (0..).zip(&animated) {
        let numbered = folder.image(&format!("new/frames/f{index:03}.png"));
        assert!(*frame.buffer() == numbered && cell(index) == numbered, "frame {index}");
    }
    assert!(cell(1) == folder.still("hero.png --progress 0.25") && cell(5) == RgbaImage::new(48, 32));
}

#[test]
fn ease_reverse_and_the_classic_script_set_each_frames_moment() {
    let folder = folder();
    let cases: [(_, &[usize], _); 6] = [
        ("--frames 6 --fps 10", &[0, 20, 40, 60, 80, 100], 100),
        ("--frames 6 --duration 3 --ease in", &[0, 4, 16, 36, 64, 100], 500),
        ("--fps 3 --duration 2 --ease out --reverse", &[100, 64, 36, 16, 4, 0], 333),
        ("--frames 5 --ease in-out", &[0, 16, 50, 84, 100], 400),
        ("--step 0.3 --interval 0.08", &[0, 0, 30, 30, 60, 60, 90, 90, 100, 100], 40),
        ("--step 0.4 --interval 0.5 --frames 4 --reverse", &[100, 80, 40, 0], 500),
    ];
    for (options, gone, delay) in cases {
        folder.render(&format!("{STRIP} {options} -o out.apng"));
        let frames = play(&folder, "out.apng");
        assert_eq!((percents_gone(&frames), milliseconds(&frames)[0]), (gone.to_vec(), delay), "{options}");
    }
}

#[test]
fn an_animation_loops_unless_it_is_played_once() {
    let folder = folder();
    for (option, repeat, plays) in [("", gif::Repeat::Infinite, 0), ("--once", gif::Repeat::Finite(0), 1)] {
        folder.render(&format!("{STRIP} --frames 2 {option} -o out.gif"));
        folder.render(&format!("{STRIP} --frames 2 {option} -o out.apng"));
        assert_eq!(gif::Decoder::new(&*folder.read("out.gif")).unwrap().repeat(), repeat);
        let apng = png::Decoder::new(Cursor::new(folder.read("out.apng"))).read_info().unwrap();
        assert_eq!(apng.info().animation_control.unwrap().num_plays, plays);
    }
}

#[test]
fn gif_delays_are_at_least_two_hundredths_and_keep_the_length_true() {
    let folder = folder();
    for (options, count, length) in [("", 50, 2000), ("--fps 30 --duration 1", 30, 1000), ("--fps 60", 100, 2000)] {
        let said = folder.render(&format!("{STRIP} {options} -o out.gif")).stderr;
        let frames = play(&folder, "out.gif");
        let (delays, gone) = (milliseconds(&frames), percents_gone(&frames));
        assert_eq!((delays.len(), delays.iter().sum::<u128>()), (count, length), "{options}");
        assert!(delays.iter().all(|&delay| delay >= 20) && gone.is_sorted() && (gone[0], gone[count - 1]) == (0, 100));
        assert_eq!(said.contains("at most 50 frames a second"), options == "--fps 60");
    }
}

#[test]
fn a_transparent_gif_has_no_ghosts_and_no_halo() {
    let folder = folder();
    for options in ["--frames 6 --pad 6", "--frames 6 --pad 6 --reverse"] {
        folder.render(&format!("hero.png {options} -o out.gif"));
        folder.render(&format!("hero.png {options} --glow 0 -o out.apng"));
        for (gif, png) in play(&folder, "out.gif").iter().zip(play(&folder, "out.apng")) {
            let mut pixels = gif.buffer().pixels().zip(png.buffer().pixels());
            assert_eq!(pixels.find(|(gif, png)| [0, 255].contains(&png[3]) && gif[3] != png[3]), None);
        }
    }
}

#[test]
fn a_gif_keeps_its_halo_on_a_background_that_is_mostly_opaque() {
    let folder = folder();
    folder.save("block.png", RgbaImage::from_pixel(64, 64, image::Rgba([0, 0, 255, 255])));
    folder.render("block.png --pad 16 --glow 4 --background '#000000c8' --frames 7 -o out.gif");
    let frames = play(&folder, "out.gif");
    let margin = frames.iter().flat_map(|frame| (0..96).map(|y| frame.buffer()[(14, y)][0]));
    assert!(margin.max() > Some(40));
}

#[test]
fn a_gif_of_an_animation_with_few_colours_is_exact_in_every_frame() {
    let folder = folder();
    folder.save("grey.png", image::GrayImage::from_fn(200, 150, |x, y| image::Luma([(40 + x / 2 + y % 7) as u8])));
    folder.render("grey.png --look whiteout --background black --frames 30 -o out.gif");
    folder.render("grey.png --look whiteout --background black --frames 30 -o out.apng");
    let [gif, png] = ["out.gif", "out.apng"].map(|name| play(&folder, name));
    assert!(gif.len() == 30 && gif.iter().zip(png).all(|(gif, png)| gif.buffer() == png.buffer()));
}

#[test]
fn an_opaque_gif_shows_every_frame_closely_and_ends_on_its_exact_background() {
    let folder = folder();
    folder.render("--size 96x64 --frames 8 --background '#fdf6e3' -o out.gif");
    folder.render("--size 96x64 --frames 8 --background '#fdf6e3' -o out.apng");
    let frames = play(&folder, "out.gif");
    for (gif, png) in frames.iter().zip(play(&folder, "out.apng")) {
        let errors = gif.buffer().iter().zip(png.buffer().iter()).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2));
        assert!((errors.sum::<f64>() / (96.0 * 64.0 * 3.0)).sqrt() < 4.0);
    }
    assert!(frames[7].buffer().pixels().all(|pixel| pixel.0 == [0xFD, 0xF6, 0xE3, 255]));
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_no_half_written_file_and_an_older_one_as_it_was() {
    use crate::support::{Running, wait_until};

    let folder = Folder::default();
    folder.write("old.apng", "older");
    for output in ["old.apng", "frames/%04d.png"] {
        let arguments = format!("render --validate --size 200x200 --duration 400 -o {output}");
        let mut running = Running::start(&mut folder.command(&arguments));
        wait_until("some frames to be written", || {
            running.assert_alive();
            let is_written = |name: &String| folder.path(name).metadata().is_ok_and(|it| it.is_file() && it.len() > 99);
            folder.names().iter().any(is_written)
        });
        let signal = format!("kill -INT {}", running.id());
        assert!(std::process::Command::new("sh").args(["-c", &signal]).status().unwrap().success());
        let finished = running.finish();
        assert!(finished.status.code() == Some(130) && !finished.stderr.contains("validation: ["), "{finished:#?}");
        assert_eq!((folder.names(), folder.read("old.apng")), (vec!["old.apng".into()], b"older".to_vec()));
    }
}

#[test]
fn a_failed_run_leaves_an_older_file_as_it_was_and_a_good_one_replaces_it() {
    let folder = folder();
    folder.write("out.gif", "older");
    folder.refuse("hero.png --noise strip.png -o out.gif", 1, &["flat"]);
    folder.refuse("hero.png --noise strip.png -o frames/%d.png", 1, &["flat"]);
    assert_eq!(folder.read("out.gif"), b"older");
    folder.render("hero.png --frames 2 -o out.gif");
    assert_eq!(play(&folder, "out.gif").len(), 2);
}

#[test]
fn no_output_replaces_an_input_under_any_of_its_names() {
    let folder = folder();
    std::fs::hard_link(folder.path("hero.png"), folder.path("f1.png")).unwrap();
    let before = folder.read("hero.png");
    for arguments in [
        "hero.png -o hero.png",
        "hero.png -o ./f1.png",
        "hero.png --frames 3 -o f%d.png",
        "strip.png --noise hero.png --sheet 5 -o hero.png",
        "--base hero.png --frames 2 -o hero.png",
    ] {
        folder.refuse(arguments, 1, &["one of the inputs"]);
    }
    assert_eq!(folder.read("hero.png"), before);
}

#[test]
fn a_sequence_that_would_leave_older_frames_past_its_end_is_refused() {
    let folder = folder();
    folder.write("frames/02.png", "older");
    folder.write("frames/notes 9.png", "unrelated");
    folder.refuse("hero.png --frames 2 -o frames/%02d.png", 1, &["02.png", "older frame"]);
    folder.render("hero.png --frames 3 -o frames/%02d.png");
    assert!(folder.image("frames/02.png") == RgbaImage::new(48, 32));
    assert_eq!(folder.read("frames/notes 9.png"), b"unrelated");
}

/// Other systems always have a display. `--validate` asks for a window, so the loader adds the layer.
#[cfg(all(unix, not(target_vendor = "apple")))]
#[test]
fn with_no_display_plain_dissolve_writes_a_gif_that_replaces_nothing() {
    use crate::support::{Running, layer_version, validated};

    let synchronization = if validated(|_| layer_version()) < [1, 4, 0] {
        ("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT")
    } else {
        ("VK_LAYER_VALIDATE_SYNC", "1")
    };
    let folder = Folder::default();
    for name in ["dissolve.gif", "dissolve-2.gif"] {
        let mut command = folder.command("--size 48x32");
        command.envs([("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"), synchronization]);
        let finished = Running::start(&mut command).finish();
        assert!(finished.status.success() && finished.stderr.matches("no display").count() == 1, "{finished:#?}");
        // The layer prints to standard output, so any message of its would be a third line.
        let lines: Vec<_> = finished.stdout.lines().collect();
        assert!(lines.len() == 2 && lines[0].starts_with(name) && lines[1].starts_with("GPU time: "), "{lines:#?}");
        assert_eq!(play(&folder, name).len(), 50);
    }
    assert_eq!(folder.names(), ["dissolve-2.gif", "dissolve.gif"]);
}

#[test]
fn a_ghost_keeps_its_share_of_pixels_in_a_gif_and_they_do_not_crawl() {
    let folder = folder();
    folder.save("ghost.png", RgbaImage::from_pixel(64, 64, image::Rgba([200, 220, 255, 102])));
    folder.render("ghost.png --sweep up --glow 0 --frames 10 -o out.gif");
    let frames = play(&folder, "out.gif");
    let shown = frames[0].buffer().pixels().filter(|pixel| pixel[3] == 255).count();
    assert!(shown.abs_diff(64 * 64 * 2 / 5) < 41, "{shown}");
    let top = |frame: usize| frames[frame].buffer().rows().take(16).flatten().copied().collect::<Vec<_>>();
    assert!(top(0) == top(1) && top(1) == top(2));
    assert!(frames[9].buffer().pixels().all(|pixel| pixel[3] == 0));

    // A burn has more colours than a palette holds. With a rim there are few, and each is kept exactly.
    folder.render("ghost.png --look rim --frames 10 -o rim.gif");
    assert_eq!(play(&folder, "rim.gif")[0].buffer().pixels().filter(|it| it.0 == [200, 220, 255, 255]).count(), shown);
}

#[test]
fn a_held_moment_with_timing_options_is_that_still() {
    let folder = folder();
    assert!(folder.still("hero.png --progress 0.3 --duration 3 --reverse") == folder.still("hero.png --progress 0.3"));
}
