//! The swapchain: images that we borrow from the window system, draw into and give back.
//!
//! It fits one size of window. When the window changes, it is made again.

use std::sync::Arc;

use ash::prelude::VkResult;
use ash::{khr, vk};

use super::instance::has_extension;
use super::{Device, Owned, Surface, whole};
use crate::error::{Error, Result};

/// A swapchain image that is ours until it is presented.
#[derive(Clone, Copy)]
pub struct Acquired {
    /// The image, in no particular layout.
    pub image: vk::Image,
    /// A view of it in [`Swapchain::view_format`].
    pub view: vk::ImageView,
    /// Its size.
    pub extent: vk::Extent2D,
    /// For our submission to signal, and for presentation to wait on.
    pub drawn: vk::Semaphore,
    index: u32,
}

/// A `VkSwapchainKHR`, and what belongs to each of its images.
pub struct Swapchain {
    view_format: vk::Format,
    surface: Surface,
    handle: vk::SwapchainKHR,
    images: Vec<(vk::Image, Owned<vk::ImageView>, Owned<vk::Semaphore>)>,
    format: vk::Format,
    extent: vk::Extent2D,
    /// The window's size when the images were made, or `None` if they must be made again.
    made_for: Option<vk::Extent2D>,
    functions: khr::swapchain::Device,
    device: Arc<Device>,
}

impl Swapchain {
    /// A swapchain in one of the surface's formats. Its images are made at the first acquire.
    pub fn new(device: &Arc<Device>, surface: Surface, format: vk::Format) -> Result<Self> {
        if !surface.formats(device)?.contains(&vk::SurfaceFormatKHR::default().format(format)) {
            return Err(Error::Unsupported(format!("this window does not take {format:?}")));
        }
        let view_format = match format {
            vk::Format::B8G8R8A8_SRGB => vk::Format::B8G8R8A8_UNORM,
            vk::Format::R8G8B8A8_SRGB => vk::Format::R8G8B8A8_UNORM,
            unorm => unorm,
        };
        if view_format != format && !has_extension(&device.adapter.extensions, khr::swapchain_mutable_format::NAME) {
            let advice = "this window takes only sRGB, and its driver allows no UNORM view. Update the driver";
            return Err(Error::Unsupported(advice.into()));
        }
        let functions = khr::swapchain::Device::new(&device.instance.raw, &device.raw);
        let (handle, images, extent, made_for) = Default::default();
        Ok(Self { view_format, surface, handle, images, format, extent, made_for, functions, device: device.clone() })
    }

    /// The format that pipelines draw in: always UNORM, so that bytes are stored as computed.
    pub fn view_format(&self) -> vk::Format {
        self.view_format
    }

    /// Borrows the next image for a window of this `size`. It may be drawn into once `signal` has signalled.
    ///
    /// `None` means that the window has no area, or more than the device can draw: wait for its next
    /// event instead of trying again.
    ///
    /// # Safety
    /// `signal` is unsignalled and not in use. Given an image, the caller submits work that waits
    /// on `signal` and then presents, so that no acquire is left pending at teardown.
    pub unsafe fn acquire(&mut self, size: vk::Extent2D, signal: vk::Semaphore) -> Result<Option<Acquired>> {
        loop {
            // Wayland never reports `OUT_OF_DATE` for a resize, so we compare sizes as well.
            if self.made_for != Some(size) && !self.recreate(size)? {
                return Ok(None);
            }
            // SAFETY: the swapchain is current, and the caller vouches for the semaphore.
            let result = unsafe { self.functions.acquire_next_image(self.handle, u64::MAX, signal, vk::Fence::null()) };
            let (index, stale) = interpret(result)?;
            if stale {
                self.made_for = None;
            }
            if let Some(index) = index {
                let (image, view, drawn) = &self.images[index as usize];
                return Ok(Some(Acquired { image: *image, view: **view, extent: self.extent, drawn: **drawn, index }));
            }
        }
    }

    /// Gives an image back, to be shown once its `drawn` semaphore has signalled.
    ///
    /// # Safety
    /// The image is as last acquired, and work has been submitted that leaves it in
    /// `PRESENT_SRC_KHR` and signals `drawn`.
    pub unsafe fn present(&mut self, image: Acquired) -> Result<()> {
        let (wait, swapchains, indices) = ([image.drawn], [self.handle], [image.index]);
        let info = vk::PresentInfoKHR::default().wait_semaphores(&wait).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the caller's promise; the guard keeps the queue to this thread.
        let result = unsafe { self.functions.queue_present(*self.device.queue(), &info) };
        if let (_, true) = interpret(result.map(|suboptimal| (image.index, suboptimal)))? {
            self.made_for = None;
        }
        Ok(())
    }

