//! A mesh as the GPU holds it.

use std::sync::Arc;

use ash::vk::BufferUsageFlags as Usage;
use glam::Vec3;

use crate::error::Result;
use crate::gpu::commands::Commands;
use crate::scene::mesh::{Material, Mesh, Part};
use crate::vulkan::Buffer;

#[derive(Clone)]
pub struct GpuMesh {
    pub vertices: Arc<Buffer>,
    pub indices: Arc<Buffer>,
}

impl GpuMesh {
    pub fn upload(commands: &mut Commands, mesh: &Mesh) -> Result<Self> {
        Ok(Self {
            vertices: commands.upload_buffer("vertices", Usage::VERTEX_BUFFER, bytemuck::cast_slice(&mesh.vertices))?,
            indices: commands.upload_buffer("indices", Usage::INDEX_BUFFER, bytemuck::cast_slice(&mesh.indices))?,
        })
    }
}

/// Some of a mesh's triangles, far to near from one eye, as blending needs them.
pub struct SortedTriangles {
    pub indices: Arc<Buffer>,
    pub parts: Vec<Part>,
}

impl SortedTriangles {
    /// At least one triangle must have a `wanted` material.
    pub fn upload(commands: &mut Commands, mesh: &Mesh, eye: Vec3, wanted: impl Fn(&Material) -> bool) -> Result<Self> {
        let (indices, parts) = mesh.sorted_far_first(eye, wanted);
        let indices = commands.upload_buffer("sorted indices", Usage::INDEX_BUFFER, bytemuck::cast_slice(&indices))?;
        Ok(Self { indices, parts })
    }
}
