//! Ctrl-C, and requests to terminate: whatever is unfinished goes before the program does.

use std::fs;
use std::path::PathBuf;
use std::process::Child;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use crate::console::remark;

pub struct Unfinished {
    /// The hidden files and folders made so far.
    pub paths: Vec<PathBuf>,
    /// The programs that are writing into some of them.
    pub children: Vec<Child>,
}

static UNFINISHED: Mutex<Unfinished> = Mutex::new(Unfinished { paths: Vec::new(), children: Vec::new() });

/// Held while a file is made or takes its place, so that an interrupt never comes in between.
pub fn unfinished() -> MutexGuard<'static, Unfinished> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn remove_unfinished_on_interrupt() -> Result<()> {
    keeping_ignored_signals(|| {
        ctrlc::set_handler(|| {
            let mut unfinished = unfinished();
            for child in &mut unfinished.children {
                // It may have ended already.
                let _ = child.kill().and_then(|()| child.wait());
            }
            for path in &unfinished.paths {
                // Those that were finished are gone already.
                let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
            }
            remark("\ninterrupted");
            // Not `process::exit`: it would run the driver's and the layer's destructors while another
            // thread is still calling them.
            // SAFETY: `_exit` has no preconditions.
            unsafe { libc::_exit(130) }
        })
    })?;
    Ok(())
}

/// `nohup` starts a program with SIGHUP ignored, and a handler for it would undo that.
#[cfg(unix)]
fn keeping_ignored_signals<T>(install: impl FnOnce() -> T) -> T {
    // SAFETY: ignoring a signal runs no code. `signal` returns what was done with it until now.
    let ignore = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    let was_ignored = ignore() == libc::SIG_IGN;
    let installed = install();
    if was_ignored {
        ignore();
    }
    installed
}

#[cfg(not(unix))]
fn keeping_ignored_signals<T>(install: impl FnOnce() -> T) -> T {
    install()
}
