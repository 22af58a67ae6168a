//! Where a report goes: a file, reserved before the work starts, or standard output.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::console::remark;
use crate::export::Output;

pub enum Destination {
    File(Output),
    StandardOutput,
}

impl Destination {
    pub fn reserve(name: &Path, inputs: &[PathBuf]) -> Result<Self> {
        Ok(if is_standard_output(name) { Self::StandardOutput } else { Self::File(Output::named(name, inputs)?) })
    }

    pub fn fill(self, bytes: &[u8]) -> Result<()> {
        let Self::File(mut output) = self else { return Ok(std::io::stdout().write_all(bytes)?) };
        output.write(|file| Ok(file.write_all(bytes)?))?;
        remark(format_args!("wrote {}", output.finish()?.display()));
        Ok(())
    }
}

pub fn is_standard_output(name: &Path) -> bool {
    name.as_os_str() == "-"
}

/// Whether two names lead to one place, even if no file is there yet.
pub fn is_same_place(one: &Path, other: &Path) -> bool {
    let place = |name: &Path| {
        let in_its_folder = || {
            let name = std::path::absolute(name).ok()?;
            Some(name.parent()?.canonicalize().ok()?.join(name.file_name()?))
        };
        let place = name.canonicalize().ok().or_else(in_its_folder);
        place.filter(|_| !is_standard_output(name)).unwrap_or(name.to_owned())
    };
    place(one) == place(other)
}
