//! Submitting frames, two in flight, and collecting what they drew.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use image::RgbaImage;

use super::cached::Cached;
use super::counters::{Counter, Counters};
use super::framing::rectangle;
use super::plan::Draws;
use super::stage::{Stage, UniformBuffer};
use super::targets::{DRAWN, TargetSpec};
use super::{Shortcut, Shot, Technique, limits, readback};
use crate::vulkan::{Access, Adapter, Buffer, Device, FRAMES_IN_FLIGHT, Frame, Instance, Timer, Validation};
use crate::{Error, Result, Scene};

/// How a frame was drawn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The technique really used: never [`Technique::Auto`].
    pub technique: Technique,
    /// Whether it was replayed from captured fragments, as [`Shot::in_a_film`] allows. The
    /// technique is then [`Technique::Discard`], and the time leaves out the one capture.
    pub replayed: bool,
    /// What [`Technique::Cells`] left out.
    pub shortcuts: Vec<Shortcut>,
    /// The raw threshold.
    pub threshold: f32,
    /// The share of the surface below it, if the mask was surveyed for this frame.
    pub share_gone: Option<f32>,
    /// The time between timestamps round the dissolve's passes, if the device has timestamps.
    pub gpu_ms: Option<f64>,
    /// How often the scene's fragment shader ran, if that was asked for and the device can count it.
    pub fragment_invocations: Option<u64>,
}

impl Report {
    /// The technique's name, or "replay".
    pub fn drawn_with(&self) -> String {
        if self.replayed { "replay".into() } else { self.technique.to_string() }
    }
}

/// A finished frame.
#[non_exhaustive]
pub struct Rendered {
    /// The picture, with straight alpha.
    pub image: RgbaImage,
    /// How it was drawn.
    pub report: Report,
}

/// What to do besides drawing a shot once.
#[derive(Clone, Copy, Default)]
pub(super) struct Job {
    pub read_back: bool,
    /// Leave the picture ready to be sampled.
    pub show: bool,
    pub count: bool,
    pub survey: bool,
    /// Leave out the scene's draws.
    pub empty: bool,
    /// Draw this many more times between the timestamps.
    pub repeats: u32,
}

/// What a frame that has finished can tell.
pub(super) struct Finished {
    pub report: Report,
    pub image: Option<RgbaImage>,
    pub samples_passed: Option<u64>,
}

/// One frame in flight.
struct Slot {
    frame: Frame,
    timer: Timer,
    counters: Counters,
    uniforms: UniformBuffer,
    readback: Cached<usize, Buffer>,
    submitted: Option<(Job, TargetSpec, Report)>,
}

/// Draws shots on one device, with no window. It keeps what it has uploaded and compiled, so a
/// shot like the last one is quick.
pub struct Renderer {
    slots: Vec<Slot>,
    next: usize,
    stage: Stage,
    /// The most work that is known to finish well inside the watchdog's time, and on what.
    proven: Option<(Scene, f64)>,
    pub(crate) device: Arc<Device>,
}

impl Renderer {
    /// On the device that `DISSOLVE_DEVICE` names, or else the best one.
    pub fn new() -> Result<Self> {
        Self::with(std::env::var("DISSOLVE_DEVICE").ok().as_deref(), None)
    }

    /// On the `device` with this index or part of a name, and under the validation layer if given
    /// a log for it.
    pub fn with(device: Option<&str>, validation: Option<Validation>) -> Result<Self> {
        Self::on(Device::new(&Instance::new(None, validation)?, None, device)?)
    }

    pub(crate) fn on(device: Arc<Device>) -> Result<Self> {
        if device.adapter.is_cpu() {
            keep_freed_memory();
        }
        let stage = Stage::new(&device)?;
        let slot = |_| {
            let (frame, timer, counters) =
                (Frame::new(&device, "dissolve")?, Timer::new(&device)?, Counters::new(&device)?);
            Ok(Slot {
                frame,
                timer,
                counters,
                uniforms: UniformBuffer::new(&stage.bindings)?,
                readback: Cached::default(),
                submitted: None,
            })
        };
        let slots = (0..FRAMES_IN_FLIGHT).map(slot).collect::<Result<_>>()?;
        Ok(Self { slots, next: 0, stage, proven: None, device })
    }

