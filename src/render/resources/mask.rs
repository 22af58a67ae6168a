//! A mask as the GPU holds it.

use std::borrow::Cow;
use std::sync::Arc;

use ash::vk::{self, FormatFeatureFlags as Can};
use glam::UVec3;
use half::f16;

use super::material::filtered;
use crate::effect::Mapping;
use crate::error::Result;
use crate::field::{MaskDesc, MaskValues};
use crate::gpu::cached::Cached;
use crate::gpu::commands::Commands;
use crate::gpu::texture_sets::{Texture, TextureSets};
use crate::gpu::tracked::TrackedImage;
use crate::gpu::upload::Texels;
use crate::scene::Shape;
use crate::scene::mesh::{Sampling, Wrap};
use crate::shot::{Filter, Shot};
use crate::vulkan::{Device, Image};

/// Only one of these is read. The other is a placeholder, since every binding that a shader declares must be valid.
pub struct MaskTextures {
    pub image: Texture,
    pub volume: Texture,
}

pub struct GpuMask {
    pub values: MaskValues,
    /// The mask and the placeholder, by whether the mask has mips.
    images: Cached<bool, [Arc<TrackedImage>; 2]>,
}

impl GpuMask {
    pub fn new(values: MaskValues) -> Self {
        Self { values, images: Cached::default() }
    }

    pub fn textures(&mut self, commands: &mut Commands, sets: &mut TextureSets, shot: &Shot) -> Result<MaskTextures> {
        let desc = &self.values.desc;
        let filter = if shot.scene.shape == Shape::Model { Filter::Linear } else { shot.filter };
        // A mask repeats, mirrored, unless it is laid exactly over the subject.
        let is_on_faces = desc.mapping == Mapping::Uv && shot.scene.shape != Shape::Model;
        let fits = shot.mask.scale <= desc.scale && (desc.is_volume() || is_on_faces);
        let wrap = [if fits { Wrap::Clamp } else { Wrap::Mirror }; 2];
        let sampling = filtered(Sampling { wrap, ..Sampling::CLAMPED }, filter, desc.has_mips());
        let upload_both =
            |&mips: &bool| Ok([upload(commands, &self.values, mips)?, upload_placeholder(commands, desc)?]);
        let [mask, placeholder] = self.images.get(sampling.mips, upload_both)?.clone();
        let (mask, placeholder) = (sets.texture(mask, sampling)?, sets.texture(placeholder, sampling)?);
        Ok(if desc.is_volume() {
            MaskTextures { image: placeholder, volume: mask }
        } else {
            MaskTextures { image: mask, volume: placeholder }
        })
    }
}

fn upload(
    commands: &mut Commands,
    MaskValues { desc, texels, .. }: &MaskValues,
    mips: bool,
) -> Result<Arc<TrackedImage>> {
    let format = choose_format(desc, |format, features| commands.device.supports(format, features));
    let unit = |&value: &u16| f32::from(value) / 65535.0;
    let bytes: Cow<[u8]> = match format {
        vk::Format::R8_UNORM => texels.iter().map(|value| (value >> 8) as u8).collect(),
        vk::Format::R16_UNORM => bytemuck::cast_slice(texels).into(),
        vk::Format::R32_SFLOAT => texels.iter().map(unit).flat_map(f32::to_ne_bytes).collect(),
        _ => texels.iter().map(unit).flat_map(|value| f16::from_f32(value).to_ne_bytes()).collect(),
    };
    commands.upload_texture("mask", Texels { size: desc.size.into(), format, bytes: &bytes, mips })
}

/// The most by which a filtered read can lie outside the values of the texels that it reads.
pub fn rounding_error(desc: &MaskDesc, device: &Device) -> f32 {
    let format = choose_format(desc, |format, features| device.supports(format, features));
    // Half floats are rounded again at each mip level.
    if format == vk::Format::R16_SFLOAT { 4e-3 } else { 1e-4 }
}

/// Every device has half floats, but they keep only 11 bits, so they come last.
fn choose_format(desc: &MaskDesc, supports: impl Fn(vk::Format, Can) -> bool) -> vk::Format {
    if desc.eight_bit {
        return vk::Format::R8_UNORM;
    }
    let needs = if desc.has_mips() { Image::MIPPED } else { Can::SAMPLED_IMAGE_FILTER_LINEAR };
    let precise = [vk::Format::R16_UNORM, vk::Format::R32_SFLOAT].into_iter().find(|&format| supports(format, needs));
    precise.unwrap_or(vk::Format::R16_SFLOAT)
}

fn upload_placeholder(commands: &mut Commands, mask: &MaskDesc) -> Result<Arc<TrackedImage>> {
    let size = UVec3::new(1, 1, if mask.is_volume() { 1 } else { 2 });
    commands.upload_texture("placeholder", Texels { size, format: vk::Format::R8_UNORM, bytes: &[0; 2], mips: false })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::effect::{MaskImage, Noise};
    use crate::scene::Scene;

    #[test]
    fn a_raspberry_pi_gets_a_format_that_it_can_filter_and_blit() {
        // Its older drivers filter R16_UNORM but cannot draw to it, and do not filter R32_SFLOAT.
        let pi = |format, features| match format {
            vk::Format::R16_UNORM => (Can::SAMPLED_IMAGE_FILTER_LINEAR | Can::BLIT_SRC).contains(features),
            vk::Format::R32_SFLOAT => (Can::BLIT_SRC | Can::BLIT_DST).contains(features),
            _ => true,
        };
        let mut shot = Shot::of(Scene::cube(image::RgbaImage::new(1, 1)));
        assert_eq!(choose_format(&shot.mask_desc(), pi), vk::Format::R16_UNORM);
        shot.mask.noise = Noise::Image(MaskImage::new("mask", image::GrayImage::new(4, 4)));
        assert_eq!(choose_format(&shot.mask_desc(), pi), vk::Format::R16_SFLOAT);
        assert_eq!(choose_format(&shot.mask_desc(), |_, _| true), vk::Format::R16_UNORM);
    }
}
