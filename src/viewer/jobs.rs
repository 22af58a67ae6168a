//! Writing files in the working folder, on other threads. None replaces anything.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::thread::JoinHandle;

use anyhow::{Context, Result, bail};
use image::RgbaImage;

use super::command::{Command, Format, output_name};
use super::document::Document;
use super::{Event, Sender, messages};
use crate::console::remark;
use crate::export::{Output, hidden_folder, unfinished, write_png};

pub struct Jobs {
    pub command: Command,
    sender: Sender,
    threads: Vec<JoinHandle<()>>,
    /// A running export holds a clone.
    exporting: Arc<()>,
}

impl Jobs {
    pub fn new(command: Command, sender: Sender) -> Self {
        Self { command, sender, threads: Vec::new(), exporting: Arc::default() }
    }

    pub fn is_exporting(&self) -> bool {
        Arc::strong_count(&self.exporting) > 1
    }

    pub fn save(&mut self, document: &Document, image: RgbaImage) -> Result<()> {
        let mut output = Output::spare(&output_name(document, "png"))?;
        self.start(move || {
            output.write(|file| write_png(file, &image))?;
            output.finish()
        });
        Ok(())
    }

    /// Runs `dissolve render` for the whole animation.
    pub fn export(&mut self, document: &Document, format: Format) -> Result<()> {
        let (mut arguments, name) = self.command.animation(document, format)?;
        arguments.extend(self.command.validate.then(|| "--validate".into()));
        let (output, running) = (Output::spare(&name)?, self.exporting.clone());
        self.start(move || {
            let _running = running;
            render(&arguments, &name, output)
        });
        Ok(())
    }

    /// Waits for whatever is still being written.
    pub fn finish(&mut self) {
        if self.is_exporting() {
            remark("waiting for the export to finish; Ctrl-C gives it up");
        }
        for thread in self.threads.drain(..) {
            // A panic has printed its message already.
            let _ = thread.join();
        }
    }

    fn start(&mut self, write: impl FnOnce() -> Result<PathBuf> + Send + 'static) {
        let sender = self.sender.clone();
        self.threads.retain(|thread| !thread.is_finished());
        self.threads.push(std::thread::spawn(move || {
            let written = write().inspect(|path| messages::result(path.display()));
            // With the window closed, there is only the terminal to tell.
            if let Err(winit::event_loop::EventLoopClosed(Event::Written(Err(error)))) =
                sender.send_event(Event::Written(written))
            {
                remark(format_args!("error: {error:#}"));
            }
        }));
    }
}

/// `render` replaces the file that it is given, so it writes elsewhere and `output` takes a copy.
fn render(arguments: &[OsString], name: &Path, mut output: Output) -> Result<PathBuf> {
    let folder = hidden_folder(Path::new("."), name)?;
    let path = folder.path().join("export").with_extension(name.extension().unwrap_or_default());
    let program = std::env::current_exe().context("cannot find this program, to run the export")?;
    let mut command = std::process::Command::new(&program);
    command.args(arguments).arg("-o").arg(&path).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    let (status, said) =
        run(&mut command).with_context(|| format!("cannot run {} for the export", program.display()))?;
    if !status.success() {
        let reason = said.split_once("error: ").map_or(status.to_string(), |(_, reason)| reason.trim().into());
        bail!("the export failed: {reason}");
    }
    output.write(|file| Ok(std::io::copy(&mut File::open(&path)?, file).map(drop)?))?;
    output.finish()
}

/// Runs a program that an interrupt will stop, and returns how it ended and its standard error.
fn run(command: &mut std::process::Command) -> Result<(ExitStatus, String)> {
    let (id, stderr) = {
        let mut unfinished = unfinished();
        let mut child = command.spawn()?;
        let started = (child.id(), child.stderr.take());
        unfinished.children.push(child);
        started
    };
    let mut said = Vec::new();
    // This ends when the program does.
    let read = stderr.context("it has no standard error")?.read_to_end(&mut said);
    let child = unfinished().children.extract_if(.., |child| child.id() == id).next();
    let status = child.context("it has been lost")?.wait()?;
    Ok((status, String::from_utf8_lossy(&said[..read?]).into()))
}
