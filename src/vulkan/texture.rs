//! Textures: images that are filled once and then sampled, with a chain of ever smaller copies
//! (mip levels) so that a distant surface does not shimmer.

use std::sync::Arc;

use ash::vk::{self, FormatFeatureFlags as Can, ImageUsageFlags as Usage};

use super::{Access, Buffer, Device, Frame, Image, Owned, whole};
use crate::error::{Error, Result};

impl Image {
    /// What a format needs, to be filtered and to have its mip levels made.
    pub const MIPPED: Can =
        Can::from_raw(Can::SAMPLED_IMAGE_FILTER_LINEAR.as_raw() | Can::BLIT_SRC.as_raw() | Can::BLIT_DST.as_raw());

    /// Uploads tightly packed `texels`, builds the mip chain, and leaves it ready to be sampled.
    ///
    /// # Safety
    /// `texels` fills `extent` in `format`, which is an uncompressed colour format.
    pub unsafe fn texture(
        device: &Arc<Device>,
        name: &str,
        extent: vk::Extent2D,
        format: vk::Format,
        texels: &[u8],
    ) -> Result<Self> {
        if !device.supports(format, Self::MIPPED) {
            return Err(Error::Unsupported(format!("{} cannot filter {format:?} textures", device.adapter.name)));
        }
        let extent = vk::Extent3D::from(extent);
        let levels = extent.width.max(extent.height).max(1).ilog2() + 1;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .extent(extent)
            .format(format)
            .mip_levels(levels)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let staging = Buffer::staging(device, texels)?;
        // SAFETY: the caller's promise; `run` waits before the staging buffer is dropped.
        unsafe {
            let texture = Self::new(device, name, info)?;
            Frame::run(device, |commands| texture.fill(commands, &staging))?;
            Ok(texture)
        }
    }

    /// Records the copy to level 0 and a blit to each further level, and leaves all ready to be sampled.
    ///
    /// # Safety
    /// `commands` is recording, outside a pass, and `staging` covers level 0. The image is as it was
    /// made, with both transfer usages and `SAMPLED`, and if it has mip levels is 2D and [`MIPPED`](Self::MIPPED).
    pub unsafe fn fill(&self, commands: vk::CommandBuffer, staging: &Buffer) {
        let (device, image) = (self.handle.device(), *self.handle);
        let Self { extent, levels, .. } = *self;
        let (source, destination) = (Access::TRANSFER_READ, Access::TRANSFER_WRITE);
        // SAFETY: the caller's promise; each barrier names the layout that the last one left.
        unsafe {
            device.image_barriers(commands, &[Access::NOTHING.then(destination, image)]);
            let region = vk::BufferImageCopy::default().image_subresource(level(0)).image_extent(extent);
            device.raw.cmd_copy_buffer_to_image(commands, *staging.handle, image, destination.layout, &[region]);

            for index in 0..levels {
                // This level has just been written, and the blit below reads it.
                let range = whole(vk::ImageAspectFlags::COLOR).base_mip_level(index).level_count(1);
                device.image_barriers(commands, &[destination.then(source, image).subresource_range(range)]);
                if index + 1 < levels {
                    let blit = vk::ImageBlit::default()
                        .src_subresource(level(index))
                        .src_offsets(corners(extent, index))
                        .dst_subresource(level(index + 1))
                        .dst_offsets(corners(extent, index + 1));
                    let (from, to) = (source.layout, destination.layout);
                    device.raw.cmd_blit_image(commands, image, from, image, to, &[blit], vk::Filter::LINEAR);
                }
            }
            // Shaders must not sample before the blits have finished.
            device.image_barriers(commands, &[source.then(Access::SAMPLED, image)]);
        }
    }
}

fn level(index: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).mip_level(index).layer_count(1)
}

/// Each level is half the size of the last, rounded down, and never less than one texel.
fn corners(extent: vk::Extent3D, level: u32) -> [vk::Offset3D; 2] {
    let [x, y] = [extent.width, extent.height].map(|side| (side >> level).max(1) as i32);
    [vk::Offset3D::default(), vk::Offset3D { x, y, z: 1 }]
}

/// Filtering that blends the four nearest texels in each of the two nearest mip levels.
pub fn trilinear(beyond_the_edge: vk::SamplerAddressMode) -> vk::SamplerCreateInfo<'static> {
    vk::SamplerCreateInfo::default()
        .mag_filter(vk::Filter::LINEAR)
        .min_filter(vk::Filter::LINEAR)
        .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
        .max_lod(vk::LOD_CLAMP_NONE)
        .address_mode_u(beyond_the_edge)
        .address_mode_v(beyond_the_edge)
        .address_mode_w(beyond_the_edge)
}

/// A sampler says how to read, and belongs to no image.
///
/// # Safety
/// `info` is valid, as [`trilinear`]'s is for the first four address modes.
pub unsafe fn sampler(device: &Arc<Device>, info: &vk::SamplerCreateInfo) -> Result<Owned<vk::Sampler>> {
    // SAFETY: the caller's promise; the handle is new.
    Ok(unsafe { Owned::new(device, "sampler", device.raw.create_sampler(info, None)?) })
}
