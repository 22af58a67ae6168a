//! The numbers: each run in full, and several runs case by case.

use maud::{Markup, html};

use super::chart::css_color;
use super::{badge, distinct, name};
use crate::profile::run::{Row, Run};
use crate::profile::statistics::{Difference, Verdict};
use crate::profile::units::{self, Unit, count, marked_percent, percent, three_digits};

const KEY: &str = "Percentages are net of the empty pass, and compare cases within one run. \
                   A coloured one is beyond ±2%, = is within it, and ? is not resolved.";

pub fn every_case(runs: &[Run]) -> Markup {
    html! {
        h2 { "Every case" }
        @if let [run] = runs {
            p.quiet { (KEY) }
            (results(run))
        } @else {
            @for (index, run) in runs.iter().enumerate() { details { summary { (name(runs, index)) } (results(run)) } }
        }
    }
}

fn results(run: &Run) -> Markup {
    let unit = Unit::of(run);
    html! {
        div.scroll { table.numbers {
            @for group in run.groups() {
                @let longest_ms = group.iter().map(|row| row.gpu_ms.median).fold(f64::MIN_POSITIVE, f64::max);
                tbody {
                    tr.group { th colspan="12" { span {
                        (group[0].condition()) " " span.quiet { "empty pass " (units::time(group[0].empty_ms)) }
                    } } }
                    tr.head {
                        th { "Technique" } th { "GPU " (unit.name) } th.wide {} th { "95% interval" }
                        th { "vs discard" } th { "vs opaque" } th { "Wall " (unit.name) } th { "Overdraw" }
                        th { "Invocations" } th { "Samples passed" } th { "Pixels differing" } th.remarks { "Remarks" }
                    }
                    @for row in group { (result(row, &group[0], unit, longest_ms)) }
                }
            }
        } }
    }
}

fn result(row: &Row, first: &Row, unit: Unit, longest_ms: f64) -> Markup {
    let bar = format!("{};width:{:.1}%", css_color(&row.technique), 100.0 * row.gpu_ms.median / longest_ms);
    html! {
        tr {
            th { (units::technique(row)) }
            td { strong { (unit.number(row.gpu_ms.median)) } }
            td.wide { div.bar style=(bar) {} }
            td.quiet { (unit.bounds(row.gpu_ms)) }
            (difference(row.more.vs_discard))
            (difference(row.more.vs_opaque))
            td { (unit.number(row.frame_ms)) }
            td { (row.overdraw.map_or("n/a".into(), three_digits)) }
            td { (count(row.fragment_invocations)) }
            td { (count(row.samples_passed)) }
            td { (count(row.pixels_differing)) }
            td.remarks.quiet { (units::remarks(row, first).join(", ")) }
        }
    }
}

fn difference(difference: Option<Difference>) -> Markup {
    let is = |verdict| difference.is_some_and(|it| it.verdict == verdict);
    let bounds = difference.map(|it| format!("{} to {}", percent(it.percent.low), percent(it.percent.high)));
    html! { td.faster[is(Verdict::Faster)].slower[is(Verdict::Slower)] title=[bounds] { (marked_percent(difference)) } }
}

/// Each case that any run has, with its time in every run.
pub fn side_by_side(runs: &[Run]) -> Markup {
    let conditions = distinct(runs.iter().flat_map(Run::groups).map(|group| group[0].condition()));
    let units: Vec<_> = runs.iter().map(Unit::of).collect();
    html! {
        h2 { "Side by side" }
        p.quiet { (KEY) }
        div.scroll { table.numbers {
            @for condition in conditions {
                @let rows = |run| Run::groups(run).filter(move |group| group[0].condition() == condition).flatten();
                tbody {
                    tr.group { th colspan=(1 + 3 * runs.len()) { span { (condition) } } }
                    tr.head {
                        th { "Technique" }
                        @for (index, unit) in units.iter().enumerate() {
                            th { (badge(runs, index)) "GPU " (unit.name) } th.wide { "95% interval" } th { "vs discard" }
                        }
                    }
                    @for technique in distinct(runs.iter().flat_map(rows).map(|row| &row.technique)) {
                        tr {
                            th { (technique) }
                            @for (run, &unit) in runs.iter().zip(&units) {
                                (beside(rows(run).find(|row| row.technique == *technique), unit))
                            }
                        }
                    }
                }
            }
        } }
    }
}

fn beside(row: Option<&Row>, unit: Unit) -> Markup {
    html! {
        @if let Some(row) = row {
            td { strong { (unit.number(row.gpu_ms.median)) } }
            td.wide.quiet { (unit.bounds(row.gpu_ms)) }
            (difference(row.more.vs_discard))
        } @else {
            td.quiet { "not run" } td.wide {} td {}
        }
    }
}
