//! Images that remember their last use, so that barriers need not be written by hand.
//!
//! A barrier has two sides, and a pass knows only its own. The image supplies the other. That works
//! because frames are submitted to one queue in the order in which they were recorded.

use std::sync::{Arc, Mutex, PoisonError};

use ash::vk::{
    self, AccessFlags2 as Flags, ImageLayout as Layout, ImageUsageFlags as Usage, PipelineStageFlags2 as Stage,
};

use crate::error::Result;
use crate::vulkan::{Access, Device, Image, aspects, whole};

/// Cleared, drawn into, blended into or resolved into.
pub const COLOR_ATTACHMENT: Access = Access::new(
    Stage::COLOR_ATTACHMENT_OUTPUT,
    Flags::from_raw(Flags::COLOR_ATTACHMENT_READ.as_raw() | Flags::COLOR_ATTACHMENT_WRITE.as_raw()),
    Layout::COLOR_ATTACHMENT_OPTIMAL,
);

/// Cleared, tested against and written.
pub const DEPTH_ATTACHMENT: Access = Access::new(
    Stage::from_raw(Stage::EARLY_FRAGMENT_TESTS.as_raw() | Stage::LATE_FRAGMENT_TESTS.as_raw()),
    Flags::from_raw(Flags::DEPTH_STENCIL_ATTACHMENT_READ.as_raw() | Flags::DEPTH_STENCIL_ATTACHMENT_WRITE.as_raw()),
    Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
);

/// A buffer, read through its mapping. A fence alone does not make the GPU's writes visible to the CPU.
pub const HOST_READ: Access = Access::new(Stage::HOST, Flags::HOST_READ, Layout::UNDEFINED);

const WRITES: Flags = Flags::from_raw(
    Flags::COLOR_ATTACHMENT_WRITE.as_raw()
        | Flags::DEPTH_STENCIL_ATTACHMENT_WRITE.as_raw()
        | Flags::SHADER_WRITE.as_raw()
        | Flags::SHADER_STORAGE_WRITE.as_raw()
        | Flags::TRANSFER_WRITE.as_raw(),
);

/// Whether the next use needs what the image holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    Keep,
    /// It clears or overwrites all of it, so a change of layout need move no texels.
    Discard,
}

pub struct TrackedImage {
    pub image: Image,
    aspects: vk::ImageAspectFlags,
    last_use: Mutex<Access>,
}

impl TrackedImage {
    /// A colour image whose commands so far end with `last_use`.
    pub fn new(image: Image, last_use: Access) -> Self {
        Self { image, aspects: vk::ImageAspectFlags::COLOR, last_use: Mutex::new(last_use) }
    }

    /// # Safety
    /// As for [`Image::attachment`].
    pub unsafe fn attachment(
        device: &Arc<Device>,
        name: &str,
        extent: vk::Extent2D,
        format: vk::Format,
        samples: vk::SampleCountFlags,
        usage: Usage,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let image = unsafe { Image::attachment(device, name, extent, format, samples, usage) }?;
        Ok(Self { aspects: aspects(format), ..Self::new(image, Access::NOTHING) })
    }

    pub fn view(&self) -> vk::ImageView {
        *self.image.view
    }

    /// Notes the image's next use, and returns the barrier that must be recorded before it, if any.
    #[must_use]
    pub fn next_use(&self, next: Access, contents: Contents) -> Option<vk::ImageMemoryBarrier2<'static>> {
        let mut last = self.last_use.lock().unwrap_or_else(PoisonError::into_inner);
        let source = source_side(*last, next, contents)?;
        *last = next;
        Some(source.then(next, *self.image.handle).subresource_range(whole(self.aspects)))
    }
}

/// The first half of the barrier between two uses, or `None` if they need none.
fn source_side(last: Access, next: Access, contents: Contents) -> Option<Access> {
    let only_reads = !(last.flags | next.flags).intersects(WRITES);
    let already_visible = last.stage.contains(next.stage) && last.flags.contains(next.flags);
    if only_reads && already_visible && last.layout == next.layout {
        return None;
    }
    // A read must finish before a write begins, but only a write leaves anything to make available.
    let layout = if contents == Contents::Keep { last.layout } else { Layout::UNDEFINED };
    Some(Access::new(last.stage, last.flags & WRITES, layout))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(last: Access, next: Access, contents: Contents) -> Option<(Stage, Flags, Layout)> {
        source_side(last, next, contents).map(|access| (access.stage, access.flags, access.layout))
    }

    #[test]
    fn a_read_after_the_same_read_needs_no_barrier_but_one_in_a_new_stage_does() {
        assert_eq!(source(Access::SAMPLED, Access::SAMPLED, Contents::Keep), None);
        let in_a_vertex_shader = Access { stage: Stage::VERTEX_SHADER, ..Access::SAMPLED };
        assert!(source(Access::SAMPLED, in_a_vertex_shader, Contents::Keep).is_some());
    }

    #[test]
    fn a_write_is_waited_for_even_by_the_same_kind_of_use() {
        let written = (Stage::COLOR_ATTACHMENT_OUTPUT, Flags::COLOR_ATTACHMENT_WRITE, COLOR_ATTACHMENT.layout);
        assert_eq!(source(COLOR_ATTACHMENT, COLOR_ATTACHMENT, Contents::Keep), Some(written));
    }

    #[test]
    fn overwriting_waits_for_the_readers_and_gives_up_the_layout() {
        let readers = (Access::SAMPLED.stage, Flags::NONE, Layout::UNDEFINED);
        assert_eq!(source(Access::SAMPLED, COLOR_ATTACHMENT, Contents::Discard), Some(readers));
    }
}
