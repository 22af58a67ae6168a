//! A frame worked out in full, so that recording it decides nothing and cannot fail.

use std::ops::Range;

use ash::vk;
use glam::{UVec2, Vec3, Vec4};

use super::framing::{Framing, rectangle};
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
    /// For the scene, one for each layer, in the order in which they are drawn.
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

/// The draws of the scene's two passes.
#[derive(Default)]
pub struct Draws {
    /// The prepass, if there is one.
    pub depth: Vec<Draw>,
    pub color: Vec<Draw>,
}

impl Draws {
    /// The first corner and the last of the part of the frame that they can reach. `None` if there are none.
    pub fn bounds(&self, shot: &Shot, framing: &Framing) -> Option<[UVec2; 2]> {
        // A prepass has the same scissors.
        let cells = self.color.iter().flat_map(|draw| &draw.scissors).map(|vk::Rect2D { offset, extent }| {
            let corner = UVec2::new(offset.x as u32, offset.y as u32);
            [corner, corner + UVec2::new(extent.width, extent.height)]
        });
        let of_cells = cells.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        of_cells.or_else(|| self.color.first().map(|_| framing.bounds(shot)))
    }
}

/// Its handles belong to the stage that made it, and last until that makes another plan.
pub struct Plan {
    pub report: Report,
    pub target: TargetSpec,
    pub clear: Vec4,
    /// The render area of the scene's passes. The rest of the frame is only cleared.
    pub area: vk::Rect2D,
    pub uniforms: vk::DescriptorSet,
    pub vertex_buffer: vk::Buffer,
    pub draws: Draws,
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
