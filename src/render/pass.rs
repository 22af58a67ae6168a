//! Recording a plan: the prepass, the scene, the glow and the histogram.

use ash::vk::{
    self, AccessFlags2 as Flags, AttachmentLoadOp as Load, AttachmentStoreOp as Store, PipelineStageFlags2 as Stages,
};

use super::counters::{Counter, Counters};
use super::framing::viewport;
use super::glow;
use super::plan::{Draw, Plan};
use super::stage::Stage;
use super::targets::{DRAWN, LAST_FRAME, Layer, Targets};
use super::variant::SCISSORS;
use crate::vulkan::{Access, Device, Image, Owned, whole};

const DEPTH_TESTED: Access = Access::new(
    Stages::from_raw(Stages::EARLY_FRAGMENT_TESTS.as_raw() | Stages::LATE_FRAGMENT_TESTS.as_raw()),
    Flags::from_raw(Flags::DEPTH_STENCIL_ATTACHMENT_READ.as_raw() | Flags::DEPTH_STENCIL_ATTACHMENT_WRITE.as_raw()),
    vk::ImageLayout::DEPTH_ATTACHMENT_OPTIMAL,
);

impl Stage {
    /// Records the frame, and leaves its picture as [`DRAWN`].
    ///
    /// # Safety
    /// `commands` is recording, outside a pass. `plan` is this stage's latest, and any `counters`
    /// are not in use.
    pub unsafe fn record(&self, commands: vk::CommandBuffer, plan: &Plan, counters: Option<&Counters>) {
        let (device, targets) = (&self.bindings.device, &self.targets[&plan.target]);
        // The last frame may still be drawing into these images, or reading them.
        let images = layers(targets).flat_map(|layer| layer.multisampled.iter().chain([&layer.resolved.image]));
        let mut barriers: Vec<_> = images.map(|image| LAST_FRAME.then(DRAWN, *image.handle)).collect();
        barriers
            .extend(targets.depth.as_ref().map(|depth| depth_barrier(depth).old_layout(vk::ImageLayout::UNDEFINED)));
        let pass = Pass {
            layout: &self.pipelines.layout,
            uniforms: plan.uniforms,
            vertex_buffer: plan.vertex_buffer,
            extent: plan.target.extent,
            area: plan.area,
            depth: targets.depth.as_ref(),
        };

        let clear = [plan.clear.to_array(), [0.0; 4]];

        // SAFETY: the caller's promise, and the barriers between the passes.
        unsafe {
            device.image_barriers(commands, &barriers);
            if plan.area != plan.target.extent.into() {
                for (layer, float32) in layers(targets).zip(clear) {
                    clear_all(device, commands, &layer.resolved.image, plan.target.extent, float32);
                }
            }
            Counter::around(counters.and_then(|it| it.invocations.as_ref()), commands, || {
                let prepass = targets.depth.as_ref().filter(|_| !plan.draws.depth.is_empty());
                if let Some(depth) = prepass {
                    device.labelled(commands, c"depth prepass", || {
                        pass.record(commands, &[], (Load::CLEAR, Store::STORE), &plan.draws.depth)
                    });
                    // The next pass tests against what this one wrote.
                    device.image_barriers(commands, &[depth_barrier(depth)]);
                }
                let colors: Vec<_> =
                    layers(targets).zip(clear).map(|(layer, clear)| color_attachment(layer, clear)).collect();
                let depth = (if prepass.is_some() { Load::LOAD } else { Load::CLEAR }, Store::DONT_CARE);
                Counter::around(counters.and_then(|it| it.samples_passed.as_ref()), commands, || {
                    device.labelled(commands, c"dissolve", || pass.record(commands, &colors, depth, &plan.draws.color));
                });
            });
            if let Some(quads) = &plan.glow {
                device.labelled(commands, c"glow", || {
                    glow::record(device, commands, &self.bindings.fullscreen, targets, quads)
                });
            }
            if let Some(quad) = &plan.histogram {
                // The strip must land on top of the scene.
                device.image_barriers(commands, &[DRAWN.then(DRAWN, *targets.picture().handle)]);
                device.labelled(commands, c"histogram", || {
                    self.bindings.fullscreen.pass(commands, *targets.picture().view, quad.area, Load::LOAD, quad)
                });
            }
        }
    }
}

/// What all the draws in one of the scene's passes share.
pub struct Pass<'a> {
    pub layout: &'a Owned<vk::PipelineLayout>,
    pub uniforms: vk::DescriptorSet,
    pub vertex_buffer: vk::Buffer,
    pub extent: vk::Extent2D,
    /// The part of the frame that is cleared, drawn and resolved.
    pub area: vk::Rect2D,
    pub depth: Option<&'a Image>,
}

