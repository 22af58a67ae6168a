//! Displays with no monitor, one for each test: Xvfb for X11, and Weston for Wayland.

use std::process::Command;

use image::RgbaImage;
use tempfile::TempDir;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, ImageFormat};
use x11rb::rust_connection::RustConnection;

use super::{Difference, Running, announce, assert_matches, minimal_example, poll, wait_until, wanted_device};

/// What a program needs in its environment to reach one display, and no other.
struct Environment(Vec<(&'static str, Option<String>)>);

impl Environment {
    fn new(variables: &[(&'static str, &str)]) -> Self {
        let mut all = vec![("DISPLAY", None), ("WAYLAND_DISPLAY", None), ("WAYLAND_SOCKET", None)];
        // Mesa's hardware drivers can present to a display with no GPU only by copying on the CPU.
        all.extend([("MESA_VK_WSI_DEBUG", Some("sw".into())), ("WINIT_X11_SCALE_FACTOR", Some("1".into()))]);
        all.extend(variables.iter().map(|&(name, value)| (name, Some(value.into()))));
        Self(all)
    }

    /// Tries the chosen driver and device on this display. If they cannot present there, says so
    /// and lets programs choose among all that are installed.
    fn able_to_present(mut self, display: &str) -> Self {
        let trial = self.start(minimal_example().args(["--frames", "1"])).finish().stderr;
        if trial.contains("lacks a queue that can present") || trial.contains("for this kind of display") {
            announce(&format!("the chosen device cannot present to {display}: this test uses the best one that can"));
            self.0.extend(["DISSOLVE_DEVICE", "VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, None)));
        }
        self
    }

    fn apply(&self, command: &mut Command) {
        for (name, value) in &self.0 {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
    }

    #[track_caller]
    fn start(&self, command: &mut Command) -> Running {
        self.apply(command);
        Running::start(command)
    }
}

/// An X server of 1600×1200 pixels. It has no window manager unless one is asked for.
pub struct Screen {
    environment: Environment,
    connection: RustConnection,
    _window_manager: Option<Running>,
    _server: Running,
}

impl Screen {
    /// Starts the server, on a display number that it finds free.
    pub fn start() -> Self {
        let arguments = ["-displayfd", "1", "-screen", "0", "1600x1200x24", "-nolisten", "tcp", "-noreset"];
        let mut server = Running::start(Command::new("Xvfb").args(arguments));
        wait_until("Xvfb to start", || {
            server.assert_alive();
            server.stdout().ends_with('\n')
        });
        let display = format!(":{}", server.stdout().trim());
        let (connection, _) = x11rb::connect(Some(&display)).unwrap();
        let environment = Environment::new(&[("DISPLAY", &display)]);
        let environment = if wanted_device().is_some() { environment.able_to_present("Xvfb") } else { environment };
        Self { environment, connection, _window_manager: None, _server: server }
    }

    /// A screen managed by Openbox, without which nothing can be minimised.
    pub fn with_window_manager() -> Self {
        let screen = Self::start();
        // Openbox runs this command once it is ready to manage windows.
        let mut openbox = screen.spawn(Command::new("openbox").args(["--sm-disable", "--startup", "echo ready"]));
        wait_until("Openbox to start", || {
            openbox.assert_alive();
            openbox.stdout().contains("ready")
        });
        Self { _window_manager: Some(openbox), ..screen }
    }

    /// Starts a program on this screen.
    #[track_caller]
    pub fn spawn(&self, command: &mut Command) -> Running {
        self.environment.start(command)
    }

    /// Gives a program the device that windows on this screen get, so that their pictures can be compared.
    pub fn lend_device(&self, command: &mut Command) {
        self.environment.apply(command);
    }

    /// Runs xdotool on this screen, and returns what it printed.
    #[track_caller]
    pub fn xdotool(&self, arguments: &[&str]) -> String {
        let run = self.spawn(Command::new("xdotool").args(arguments)).finish();
        assert!(run.status.success(), "xdotool {arguments:?}: {}", run.stderr);
        run.stdout.trim().into()
    }

    /// Waits for the program to show a window.
    #[track_caller]
    pub fn window(&self, program: &mut Running) -> Window<'_> {
        let search = ["search", "--onlyvisible", "--pid", &program.id().to_string()];
        let id = poll("a window", || {
            program.assert_alive();
            let found = self.spawn(Command::new("xdotool").args(search)).finish().stdout;
            found.lines().find_map(|id| id.parse().ok()).ok_or_else(|| program.stderr())
        });
        Window { screen: self, id }
    }
}

/// A window on a [`Screen`].
pub struct Window<'a> {
    screen: &'a Screen,
    /// Its X11 ID.
    pub id: u32,
}

impl Window<'_> {
    /// Runs an xdotool command that takes the window first, such as `windowsize` or `windowminimize`.
    #[track_caller]
    pub fn xdotool(&self, command: &str, arguments: &[&str]) -> String {
        self.screen.xdotool(&[&[command, &self.id.to_string()], arguments].concat())
    }

    /// Focuses it and presses a key, by its X11 name: `Escape`, `space`, `Left`, `s`.
    #[track_caller]
    pub fn press(&self, key: &str) {
        self.screen.xdotool(&["windowfocus", "--sync", &self.id.to_string(), "key", key]);
    }

    /// Asks for a new size, and does not wait for the program to follow.
    #[track_caller]
    pub fn resize(&self, width: u32, height: u32) {
        self.xdotool("windowsize", &[&width.to_string(), &height.to_string()]);
    }

    /// Its title.
    pub fn title(&self) -> String {
        let x11 = &self.screen.connection;
        let name = x11.intern_atom(false, b"_NET_WM_NAME").unwrap().reply().unwrap().atom;
        let title = x11.get_property(false, self.id, name, AtomEnum::ANY, 0, 1024).unwrap().reply().unwrap();
        String::from_utf8_lossy(&title.value).into_owned()
    }

    /// What it shows now. It must lie wholly on the screen.
    #[track_caller]
    pub fn screenshot(&self) -> RgbaImage {
        // The request fails while the window is hidden, or if it shrinks between the two calls.
        poll("a screenshot", || self.grab().map_err(|error| error.to_string()))
    }

    fn grab(&self) -> Result<RgbaImage, x11rb::errors::ReplyError> {
        let x11 = &self.screen.connection;
        let size = x11.get_geometry(self.id)?.reply()?;
        let bgrx = x11.get_image(ImageFormat::Z_PIXMAP, self.id, 0, 0, size.width, size.height, !0)?.reply()?.data;
        assert_eq!(x11.setup().image_byte_order, x11rb::protocol::xproto::ImageOrder::LSB_FIRST);
        let rgba = bgrx.chunks(4).flat_map(|pixel| [pixel[2], pixel[1], pixel[0], 255]).collect();
        Ok(RgbaImage::from_raw(size.width.into(), size.height.into(), rgba).unwrap())
    }

    /// Waits until it shows `expected`, within the tolerance, and returns that screenshot.
    #[track_caller]
    pub fn wait_for_picture(&self, expected: &RgbaImage, name: &str) -> RgbaImage {
        let started = std::time::Instant::now();
        let shown = poll(name, || {
            let shown = self.screenshot();
            let done = Difference::between(&shown, expected).is_match() || started.elapsed() > super::PATIENCE / 4;
            done.then_some(shown).ok_or_else(String::new)
        });
        assert_matches(&shown, expected, name);
        shown
    }
}

/// A Wayland compositor that takes frames and shows them nowhere.
pub struct Weston {
    environment: Environment,
    _compositor: Running,
    _sockets: TempDir,
}

impl Weston {
    /// Starts it, with its socket in a folder of its own.
    pub fn start() -> Self {
        let sockets = TempDir::new().unwrap();
        let mut weston = Command::new("weston");
        // No renderer: Weston 10's `--use-pixman` crashes when winit redraws a title bar.
        weston.args(["--backend=headless-backend.so", "--no-config", "--socket=wayland-test"]);
        let mut compositor = Running::start(weston.arg("--idle-time=0").env("XDG_RUNTIME_DIR", sockets.path()));
        wait_until("Weston to start", || {
            compositor.assert_alive();
            sockets.path().join("wayland-test").exists()
        });
        let variables = [("XDG_RUNTIME_DIR", sockets.path().to_str().unwrap()), ("WAYLAND_DISPLAY", "wayland-test")];
        // Some builds of lavapipe have no Wayland support.
        let environment = Environment::new(&variables).able_to_present("Weston");
        Self { environment, _compositor: compositor, _sockets: sockets }
    }

    /// Starts a program on this compositor.
    #[track_caller]
    pub fn spawn(&self, command: &mut Command) -> Running {
        self.environment.start(command)
    }
}
