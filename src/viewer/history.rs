//! What recent frames cost.

use std::collections::VecDeque;

use crate::{Report, Technique};

/// How many frames are remembered.
pub const LENGTH: usize = 240;

#[derive(Default)]
pub struct History {
    /// The oldest first.
    pub reports: VecDeque<Report>,
    /// Counts changes.
    pub revision: u64,
}

/// The median cost of some frames. What the device cannot measure is `None`.
pub struct Cost {
    pub technique: Technique,
    pub gpu_ms: Option<f64>,
    pub invocations: Option<f64>,
}

impl History {
    pub fn extend(&mut self, report: Option<Report>) {
        let Some(report) = report else { return };
        if self.reports.len() == LENGTH {
            self.reports.pop_front();
        }
        self.reports.push_back(report);
        self.revision += 1;
    }

    /// The cost of the last few frames.
    pub fn latest(&self) -> Option<Cost> {
        let technique = self.reports.back()?.technique;
        Some(Cost::of(technique, self.reports.iter().rev().take_while(|it| it.technique == technique).take(5)))
    }

    /// The cost of each unbroken run of one technique, the newest first.
    pub fn runs(&self) -> Vec<Cost> {
        let reports: Vec<_> = self.reports.iter().rev().collect();
        let runs = reports.chunk_by(|a, b| a.technique == b.technique);
        runs.map(|run| Cost::of(run[0].technique, run.iter().copied())).collect()
    }
}

impl Cost {
    fn of<'a>(technique: Technique, reports: impl Iterator<Item = &'a Report> + Clone) -> Self {
        let gpu_ms = quantile(reports.clone().filter_map(|report| report.gpu_ms), 0.5);
        Self { technique, gpu_ms, invocations: quantile(reports.filter_map(invocations), 0.5) }
    }

    pub fn time(&self) -> String {
        self.gpu_ms.map_or("no timestamps".into(), |ms| format!("{ms:.3} ms"))
    }

    pub fn fragments(&self) -> String {
        match self.invocations {
            None => "not counted".into(),
            Some(count) if count < 1e4 => format!("{count}"),
            Some(count) if count < 1e6 => format!("{:.1} k", count / 1e3),
            Some(count) => format!("{:.2} M", count / 1e6),
        }
    }
}

pub fn invocations(report: &Report) -> Option<f64> {
    report.fragment_invocations.map(|count| count as f64)
}

/// The value that this `share` of them lie below, rounded down to one of them.
pub fn quantile(values: impl Iterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    Some(values[(values.len().checked_sub(1)? as f64 * share) as usize])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_technique_gets_its_own_median_and_old_frames_are_forgotten() {
        let mut history = History::default();
        let discards = std::iter::repeat_n((Technique::Discard, 4.0), 1000);
        for (technique, ms) in discards.chain([90.0, 1.0, 2.0].map(|ms| (Technique::Cells, ms))) {
            let (shortcuts, gpu_ms) = (Vec::new(), Some(ms));
            history.extend(Some(Report {
                technique,
                shortcuts,
                threshold: 0.0,
                share_gone: None,
                gpu_ms,
                fragment_invocations: None,
            }));
        }
        let runs: Vec<_> = history.runs().iter().map(|run| (run.technique, run.gpu_ms, run.invocations)).collect();
        assert_eq!(runs, [(Technique::Cells, Some(2.0), None), (Technique::Discard, Some(4.0), None)]);
        assert_eq!(history.reports.len(), LENGTH);
    }
}
