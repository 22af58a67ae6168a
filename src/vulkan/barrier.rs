//! Barriers. Commands overlap and may finish out of order, and caches hide their writes.
//!
//! A barrier says which earlier work must finish and have its writes made available (the source),
//! and which later work must wait and see them (the destination). For an image it can also change
//! the layout: the arrangement of texels that suits one use.

use ash::vk::{self, AccessFlags2 as Flags, ImageLayout as Layout, PipelineStageFlags2 as Stage};

use super::Device;

/// One side of a barrier: a way of using a resource.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    /// Where in the pipeline the use happens.
    pub stage: Stage,
    /// The reads and writes that it makes.
    pub flags: Flags,
    /// The layout that an image has for it. Buffers have none.
    pub layout: Layout,
}

impl Access {
    /// A new image: nothing to wait for, and nothing worth keeping.
    pub const NOTHING: Self = Self::new(Stage::NONE, Flags::NONE, Layout::UNDEFINED);
    /// The source of a copy or blit.
    pub const TRANSFER_READ: Self = Self::new(Stage::ALL_TRANSFER, Flags::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL);
    /// The destination of a copy or blit.
    pub const TRANSFER_WRITE: Self =
        Self::new(Stage::ALL_TRANSFER, Flags::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL);
    /// Indices and vertices, fetched by a draw.
    pub const VERTEX_INPUT: Self = Self::new(
        Stage::VERTEX_INPUT,
        Flags::from_raw(Flags::INDEX_READ.as_raw() | Flags::VERTEX_ATTRIBUTE_READ.as_raw()),
        Layout::UNDEFINED,
    );
    /// A texture, read by a fragment or compute shader.
    pub const SAMPLED: Self = Self::new(
        Stage::from_raw(Stage::FRAGMENT_SHADER.as_raw() | Stage::COMPUTE_SHADER.as_raw()),
        Flags::SHADER_READ,
        Layout::SHADER_READ_ONLY_OPTIMAL,
    );

    /// Any other use.
    pub const fn new(stage: Stage, flags: Flags, layout: Layout) -> Self {
        Self { stage, flags, layout }
    }

    /// The barrier between this use of a colour image and the `next`.
    pub fn then(self, next: Self, image: vk::Image) -> vk::ImageMemoryBarrier2<'static> {
        vk::ImageMemoryBarrier2::default()
            .src_stage_mask(self.stage)
            .src_access_mask(self.flags)
            .old_layout(self.layout)
            .dst_stage_mask(next.stage)
            .dst_access_mask(next.flags)
            .new_layout(next.layout)
            .image(image)
            .subresource_range(whole(vk::ImageAspectFlags::COLOR))
    }
}

/// Every mip level of an image's one layer.
pub fn whole(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(vk::REMAINING_MIP_LEVELS).layer_count(1)
}

impl Device {
    /// Records `vkCmdPipelineBarrier2` for some images.
    ///
    /// # Safety
    /// `commands` is recording, outside a pass, and each image will be in its old layout.
    pub unsafe fn image_barriers(&self, commands: vk::CommandBuffer, barriers: &[vk::ImageMemoryBarrier2]) {
        let info = vk::DependencyInfo::default().image_memory_barriers(barriers);
        // SAFETY: the caller's promise.
        unsafe { self.raw.cmd_pipeline_barrier2(commands, &info) };
    }

    /// Records `vkCmdPipelineBarrier2` for all memory, which is all that buffers need.
    ///
    /// # Safety
    /// `commands` is recording, outside a pass.
    pub unsafe fn memory_barrier(&self, commands: vk::CommandBuffer, before: Access, after: Access) {
        let barrier = [vk::MemoryBarrier2::default()
            .src_stage_mask(before.stage)
            .src_access_mask(before.flags)
            .dst_stage_mask(after.stage)
            .dst_access_mask(after.flags)];
        // SAFETY: the caller's promise.
        unsafe { self.raw.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&barrier)) };
    }
}
