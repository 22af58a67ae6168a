//! Passes that run one fragment shader over a rectangle: for mips, glow, histogram and window.

use std::collections::HashMap;

use ash::vk;

use super::constants::specialization;
use super::framing::viewport;
use super::variant::{OVER, REPLACE};
use crate::vulkan::{self, Device, Owned, PipelineDesc, SetLayout};
use crate::{Result, shaders};

/// Their pipelines. Each may read one texture, and has 128 bytes of push constants.
pub struct Fullscreen {
    layout: Owned<vk::PipelineLayout>,
    built: HashMap<(usize, [u32; 2], vk::Format, bool), Owned<vk::Pipeline>>,
}

/// One such draw, ready to record.
pub struct Quad {
    pub pipeline: vk::Pipeline,
    pub source: Option<vk::DescriptorSet>,
    pub push: Vec<u8>,
    pub area: vk::Rect2D,
}

impl Fullscreen {
    pub fn new(texture: &SetLayout) -> Result<Self> {
        let push = vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::FRAGMENT, offset: 0, size: 128 };
        Ok(Self {
            layout: vulkan::pipeline_layout(texture.handle.device(), &[texture], &[push])?,
            built: HashMap::new(),
        })
    }

    /// A pipeline that replaces its target's pixels or is blended `over` them. A shader that has
    /// no specialization `constants` ignores them.
    ///
    /// # Safety
    /// `fragment` is one of our shaders, with no inputs, one output and at most one texture.
    pub unsafe fn pipeline(
        &mut self,
        fragment: &'static [u32],
        constants: [u32; 2],
        format: vk::Format,
        over: bool,
    ) -> Result<vk::Pipeline> {
        let key = (fragment.as_ptr().addr(), constants, format, over);
        if !self.built.contains_key(&key) {
            let formats = [format];
            let desc = PipelineDesc {
                vertex: shaders::FULLSCREEN_VERT,
                fragment,
                specialization: specialization(&constants),
                viewports: 1,
                multisample: vk::PipelineMultisampleStateCreateInfo::default()
                    .rasterization_samples(vk::SampleCountFlags::TYPE_1),
                blend: &[if over { OVER } else { REPLACE }],
                formats: vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&formats),
                ..Default::default()
            };
            // SAFETY: the caller's promise.
            self.built.insert(key, unsafe { desc.build(&self.layout, "fullscreen") }?);
        }
        Ok(*self.built[&key])
    }

    /// # Safety
    /// `commands` is inside a pass whose one attachment has the pipeline's format and holds the area.
    pub unsafe fn draw(&self, commands: vk::CommandBuffer, quad: &Quad) {
        let device = &self.layout.device().raw;
        let (vk::Offset2D { x, y }, graphics) = (quad.area.offset, vk::PipelineBindPoint::GRAPHICS);
        // SAFETY: the caller's promise; the pipeline is one of ours, so it has our layout.
        unsafe {
            device.cmd_bind_pipeline(commands, graphics, quad.pipeline);
            device.cmd_set_viewport(commands, 0, &[viewport(quad.area.extent).x(x as f32).y(y as f32)]);
            device.cmd_set_scissor(commands, 0, &[quad.area]);
            if let Some(source) = quad.source {
                device.cmd_bind_descriptor_sets(commands, graphics, *self.layout, 0, &[source], &[]);
            }
            device.cmd_push_constants(commands, *self.layout, vk::ShaderStageFlags::FRAGMENT, 0, &quad.push);
            device.cmd_draw(commands, 3, 1, 0, 0);
        }
    }

    /// Draws in a pass of its own over `area` of `target`, which is loaded or cleared to zero.
    ///
    /// # Safety
    /// `commands` is recording, outside a pass, and `target` is ready to be drawn into. It holds
    /// `area`, which holds the quad's.
    pub unsafe fn pass(
        &self,
        commands: vk::CommandBuffer,
        target: vk::ImageView,
        area: vk::Rect2D,
        load: vk::AttachmentLoadOp,
        quad: &Quad,
    ) {
        let device: &Device = self.layout.device();
        let color = [vk::RenderingAttachmentInfo::default()
            .image_view(target)
            .image_layout(vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL)
            .load_op(load)];
        // SAFETY: the caller's promise.
        unsafe {
            device.raw.cmd_begin_rendering(
                commands,
                &vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(&color),
            );
            self.draw(commands, quad);
            device.raw.cmd_end_rendering(commands);
        }
    }
}
