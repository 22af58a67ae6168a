//! A numbered PNG for each frame, such as `frames/%03d.png`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use image::RgbaImage;
use rayon::iter::{ParallelBridge, ParallelIterator};
use tempfile::TempDir;

use super::interrupt::unfinished;
use super::output::{self, Output, cannot_write};

/// A name with `%d` or `%0Nd` in it.
pub struct Pattern {
    path: PathBuf,
    before: String,
    digits: usize,
    after: String,
}

/// The frames gather in a hidden folder, and take their places together.
pub struct Sequence {
    pattern: Pattern,
    count: usize,
    hidden: TempDir,
}

impl Pattern {
    fn name(&self, index: usize) -> String {
        format!("{}{index:0digits$}{}", self.before, self.after, digits = self.digits)
    }

    /// The frame that a file of this name would be.
    fn index(&self, name: &str) -> Option<usize> {
        let index = name.strip_prefix(&self.before)?.strip_suffix(&self.after)?.parse().ok()?;
        (self.name(index) == name).then_some(index)
    }

    /// Checks that `count` frames can be written. Their folder is made at the end if it is missing.
    pub fn reserve(self, count: usize, inputs: &[PathBuf]) -> Result<Sequence> {
        let folder = output::folder_of(&self.path);
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            match self.index(&entry.file_name().to_string_lossy()) {
                Some(index) if index >= count => bail!(
                    "{}: the older frame {} would be left standing after the last of these {count}. Remove the older frames, or choose another folder",
                    cannot_write(&self.path),
                    entry.path().display()
                ),
                // Found out now, and not when all has been drawn.
                Some(_) if entry.path().is_symlink() => drop(Output::named(&entry.path(), inputs)?),
                Some(_) => output::check_replaceable(&entry.path(), inputs)?,
                None => {}
            }
        }
        let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
        Ok(Sequence { hidden: output::hidden_folder(existing, &self.path)?, pattern: self, count })
    }
}

impl Sequence {
    pub fn parse(path: &Path) -> Option<Pattern> {
        let name = path.file_name()?.to_str()?;
        name.match_indices('%').find_map(|(at, _)| {
            let (width, after) = name[at + 1..].split_once('d')?;
            // Not "%20d", which is how a space arrives in a downloaded file's name.
            let digits = match width.as_bytes() {
                [b'0', digit @ b'1'..=b'9'] => usize::from(digit - b'0'),
                // Nor the start of a word, as in "50%done".
                _ if after.starts_with(char::is_alphabetic) => return None,
                [] => 0,
                [digit @ b'1'..=b'9'] => usize::from(digit - b'0'),
                _ => return None,
            };
            Some(Pattern { path: path.to_owned(), before: name[..at].into(), digits, after: after.into() })
        })
    }

    pub fn write(&self, frames: impl Iterator<Item = RgbaImage> + Send) -> Result<()> {
        let write = |(index, frame): (usize, RgbaImage)| -> Result<()> {
            let created = {
                let _uninterrupted = unfinished();
                File::create(self.hidden.path().join(self.pattern.name(index)))
            };
            let mut file = BufWriter::new(created?);
            super::write_png(&mut file, &frame)?;
            Ok(file.flush()?)
        };
        // A pool of its own: its threads wait for the renderer, which uses the global one.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads().min(4)).build()?;
        pool.install(|| frames.enumerate().par_bridge().try_for_each(write))
            .with_context(|| cannot_write(&self.pattern.path))
    }

    pub fn finish(self) -> Result<PathBuf> {
        let folder = output::folder_of(&self.pattern.path);
        let (mut plain, mut linked) = (Vec::new(), Vec::new());
        for name in (0..self.count).map(|index| self.pattern.name(index)) {
            let (frame, place) = (self.hidden.path().join(&name), folder.join(&name));
            if place.is_symlink() {
                // The file that it leads to may be on another disk, so the frame is copied beside that.
                let mut output = Output::named(&place, &[])?;
                output.write(|file| Ok(std::io::copy(&mut File::open(&frame)?, file).map(drop)?))?;
                linked.push(output.close());
                continue;
            }
            if let Ok(older) = fs::metadata(&place) {
                // Some file systems have none to set.
                let _ = fs::set_permissions(&frame, older.permissions());
            }
            plain.push((frame, place));
        }
        let _uninterrupted = unfinished();
        fs::create_dir_all(folder)
            .and_then(|()| plain.iter().try_for_each(|(frame, place)| fs::rename(frame, place)))
            .and_then(|()| linked.into_iter().try_for_each(|(copy, place)| Ok(copy.persist(place)?)))
            .with_context(|| cannot_write(&self.pattern.path))?;
        self.hidden.close()?;
        Ok(self.pattern.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_number_format_makes_a_name_a_sequence() {
        let seventh = |name: &str| Sequence::parse(Path::new(name)).map(|pattern| pattern.name(7));
        assert_eq!(seventh("out/%03d.png").as_deref(), Some("007.png"));
        assert_eq!(seventh("50%-f%d.png").as_deref(), Some("50%-f7.png"));
        assert_eq!(seventh("half%20done.png"), None);
        assert_eq!(seventh("%03d/a.png"), None);
        assert_eq!((seventh("50%done.png"), seventh("%02dpx.png").as_deref()), (None, Some("07px.png")));
    }
}
