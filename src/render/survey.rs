//! The survey behind `--progress`: a compute shader reads the field at many points, with the same
//! code, textures and samplers as the picture.

use std::collections::HashMap;

use ash::vk::{self, AccessFlags2 as Flags, PipelineStageFlags2 as Stage};
use glam::Vec2;
use gpu_allocator::MemoryLocation;

use super::Shot;
use super::bindings::Bindings;
use super::constants::{Constants, specialization};
use super::framing::Framing;
use super::readback::HOST_READ;
use super::subject::MaskTexture;
use crate::field::{PROBES, Probe, Quantiles, probe_solid, probe_sprite};
use crate::scene::Shape;
use crate::vulkan::{self, Access, Buffer, DescriptorSet, Frame, Owned};
use crate::{Result, shaders};

/// The shader's `local_size_x`.
const GROUP: usize = 64;

pub struct Survey {
    pipelines: HashMap<Constants, Owned<vk::Pipeline>>,
    layout: Owned<vk::PipelineLayout>,
    set: DescriptorSet,
    probes: Buffer,
}

impl Survey {
    pub fn new(bindings: &Bindings) -> Result<Self> {
        let device = &bindings.device;
        let push = vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::COMPUTE, offset: 0, size: 4 };
        let layout = vulkan::pipeline_layout(
            device,
            &[&bindings.uniforms, &bindings.texture, &bindings.texture, &bindings.storage],
            &[push],
        )?;
        let probes = Buffer::new(
            device,
            "probes",
            PROBES * size_of::<Probe>(),
            vk::BufferUsageFlags::STORAGE_BUFFER,
            MemoryLocation::GpuToCpu,
        )?;
        let set = bindings.bind_buffers(&bindings.storage, &[&probes])?;
        Ok(Self { pipelines: HashMap::new(), layout, set, probes })
    }

    /// Where the pixels lie and how large they are, since that decides what filtering makes of the
    /// mask. A solid's scale is rounded, so that orbiting it needs no new survey.
    pub fn grain(shot: &Shot, framing: &Framing) -> (Vec2, f32) {
        match shot.scene.shape {
            Shape::Sprite => (framing.sprite_rectangle(shot).0, framing.pixels_per_unit),
            Shape::Cube | Shape::Model => (Vec2::ZERO, ((framing.pixels_per_unit.log2() * 4.0).round() / 4.0).exp2()),
        }
    }

    /// Reads the shot's field at up to [`PROBES`] points, and waits for the answer.
    ///
    /// # Safety
    /// `uniforms` is a live set that holds this shot's uniforms.
    pub unsafe fn of(
        &mut self,
        shot: &Shot,
        framing: &Framing,
        mask: &mut MaskTexture,
        bindings: &mut Bindings,
        uniforms: vk::DescriptorSet,
    ) -> Result<Quantiles> {
        let (corner, pixels_per_unit) = Self::grain(shot, framing);
        let units_per_pixel = pixels_per_unit.recip();
        let probes = &match shot.scene.shape {
            Shape::Sprite => probe_sprite(&shot.scene, corner, framing.sprite_rectangle(shot).1),
            Shape::Cube | Shape::Model => probe_solid(&shot.scene, units_per_pixel),
        }[..];
        let [image, volume] = mask.sets(bindings, shot, true)?;
        let sets = [uniforms, image, volume, self.set.handle];
        let pipeline = self.pipeline(Constants::new(shot, &mask.values.recipe).of_field())?;
        let mapped = self.probes.mapped();
        mapped.fill(0);
        mapped[..size_of_val(probes)].copy_from_slice(bytemuck::cast_slice(probes));

        let (device, compute) = (self.layout.device(), vk::PipelineBindPoint::COMPUTE);
        // SAFETY: the caller's promise; the dispatch covers exactly the buffer, and `run` waits.
        unsafe {
            Frame::run(device, |commands| {
                device.labelled(commands, c"survey", || {
                    device.raw.cmd_bind_pipeline(commands, compute, pipeline);
                    device.raw.cmd_bind_descriptor_sets(commands, compute, *self.layout, 0, &sets, &[]);
                    device.raw.cmd_push_constants(
                        commands,
                        *self.layout,
                        vk::ShaderStageFlags::COMPUTE,
                        0,
                        &units_per_pixel.to_ne_bytes(),
                    );
                    device.raw.cmd_dispatch(commands, (PROBES / GROUP) as u32, 1, 1);
                });
                // A fence alone does not make the shader's writes visible to the CPU.
                device.memory_barrier(
                    commands,
                    Access::new(Stage::COMPUTE_SHADER, Flags::SHADER_WRITE, vk::ImageLayout::UNDEFINED),
                    HOST_READ,
                );
            })?;
        }
        let answers = self.probes.mapped()[..size_of_val(probes)].chunks(size_of::<Probe>());
        Ok(Quantiles::new(answers.map(|bytes| bytemuck::pod_read_unaligned::<Probe>(bytes).n).collect()))
    }

    fn pipeline(&mut self, constants: Constants) -> Result<vk::Pipeline> {
        if !self.pipelines.contains_key(&constants) {
            let (device, specialization) = (self.layout.device(), specialization(&constants));
            // SAFETY: the shader is ours and declares this layout, and the handle is new.
            let pipeline = unsafe {
                let module = vulkan::shader_module(device, "survey", shaders::SURVEY_COMP)?;
                let stage = vk::PipelineShaderStageCreateInfo::default()
                    .stage(vk::ShaderStageFlags::COMPUTE)
                    .module(*module)
                    .name(c"main");
                let info = vk::ComputePipelineCreateInfo::default()
                    .stage(stage.specialization_info(&specialization))
                    .layout(*self.layout);
                let built = device.raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
                Owned::new(device, "survey", built.map_err(|(_, error)| error)?[0])
            };
            self.pipelines.insert(constants, pipeline);
        }
        Ok(*self.pipelines[&constants])
    }
}
