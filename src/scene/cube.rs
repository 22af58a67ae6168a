//! The 10×10×10 cube. Each face shows the whole image, upright as seen from outside.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

/// Half the length of an edge.
pub const HALF_SIDE: f32 = 5.0;

/// What `cube.vert` reads for each corner.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Vertex {
    /// In object space.
    pub position: Vec3,
    /// In the image, from its top left corner.
    pub uv: Vec2,
}

/// A rectangle that shows a whole image.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    /// Where the image's top left corner is.
    pub corner: Vec3,
    /// From there to the top right corner.
    pub right: Vec3,
    /// From there to the bottom left corner.
    pub down: Vec3,
}

impl Face {
    /// The point that shows `uv`.
    pub fn at(&self, uv: Vec2) -> Vec3 {
        self.corner + self.right * uv.x + self.down * uv.y
    }

    /// Two triangles, counter-clockwise as seen from the front.
    pub fn vertices(self) -> [Vertex; 6] {
        [Vec2::ZERO, Vec2::Y, Vec2::X, Vec2::Y, Vec2::ONE, Vec2::X].map(|uv| Vertex { position: self.at(uv), uv })
    }
}

/// The faces at +X, −X, +Y, −Y, +Z and −Z.
pub fn faces() -> [Face; 6] {
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    [(-z, y), (z, y), (x, -z), (x, z), (x, y), (-x, y)].map(|(right, up)| Face {
        corner: (right.cross(up) - right + up) * HALF_SIDE,
        right: right * 2.0 * HALF_SIDE,
        down: -up * 2.0 * HALF_SIDE,
    })
}

/// The twelve triangles.
pub fn vertices() -> Vec<Vertex> {
    faces().into_iter().flat_map(Face::vertices).collect()
}
