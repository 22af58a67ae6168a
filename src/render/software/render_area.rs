//! Lavapipe takes longer to resolve a multisampled frame than to draw a cube. So the scene's pass
//! keeps to what is drawn, and the rest of the picture is cleared with one sample.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;
use glam::{UVec2, Vec4};

use crate::gpu::commands::{Commands, Pass};
use crate::gpu::rectangle::extent;
use crate::gpu::tracked::{COLOR_ATTACHMENT, Contents};
use crate::render::resources::targets::{TargetDesc, Targets, background};
use crate::shot::{Bounds, Shot};

/// The smaller area, if it spares enough to pay for the clear.
pub fn trimmed(targets: TargetDesc, drawn: Option<Bounds>) -> Option<Bounds> {
    let area = drawn.unwrap_or(Bounds::whole(UVec2::ONE));
    let share = area.size().as_vec2().element_product() / targets.size.as_vec2().element_product();
    (targets.samples != vk::SampleCountFlags::TYPE_1 && share < 0.8).then_some(area)
}

/// Clears the images that the scene is resolved into, in a render pass that draws nothing.
pub struct Clear {
    targets: Arc<Targets>,
    background: Vec4,
}

impl Clear {
    pub fn pass(shot: &Shot, targets: &Arc<Targets>) -> Box<dyn Pass> {
        Box::new(Self { targets: targets.clone(), background: background(shot) })
    }
}

impl Pass for Clear {
    fn label(&self) -> &'static CStr {
        c"clear"
    }

    unsafe fn record(&self, commands: &Commands) {
        let (mut barriers, mut colors) = (Vec::new(), Vec::new());
        for (target, clear) in self.targets.colors(self.background) {
            let image = &target.resolved.texture.image;
            barriers.push(image.next_use(COLOR_ATTACHMENT, Contents::Discard));
            let attachment = vk::RenderingAttachmentInfo::default().image_view(image.view()).clear_value(clear);
            colors.push(attachment.image_layout(COLOR_ATTACHMENT.layout).load_op(vk::AttachmentLoadOp::CLEAR));
        }
        let area = extent(self.targets.desc.size).into();
        let info = vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(&colors);
        // SAFETY: the caller's promise; the barriers give each image its layout.
        unsafe {
            commands.barriers(barriers);
            commands.device.raw().cmd_begin_rendering(commands.raw(), &info);
            commands.device.raw().cmd_end_rendering(commands.raw());
        }
    }
}
