//! A frame worked out in full, so that recording it decides nothing and cannot fail.

use std::ops::Range;

use ash::vk;
use glam::{UVec2, Vec3, Vec4};

use super::framing::rectangle;
use super::fullscreen::Quad;
use super::targets::TargetSpec;
use super::uniforms::Push;
use super::variant::SCISSORS;
use super::{Report, Shot};

#[derive(Clone)]
pub struct Draw {
    pub pipeline: vk::Pipeline,
    /// The mask image, the mask volume and the base.
    pub textures: [vk::DescriptorSet; 3],
    pub push: Push,
    /// Without one, `indices` are those of the vertices themselves.
    pub index_buffer: Option<vk::Buffer>,
    pub indices: Range<u32>,
    /// One for each layer, in the order in which they are drawn.
    pub instances: Range<u32>,
    /// For cells, one for each triangle.
    pub scissors: Vec<vk::Rect2D>,
}

impl Draw {
    /// Draws one triangle through each rectangle, given by its corner and size. Its copies begin at
    /// the vertex `first`. Instancing would need no copies, but lavapipe starts afresh for each instance.
    pub fn through(&self, first: u32, rectangles: impl Iterator<Item = [UVec2; 2]>) -> Vec<Self> {
        let scissors: Vec<_> = rectangles.map(|[corner, size]| rectangle(corner, size)).collect();
        let draw = |scissors: &[vk::Rect2D]| Self {
            index_buffer: None,
            indices: first..first + 3 * scissors.len() as u32,
            scissors: scissors.to_vec(),
            ..self.clone()
        };
        scissors.chunks(SCISSORS).map(draw).collect()
    }
}

/// Its handles belong to the stage that made it, and last until that makes another plan.
pub struct Plan {
    pub report: Report,
    pub target: TargetSpec,
    pub clear: Vec4,
    pub uniforms: vk::DescriptorSet,
    pub vertex_buffer: vk::Buffer,
    /// The prepass, if there is one.
    pub depth_draws: Vec<Draw>,
    pub draws: Vec<Draw>,
    pub glow: Option<[Quad; 4]>,
    pub histogram: Option<Quad>,
}

/// The heat map's colour for a pixel with this many fragments.
///
/// Each fragment takes a pixel a fixed share of the way to white, red fastest and blue slowest, so
/// plain blending gives a ramp from black through red and yellow.
pub fn overdraw_color(shot: &Shot, fragments: u32) -> Vec3 {
    let share = Vec3::new(0.5, 0.13, 0.035) / (shot.layers as f32).sqrt().min(8.0);
    1.0 - (1.0 - share).powf(fragments as f32)
}
