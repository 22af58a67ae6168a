//! How shaders reach textures and buffers: one descriptor a set, so that any two can be combined.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use ash::vk::{self, DescriptorType as Type, ShaderStageFlags as Stages};

use super::fullscreen::Fullscreen;
use crate::Result;
use crate::scene::mesh::{Sampling, Wrap};
use crate::vulkan::{self, Buffer, DescriptorSet, Device, Owned, SetLayout};

/// The set layouts, the samplers made so far, and the passes that read one texture.
pub struct Bindings {
    pub device: Arc<Device>,
    pub texture: SetLayout,
    pub uniforms: SetLayout,
    pub storage: SetLayout,
    /// The uniforms, and the buffer that fragments are captured in.
    pub capture: SetLayout,
    pub fullscreen: Fullscreen,
    samplers: HashMap<Sampling, Owned<vk::Sampler>>,
}

impl Bindings {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let readers = Stages::FRAGMENT | Stages::COMPUTE;
        let texture = SetLayout::new(device, "texture", readers, &[Type::COMBINED_IMAGE_SAMPLER])?;
        Ok(Self {
            device: device.clone(),
            fullscreen: Fullscreen::new(&texture)?,
            texture,
            uniforms: SetLayout::new(device, "uniforms", readers | Stages::VERTEX, &[Type::UNIFORM_BUFFER])?,
            storage: SetLayout::new(device, "storage", Stages::COMPUTE, &[Type::STORAGE_BUFFER])?,
            capture: SetLayout::new(
                device,
                "capture",
                Stages::VERTEX | Stages::FRAGMENT,
                &[Type::UNIFORM_BUFFER, Type::STORAGE_BUFFER],
            )?,
            samplers: HashMap::new(),
        })
    }

    /// A set that reads `view` in the given way.
    pub fn bind_image(&mut self, view: &Owned<vk::ImageView>, sampling: Sampling) -> Result<DescriptorSet> {
        let sampler = match self.samplers.entry(sampling) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(vulkan::sampler(&self.device, &sampler_info(sampling))?),
        };
        let set = DescriptorSet::new(&self.texture, "texture")?;
        // SAFETY: the set is new and of the texture layout, and both objects are alive.
        unsafe { set.write_texture(0, **view, **sampler) };
        Ok(set)
    }

    /// A set of `layout` that reaches all of each buffer, one for each binding.
    pub fn bind_buffers(&self, layout: &SetLayout, buffers: &[&Buffer]) -> Result<DescriptorSet> {
        let set = DescriptorSet::new(layout, "buffers")?;
        for ((binding, &ty), buffer) in (0..).zip(&layout.types).zip(buffers) {
            let info = [vk::DescriptorBufferInfo { buffer: *buffer.handle, offset: 0, range: vk::WHOLE_SIZE }];
            let write = vk::WriteDescriptorSet::default().dst_set(set.handle).dst_binding(binding).descriptor_type(ty);
            // SAFETY: the set is new, and this binding has this type.
            unsafe { self.device.raw.update_descriptor_sets(&[write.buffer_info(&info)], &[]) };
        }
        Ok(set)
    }
}

fn sampler_info(sampling: Sampling) -> vk::SamplerCreateInfo<'static> {
    let filter = |smoothly| if smoothly { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let [u, v] = sampling.wrap.map(|wrap| match wrap {
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
    });
    let info = vulkan::trilinear(u)
        .address_mode_v(v)
        .mag_filter(filter(sampling.magnify_smoothly))
        .min_filter(filter(sampling.minify_smoothly));
    // Vulkan has no "off" for mips. The specification's recipe for it is a maximum of 0.25, which
    // still tells the two filters apart; where they are the same, 0 lets a driver skip more.
    let same_filters = sampling.magnify_smoothly == sampling.minify_smoothly;
    if sampling.mips {
        info
    } else {
        info.mipmap_mode(vk::SamplerMipmapMode::NEAREST).max_lod(if same_filters { 0.0 } else { 0.25 })
    }
}
