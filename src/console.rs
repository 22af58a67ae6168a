//! Remarks for whoever runs the program.

use std::io::Write;

/// Prints a line to standard error. Unlike `eprintln!`, it does not panic when the reader has gone, as
/// after `2>&1 | head -1`: a remark that nobody reads is no reason to lose the work.
pub fn remark(text: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

/// The same for each of some notes.
pub fn notes<'a>(notes: impl IntoIterator<Item = &'a String>) {
    notes.into_iter().for_each(|note| remark(format_args!("note: {note}")));
}
