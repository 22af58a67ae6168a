//! Memory. Buffers and images are made without any, and are bound to some afterwards.
//!
//! A driver may allow as few as 4,096 allocations, so gpu-allocator takes large blocks of a
//! suitable memory type and hands out aligned pieces.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::Device;
use crate::error::Result;

/// A piece of a block, given back when dropped.
pub(super) struct Memory {
    pub allocation: Allocation,
    device: Arc<Device>,
}

impl Memory {
    /// `linear` is true for buffers: the allocator must keep them apart from tiled images.
    pub fn new(
        device: &Arc<Device>,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Self> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let desc = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let mut allocator = device.allocator();
        let allocation = allocator.allocate(&desc).or_else(|error| match location {
            // An integrated GPU may call only 256 MB its own, and work as well in the system's memory.
            MemoryLocation::GpuOnly => {
                allocator.allocate(&AllocationCreateDesc { location: MemoryLocation::CpuToGpu, ..desc }).or(Err(error))
            }
            _ => Err(error),
        })?;
        Ok(Self { allocation, device: device.clone() })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // If this fails the piece stays allocated, and the device reports the leak.
        let _ = self.device.allocator().free(std::mem::take(&mut self.allocation));
    }
}
