//! Runs the cases on a device, and turns their counts and times into rows.

use std::collections::HashMap;

use super::cases::Group;
use super::census::Census;
use super::findings::findings;
use super::frames::Frames;
use super::run::{Device, More, Row, Run, SCHEMA, Settings};
use super::sampling::{Sample, Sampler, Series, Stopwatch};
use super::statistics::Interval;
use crate::effect::Moment;
use crate::error::{Error, Result};
use crate::render::{EmptyPass, Renderer};
use crate::shot::{Order, Shot, Technique};
use crate::vulkan::Adapter;

/// How long a GPU is kept busy before the first round, for its clocks to rise.
const WARM_UP_MS: f64 = 1000.0;

/// The share of the progress bar that goes to compiling and counting.
const PREPARING: f64 = 0.15;

struct Work {
    shot: Shot,
    empty: bool,
}

impl Stopwatch<Work> for Renderer {
    fn time(&mut self, work: &Work, repeats: u32) -> Result<Sample> {
        let timing = if work.empty { self.time_empty(&work.shot, repeats) } else { self.time(&work.shot, repeats) }?;
        Ok(Sample { gpu_ms: timing.gpu_ms.ok_or_else(|| no_timestamps(self.adapter()))?, wall_ms: timing.wall_ms })
    }
}

fn no_timestamps(adapter: &Adapter) -> Error {
    Error::Unsupported(format!(
        "{} has no timestamps, so it cannot be profiled. Choose another with --device; `dissolve devices` lists them",
        adapter.name
    ))
}

/// The nanoseconds in one tick of the device's timestamps. A device with none is refused.
fn timestamp_period_ns(adapter: &Adapter) -> Result<f64> {
    match adapter.timestamp_valid_bits {
        0 => Err(no_timestamps(adapter)),
        _ => Ok(adapter.properties.limits.timestamp_period.into()),
    }
}

/// A case that is ready to be timed, with the indices of its series and its empty pass's.
struct Case {
    group: usize,
    census: Census,
    series: usize,
    empty: usize,
}

pub struct Experiment<'a> {
    renderer: &'a mut Renderer,
    sampler: Sampler<Work>,
    cases: Vec<Case>,
    frames: Frames,
    /// The series of each kind of empty pass, once it has one.
    empties: HashMap<EmptyPass, usize>,
}

impl<'a> Experiment<'a> {
    pub fn on(renderer: &'a mut Renderer) -> Result<Self> {
        let sampler = Sampler::new(timestamp_period_ns(renderer.adapter())?, 0);
        let sampler = if renderer.needs_repeats() { sampler } else { sampler.without_repeats() };
        Ok(Self { renderer, sampler, cases: Vec::new(), frames: Frames::default(), empties: HashMap::new() })
    }

    /// Measures for so many `rounds`, and tells `done` the share finished. If the device is lost,
    /// the run holds what was measured until then, and says so.
    pub fn run(mut self, groups: &[Group], rounds: Option<u32>, settings: Settings, done: impl Fn(f64)) -> Result<Run> {
        let incomplete = match self.measure(groups, rounds, done) {
            Err(lost @ Error::DeviceLost) if !self.cases.is_empty() => Some(lost.to_string()),
            outcome => outcome.map(|()| None)?,
        };
        let groups = self.cases.chunk_by(|a, b| a.group == b.group);
        let results = groups.flat_map(|cases| compared(cases.iter().map(|case| self.row(case)).collect())).collect();
        let device = Device::of(self.renderer.adapter());
        let run =
            Run { schema: SCHEMA, device, settings, incomplete, findings: Vec::new(), results, frames: self.frames };
        Ok(Run { findings: findings(&run), ..run })
    }

    fn measure(&mut self, groups: &[Group], rounds: Option<u32>, done: impl Fn(f64)) -> Result<()> {
        for (index, group) in groups.iter().enumerate() {
            self.prepare(index, group)?;
            done(PREPARING * (index + 1) as f64 / groups.len() as f64);
        }
        // Counting and the trials have drawn every case three times, which is all that a CPU needs.
        if self.renderer.needs_repeats() {
            self.sampler.warm_up(WARM_UP_MS, self.renderer)?;
        }
        self.sampler.run(rounds, self.renderer, |share| done(PREPARING + (1.0 - PREPARING) * share))
    }

