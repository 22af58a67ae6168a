//! Descriptors: how a shader's `layout(set, binding)` finds a texture or a buffer.
//!
//! A layout gives the shape of a set, a pool holds the memory, and the set is the table itself.
//! A set must not be written while the GPU may be reading it, so it is written once, or each frame
//! in flight has its own.

use std::sync::Arc;

use ash::vk;

use super::{Device, Owned};
use crate::error::Result;

/// A `VkDescriptorSetLayout`, with one descriptor at each binding from 0.
pub struct SetLayout {
    pub(super) handle: Arc<Owned<vk::DescriptorSetLayout>>,
    types: Vec<vk::DescriptorType>,
}

impl SetLayout {
    /// A layout whose bindings have these `types`, for shaders of these `stages`.
    ///
    /// # Safety
    /// The types and stages are Vulkan 1.0's, and there is at least one type.
    pub unsafe fn new(
        device: &Arc<Device>,
        name: &str,
        stages: vk::ShaderStageFlags,
        types: &[vk::DescriptorType],
    ) -> Result<Self> {
        let one = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(stages);
        let bindings: Vec<_> = (0..).zip(types).map(|(index, &ty)| one.binding(index).descriptor_type(ty)).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the caller's promise; the bindings are distinct, and the handle is new.
        let handle = unsafe { Owned::new(device, name, device.raw.create_descriptor_set_layout(&info, None)?) };
        Ok(Self { handle: Arc::new(handle), types: types.to_vec() })
    }
}

/// A `VkDescriptorSet`, in a pool just large enough. Destroying the pool frees the set.
pub struct DescriptorSet {
    handle: vk::DescriptorSet,
    pool: Owned<vk::DescriptorPool>,
    /// A set may be written only while its layout lives.
    _layout: Arc<Owned<vk::DescriptorSetLayout>>,
}

impl DescriptorSet {
    /// A set whose descriptors point nowhere until they are written.
    pub fn new(layout: &SetLayout, name: &str) -> Result<Self> {
        let device = layout.handle.device();
        let sizes: Vec<_> = layout.types.iter().map(|&ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 }).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        // SAFETY: the pool is new, and has room for one set of this layout.
        unsafe {
            let pool = Owned::new(device, name, device.raw.create_descriptor_pool(&info, None)?);
            let layouts = [**layout.handle];
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool).set_layouts(&layouts);
            let handle = device.raw.allocate_descriptor_sets(&info)?[0];
            device.name(handle, name);
            Ok(Self { handle, pool, _layout: layout.handle.clone() })
        }
    }

    /// The handle.
    pub fn handle(&self) -> vk::DescriptorSet {
        self.handle
    }

    /// Points a `sampler2D` at a view and a sampler. The set does not keep them alive.
    ///
    /// # Safety
    /// Both are alive, the binding is a combined image sampler, and the set is not in use.
    pub unsafe fn write_texture(&self, binding: u32, view: vk::ImageView, sampler: vk::Sampler) {
        let image_layout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
        let image = [vk::DescriptorImageInfo { sampler, image_view: view, image_layout }];
        let write = vk::WriteDescriptorSet::default()
            .dst_set(self.handle)
            .dst_binding(binding)
            .descriptor_type(vk::DescriptorType::COMBINED_IMAGE_SAMPLER)
            .image_info(&image);
        // SAFETY: the caller's promise.
        unsafe { self.pool.device().raw.update_descriptor_sets(&[write], &[]) };
    }
}
