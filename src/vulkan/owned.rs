//! Ownership of a handle: Vulkan destroys nothing for us, so `Drop` does.

use std::ops::Deref;
use std::sync::Arc;

use ash::vk;

use super::Device;

/// A handle that is destroyed when dropped. It keeps its device alive until then.
pub struct Owned<H: Destroy> {
    handle: H,
    device: Arc<Device>,
}

impl<H: Destroy> Owned<H> {
    /// Takes over `handle`, and gives it a name for debugging.
    ///
    /// # Safety
    /// `device` has just made the handle, and nothing else will destroy it.
    pub unsafe fn new(device: &Arc<Device>, name: &str, handle: H) -> Self {
        // SAFETY: a new handle is alive and not yet shared.
        unsafe { device.name(handle, name) };
        Self { handle, device: device.clone() }
    }

    /// The device that made it.
    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }
}

impl<H: Destroy> Deref for Owned<H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.handle
    }
}

impl<H: Destroy> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: we are the only owner, and whoever submitted work that uses the handle promised
        // to keep us until it had finished.
        unsafe { self.handle.destroy(&self.device.raw) };
    }
}

/// A kind of handle, and the `vkDestroy*` that goes with it.
pub trait Destroy: vk::Handle + Copy {
    /// # Safety
    /// `device` made the handle, and neither the GPU nor the host will use it again.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! destroyed_by {
    ($($handle:ident => $destroy:ident,)*) => {$(
        impl Destroy for vk::$handle {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise.
                unsafe { device.$destroy(self, None) }
            }
        }
    )*};
}

destroyed_by! {
    Buffer => destroy_buffer,
    CommandPool => destroy_command_pool,
    DescriptorPool => destroy_descriptor_pool,
    DescriptorSetLayout => destroy_descriptor_set_layout,
    Fence => destroy_fence,
    Image => destroy_image,
    ImageView => destroy_image_view,
    Pipeline => destroy_pipeline,
    PipelineLayout => destroy_pipeline_layout,
    QueryPool => destroy_query_pool,
    Sampler => destroy_sampler,
    Semaphore => destroy_semaphore,
    ShaderModule => destroy_shader_module,
}
