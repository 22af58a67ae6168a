//! Set 0: what every draw of a frame shares. shaders/uniforms.glsl and shaders/field.glsl declare it.
//!
//! Each frame in flight has its own, so it can be rewritten as soon as that frame's fence has signalled.

use std::sync::Arc;

use ash::vk::{self, DescriptorType as Type, ShaderStageFlags as Stages};
use gpu_allocator::MemoryLocation;

use super::mask::MaskTextures;
use super::uniforms::Uniforms;
use crate::error::Result;
use crate::gpu::buffer_set::write_buffer;
use crate::vulkan::{Buffer, DescriptorSet, Device, SetLayout};

pub struct FrameSet {
    set: DescriptorSet,
    uniforms: Buffer,
    mask: Option<MaskTextures>,
}

impl FrameSet {
    /// The uniforms, the mask as an image, and the mask as a volume. Layouts that are defined alike are compatible.
    pub fn layout(device: &Arc<Device>) -> Result<SetLayout> {
        let types = [Type::UNIFORM_BUFFER, Type::COMBINED_IMAGE_SAMPLER, Type::COMBINED_IMAGE_SAMPLER];
        // SAFETY: every device has these types of descriptor.
        unsafe { SetLayout::new(device, "frame", Stages::VERTEX | Stages::FRAGMENT | Stages::COMPUTE, &types) }
    }

    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let layout = Self::layout(device)?;
        let set = DescriptorSet::new(&layout, "frame")?;
        let usage = vk::BufferUsageFlags::UNIFORM_BUFFER;
        let uniforms = Buffer::new(device, "uniforms", size_of::<Uniforms>(), usage, MemoryLocation::CpuToGpu)?;
        // SAFETY: the set is new, and both its first binding and the buffer are for uniforms.
        unsafe { write_buffer(&set, 0, Type::UNIFORM_BUFFER, &uniforms) };
        Ok(Self { set, uniforms, mask: None })
    }

    /// Fills it for one frame. It keeps the mask until it is filled again.
    ///
    /// # Safety
    /// No command buffer that is recording or in flight has bound it.
    pub unsafe fn update(&mut self, uniforms: &Uniforms, mask: MaskTextures) -> vk::DescriptorSet {
        self.uniforms.mapped()[..size_of::<Uniforms>()].copy_from_slice(bytemuck::bytes_of(uniforms));
        for (binding, texture) in [(1, &mask.image), (2, &mask.volume)] {
            // SAFETY: the caller's promise; these bindings are textures, which are kept below.
            unsafe { self.set.write_texture(binding, texture.image.view(), **texture.sampler) };
        }
        self.mask = Some(mask);
        self.set.handle()
    }
}
