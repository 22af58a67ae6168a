//! Draws a [`Shot`] into an image. This is the library's API, and it is wholly safe.
//!
//! A frame goes from `shot` (what is wanted) through `stage` (what the GPU holds for it) and `plan`
//! (the draws that it takes) to `pass` (the commands), and `renderer` submits them.

mod auto;
mod bindings;
mod cached;
mod cell_draws;
mod constants;
mod counters;
mod draws;
mod framing;
mod fullscreen;
mod glow;
mod histogram;
mod limits;
mod measure;
mod pass;
mod plan;
mod readback;
mod renderer;
mod replay;
mod shot;
#[cfg(test)]
mod spirv_tests;
mod stage;
mod subject;
mod survey;
mod targets;
mod technique;
mod texture;
mod uniforms;
mod variant;

pub use measure::{Counts, Timing};
pub use renderer::{Rendered, Renderer, Report};
pub use shot::{Filter, Order, Shot, View};
pub use technique::{Shortcut, Technique};
#[cfg(feature = "app")]
pub(crate) use {bindings::Bindings, draws::goes_far_first, fullscreen::Quad, plan::overdraw_color};
