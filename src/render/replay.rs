//! Replay: a film's scene is rasterised once, and each frame is drawn from the captured fragments.
//!
//! On a CPU this spares every frame the triangles, the textures, the depth buffer and MSAA.

use ash::vk::{self, AccessFlags2 as Flags, PipelineStageFlags2 as Stages};
use glam::UVec2;
use gpu_allocator::MemoryLocation;

use super::bindings::Bindings;
use super::draws::{Drawing, blends_anything};
use super::pass::{Pass, depth_barrier};
use super::plan::Draw;
use super::readback::HOST_READ;
use super::subject::filtered;
use super::texture::{Texels, Texture};
use super::uniforms::{INSIDE_SHADE, Push, SOFTEST};
use super::variant::{Fragment, Merge, Variant};
use super::{Filter, Shot, Technique, View};
use crate::Result;
use crate::field::stacks::{Captured, LONGEST_SIDE, Lasting, Rules, Stacks};
use crate::scene::mesh::Sampling;
use crate::vulkan::{Access, Buffer, Device, Frame, Image};

/// Every device can bind a storage buffer this large. It holds four million fragments.
const MOST_CAPTURED_BYTES: usize = 128 << 20;

/// Whether films are replayed on this device. A GPU is left to draw each frame afresh, since
/// nothing else has been measured there.
pub fn suits(device: &Device) -> bool {
    let adapter = &device.adapter;
    let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
    // SAFETY: the adapter is this instance's, and new enough to know the chained structure.
    unsafe { device.instance.raw.get_physical_device_properties2(adapter.handle, &mut properties) };
    adapter.is_cpu()
        && adapter.has_viewport_index
        && adapter.features.fragment_stores_and_atomics == vk::TRUE
        && adapter.properties.limits.standard_sample_locations == vk::TRUE
        && subgroups.supported_stages.contains(vk::ShaderStageFlags::FRAGMENT)
        && subgroups.supported_operations.contains(vk::SubgroupFeatureFlags::VOTE)
}

/// Whether the shot is to be replayed on such a device, provided that its fragments fit.
pub fn is_wanted(shot: &Shot) -> bool {
    // Blended layers are drawn in an order that is not their depth's.
    let is_sorted = shot.layers == 1 || !blends_anything(shot, Technique::Discard);
    let pixels = shot.size[0] as usize * shot.size[1] as usize;
    shot.in_a_film
        && matches!((shot.technique, shot.view, shot.msaa), (Technique::Auto, View::Shaded, 1 | 4))
        && is_sorted
        && shot.size.iter().all(|&side| side < LONGEST_SIDE)
        && pixels < MOST_CAPTURED_BYTES / size_of::<Captured>()
}

/// A scene's captured fragments, as the GPU holds them.
pub struct Reel {
    layers: Texture,
    lasting: Lasting,
}