    /// Takes a mask's values that were made while the device was being opened.
    #[cfg(feature = "app")]
    pub(crate) fn adopt(&mut self, values: crate::field::Values) -> Result<()> {
        self.stage.adopt(values)
    }

    /// The device that it draws on.
    pub fn adapter(&self) -> &Adapter {
        &self.device.adapter
    }

    /// The values of [`Shot::msaa`] that the device offers.
    pub fn sample_counts(&self) -> Vec<u32> {
        limits::sample_counts(self.adapter())
    }

    /// Draws one frame and waits for it.
    pub fn render(&mut self, shot: &Shot) -> Result<Rendered> {
        Ok(self.run(shot, Job { read_back: true, ..Job::default() })?.into())
    }

    /// Draws each shot and hands it to `take`, in order, while the next one is being drawn.
    pub fn render_each<E: From<Error>>(
        &mut self,
        shots: impl IntoIterator<Item = Shot>,
        mut take: impl FnMut(Rendered) -> Result<(), E>,
    ) -> Result<(), E> {
        self.drain()?;
        for shot in shots {
            self.submit(&shot, Job { read_back: true, ..Job::default() })?;
            self.finish_oldest()?.map_or(Ok(()), |frame| take(frame.into()))?;
        }
        self.drain()?.map_or(Ok(()), |frame| take(frame.into()))
    }

    /// Starts drawing a frame for the window. Later submissions can sample the returned set until
    /// this is called again. With it comes the report of the frame that this one's slot last held.
    #[cfg(feature = "app")]
    pub(crate) fn show(&mut self, shot: &Shot) -> Result<(vk::DescriptorSet, Option<Report>)> {
        use crate::scene::mesh::Sampling;
        let earlier = self.finish_oldest()?.map(|frame| frame.report);
        let spec = self.submit(shot, Job { show: true, count: true, ..Job::default() })?;
        let picture = &mut self.stage.targets.get_mut(&spec).expect("it was just drawn into").color.resolved;
        Ok((picture.set(&mut self.stage.bindings, Sampling::CLAMPED)?, earlier))
    }

    /// Waits for every frame in flight, and reports on the last.
    #[cfg(feature = "app")]
    pub(crate) fn settle(&mut self) -> Result<Option<Report>> {
        Ok(self.drain()?.map(|frame| frame.report))
    }

    pub(super) fn run(&mut self, shot: &Shot, job: Job) -> Result<Finished> {
        self.drain()?;
        self.submit(shot, job)?;
        Ok(self.drain()?.expect("a frame was just submitted"))
    }

    /// Finishes every frame in flight, and returns the newest.
    fn drain(&mut self) -> Result<Option<Finished>> {
        let mut newest = None;
        for _ in 0..FRAMES_IN_FLIGHT {
            newest = self.finish_oldest()?.or(newest);
            self.next = (self.next + 1) % FRAMES_IN_FLIGHT;
        }
        Ok(newest)
    }

    /// Waits for the frame whose slot is the next to be used.
    fn finish_oldest(&mut self) -> Result<Option<Finished>> {
        let slot = &mut self.slots[self.next];
        slot.frame.wait()?;
        let Some((job, spec, mut report)) = slot.submitted.take() else { return Ok(None) };
        let counters = job.count.then_some(&slot.counters);
        // SAFETY: the frame was submitted with these queries, and has finished.
        let samples_passed = unsafe {
            report.gpu_ms = slot.timer.read_ms()?.map(|ms| ms / f64::from(job.repeats + 1));
            report.fragment_invocations = Counter::read(counters.and_then(|it| it.invocations.as_ref()))?;
            Counter::read(counters.and_then(|it| it.samples_passed.as_ref()))?
        };
        let image = if job.read_back {
            Some(readback::picture(readback_buffer(&mut slot.readback, &self.device, &spec)?, &spec))
        } else {
            None
        };
        Ok(Some(Finished { report, image, samples_passed }))
    }

    fn submit(&mut self, shot: &Shot, job: Job) -> Result<TargetSpec> {
        self.rehearse(shot)?;
        self.submit_unrehearsed(shot, job)
    }

