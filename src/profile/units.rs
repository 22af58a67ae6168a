//! Results as people read them. A frame takes milliseconds on a CPU and microseconds on a GPU.

use super::run::{Row, Run};
use super::statistics::{Difference, Interval, Verdict};

#[derive(Clone, Copy)]
pub struct Unit {
    pub name: &'static str,
    pub per_ms: f64,
}

impl Unit {
    fn for_time(ms: f64) -> Self {
        if ms.abs() < 0.5 { Self { name: "µs", per_ms: 1e3 } } else { Self { name: "ms", per_ms: 1.0 } }
    }

    /// One unit for all of a run's tables and charts.
    pub fn of(run: &Run) -> Self {
        Self::for_time(Interval::of(run.results.iter().map(|row| row.gpu_ms.median)).median)
    }

    pub fn number(self, ms: f64) -> String {
        three_digits(ms * self.per_ms)
    }

    pub fn bounds(self, ms: Interval) -> String {
        format!("{}–{}", self.number(ms.low), self.number(ms.high))
    }
}

pub fn three_digits(number: f64) -> String {
    let decimals = [99.95, 9.995, 0.9995].into_iter().take_while(|&bound| number.abs() < bound).count();
    format!("{number:.decimals$}")
}

/// A time in the unit that suits it.
pub fn time(ms: f64) -> String {
    let unit = Unit::for_time(ms);
    format!("{} {}", unit.number(ms), unit.name)
}

pub fn percent(number: f64) -> String {
    format!("{number:+.*}%", usize::from(number.abs() < 9.95))
}

/// A percentage for a table: `=` marks one that is within the margin, and `?` one that may be.
pub fn marked_percent(difference: Option<Difference>) -> String {
    let Some(Difference { percent: share, verdict, .. }) = difference else { return String::new() };
    let mark = match verdict {
        Verdict::Same => "= ",
        Verdict::Unresolved => "? ",
        Verdict::Faster | Verdict::Slower => "",
    };
    format!("{mark}{}", percent(share.median))
}

/// With commas, or `n/a` if the device cannot count it.
pub fn count(number: Option<u64>) -> String {
    number.map_or("n/a".into(), |number| indicatif::HumanCount(number).to_string())
}

pub fn pixels(number: Option<u64>) -> String {
    format!("{} pixel{}", count(number), if number == Some(1) { "" } else { "s" })
}

/// The technique, and what it came to if that is another.
pub fn technique(row: &Row) -> String {
    let used = &row.more.technique_used;
    if used.is_empty() || *used == row.technique {
        row.technique.clone()
    } else {
        format!("{}→{used}", row.technique)
    }
}

/// The row's shortcuts, its order if that is not the one asked for, and its empty pass if that is
/// not the one in the heading of its group, which is the `first` row's.
pub fn remarks(row: &Row, first: &Row) -> Vec<String> {
    let used = &row.more.order_used;
    let order = (row.layers > 1 && !used.is_empty() && *used != row.order).then(|| format!("drawn {used}"));
    let empty = (row.empty_ms != first.empty_ms).then(|| format!("empty pass {}", time(row.empty_ms)));
    row.more.shortcuts.iter().cloned().chain(order).chain(empty).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_keeps_three_digits_from_a_gpus_frame_to_a_cpus() {
        let times = [0.000_412, 0.023_46, 0.099_99, 0.75, 9.996, 1234.4].map(time);
        assert_eq!(times, ["0.412 µs", "23.5 µs", "100 µs", "0.750 ms", "10.0 ms", "1234 ms"]);
    }

    #[test]
    fn a_row_names_its_empty_pass_only_if_its_group_has_another() {
        let [with_depth, without] = [0.75, 0.25].map(|empty_ms| Row { empty_ms, ..Row::default() });
        assert_eq!(remarks(&without, &with_depth), ["empty pass 250 µs"]);
        assert!(remarks(&with_depth, &with_depth).is_empty());
    }
}
