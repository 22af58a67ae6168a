//! Images: texels in an order that the driver chooses. Shaders and passes reach one through a view.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::memory::Memory;
use super::{Device, Owned, whole};
use crate::error::{Error, Result};

/// A `VkImage`, its memory, and a view of all of it.
pub struct Image {
    /// The view.
    pub view: Owned<vk::ImageView>,
    /// The handle.
    pub handle: Owned<vk::Image>,
    /// The size of its first mip level.
    pub(super) extent: vk::Extent3D,
    pub(super) levels: u32,
    _memory: Memory,
}

impl Image {
    /// An image of one layer, in the `UNDEFINED` layout. Fails if the device cannot make such a one.
    ///
    /// # Safety
    /// `info` is otherwise valid: a 2D or 3D image with no flags and no chained structure, of no more
    /// mip levels than its size allows, with a format and a usage that go together and allow a view.
    pub unsafe fn new(device: &Arc<Device>, name: &str, info: vk::ImageCreateInfo) -> Result<Self> {
        let info = info.array_layers(1).tiling(vk::ImageTiling::OPTIMAL);
        check_support(device, name, &info)?;
        let is_volume = info.image_type == vk::ImageType::TYPE_3D;
        let view_type = if is_volume { vk::ImageViewType::TYPE_3D } else { vk::ImageViewType::TYPE_2D };
        // SAFETY: the caller's promise. The device supports the image, which is bound once, to memory
        // that meets its own requirements, before a view of the same format is made.
        unsafe {
            let handle = Owned::new(device, name, device.raw.create_image(&info, None)?);
            let requirements = device.raw.get_image_memory_requirements(*handle);
            let memory = Memory::new(device, name, requirements, MemoryLocation::GpuOnly, false)?;
            device.raw.bind_image_memory(*handle, memory.allocation.memory(), memory.allocation.offset())?;
            let view = vk::ImageViewCreateInfo::default()
                .image(*handle)
                .view_type(view_type)
                .format(info.format)
                .subresource_range(whole(aspects(info.format)));
            let view = Owned::new(device, name, device.raw.create_image_view(&view, None)?);
            Ok(Self { view, handle, extent: info.extent, levels: info.mip_levels, _memory: memory })
        }
    }

    /// An image to draw into: colour or depth, with one sample a pixel or several.
    ///
    /// # Safety
    /// `samples` is one count, and `usage` is valid for an attachment of this format.
    pub unsafe fn attachment(
        device: &Arc<Device>,
        name: &str,
        extent: vk::Extent2D,
        format: vk::Format,
        samples: vk::SampleCountFlags,
        usage: vk::ImageUsageFlags,
    ) -> Result<Self> {
        let info = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).mip_levels(1);
        // SAFETY: the caller's promise.
        unsafe { Self::new(device, name, info.extent(extent.into()).format(format).samples(samples).usage(usage)) }
    }
}

impl Device {
    /// The most precise depth format here. Only the 16-bit one is on every device.
    pub fn depth_format(&self) -> vk::Format {
        [vk::Format::D32_SFLOAT, vk::Format::X8_D24_UNORM_PACK32]
            .into_iter()
            .find(|format| self.supports(*format, vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT))
            .unwrap_or(vk::Format::D16_UNORM)
    }
}

/// What a format's texels hold.
pub fn aspects(format: vk::Format) -> vk::ImageAspectFlags {
    use vk::{Format as F, ImageAspectFlags as Aspect};
    match format {
        F::D16_UNORM | F::X8_D24_UNORM_PACK32 | F::D32_SFLOAT => Aspect::DEPTH,
        F::D16_UNORM_S8_UINT | F::D24_UNORM_S8_UINT | F::D32_SFLOAT_S8_UINT => Aspect::DEPTH | Aspect::STENCIL,
        _ => Aspect::COLOR,
    }
}

/// Creating an unsupported image is undefined behaviour, not an error, so we ask first.
fn check_support(device: &Device, name: &str, info: &vk::ImageCreateInfo) -> Result<()> {
    let (instance, adapter) = (&device.instance.raw, device.adapter.handle);
    let vk::ImageCreateInfo { format, image_type, tiling, usage, flags, .. } = *info;
    // SAFETY: the adapter is this instance's.
    let most = unsafe {
        instance.get_physical_device_image_format_properties(adapter, format, image_type, tiling, usage, flags)
    };
    let most = most.unwrap_or_default();
    let (vk::Extent3D { width, height, depth }, limit) = (info.extent, most.max_extent);
    let fits = (1..=limit.width).contains(&width)
        && (1..=limit.height).contains(&height)
        && (1..=limit.depth).contains(&depth);
    if fits && most.sample_counts.contains(info.samples) {
        return Ok(());
    }
    let (gpu, samples, side) = (&device.adapter.name, info.samples.as_raw(), limit.width);
    Err(Error::Unsupported(format!(
        "{gpu} cannot hold the {name} ({width}×{height}, {format:?}, {samples} samples): \
         its limit for that format is {side} pixels a side"
    )))
}
