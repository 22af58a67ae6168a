//! A frame's command buffer, with everything that its commands use.
//!
//! The GPU runs a frame or two behind the CPU, so an object that has just been replaced may still be
//! in use. Waiting for the device to go idle would be safe, and would stall both. Instead the frame
//! keeps a share of each object, and lets go when its own fence has signalled.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;

use crate::error::Result;
use crate::vulkan::{Device, Frame};

/// One step of a frame. It owns a share of all that it uses, but for its frame's own objects,
/// and names each image's use in a barrier.
pub trait Pass: Send + Sync {
    /// Its name in a debugger.
    fn label(&self) -> &'static CStr;

    /// Records it. It may be recorded several times in one frame.
    ///
    /// # Safety
    /// `commands` is outside a render pass, and is given the pass to [`keep`](Commands::keep).
    unsafe fn record(&self, commands: &Commands);
}

/// One frame in flight.
pub struct Commands {
    pub device: Arc<Device>,
    frame: Frame,
    recording: Option<vk::CommandBuffer>,
    kept: Vec<Box<dyn Send + Sync>>,
    /// The size of the staging buffers among what is kept.
    pub(super) staged_bytes: usize,
}

impl Commands {
    pub fn new(device: &Arc<Device>, name: &str) -> Result<Self> {
        let frame = Frame::new(device, name)?;
        Ok(Self { device: device.clone(), frame, recording: None, kept: Vec::new(), staged_bytes: 0 })
    }

    /// Waits for the last submission, and lets go of what it used. A recording that was never
    /// submitted is given up.
    pub fn wait(&mut self) -> Result<()> {
        self.frame.wait()?;
        self.recording = None;
        self.kept.clear();
        self.staged_bytes = 0;
        Ok(())
    }

    /// Waits for the last submission, then starts recording afresh.
    pub fn begin(&mut self) -> Result<()> {
        self.wait()?;
        self.recording = Some(self.frame.begin()?);
        Ok(())
    }

    /// The command buffer, which is recording.
    ///
    /// # Panics
    /// Unless this comes between [`begin`](Self::begin) and [`submit`](Self::submit).
    pub fn raw(&self) -> vk::CommandBuffer {
        self.recording.expect("the frame has begun")
    }

    /// Holds on to `used` until the GPU has finished this frame.
    pub fn keep(&mut self, used: impl Send + Sync + 'static) {
        self.kept.push(Box::new(used));
    }

    /// Records, in one call, the barriers that some images asked for.
    ///
    /// # Safety
    /// This is outside a render pass, and the images are kept.
    pub unsafe fn barriers(&self, barriers: impl IntoIterator<Item = Option<vk::ImageMemoryBarrier2<'static>>>) {
        let needed: Vec<_> = barriers.into_iter().flatten().collect();
        if !needed.is_empty() {
            // SAFETY: the caller's promise.
            unsafe { self.device.image_barriers(self.raw(), &needed) };
        }
    }

    /// Records each pass under its label.
    ///
    /// # Safety
    /// As for [`Pass::record`].
    pub unsafe fn record(&self, passes: &[Box<dyn Pass>]) {
        for pass in passes {
            // SAFETY: the caller's promise.
            unsafe { self.device.labelled(self.raw(), pass.label(), || pass.record(self)) };
        }
    }

    /// Hands the recording to the GPU. Whoever recorded each command has vouched for it.
    pub fn submit(&mut self) -> Result<()> {
        self.recording.take().expect("the frame has begun");
        // SAFETY: recording is unsafe, and each caller promised valid commands whose objects are
        // kept. Neither `wait` nor `Drop` lets go of those before the fence has signalled.
        unsafe { self.frame.submit(&[], &[]) }
    }

    /// Runs what has been recorded so far, waits for it, and goes on recording. This stalls, so it
    /// is for answers that the CPU needs before it can record the rest.
    pub fn flush(&mut self) -> Result<()> {
        self.submit()?;
        self.begin()
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        // A lost device has stopped too, so teardown goes on either way.
        let _ = self.frame.wait();
    }
}
