//! What discard costs on this device: the experiment, its statistics and its reports.
//!
//! `cases` says what to measure, `census` counts each case's work and `sampling` times it.
//! `experiment` joins them into a [`Run`], from which every output is made.

mod cases;
mod census;
mod experiment;
mod run;
mod sampling;
mod statistics;

pub use cases::{Axes, starting_picture};
pub use experiment::Experiment;
pub use run::{Run, Settings};
