//! From our rectangles to Vulkan's.

use ash::vk;
use glam::UVec2;

use crate::shot::Bounds;

pub fn extent(size: UVec2) -> vk::Extent2D {
    vk::Extent2D { width: size.x, height: size.y }
}

/// At least one pixel, since a render area may not be empty.
pub fn rectangle(bounds: Bounds) -> vk::Rect2D {
    let offset = vk::Offset2D { x: bounds.min.x as i32, y: bounds.min.y as i32 };
    vk::Rect2D { offset, extent: extent(bounds.size().max(UVec2::ONE)) }
}

pub fn viewport(area: vk::Rect2D) -> vk::Viewport {
    vk::Viewport {
        x: area.offset.x as f32,
        y: area.offset.y as f32,
        width: area.extent.width as f32,
        height: area.extent.height as f32,
        min_depth: 0.0,
        max_depth: 1.0,
    }
}
