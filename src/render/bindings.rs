//! How shaders reach textures and buffers: one descriptor a set, so that any two can be combined.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use ash::vk::{self, DescriptorType as Type, ShaderStageFlags as Stages};

use crate::Result;
use crate::scene::mesh::{Sampling, Wrap};
use crate::vulkan::{self, Buffer, DescriptorSet, Device, Image, Owned, SetLayout};

/// The set layouts, and the samplers made so far.
pub struct Bindings {
    pub device: Arc<Device>,
    pub texture: SetLayout,
    pub uniforms: SetLayout,
    pub storage: SetLayout,
    samplers: HashMap<Sampling, Owned<vk::Sampler>>,
}

impl Bindings {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let readers = Stages::FRAGMENT | Stages::COMPUTE;
        Ok(Self {
            device: device.clone(),
            texture: SetLayout::new(device, "texture", readers, &[Type::COMBINED_IMAGE_SAMPLER])?,
            uniforms: SetLayout::new(device, "uniforms", readers | Stages::VERTEX, &[Type::UNIFORM_BUFFER])?,
            storage: SetLayout::new(device, "storage", Stages::COMPUTE, &[Type::STORAGE_BUFFER])?,
            samplers: HashMap::new(),
        })
    }

    /// A set that reads `image` in the given way.
    pub fn bind_image(&mut self, image: &Image, sampling: Sampling) -> Result<DescriptorSet> {
        let sampler = match self.samplers.entry(sampling) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(vulkan::sampler(&self.device, &sampler_info(sampling))?),
        };
        let set = DescriptorSet::new(&self.texture, "texture")?;
        // SAFETY: the set is new and of the texture layout, and both objects are alive.
        unsafe { set.write_texture(0, *image.view, **sampler) };
        Ok(set)
    }

    /// A set that reaches all of `buffer`, as a uniform or a storage buffer.
    pub fn bind_buffer(&self, buffer: &Buffer, ty: Type) -> Result<DescriptorSet> {
        let set =
            DescriptorSet::new(if ty == Type::UNIFORM_BUFFER { &self.uniforms } else { &self.storage }, "buffer")?;
        let info = [vk::DescriptorBufferInfo { buffer: *buffer.handle, offset: 0, range: vk::WHOLE_SIZE }];
        let write = vk::WriteDescriptorSet::default().dst_set(set.handle).descriptor_type(ty).buffer_info(&info);
        // SAFETY: the set is new and its one binding has this type.
        unsafe { self.device.raw.update_descriptor_sets(&[write], &[]) };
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

/// An image, with a set for each way in which it has been read.
pub struct Texture {
    sets: HashMap<Sampling, DescriptorSet>,
    pub image: Image,
}

impl From<Image> for Texture {
    fn from(image: Image) -> Self {
        Self { sets: HashMap::new(), image }
    }
}

impl Texture {
    /// # Panics
    /// Unless `texels` holds `size` texels of `format`, which is one of those that we upload.
    pub fn upload(device: &Arc<Device>, name: &str, size: [u32; 3], format: vk::Format, texels: &[u8]) -> Result<Self> {
        let texel_bytes = match format {
            vk::Format::R8_UNORM => 1,
            vk::Format::R16_UNORM => 2,
            vk::Format::R8G8B8A8_UNORM | vk::Format::R8G8B8A8_SRGB | vk::Format::R32_SFLOAT => 4,
            other => unreachable!("no texture is {other:?}"),
        };
        assert!(texels.len() >= size.iter().map(|&side| side as usize).product::<usize>() * texel_bytes);
        let [width, height, depth] = size;
        // SAFETY: the texels fill the extent, as was just checked.
        Ok(unsafe { Image::texture(device, name, vk::Extent3D { width, height, depth }, format, texels) }?.into())
    }

    pub fn set(&mut self, bindings: &mut Bindings, sampling: Sampling) -> Result<vk::DescriptorSet> {
        Ok(match self.sets.entry(sampling) {
            Entry::Occupied(entry) => entry.get().handle,
            Entry::Vacant(entry) => entry.insert(bindings.bind_image(&self.image, sampling)?).handle,
        })
    }
}
