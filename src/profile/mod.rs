//! What discard costs on this device: the experiment, its statistics and its reports.
//!
//! `cases` says what to measure, `census` counts each case's work and `sampling` times it.
//! `experiment` joins them into a [`Run`], `findings` puts that into words, and `terminal`,
//! `csv_file` and `page` show it.

mod cases;
mod caveats;
mod census;
mod condition;
mod csv_file;
mod experiment;
mod findings;
mod frames;
mod mismatches;
mod page;
mod run;
mod sampling;
mod statistics;
mod terminal;
mod units;

pub use cases::{Axes, starting_picture};
pub use csv_file::csv;
pub use experiment::Experiment;
pub use mismatches::mismatches;
pub use page::page;
pub use run::{Run, Settings};
pub use terminal::summary;
