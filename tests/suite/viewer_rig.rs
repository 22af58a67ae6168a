//! What the window's tests share: a folder to work in, the running window, and `render` to check it.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use image::RgbaImage;
use tempfile::TempDir;

use crate::support::{Finished, Running, Screen, Window, poll, wait_until};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_dissolve");
/// The panel's width in pixels, at a scale of 1.
pub const PANEL: u32 = 320;

/// A working folder, whose commands draw on the same device as a screen's windows.
pub struct Folder<'a>(TempDir, Option<&'a Screen>);

impl<'a> Folder<'a> {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap(), None)
    }

    pub fn on(screen: &'a Screen) -> Self {
        Self(TempDir::new().unwrap(), Some(screen))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `dissolve` with these arguments, split at spaces, under validation.
    pub fn dissolve(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(arguments.split_whitespace()).arg("--validate").current_dir(self.0.path());
        self.1.inspect(|screen| screen.lend_device(&mut command));
        command
    }

    /// What `dissolve render` makes of these arguments.
    #[track_caller]
    pub fn render(&self, arguments: &str) -> RgbaImage {
        Running::start(&mut self.dissolve(&format!("render {arguments} -o expected.png"))).finish().assert_validated();
        self.picture("expected.png")
    }

    /// Waits for a picture to be written.
    #[track_caller]
    pub fn picture(&self, name: &str) -> RgbaImage {
        poll(name, || image::open(self.path(name)).map_err(|error| error.to_string())).into_rgba8()
    }
}

/// A running window.
pub struct Viewer<'a> {
    pub window: Window<'a>,
    pub program: Running,
    pub screen: &'a Screen,
}

impl<'a> Viewer<'a> {
    /// Starts it, and waits for its first frames.
    #[track_caller]
    pub fn open(screen: &'a Screen, command: &mut Command) -> Self {
        let mut program = screen.spawn(command);
        let window = screen.window(&mut program);
        wait_until("a measured frame", || {
            program.assert_alive();
            window.title().contains(" with ")
        });
        Self { window, program, screen }
    }

    /// The part of the window that is not the panel.
    pub fn beside_the_panel(&self) -> RgbaImage {
        let shown = self.window.screenshot();
        image::imageops::crop_imm(&shown, 0, 0, shown.width() - PANEL, shown.height()).to_image()
    }

    /// Waits until the window, from its left edge, has exactly these pixels.
    #[track_caller]
    pub fn wait_for(&self, expected: &RgbaImage, what: &str) {
        poll(what, || {
            let shown = self.window.screenshot();
            let same =
                expected.enumerate_pixels().filter(|&(x, y, pixel)| shown.get_pixel_checked(x, y) == Some(pixel));
            match expected.pixels().len() - same.count() {
                0 => Ok(()),
                wrong => Err(format!("{wrong} pixels differ\n{}", self.program.stderr())),
            }
        });
    }

    /// Runs xdotool commands with the pointer at this place in the window.
    #[track_caller]
    pub fn point(&self, [x, y]: [u32; 2], then: &str) {
        let line = format!("mousemove --window {} {x} {y} sleep 0.1 {then}", self.window.id);
        self.screen.xdotool(&line.split_whitespace().collect::<Vec<_>>());
    }

    /// Clicks this far from the panel's top left corner.
    #[track_caller]
    pub fn click_panel(&self, [x, y]: [u32; 2]) {
        self.wait_until_idle();
        self.point([self.window.screenshot().width() - PANEL + x, y], "click 1");
    }

    /// The processor time that it has used, in hundredths of a second.
    pub fn processor_ticks(&self) -> u64 {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.program.id())).unwrap();
        stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }

    /// Whether it uses no processor time for this long.
    pub fn rests_for(&self, time: Duration) -> bool {
        let before = self.processor_ticks();
        std::thread::sleep(time);
        self.processor_ticks() == before
    }

    #[track_caller]
    pub fn wait_until_idle(&self) {
        wait_until("the window to rest", || self.rests_for(Duration::from_millis(300)));
    }

    /// Escape must close it, and validation must have had nothing to say.
    #[track_caller]
    pub fn quit(self) -> Finished {
        self.window.press("Escape");
        let run = self.program.finish();
        run.assert_validated();
        run
    }
}
