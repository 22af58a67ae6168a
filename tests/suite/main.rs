//! The integration tests: one module a topic, in one binary so that it is linked once.

pub mod support;

mod canaries;
mod docs;
mod minimal;
// winit has no X11 on other systems.
#[cfg(all(unix, not(target_vendor = "apple")))]
mod swapchain;
#[cfg(feature = "app")]
mod viewer;
#[cfg(feature = "app")]
mod viewer_files;
#[cfg(feature = "app")]
mod viewer_rig;