    fn submit_unrehearsed(&mut self, shot: &Shot, job: Job) -> Result<TargetSpec> {
        let (device, slot) = (&self.device, &mut self.slots[self.next]);
        let commands = slot.frame.begin()?;
        slot.submitted = None;
        let mut plan = self.stage.plan(shot, &mut slot.uniforms, job.survey)?;
        if job.empty {
            plan.draws = Draws::default();
        }
        let area = shot.crop.map_or(plan.target.extent.into(), |[corner, size]| rectangle(corner, size));
        let read = TargetSpec { extent: area.extent, ..plan.target };
        let buffer =
            if job.read_back { Some(*readback_buffer(&mut slot.readback, device, &read)?.handle) } else { None };
        let (stage, counters) = (&self.stage, job.count.then_some(&slot.counters));
        let targets = &stage.targets[&plan.target];
        // SAFETY: `begin` waited for this slot's last use, the plan is fresh, and a crop lies
        // inside its frame. All that the plan uses belongs to `self`, which waits for idle before
        // it replaces or drops any of it.
        unsafe {
            slot.timer.time(commands, || {
                stage.record(commands, &plan, counters);
                (0..job.repeats).for_each(|_| stage.record(commands, &plan, None));
            });
            if let Some(buffer) = buffer {
                readback::record(device, commands, targets, area, buffer);
            } else if job.show {
                // The window's pass, in a later submission, must not sample before the drawing ends.
                device.image_barriers(commands, &[DRAWN.then(Access::SAMPLED, *targets.picture().handle)]);
            }
            slot.frame.submit(&[], &[])?;
        }
        slot.submitted = Some((job, read, plan.report));
        self.next = (self.next + 1) % FRAMES_IN_FLIGHT;
        Ok(plan.target)
    }

    /// Times lighter versions of a heavy shot, and refuses it if it could trip a GPU's watchdog.
    fn rehearse(&mut self, shot: &Shot) -> Result<()> {
        let work = limits::work(shot);
        if self.adapter().is_cpu()
            || self.proven.as_ref().is_some_and(|(scene, most)| *scene == shot.scene && work <= *most)
        {
            return Ok(());
        }
        shot.check()?;
        let steps = limits::rehearsals(shot);
        for (step, next) in steps.iter().zip(steps.iter().skip(1).chain([shot])) {
            // Only in the free slot, so that a frame in flight stays to be collected.
            let free = self.next;
            let started = std::time::Instant::now();
            self.submit_unrehearsed(step, Job::default())?;
            self.next = free;
            let ms =
                self.finish_oldest()?.and_then(|it| it.report.gpu_ms).unwrap_or(started.elapsed().as_secs_f64() * 1e3);
            if ms * limits::work(next) / limits::work(step) > limits::LONGEST_SUBMIT_MS {
                let seconds = ms * work / limits::work(step) / 1e3;
                return Err(Error::Invalid(format!(
                    "one frame could take {seconds:.1} s on {}, and the limit is 1 s, since a GPU is reset after 2. \
                     Use a smaller --size, or fewer --layers or --shading rounds",
                    self.adapter().name
                )));
            }
        }
        self.proven = Some((shot.scene.clone(), work));
        Ok(())
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        // A lost device has stopped too, so teardown goes on either way.
        let _ = self.device.wait_idle();
    }
}

impl From<Finished> for Rendered {
    fn from(frame: Finished) -> Self {
        Self { image: frame.image.unwrap_or_default(), report: frame.report }
    }
}

/// Lavapipe allocates megabytes for a frame of many triangles. Left alone, glibc hands them back to
/// the kernel after every frame, and faulting them in again takes a fifth of the next. Once it has
/// seen a block of up to 32 MiB freed, it keeps twice that: see M_MMAP_THRESHOLD in mallopt(3).
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(30 << 20)));
}

fn readback_buffer<'a>(
    cached: &'a mut Cached<usize, Buffer>,
    device: &Arc<Device>,
    spec: &TargetSpec,
) -> Result<&'a mut Buffer> {
    let bytes = spec.extent.width as usize * spec.extent.height as usize * spec.pixel_bytes();
    cached.get(device, bytes, |&bytes| {
        Buffer::new(device, "readback", bytes, vk::BufferUsageFlags::TRANSFER_DST, MemoryLocation::GpuToCpu)
    })
}
