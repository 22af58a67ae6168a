//! A user's working folder: files go in, `dissolve` runs there, and files come out.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use image::{DynamicImage, RgbaImage};
use tempfile::TempDir;

use super::{Finished, Running};

/// An empty folder, removed when dropped.
pub struct Folder(TempDir);

impl Default for Folder {
    fn default() -> Self {
        Self(TempDir::new().unwrap())
    }
}

impl Folder {
    /// Where `name` is.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and any folders above it.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    /// Writes an image, in the format that its name asks for.
    pub fn save(&self, name: &str, image: impl Into<DynamicImage>) -> PathBuf {
        let path = self.write(name, "");
        image.into().save(&path).unwrap();
        path
    }

    /// A file's bytes.
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// A file's pixels.
    pub fn image(&self, name: &str) -> RgbaImage {
        image::load_from_memory(&self.read(name)).unwrap().into_rgba8()
    }

    /// Every file and folder in it, hidden ones too, in order.
    pub fn names(&self) -> Vec<String> {
        let entries = walkdir::WalkDir::new(&self.0).min_depth(1).sort_by_file_name().into_iter().flatten();
        entries.map(|it| it.path().strip_prefix(&self.0).unwrap().to_string_lossy().replace('\\', "/")).collect()
    }

    /// `dissolve` with these arguments, as a shell would split them, and with no display.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dissolve"));
        command.args(shlex::split(arguments).unwrap()).current_dir(&self.0);
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    /// Runs `dissolve render`, which must succeed under validation.
    #[track_caller]
    pub fn render(&self, arguments: &str) -> Finished {
        let finished = Running::start(&mut self.command(&format!("render --validate {arguments}"))).finish();
        finished.assert_validated();
        finished
    }

    /// The still that `dissolve render` makes of these arguments.
    #[track_caller]
    pub fn still(&self, arguments: &str) -> RgbaImage {
        self.render(&format!("{arguments} -o still.png"));
        self.image("still.png")
    }

    /// Runs `dissolve render`, which must end with `status` and an error that holds all of `words`,
    /// and leave no file behind.
    #[track_caller]
    pub fn refuse(&self, arguments: &str, status: i32, words: &[&str]) -> Finished {
        let before = self.names();
        let finished = Running::start(&mut self.command(&format!("render --validate {arguments}"))).finish();
        let error = finished.stderr.split_once("error: ").map_or("", |(_, error)| error);
        assert!(
            finished.status.code() == Some(status) && words.iter().all(|word| error.contains(word)),
            "`{arguments}` should end with {status} and say {words:?}: {finished:#?}"
        );
        assert!(!finished.stderr.contains("validation: [") && finished.stdout.is_empty(), "{finished:#?}");
        assert_eq!(self.names(), before, "after `{arguments}`");
        finished
    }
}
