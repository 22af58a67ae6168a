//! The surface: Vulkan's handle on a window, whichever windowing system made it.

use std::sync::Arc;

use ash::{khr, vk};
use raw_window_handle::{HandleError, HasDisplayHandle, HasWindowHandle};

use super::{Device, Instance, Validation};
use crate::error::{Error, Result};

/// Any library's window, such as winit's.
pub trait Window: HasDisplayHandle + HasWindowHandle + Send + Sync {}

impl<T: HasDisplayHandle + HasWindowHandle + Send + Sync> Window for T {}

/// A `VkSurfaceKHR`. It keeps its window alive.
pub struct Surface {
    pub(super) handle: vk::SurfaceKHR,
    pub(super) instance: Arc<Instance>,
    _window: Arc<dyn Window>,
    functions: khr::surface::Instance,
}

impl Surface {
    /// Makes an instance that can draw to `window`, and the surface itself.
    pub fn new(window: Arc<dyn Window>, validation: Option<Validation>) -> Result<Self> {
        let unusable = |error: HandleError| Error::Unsupported(format!("cannot draw to this window: {error}"));
        let display = window.display_handle().map_err(unusable)?.as_raw();
        let native = window.window_handle().map_err(unusable)?.as_raw();
        let instance = Instance::new(Some(display), validation)?;
        // SAFETY: the instance has this display's extensions, and we keep the window.
        let handle = unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, native, None) }?;
        let functions = khr::surface::Instance::new(&instance.entry, &instance.raw);
        Ok(Self { handle, instance, _window: window, functions })
    }

    /// The instance, which has the extensions that this window needs.
    pub fn instance(&self) -> &Arc<Instance> {
        &self.instance
    }

    pub(super) fn is_supported(&self, adapter: vk::PhysicalDevice, queue_family: u32) -> bool {
        // SAFETY: the adapter and its family index came from this instance.
        unsafe { self.functions.get_physical_device_surface_support(adapter, queue_family, self.handle) == Ok(true) }
    }

    pub(super) fn capabilities(&self, device: &Device) -> Result<vk::SurfaceCapabilitiesKHR> {
        // SAFETY: only a swapchain asks, which has found that its device can present here.
        Ok(unsafe { self.functions.get_physical_device_surface_capabilities(device.adapter.handle, self.handle) }?)
    }

    /// The formats in which `device` can present here. Fails if it cannot present here at all.
    pub(super) fn formats(&self, device: &Device) -> Result<Vec<vk::SurfaceFormatKHR>> {
        let adapter = &device.adapter;
        let is_ours = Arc::ptr_eq(&device.instance, &self.instance) && device.presents;
        if !(is_ours && self.is_supported(adapter.handle, adapter.queue_family)) {
            return Err(Error::Invalid(format!("{} was not opened for this window", adapter.name)));
        }
        // SAFETY: the adapter is this instance's, and supports this surface.
        Ok(unsafe { self.functions.get_physical_device_surface_formats(adapter.handle, self.handle) }?)
    }

    /// The best of the formats in which `device` can present here.
    pub fn format(&self, device: &Device) -> Result<vk::Format> {
        choose_format(&self.formats(device)?).ok_or_else(|| {
            Error::Unsupported("this window offers no 8-bit format. `dissolve render` needs none".into())
        })
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: a swapchain owns its surface, and destroys itself first.
        unsafe { self.functions.destroy_surface(self.handle, None) };
    }
}

/// Our shaders compute on stored values, as WebGL's do. An sRGB format would encode them a second
/// time, so the first format offered (sRGB, on X11) is the wrong one. Channel order is no concern:
/// the hardware puts a shader's red wherever the format keeps it.
fn choose_format(offered: &[vk::SurfaceFormatKHR]) -> Option<vk::Format> {
    use vk::Format as F;
    [F::B8G8R8A8_UNORM, F::R8G8B8A8_UNORM, F::B8G8R8A8_SRGB, F::R8G8B8A8_SRGB].into_iter().find(|&format| {
        offered.contains(&vk::SurfaceFormatKHR { format, color_space: vk::ColorSpaceKHR::SRGB_NONLINEAR })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use vk::Format as F;

    #[test]
    fn unorm_is_preferred_wherever_it_stands_in_the_list() {
        let offer = |format| vk::SurfaceFormatKHR { format, color_space: vk::ColorSpaceKHR::SRGB_NONLINEAR };
        assert_eq!(choose_format(&[F::B8G8R8A8_SRGB, F::R8G8B8A8_UNORM].map(offer)), Some(F::R8G8B8A8_UNORM));
        assert_eq!(choose_format(&[F::R5G6B5_UNORM_PACK16, F::R8G8B8A8_SRGB].map(offer)), Some(F::R8G8B8A8_SRGB));
        assert_eq!(choose_format(&[offer(F::R16G16B16A16_SFLOAT)]), None);
    }
}
