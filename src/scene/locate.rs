//! Finding the file that a model names.
//!
//! Models travel. A name may be a path on the artist's own disk, or differ from the file's in case
//! or in Unicode form, which Windows and macOS overlook.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, Result};

/// Bytes of a name that are not UTF-8 stand as characters from here on, in a private-use plane.
const STRAY_BYTES: u32 = 0x10_FF00;

/// Text in which every byte survives, so that two names are equal exactly when their bytes are.
pub fn lossless_text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().filter_map(|&byte| char::from_u32(STRAY_BYTES + u32::from(byte))));
    }
    text
}

pub fn is_stray_byte(letter: char) -> bool {
    u32::from(letter) >= STRAY_BYTES
}

/// The name with its stray bytes put back, on a system whose files can have them.
#[cfg(unix)]
fn file_name(text: &str) -> OsString {
    let bytes = text.chars().flat_map(|letter| {
        if is_stray_byte(letter) { vec![u32::from(letter) as u8] } else { letter.to_string().into_bytes() }
    });
    std::os::unix::ffi::OsStringExt::from_vec(bytes.collect())
}

#[cfg(not(unix))]
fn file_name(text: &str) -> OsString {
    text.into()
}

/// Whether it is a URL, or a Windows share.
fn is_remote(name: &str) -> bool {
    name.contains("://") || name.replace('\\', "/").starts_with("//")
}

/// The file that a model in `folder` means by one of `names`, which are ways to read the same words.
/// If there is none, it is where the first name points. It is never on a network.
pub fn locate(folder: &Path, names: &[&str]) -> Result<PathBuf> {
    let names: Vec<_> = names.iter().map(|name| name.replace('\\', "/")).collect();
    let as_written = |name: &String| {
        let local = if is_remote(name) { name.rsplit('/').next().unwrap_or_default() } else { name };
        folder.join(file_name(local))
    };
    if let Some(path) = names.iter().map(as_written).find(|path| path.exists()) {
        return Ok(path);
    }
    for name in &names {
        let parts: Vec<_> = name.split('/').filter(|part| !part.is_empty()).collect();
        let in_textures = ["textures", parts.last().copied().unwrap_or_default()];
        // The whole path below the model's folder, then ever less of it, and then the usual place.
        for tail in (0..parts.len()).map(|start| &parts[start..]).chain([&in_textures[..]]) {
            if let Some(path) = find_loosely(folder, tail)? {
                return Ok(path);
            }
        }
    }
    Ok(as_written(&names[0]))
}

/// The file at this path below `folder`, whatever the case and Unicode form of each part.
fn find_loosely(folder: &Path, parts: &[&str]) -> Result<Option<PathBuf>> {
    let loosely = |name: &OsStr| lossless_text(name.as_encoded_bytes()).to_lowercase().nfc().collect::<String>();
    let mut path = folder.to_owned();
    for part in parts.iter().map(|part| file_name(part)) {
        // On Windows, joining a drive's letter would leave the folder.
        if part.as_encoded_bytes().ends_with(b":") {
            return Ok(None);
        }
        if path.join(&part).exists() {
            path.push(part);
            continue;
        }
        let entries = std::fs::read_dir(Path::new(".").join(&path)).into_iter().flatten().flatten();
        let wanted = loosely(&part);
        let mut alike: Vec<_> = entries.map(|entry| entry.file_name()).filter(|name| loosely(name) == wanted).collect();
        alike.sort();
        match &alike[..] {
            [] => return Ok(None),
            [only] => path.push(only),
            [one, other, ..] => {
                let reason = format!("it could be {} or {}. Rename the right one", one.display(), other.display());
                return Err(Error::file(&path.join(part), reason));
            }
        }
    }
    Ok(path.is_file().then_some(path))
}
