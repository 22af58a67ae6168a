//! What the GPU holds between frames, brought up to date for each shot.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use ash::vk;
use glam::{UVec2, Vec2, Vec4};
use gpu_allocator::MemoryLocation;

use super::bindings::Bindings;
use super::cached::Cached;
use super::draws::{Drawing, goes_far_first};
use super::framing::{Framing, rectangle};
use super::plan::{Draws, Plan, overdraw_color};
use super::replay::{self, Reel};
use super::subject::{MaskTexture, Subject};
use super::survey::Survey;
use super::targets::{Heat, TargetSpec, Targets};
use super::uniforms::{Uniforms, premultiplied};
use super::variant::Pipelines;
use super::{Filter, Report, Shot, Technique, View, glow, histogram, limits};
use crate::effect::{Mask, Moment};
use crate::field::cells::Cells;
use crate::field::{Quantiles, Recipe};
use crate::scene::Scene;
use crate::vulkan::{Adapter, Buffer, DescriptorSet, Device};
use crate::{Error, Result};

/// One frame in flight's uniforms.
pub struct UniformBuffer {
    set: DescriptorSet,
    buffer: Buffer,
}

impl UniformBuffer {
    pub fn new(bindings: &Bindings) -> Result<Self> {
        let usage = vk::BufferUsageFlags::UNIFORM_BUFFER;
        let buffer = Buffer::new(&bindings.device, "uniforms", size_of::<Uniforms>(), usage, MemoryLocation::CpuToGpu)?;
        Ok(Self { set: bindings.bind_buffers(&bindings.uniforms, &[&buffer])?, buffer })
    }
}

/// How many layers' cells are kept, over all the counts that the profiler takes turns among.
const MOST_CELL_LAYERS: u32 = 1024;

/// What the field depends on, wherever it is seen from.
type FieldKey = (Scene, Mask, Recipe, Filter);

pub struct Stage {
    pub pipelines: Pipelines,
    /// All of one size. The profiler takes turns among several kinds.
    pub targets: HashMap<TargetSpec, Targets>,
    subject: Cached<Scene, Subject>,
    mask: Cached<Recipe, MaskTexture>,
    survey: Survey,
    quantiles: Cached<(FieldKey, (Vec2, f32)), Quantiles>,
    /// For each number of layers.
    cells: Cached<(FieldKey, Framing), HashMap<u32, Cells>>,
    /// For a shot at any moment. `None` if it has too many fragments.
    reel: Cached<Shot, Option<Reel>>,
    replays: bool,
    depth_format: vk::Format,
    memory_bytes: u64,
    pub bindings: Bindings,
}

