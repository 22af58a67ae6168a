//! A frame in flight: a command buffer, and the fence that says when the GPU has finished with it.
//!
//! With two of them, the CPU records one while the GPU runs the other.

use std::sync::Arc;

use ash::vk;

use super::{Device, Owned};
use crate::error::Result;

/// More would add latency and, once both processors are busy, no speed.
pub const FRAMES_IN_FLIGHT: usize = 2;

/// What one submission needs, reused once its fence has signalled.
pub struct Frame {
    /// For the swapchain to signal when this frame's image may be drawn into.
    pub image_acquired: Owned<vk::Semaphore>,
    /// Where the command buffer's memory comes from.
    pool: Owned<vk::CommandPool>,
    commands: vk::CommandBuffer,
    finished: Owned<vk::Fence>,
    in_flight: bool,
}

impl Frame {
    /// A frame with nothing recorded.
    pub fn new(device: &Arc<Device>, name: &str) -> Result<Self> {
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(device.adapter.queue_family);
        // SAFETY: the device has a queue of that family, and every handle is new.
        unsafe {
            let pool = Owned::new(device, name, device.raw.create_command_pool(&pool, None)?);
            let one = vk::CommandBufferAllocateInfo::default().command_pool(*pool).command_buffer_count(1);
            let commands = device.raw.allocate_command_buffers(&one)?[0];
            device.name(commands, name);
            let image_acquired =
                Owned::new(device, "image acquired", device.raw.create_semaphore(&Default::default(), None)?);
            let finished = Owned::new(device, name, device.raw.create_fence(&Default::default(), None)?);
            Ok(Self { pool, image_acquired, commands, finished, in_flight: false })
        }
    }

    /// Blocks until this frame's last submission, if there is one, has finished.
    pub fn wait(&mut self) -> Result<()> {
        while self.in_flight {
            // SAFETY: the fence was submitted, so it will signal or the device will be lost.
            match unsafe { self.pool.device().raw.wait_for_fences(&[*self.finished], true, u64::MAX) } {
                Ok(()) => self.in_flight = false,
                // The GPU may still be running, and callers free what it uses as soon as we return.
                Err(vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY) => {}
                Err(lost) => return Err(lost.into()),
            }
        }
        Ok(())
    }

    /// Waits for the last submission, then starts recording afresh.
    pub fn begin(&mut self) -> Result<vk::CommandBuffer> {
        self.wait()?;
        let device = &self.pool.device().raw;
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the fence has signalled, so the GPU has finished with this pool's buffer.
        unsafe {
            device.reset_command_pool(*self.pool, vk::CommandPoolResetFlags::empty())?;
            device.begin_command_buffer(self.commands, &once)?;
        }
        Ok(self.commands)
    }

    /// Ends the recording and hands it to the GPU, where each `wait` holds back the stages it names.
    ///
    /// # Safety
    /// [`begin`](Self::begin) came first, the commands are valid, and all that they use stays
    /// alive and unchanged until [`wait`](Self::wait) returns or the device is idle.
    pub unsafe fn submit(
        &mut self,
        wait: &[vk::SemaphoreSubmitInfo],
        signal: &[vk::SemaphoreSubmitInfo],
    ) -> Result<()> {
        let device = self.pool.device();
        let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(self.commands)];
        let submit = vk::SubmitInfo2::default()
            .wait_semaphore_infos(wait)
            .command_buffer_infos(&commands)
            .signal_semaphore_infos(signal);
        // SAFETY: the caller's promise; `begin` waited, so the fence is not in use.
        unsafe {
            device.raw.end_command_buffer(self.commands)?;
            // Reset only now that a submit is certain. Reset sooner, a frame abandoned for a
            // resize would leave a fence that nothing will ever signal.
            device.raw.reset_fences(&[*self.finished])?;
            device.raw.queue_submit2(*device.queue(), &[submit], *self.finished)?;
        }
        self.in_flight = true;
        Ok(())
    }

    /// Records, submits and waits: for uploads, never for each frame.
    ///
    /// # Safety
    /// `record` records valid commands, whose resources outlive this call.
    pub unsafe fn run(device: &Arc<Device>, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        let mut frame = Self::new(device, "one-off commands")?;
        record(frame.begin()?);
        // SAFETY: the caller's promise, and the wait that follows.
        unsafe { frame.submit(&[], &[]) }?;
        frame.wait()
    }
}
