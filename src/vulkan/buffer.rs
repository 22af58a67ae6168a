//! Buffers: plain runs of bytes, for vertices, indices, uniforms and copies.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::memory::Memory;
use super::{Access, Device, Frame, Owned};
use crate::error::{Error, Result};

/// The usages of Vulkan 1.0, from `TRANSFER_SRC` to `INDIRECT_BUFFER`. Later ones need a feature enabled.
const PLAIN_USAGES: vk::BufferUsageFlags = vk::BufferUsageFlags::from_raw(0x1FF);

/// A `VkBuffer` and its memory.
pub struct Buffer {
    /// The handle.
    pub handle: Owned<vk::Buffer>,
    memory: Memory,
}

impl Buffer {
    /// A buffer of `size` bytes, whose contents are undefined.
    ///
    /// # Panics
    /// If `size` is zero, or `usage` is empty or needs a feature, all of which Vulkan forbids.
    pub fn new(
        device: &Arc<Device>,
        name: &str,
        size: usize,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<Self> {
        assert!(size > 0 && !usage.is_empty() && PLAIN_USAGES.contains(usage), "{name}: {size} bytes for {usage:?}");
        if size as u64 > device.adapter.max_buffer_size {
            let (gpu, most) = (&device.adapter.name, device.adapter.max_buffer_size);
            return Err(Error::Unsupported(format!("{gpu} cannot hold the {name}: {size} bytes, of at most {most}")));
        }
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        // SAFETY: the buffer is new, and is bound once, to memory that meets its own requirements.
        unsafe {
            let handle = Owned::new(device, name, device.raw.create_buffer(&info, None)?);
            let requirements = device.raw.get_buffer_memory_requirements(*handle);
            let memory = Memory::new(device, name, requirements, location, true)?;
            device.raw.bind_buffer_memory(*handle, memory.allocation.memory(), memory.allocation.offset())?;
            Ok(Self { handle, memory })
        }
    }

    /// A buffer that the CPU can reach, holding `bytes` for the GPU to copy from.
    pub fn staging(device: &Arc<Device>, bytes: &[u8]) -> Result<Self> {
        let usage = vk::BufferUsageFlags::TRANSFER_SRC;
        let mut staging = Self::new(device, "staging", bytes.len(), usage, MemoryLocation::CpuToGpu)?;
        staging.mapped()[..bytes.len()].copy_from_slice(bytes);
        Ok(staging)
    }

    /// Puts vertices or indices in the GPU's own memory, which the CPU may be unable to reach.
    pub fn upload(device: &Arc<Device>, name: &str, usage: vk::BufferUsageFlags, bytes: &[u8]) -> Result<Self> {
        let staging = Self::staging(device, bytes)?;
        let usage = usage | vk::BufferUsageFlags::TRANSFER_DST;
        let buffer = Self::new(device, name, bytes.len(), usage, MemoryLocation::GpuOnly)?;
        // SAFETY: both buffers hold `bytes.len()` bytes, and outlive `run`, which waits.
        unsafe {
            Frame::run(device, |commands| {
                let region = vk::BufferCopy::default().size(bytes.len() as u64);
                device.raw.cmd_copy_buffer(commands, *staging.handle, *buffer.handle, &[region]);
                // Draws in later submissions must not fetch before the copy's writes are visible.
                device.memory_barrier(commands, Access::TRANSFER_WRITE, Access::VERTEX_INPUT);
            })?;
        }
        Ok(buffer)
    }

    /// The bytes, as the CPU sees them. The allocator's mapped memory is coherent: no flush is needed.
    ///
    /// # Panics
    /// If the buffer was made `GpuOnly` and the CPU cannot reach it.
    pub fn mapped(&mut self) -> &mut [u8] {
        self.memory.allocation.mapped_slice_mut().expect("the buffer is host-visible")
    }
}