impl Pass<'_> {
    /// # Safety
    /// `commands` is recording, outside a pass. Every attachment is in its layout, and `draws` were
    /// made for these attachments and this pipeline layout. The area is not empty, lies within the
    /// attachments, and holds every scissor.
    pub unsafe fn record(
        &self,
        commands: vk::CommandBuffer,
        colors: &[vk::RenderingAttachmentInfo],
        (load, store): (Load, Store),
        draws: &[Draw],
    ) {
        let (device, layout, graphics) = (&self.layout.device().raw, **self.layout, vk::PipelineBindPoint::GRAPHICS);
        // Cleared to the default of 0, which is the far plane. With no view there is no attachment.
        let depth_view = self.depth.map(|depth| *depth.view);
        let depth = vk::RenderingAttachmentInfo::default()
            .image_view(depth_view.unwrap_or_default())
            .image_layout(DEPTH_TESTED.layout)
            .load_op(load)
            .store_op(store);
        let mut info = vk::RenderingInfo::default().render_area(self.area).layer_count(1).color_attachments(colors);
        if depth_view.is_some() {
            info = info.depth_attachment(&depth);
        }
        let viewports = if self.layout.device().adapter.has_viewport_index { SCISSORS } else { 1 };

        // SAFETY: the caller's promise; every draw has its pipeline, sets and buffers bound first.
        unsafe {
            device.cmd_begin_rendering(commands, &info);
            device.cmd_set_viewport(commands, 0, &[viewport(self.extent); SCISSORS][..viewports]);
            device.cmd_set_scissor(commands, 0, &[self.area; SCISSORS][..viewports]);
            device.cmd_bind_descriptor_sets(commands, graphics, layout, 0, &[self.uniforms], &[]);
            device.cmd_bind_vertex_buffers(commands, 0, &[self.vertex_buffer], &[0]);
            let mut last: Option<&Draw> = None;
            for draw in draws {
                if last.is_none_or(|last| last.pipeline != draw.pipeline) {
                    device.cmd_bind_pipeline(commands, graphics, draw.pipeline);
                }
                if last.is_none_or(|last| last.textures != draw.textures) {
                    device.cmd_bind_descriptor_sets(commands, graphics, layout, 1, &draw.textures, &[]);
                }
                if last.is_none_or(|last| last.push != draw.push) {
                    device.cmd_push_constants(
                        commands,
                        layout,
                        vk::ShaderStageFlags::FRAGMENT,
                        0,
                        bytemuck::bytes_of(&draw.push),
                    );
                }
                if !draw.scissors.is_empty() {
                    device.cmd_set_scissor(commands, 0, &draw.scissors);
                }
                let [(first, count), (first_instance, instances)] =
                    [&draw.indices, &draw.instances].map(|range| (range.start, range.len() as u32));
                if let Some(buffer) = draw.index_buffer {
                    if last.is_none_or(|last| last.index_buffer != draw.index_buffer) {
                        device.cmd_bind_index_buffer(commands, buffer, 0, vk::IndexType::UINT32);
                    }
                    device.cmd_draw_indexed(commands, count, instances, first, 0, first_instance);
                } else {
                    device.cmd_draw(commands, count, instances, first, first_instance);
                }
                last = Some(draw);
            }
            device.cmd_end_rendering(commands);
        }
    }
}

/// The scene's colour attachments: the picture, and the heat if there is glow.
fn layers(targets: &Targets) -> impl Iterator<Item = &Layer> {
    [&targets.color].into_iter().chain(&targets.heat)
}

/// Clears an image in a pass that draws nothing.
///
/// # Safety
/// `commands` is recording, outside a pass. `image` has this extent, and is ready to be drawn into.
unsafe fn clear_all(
    device: &Device,
    commands: vk::CommandBuffer,
    image: &Image,
    extent: vk::Extent2D,
    color: [f32; 4],
) {
    let colors = [cleared(color).image_view(*image.view).store_op(Store::STORE)];
    let info = vk::RenderingInfo::default().render_area(extent.into()).layer_count(1).color_attachments(&colors);
    // SAFETY: the caller's promise.
    unsafe {
        device.raw.cmd_begin_rendering(commands, &info);
        device.raw.cmd_end_rendering(commands);
        // The scene's resolve must land on top of the clear.
        device.image_barriers(commands, &[DRAWN.then(DRAWN, *image.handle)]);
    }
}

fn cleared(float32: [f32; 4]) -> vk::RenderingAttachmentInfo<'static> {
    let clear = vk::ClearValue { color: vk::ClearColorValue { float32 } };
    vk::RenderingAttachmentInfo::default().image_layout(DRAWN.layout).load_op(Load::CLEAR).clear_value(clear)
}

fn color_attachment(layer: &Layer, color: [f32; 4]) -> vk::RenderingAttachmentInfo<'static> {
    let attachment = cleared(color);
    match &layer.multisampled {
        None => attachment.image_view(*layer.resolved.image.view).store_op(Store::STORE),
        // Only the average is wanted, so a tile-based GPU need never write the samples out.
        Some(samples) => attachment
            .image_view(*samples.view)
            .store_op(Store::DONT_CARE)
            .resolve_mode(vk::ResolveModeFlags::AVERAGE)
            .resolve_image_view(*layer.resolved.image.view)
            .resolve_image_layout(DRAWN.layout),
    }
}

pub fn depth_barrier(depth: &Image) -> vk::ImageMemoryBarrier2<'static> {
    DEPTH_TESTED.then(DEPTH_TESTED, *depth.handle).subresource_range(whole(vk::ImageAspectFlags::DEPTH))
}
