//! Draws a [`Shot`](crate::Shot) into an image. This is the library's API, and it is wholly safe.
//!
//! Start at `frame`, which lists the passes. Each file imports only from those below it:
//!
//! | file | its job |
//! | --- | --- |
//! | `measure` | timing and counting, for the profiler |
//! | `renderer`, `slot` | taking turns between the frames in flight; recording one, and reading its results |
//! | `frame` | the frame, as an ordered list of passes |
//! | `software/` | all that exists only for CPU drivers. A reader with a GPU can skip it |
//! | `passes/` | one pass a file |
//! | `draw_list`, `limits`, `watchdog`, `readback`, `report` | what those need |
//! | `plan` | the choices for one shot, made before any Vulkan call |
//! | `resources/` | meshes, materials, masks, targets, pipelines, and the structs shared with GLSL |

mod draw_list;
mod frame;
mod limits;
mod measure;
mod passes;
mod plan;
mod readback;
mod renderer;
mod report;
mod resources;
mod slot;
mod software;
#[cfg(test)]
mod spirv_tests;
mod watchdog;

pub use measure::{Counts, Timing};
pub use renderer::Renderer;
pub use report::{Rendered, Report};
#[cfg(feature = "app")]
pub(crate) use {report::EmptyPass, resources::uniforms::overdraw_color};