impl Drawing<'_> {
    /// Rasterises the scene, and stacks its fragments. `None` if there are too many.
    ///
    /// # Safety
    /// `uniforms` holds this shot's uniforms, and the target has a depth format.
    pub unsafe fn capture(&mut self, uniforms: &Buffer) -> Result<Option<Reel>> {
        let (shot, target, device) = (self.shot, self.target, &self.bindings.device.clone());
        let (mesh, frame) = (&shot.scene.mesh, UVec2::new(target.extent.width, target.extent.height));
        let mut draws = Vec::new();
        for part in &mesh.parts {
            let variant = self.variant(&mesh.materials[part.material]);
            let (constants, cull) = (variant.constants.uncut(true), vk::CullModeFlags::NONE);
            // Like the heat map, it takes every fragment whatever its depth.
            let (fragment, merge) = (Fragment::Capture, Merge::Count);
            draws.push(self.draw(part, Variant { fragment, soft: false, merge, cull, constants, ..variant })?);
        }

        // On lavapipe, only the pages that are written take memory.
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
        let mut buffer = Buffer::new(device, "captured", MOST_CAPTURED_BYTES, usage, MemoryLocation::GpuToCpu)?;
        buffer.mapped()[..size_of::<Captured>()].fill(0);
        let set = self.bindings.bind_buffers(&self.bindings.capture, &[uniforms, &buffer])?;
        // Nothing is tested against it. Mesa 22 takes the number of samples from the attachments.
        let (format, usage) = (target.depth.unwrap_or_default(), vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT);
        let depth = Image::attachment(device, "depth", target.extent, format, target.samples, usage)?;
        let pass = Pass {
            layout: &self.pipelines.capture_layout,
            uniforms: set.handle,
            vertex_buffer: *self.subject.vertices.handle,
            extent: target.extent,
            area: target.extent.into(),
            depth: Some(&depth),
        };
        // SAFETY: the caller's promise; the draws were made for this layout and this one
        // attachment, and `run` waits before anything is dropped.
        unsafe {
            Frame::run(device, |commands| {
                device.image_barriers(commands, &[depth_barrier(&depth).old_layout(vk::ImageLayout::UNDEFINED)]);
                let unused = (vk::AttachmentLoadOp::DONT_CARE, vk::AttachmentStoreOp::DONT_CARE);
                device.labelled(commands, c"capture", || pass.record(commands, &[], unused, &draws));
                // A fence alone does not make the shader's writes visible to the CPU.
                let written = Access::new(Stages::FRAGMENT_SHADER, Flags::SHADER_WRITE, vk::ImageLayout::UNDEFINED);
                device.memory_barrier(commands, written, HOST_READ);
            })?;
        }

        let (header, fragments) = buffer.mapped()[..MOST_CAPTURED_BYTES].split_at(size_of::<Captured>());
        let count = bytemuck::pod_read_unaligned::<u32>(&header[..4]) as usize;
        let rules = Rules {
            multisampled: shot.msaa > 1,
            softness: if shot.has_soft_cut() { SOFTEST } else { 0.0 },
            translucent: shot.style_is_translucent(),
        };
        let stacks = bytemuck::cast_slice(fragments).get(..count).and_then(|it| Stacks::new(it, frame, rules));
        drop((set, buffer, depth));
        stacks.map(|stacks| Reel::upload(self.bindings, stacks)).transpose()
    }

    /// The draws for this threshold: one triangle, through each rectangle in which something is left.
    pub fn replay(&mut self, reel: &mut Reel) -> Result<Vec<Draw>> {
        let variant = self.variant(&self.shot.scene.mesh.materials[0]);
        let (fragment, merge, cull) = (Fragment::Replay, Merge::Nearest, vk::CullModeFlags::NONE);
        let [image, volume] = self.mask.sets(self.bindings, self.shot, true)?;
        let unfiltered = filtered(Sampling::CLAMPED, Filter::Nearest, false);
        let draw = Draw {
            pipeline: self.pipelines.get(Variant { fragment, merge, cull, cells: true, ..variant }, &self.target)?,
            textures: [image, volume, reel.layers.set(self.bindings, unfiltered)?],
            push: Push { threshold: self.threshold, back_shade: INSIDE_SHADE, ..Push::default() },
            index_buffer: None,
            indices: 0..3,
            instances: 0..1,
            scissors: Vec::new(),
        };
        Ok(draw.through(0, reel.lasting.rectangles(self.threshold).into_iter()))
    }
}

impl Reel {
    fn upload(bindings: &mut Bindings, Stacks { size, layers, lasting }: Stacks) -> Result<Self> {
        let (format, bytes) = (vk::Format::R32G32B32A32_UINT, bytemuck::cast_slice(&layers));
        let layers =
            Texture::upload(bindings, "layers", Texels { size: [size.x, size.y, 1], format, bytes, mips: false })?;
        Ok(Self { layers, lasting })
    }
}