    /// Makes the images for a window of this `size`, or returns false if it has no area or too much.
    fn recreate(&mut self, size: vk::Extent2D) -> Result<bool> {
        let capabilities = self.surface.capabilities(&self.device)?;
        let fits = |extent: &vk::Extent2D| extent.width.max(extent.height) <= self.device.adapter.longest_side();
        let Some(extent) = choose_extent(&capabilities, size).filter(fits) else { return Ok(false) };
        // Earlier frames may still be using the old views and semaphores.
        self.device.wait_idle()?;
        self.made_for = None;
        self.images.clear();

        // We draw upright, and leave any rotation of the display to the window system.
        let upright = vk::SurfaceTransformFlagsKHR::IDENTITY;
        let transform =
            if capabilities.supported_transforms.contains(upright) { upright } else { capabilities.current_transform };
        let alpha = capabilities.supported_composite_alpha.as_raw();
        let mut info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface.handle)
            .min_image_count(choose_image_count(&capabilities))
            .image_format(self.format)
            .image_color_space(vk::ColorSpaceKHR::SRGB_NONLINEAR)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(transform)
            // The lowest bit on offer, which is `OPAQUE` wherever that is supported.
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(1 << alpha.trailing_zeros()))
            // Waits for the display's refresh, and is the one mode that every driver has.
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true)
            .old_swapchain(self.handle);
        // A UNORM view of an sRGB image stores our bytes without encoding them again.
        let formats = [self.format, self.view_format];
        let mut formats = vk::ImageFormatListCreateInfo::default().view_formats(&formats);
        if self.view_format != self.format {
            info = info.flags(vk::SwapchainCreateFlagsKHR::MUTABLE_FORMAT).push_next(&mut formats);
        }

        let device = &self.device;
        // SAFETY: `info` keeps within the surface's capabilities. The device is idle, so the old
        // swapchain, which is retired even if creation fails, can go. Every owned handle is new.
        unsafe {
            let created = self.functions.create_swapchain(&info, None);
            self.functions.destroy_swapchain(std::mem::take(&mut self.handle), None);
            self.handle = created?;
            for image in self.functions.get_swapchain_images(self.handle)? {
                device.name(image, "swapchain image");
                let view = vk::ImageViewCreateInfo::default()
                    .image(image)
                    .view_type(vk::ImageViewType::TYPE_2D)
                    .format(self.view_format)
                    .subresource_range(whole(vk::ImageAspectFlags::COLOR));
                let view = Owned::new(device, "swapchain view", device.raw.create_image_view(&view, None)?);
                // One for each image, not for each frame in flight. No fence says when presentation
                // has finished waiting on it; only the next acquire of this image, once awaited, does.
                let drawn = Owned::new(device, "image drawn", device.raw.create_semaphore(&Default::default(), None)?);
                self.images.push((image, view, drawn));
            }
        }
        (self.extent, self.made_for) = (extent, Some(size));
        Ok(true)
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // A lost device has stopped too, so teardown goes on either way.
        let _ = self.device.wait_idle();
        self.images.clear();
        // SAFETY: the device is idle, and the views are gone.
        unsafe { self.functions.destroy_swapchain(self.handle, None) };
    }
}

/// The image that we were given, if any, and whether the swapchain must be made again.
fn interpret(result: VkResult<(u32, bool)>) -> Result<(Option<u32>, bool)> {
    match result {
        // A suboptimal image is still acquired, and its semaphore will signal: it must be used.
        Ok((index, suboptimal)) => Ok((Some(index), suboptimal)),
        Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => Ok((None, true)),
        Err(error) => Err(error.into()),
    }
}

/// The images' size, or `None` while the window has no area and no swapchain can be made.
fn choose_extent(capabilities: &vk::SurfaceCapabilitiesKHR, window: vk::Extent2D) -> Option<vk::Extent2D> {
    let (least, most) = (capabilities.min_image_extent, capabilities.max_image_extent);
    let extent = match capabilities.current_extent {
        // Wayland: the surface has no size of its own, and takes the swapchain's.
        vk::Extent2D { width: u32::MAX, .. } => vk::Extent2D {
            width: window.width.max(least.width).min(most.width),
            height: window.height.max(least.height).min(most.height),
        },
        current => current,
    };
    [window, extent].iter().all(|size| size.width > 0 && size.height > 0).then_some(extent)
}

/// One more than the minimum, so that we seldom wait for the display. A maximum of 0 means none.
fn choose_image_count(capabilities: &vk::SurfaceCapabilitiesKHR) -> u32 {
    match capabilities.max_image_count {
        0 => capabilities.min_image_count + 1,
        most => most.min(capabilities.min_image_count + 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn size(width: u32, height: u32) -> vk::Extent2D {
        vk::Extent2D { width, height }
    }

    fn surface(current_extent: vk::Extent2D) -> vk::SurfaceCapabilitiesKHR {
        vk::SurfaceCapabilitiesKHR {
            current_extent,
            min_image_extent: size(1, 1),
            max_image_extent: size(4096, 4096),
            min_image_count: 3,
            ..Default::default()
        }
    }

    #[test]
    fn a_surface_with_no_size_takes_the_windows_clamped() {
        assert_eq!(choose_extent(&surface(size(u32::MAX, u32::MAX)), size(5000, 300)), Some(size(4096, 300)));
        assert_eq!(choose_extent(&surface(size(640, 480)), size(800, 600)), Some(size(640, 480)));
    }

    #[test]
    fn a_window_with_no_area_gets_no_swapchain() {
        assert_eq!(choose_extent(&surface(size(0, 0)), size(800, 600)), None);
        assert_eq!(choose_extent(&surface(size(u32::MAX, u32::MAX)), size(800, 0)), None);
    }

    #[test]
    fn a_suboptimal_image_is_used_and_an_out_of_date_one_is_not() {
        assert_eq!(interpret(Ok((2, false))).unwrap(), (Some(2), false));
        assert_eq!(interpret(Ok((2, true))).unwrap(), (Some(2), true));
        assert_eq!(interpret(Err(vk::Result::ERROR_OUT_OF_DATE_KHR)).unwrap(), (None, true));
        assert!(matches!(interpret(Err(vk::Result::ERROR_DEVICE_LOST)), Err(Error::DeviceLost)));
    }

    #[test]
    fn a_maximum_of_zero_images_means_no_maximum() {
        assert_eq!(choose_image_count(&surface(size(1, 1))), 4);
        assert_eq!(choose_image_count(&surface(size(1, 1)).max_image_count(3)), 3);
    }
}
