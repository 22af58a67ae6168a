//! The renderer's textures, and how they are uploaded.
//!
//! Their mip levels are drawn, where `Image::texture` blits them. The result is the same, but
//! Mesa 22's lavapipe compiles its blit shaders afresh in every run, which takes longer than all
//! the rest of a small export.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use ash::vk::{self, FormatFeatureFlags as Can, ImageUsageFlags as Usage};
use glam::{UVec2, UVec3};

use super::bindings::Bindings;
use super::framing::rectangle;
use super::fullscreen::Quad;
use super::targets::DRAWN;
use crate::scene::mesh::Sampling;
use crate::vulkan::{Access, Buffer, DescriptorSet, Frame, Image, Owned, whole};
use crate::{Error, Result, shaders};

/// What a format needs, to be filtered and to have its mips drawn.
pub const MIPPED: Can = Can::from_raw(Can::SAMPLED_IMAGE_FILTER_LINEAR.as_raw() | Can::COLOR_ATTACHMENT.as_raw());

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

/// What to upload. A depth of 1 is an image, and more is a volume, which has no mips.
pub struct Texels<'a> {
    pub size: [u32; 3],
    pub format: vk::Format,
    pub bytes: &'a [u8],
    pub mips: bool,
}

impl Texture {
    /// # Panics
    /// Unless the bytes fill the size in the format, which is one of those that we upload.
    pub fn upload(bindings: &mut Bindings, name: &str, texels: Texels) -> Result<Self> {
        let (Texels { size: size @ [width, height, depth], format, bytes, mips }, device) =
            (texels, &bindings.device.clone());
        let texel_bytes = match format {
            vk::Format::R8_UNORM => 1,
            vk::Format::R16_UNORM => 2,
            vk::Format::R8G8B8A8_UNORM | vk::Format::R8G8B8A8_SRGB | vk::Format::R32_SFLOAT => 4,
            vk::Format::R32G32B32A32_UINT => 16,
            other => unreachable!("no texture is {other:?}"),
        };
        assert!(bytes.len() >= UVec3::from(size).as_usizevec3().element_product() * texel_bytes);
        // Vulkan promises what we need of every format here but R16_UNORM and R32_SFLOAT.
        if format != vk::Format::R32G32B32A32_UINT && !device.supports(format, MIPPED) {
            return Err(Error::Unsupported(format!("{} cannot filter or draw {format:?}", device.adapter.name)));
        }
        let (extent, levels) =
            (vk::Extent3D { width, height, depth }, if mips && depth == 1 { width.max(height).ilog2() + 1 } else { 1 });
        let drawn = if levels > 1 { Usage::COLOR_ATTACHMENT } else { Usage::empty() };
        let info = vk::ImageCreateInfo::default()
            .image_type(if depth > 1 { vk::ImageType::TYPE_3D } else { vk::ImageType::TYPE_2D })
            .extent(extent)
            .format(format)
            .mip_levels(levels)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(Usage::SAMPLED | Usage::TRANSFER_DST | drawn);
        let (image, staging) = (Image::new(device, name, info)?, Buffer::staging(device, bytes)?);

        let (written, handle) = (Access::TRANSFER_WRITE, *image.handle);
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(layer).image_extent(extent);
        // SAFETY: the staging buffer covers level 0, as was checked above, and `run` waits.
        unsafe {
            Frame::run(device, |commands| {
                device.image_barriers(commands, &[Access::NOTHING.then(written, handle).subresource_range(level(0))]);
                device.raw.cmd_copy_buffer_to_image(commands, *staging.handle, handle, written.layout, &[region]);
                // Shaders in later submissions must not sample before the copy has finished.
                device.image_barriers(commands, &[written.then(Access::SAMPLED, handle).subresource_range(level(0))]);
            })?;
        }
        drop(staging);
        if levels > 1 {
            // SAFETY: the image was made from `info`, and the last barrier left level 0 to be sampled.
            unsafe { draw_mips(bindings, &image, &info) }?;
        }
        Ok(image.into())
    }

    pub fn set(&mut self, bindings: &mut Bindings, sampling: Sampling) -> Result<vk::DescriptorSet> {
        Ok(match self.sets.entry(sampling) {
            Entry::Occupied(entry) => entry.get().handle,
            Entry::Vacant(entry) => entry.insert(bindings.bind_image(&self.image.view, sampling)?).handle,
        })
    }
}

/// Fills each level from the one before, and leaves all ready to be sampled.
///
/// # Safety
/// `info` describes `image`, a 2D colour attachment that can be filtered. Its level 0 is ready to
/// be sampled, and nothing else is using it.
unsafe fn draw_mips(bindings: &mut Bindings, image: &Image, info: &vk::ImageCreateInfo) -> Result<()> {
    let (device, handle) = (&bindings.device.clone(), *image.handle);
    let view = vk::ImageViewCreateInfo::default().image(handle).view_type(vk::ImageViewType::TYPE_2D);
    let view = |index| {
        let view = view.format(info.format).subresource_range(level(index));
        // SAFETY: the image has this format and this level, and the handle is new.
        Ok(unsafe { Owned::new(device, "mip level", device.raw.create_image_view(&view, None)?) })
    };
    let views: Vec<_> = (0..info.mip_levels).map(view).collect::<Result<_>>()?;
    let sets = views.iter().map(|view| bindings.bind_image(view, Sampling { mips: false, ..Sampling::CLAMPED }));
    let sets: Vec<_> = sets.collect::<Result<_>>()?;
    // SAFETY: halve.frag reads one texture and writes one colour. Each pass draws into a level
    // other than the one that it samples, and `run` waits before the views and sets are dropped.
    unsafe {
        let pipeline = bindings.fullscreen.pipeline(shaders::HALVE_FRAG, [0; 2], info.format, false)?;
        Frame::run(device, |commands| {
            for (index, (view, larger)) in (1_u32..).zip(views[1..].iter().zip(&sets)) {
                let size = (UVec2::new(info.extent.width, info.extent.height) >> index).max(UVec2::ONE);
                let push = bytemuck::bytes_of(&size.as_vec2().recip()).to_vec();
                let quad = Quad { pipeline, source: Some(larger.handle), push, area: rectangle(UVec2::ZERO, size) };
                device.image_barriers(commands, &[Access::NOTHING.then(DRAWN, handle).subresource_range(level(index))]);
                bindings.fullscreen.pass(commands, **view, quad.area, vk::AttachmentLoadOp::DONT_CARE, &quad);
                // The next pass, and the scene's, must not sample before this level is drawn.
                device.image_barriers(commands, &[DRAWN.then(Access::SAMPLED, handle).subresource_range(level(index))]);
            }
        })
    }
}

fn level(index: u32) -> vk::ImageSubresourceRange {
    whole(vk::ImageAspectFlags::COLOR).base_mip_level(index).level_count(1)
}