    /// Counts each case, which also compiles and uploads all that it needs.
    fn prepare(&mut self, index: usize, group: &Group) -> Result<()> {
        let discard = self.renderer.count(&group.shot)?;
        for technique in group.techniques(self.renderer.adapter()) {
            let shot = Shot { technique, ..group.shot.clone() };
            let own = if technique == Technique::Discard { None } else { Some(self.renderer.count(&shot)?) };
            let counts = own.as_ref().unwrap_or(&discard);
            let census = Census::of(counts, &discard);
            let empty = self.empty_pass(&shot, counts.empty_pass)?;
            let series = self.sampler.add(Work { shot: shot.clone(), empty: false }, self.renderer)?;
            self.frames.offer(self.cases.len(), &shot, &counts.frame.image, census.pixels_differing);
            self.cases.push(Case { group: index, census, series, empty });
        }
        Ok(())
    }

    fn empty_pass(&mut self, shot: &Shot, kind: EmptyPass) -> Result<usize> {
        if let Some(&series) = self.empties.get(&kind) {
            return Ok(series);
        }
        let series = self.sampler.add(Work { shot: shot.clone(), empty: true }, self.renderer)?;
        self.empties.insert(kind, series);
        Ok(series)
    }

    fn row(&self, Case { census, series, empty, .. }: &Case) -> Row {
        let Series { work: Work { shot, .. }, repeats, gpu_ms, frame_ms } = &self.sampler.series[*series];
        let report = &census.report;
        let interval = |ms: &[f64]| Interval::of(ms.iter().copied());
        let order_used = if shot.goes_far_first(report.technique) { Order::FarFirst } else { Order::NearFirst };
        Row {
            technique: shot.technique.to_string(),
            layers: shot.layers,
            order: shot.order.to_string(),
            shading: shot.shading,
            msaa: shot.msaa,
            progress: if let Moment::Progress(progress) = shot.moment { Some(progress) } else { report.share_gone },
            threshold: report.threshold,
            gpu_ms: interval(gpu_ms),
            empty_ms: interval(&self.sampler.series[*empty].gpu_ms).median,
            frame_ms: interval(frame_ms).median,
            samples: gpu_ms.len(),
            overdraw: census.overdraw,
            fragment_invocations: report.fragment_invocations,
            samples_passed: census.samples_passed,
            pixels_differing: Some(census.pixels_differing),
            more: More {
                technique_used: report.technique.to_string(),
                order_used: order_used.to_string(),
                shortcuts: report.shortcuts.iter().map(ToString::to_string).collect(),
                threshold_given: matches!(shot.moment, Moment::Threshold(_)),
                scene_overdraw: census.scene_overdraw,
                fragments_rasterised: census.fragments_rasterised,
                repeats: *repeats,
                rounds_ms: gpu_ms.clone(),
                ..More::default()
            },
        }
    }
}

/// One group's rows, each set against the group's first `opaque` and first `discard`.
fn compared(mut rows: Vec<Row>) -> Vec<Row> {
    let baselines = [Technique::Opaque, Technique::Discard].map(|it| rows.iter().position(|row| row.is(it)));
    for index in 0..rows.len() {
        let against = |baseline: Option<usize>| Some(rows[index].against(&rows[baseline.filter(|&it| it != index)?]));
        [rows[index].more.vs_opaque, rows[index].more.vs_discard] = baselines.map(against);
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_with_no_timestamps_is_refused_by_name() {
        let mut adapter = Adapter { name: "Clockless 3000".into(), ..Adapter::default() };
        adapter.properties.limits.timestamp_period = 40.0;
        let refusal = timestamp_period_ns(&adapter).unwrap_err().to_string();
        assert!(refusal.contains("Clockless 3000 has no timestamps") && refusal.contains("--device"), "{refusal}");

        adapter.timestamp_valid_bits = 36;
        assert_eq!(timestamp_period_ns(&adapter).unwrap(), 40.0);
    }
}
