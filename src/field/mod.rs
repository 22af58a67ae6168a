//! The field: a mask laid on a scene. Its values, their quantiles, their bounds in each cell, and
//! the layers under each pixel.

pub mod cells;
mod extremes;
mod probes;
mod projection;
mod quantiles;
mod sheet;
pub mod stacks;
mod sweep;
mod values;

pub use extremes::Extremes;
pub use probes::{PROBES, Probe, probe_solid, probe_sprite};
pub use quantiles::Quantiles;
pub use sweep::SweepRamp;
pub use values::{Recipe, Values};
