//! The noise-threshold dissolve in explicit Vulkan.
pub mod effect;
mod error;
pub mod scene;
pub mod shaders;
pub mod vulkan;
pub use error::{Error, Result};
pub use scene::Camera;
