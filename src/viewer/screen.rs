//! The window's own pass: the picture, pixel for pixel, then the panel.
//!
//! It is a submission apart from the dissolve's, so neither it nor the wait for the display is
//! between the dissolve's timestamps.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, AccessFlags2 as Flags, ImageLayout as Layout, PipelineStageFlags2 as Stage};
use egui::ClippedPrimitive;

use super::painter::Painter;
use super::picture::Drawn;
use crate::render::{Bindings, Quad};
use crate::shaders;
use crate::vulkan::{Access, Device, FRAMES_IN_FLIGHT, Frame, Surface, Swapchain};

const OUTPUT: Stage = Stage::COLOR_ATTACHMENT_OUTPUT;
/// The display may read the image until the stage at which the submission waits for it.
const ACQUIRED: Access = Access::new(OUTPUT, Flags::NONE, Layout::UNDEFINED);
const DRAWING: Access = Access::new(
    OUTPUT,
    Flags::from_raw(Flags::COLOR_ATTACHMENT_READ.as_raw() | Flags::COLOR_ATTACHMENT_WRITE.as_raw()),
    Layout::COLOR_ATTACHMENT_OPTIMAL,
);
/// The layout changes before the stage at which the submission signals that it has drawn.
const PRESENTING: Access = Access::new(OUTPUT, Flags::NONE, Layout::PRESENT_SRC_KHR);

pub struct Screen {
    pub painter: Painter,
    frames: Vec<Frame>,
    next: usize,
    pipeline: vk::Pipeline,
    swapchain: Swapchain,
    bindings: Bindings,
}

impl Screen {
    pub fn new(device: &Arc<Device>, surface: Surface) -> Result<Self> {
        let format = surface.format(&device.adapter)?;
        let swapchain = Swapchain::new(device, surface, format)?;
        let mut bindings = Bindings::new(device)?;
        // SAFETY: the shader reads one texture and writes one colour.
        let pipeline =
            unsafe { bindings.fullscreen.pipeline(shaders::PRESENT_FRAG, [0; 2], swapchain.view_format, false) }?;
        let frames = (0..FRAMES_IN_FLIGHT).map(|_| Frame::new(device, "window")).collect::<Result<_, _>>()?;
        let painter = Painter::new(device, swapchain.view_format)?;
        Ok(Self { painter, frames, next: 0, pipeline, swapchain, bindings })
    }

    /// In pixels; zero while the window is minimised.
    pub fn size(&self) -> [u32; 2] {
        let size = self.swapchain.surface.size();
        [size.width, size.height]
    }

    /// Shows a frame, or returns false if the window has no area.
    pub fn present(&mut self, picture: Drawn, panel: &[ClippedPrimitive], pixels_per_point: f32) -> Result<bool> {
        let (device, frame) = (&self.bindings.device, &mut self.frames[self.next]);
        let commands = frame.begin()?;
        // SAFETY: `begin` waited for the submission that last waited on the semaphore, and nothing
        // below returns between the acquire and the submit.
        let Some(target) = (unsafe { self.swapchain.acquire(*frame.image_acquired) })? else { return Ok(false) };
        // The window may have changed size since the picture was drawn.
        let [width, height] = picture.size;
        let area = vk::Extent2D { width: width.min(target.extent.width), height: height.min(target.extent.height) };
        let push = bytemuck::bytes_of(&i32::from(picture.see_through)).to_vec();
        let quad = Quad { pipeline: self.pipeline, source: Some(picture.set), push, area: area.into() };
        let color = [vk::RenderingAttachmentInfo::default()
            .image_view(target.view)
            .image_layout(DRAWING.layout)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .clear_value(vk::ClearValue { color: vk::ClearColorValue { float32: [0.0, 0.0, 0.0, 1.0] } })];
        let pass = vk::RenderingInfo::default().render_area(target.extent.into()).layer_count(1);
        let semaphore = |handle| vk::SemaphoreSubmitInfo::default().semaphore(handle).stage_mask(OUTPUT);

        // SAFETY: the barriers give the image each layout that is named. The renderer left the
        // picture ready to sample, and waits for idle before it frees it, as `Drop` does for the rest.
        let painted = unsafe {
            device.image_barriers(commands, &[ACQUIRED.then(DRAWING, target.image)]);
            device.raw.cmd_begin_rendering(commands, &pass.color_attachments(&color));
            self.bindings.fullscreen.draw(commands, &quad);
            let painted = self.painter.draw(commands, target.extent, pixels_per_point, panel);
            device.raw.cmd_end_rendering(commands);
            device.image_barriers(commands, &[DRAWING.then(PRESENTING, target.image)]);
            frame.submit(&[semaphore(*frame.image_acquired)], &[semaphore(target.drawn)])?;
            self.swapchain.present(target)?;
            painted
        };
        self.next = (self.next + 1) % FRAMES_IN_FLIGHT;
        painted.map(|()| true)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // A lost device has stopped too, so teardown goes on either way.
        let _ = self.bindings.device.wait_idle();
    }
}
