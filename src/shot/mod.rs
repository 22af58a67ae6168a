//! What is to be drawn, and what follows from that alone. No Vulkan.

mod blending;
mod description;
mod framing;
mod technique;

pub use description::{Filter, Order, Shot, View};
pub use framing::{Bounds, Framing};
pub use technique::{Shortcut, Technique};