impl Stage {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let bindings = Bindings::new(device)?;
        Ok(Self {
            pipelines: Pipelines::new(&bindings)?,
            targets: HashMap::new(),
            subject: Cached::default(),
            mask: Cached::default(),
            survey: Survey::new(&bindings)?,
            quantiles: Cached::default(),
            cells: Cached::default(),
            reel: Cached::default(),
            replays: replay::suits(device),
            depth_format: device.depth_format(),
            memory_bytes: limits::device_memory(device),
            bindings,
        })
    }

    /// Takes a mask's values that were made ahead of their first shot.
    #[cfg(feature = "app")]
    pub fn adopt(&mut self, values: crate::field::Values) -> Result<()> {
        let (device, recipe) = (self.bindings.device.clone(), values.recipe.clone());
        self.mask.get(&device, recipe, |_| MaskTexture::new(&mut self.bindings, values)).map(drop)
    }

    /// Uploads, builds and works out all that `shot` needs. `uniforms` must not be in use. A raw
    /// threshold needs no survey, and gets one only if `surveyed`.
    pub fn plan(&mut self, shot: &Shot, uniforms: &mut UniformBuffer, surveyed: bool) -> Result<Plan> {
        let device = self.bindings.device.clone();
        shot.check()?;
        let framing = Framing::of(shot);
        let replaying = self.replays && replay::is_wanted(shot);
        let technique = if replaying { Technique::Discard } else { Technique::resolve(shot, &device.adapter)? };
        // The mask view shows what has gone too.
        let drawn_as = if shot.view == View::Mask { Technique::Opaque } else { technique };
        let recipe = shot.recipe();
        let depth = (replaying || drawn_as.needs_depth(shot, &device.adapter)).then_some(self.depth_format);
        let target = TargetSpec::new(shot, &framing, technique, depth);
        limits::check_device(shot, &recipe, &target, &device.adapter, self.memory_bytes)?;

        let mut values = Uniforms::new(shot, &framing, &recipe, drawn_as);
        values.last_layer = if goes_far_first(shot, drawn_as) { shot.layers as i32 - 1 } else { 0 };
        if shot.view == View::Overdraw {
            values.edge_color = overdraw_color(shot, 1).extend(1.0);
        }
        uniforms.buffer.mapped()[..size_of::<Uniforms>()].copy_from_slice(bytemuck::bytes_of(&values));

        let field = (shot.scene.clone(), shot.mask.clone(), recipe.clone(), shot.filter);
        let subject = self.subject.get(&device, shot.scene.clone(), |scene| Subject::new(&device, scene))?;
        let mask = self.mask.get(&device, recipe, |recipe| MaskTexture::new(&mut self.bindings, recipe.make()))?;
        let known = threshold_without_survey(shot, mask)?;
        let quantiles = if known.is_err() || surveyed || shot.view == View::Mask {
            let key = (field.clone(), Survey::grain(shot, &framing));
            // SAFETY: the set holds this shot's uniforms, and outlives the survey, which waits.
            let survey =
                |_: &_| unsafe { self.survey.of(shot, &framing, mask, &mut self.bindings, uniforms.set.handle) };
            Some(&*self.quantiles.get(&device, key, survey)?)
        } else {
            None
        };
        let threshold = known.unwrap_or_else(|progress| quantiles.map_or(progress, |it| it.threshold(progress)));

        let vertex_buffer = *subject.vertices.handle;
        let (bindings, pipelines) = (&mut self.bindings, &mut self.pipelines);
        let mut drawing = Drawing { shot, technique: drawn_as, threshold, target, bindings, pipelines, subject, mask };
        let (mut draws, shortcuts) = if replaying {
            let key = Shot { moment: Moment::Progress(0.0), ..shot.clone() };
            // SAFETY: the buffer holds this shot's uniforms, and the target has depth.
            let Some(reel) = self.reel.get(&device, key, |_| unsafe { drawing.capture(&uniforms.buffer) })? else {
                return self.plan(&Shot { in_a_film: false, ..shot.clone() }, uniforms, surveyed);
            };
            drawing.target = target.replayed();
            (Draws { depth: Vec::new(), color: drawing.replay(reel)? }, Vec::new())
        } else if drawn_as == Technique::Cells {
            let by_layers = self.cells.get(&device, (field, framing), |_| Ok(HashMap::new()))?;
            if by_layers.keys().sum::<u32>() > MOST_CELL_LAYERS {
                by_layers.retain(|&layers, _| layers == shot.layers);
            }
            let cells = by_layers.entry(shot.layers).or_insert_with(|| drawing.find_cells(&framing, &values));
            drawing.cells(cells, values.softness)?
        } else {
            (drawing.whole()?, Vec::new())
        };
        if shot.view == View::Overdraw {
            draws.color.append(&mut draws.depth);
        }

        let target = drawing.target;
        let targets = targets_for(&mut self.targets, target, &device, self.memory_bytes)?;
        let drawn = draws.bounds(shot, &framing);
        let area = render_area(&target, drawn, &device.adapter);
        let glow = glow::plan(shot, &framing, drawn, targets, &mut self.bindings)?;
        let histogram = quantiles.filter(|_| shot.view == View::Mask);
        let histogram =
            histogram.map(|it| histogram::plan(it, threshold, &target, &mut self.bindings.fullscreen)).transpose()?;
        let share_gone = quantiles.map(|it| it.share_below(threshold));
        let report = Report {
            technique,
            replayed: replaying,
            shortcuts,
            threshold,
            share_gone,
            gpu_ms: None,
            fragment_invocations: None,
        };
        let (clear, uniforms) = (clear_color(shot, &target), uniforms.set.handle);
        Ok(Plan { report, target, clear, area, uniforms, vertex_buffer, draws, glow, histogram })
    }
}

fn targets_for<'a>(
    held: &'a mut HashMap<TargetSpec, Targets>,
    spec: TargetSpec,
    device: &Arc<Device>,
    memory_bytes: u64,
) -> Result<&'a mut Targets> {
    let bytes: u64 = held.keys().chain([&spec]).map(TargetSpec::bytes).sum();
    if !held.contains_key(&spec)
        && (held.keys().any(|old| old.extent != spec.extent) || held.len() >= 16 || bytes > memory_bytes / 2)
    {
        // A frame in flight may still be drawing into them.
        device.wait_idle()?;
        held.clear();
    }
    Ok(match held.entry(spec) {
        Entry::Occupied(entry) => entry.into_mut(),
        Entry::Vacant(entry) => entry.insert(Targets::new(device, spec)?),
    })
}

/// The threshold, or else the progress that only a survey can turn into one.
fn threshold_without_survey(shot: &Shot, mask: &MaskTexture) -> Result<Result<f32, f32>> {
    match shot.moment {
        Moment::Progress(_) if mask.values.flat && shot.mask.sweep.is_none() => {
            Err(Error::Invalid(mask.values.recipe.explain_flat()))
        }
        Moment::Progress(progress) => Ok(Quantiles::at_either_end(progress).ok_or(progress)),
        Moment::Threshold(threshold) => Ok(Ok(threshold)),
    }
}

/// A CPU takes longer to resolve a multisampled frame than to draw it, so there the scene's passes
/// keep to what is `drawn`.
fn render_area(target: &TargetSpec, drawn: Option<[UVec2; 2]>, adapter: &Adapter) -> vk::Rect2D {
    let [low, high] = drawn.unwrap_or([UVec2::ZERO, UVec2::ONE]);
    let share = (high - low).as_vec2().element_product() / (target.extent.width as f32 * target.extent.height as f32);
    let pays = adapter.is_cpu() && target.samples != vk::SampleCountFlags::TYPE_1 && share < 0.8;
    if pays { rectangle(low, (high - low).max(UVec2::ONE)) } else { target.extent.into() }
}

/// The background, premultiplied as all of the picture is.
fn clear_color(shot: &Shot, target: &TargetSpec) -> Vec4 {
    let color = premultiplied(shot.background);
    match shot.view {
        _ if target.heat == Heat::InAlpha => color.with_w(0.0),
        View::Shaded => color,
        View::Mask => color.with_w(1.0),
        View::Overdraw => Vec4::W,
    }
}
