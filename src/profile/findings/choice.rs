//! Which technique to use: the fastest of those that give `discard`'s picture.

use std::cmp::Reverse;

use super::phrases::{share, takes, takes_over_opaque};
use super::{Answer, find, is_under_way};
use crate::Technique::{Auto, Discard, Opaque};
use crate::profile::run::{Row, Run};
use crate::profile::statistics::Verdict;
use crate::profile::units::count;

/// A picture is the same if no more than one pixel in this many differs.
const ONE_PIXEL_IN: u64 = 10_000;

/// For the lightest and the heaviest work that was measured, as near half-way as there is.
pub fn choices(run: &Run) -> Vec<Answer<'_>> {
    let groups = || run.groups().filter(|group| is_under_way(&group[0]) && find(group, Discard).is_some());
    let ties = |row: &Row| (row.msaa, row.progress.map(|it| (it - 0.5).abs().to_bits()), Reverse(row.order.clone()));
    let light = groups().min_by_key(|group| ((group[0].layers, group[0].shading), ties(&group[0])));
    let heavy = groups().min_by_key(|group| (Reverse((group[0].layers, group[0].shading)), ties(&group[0])));
    let (Some(light), Some(heavy)) = (light, heavy) else { return Vec::new() };

    let topics = match heavy[0].layers > light[0].layers {
        _ if std::ptr::eq(light, heavy) => vec![("Which technique", light)],
        true => vec![("Which technique for light work", light), ("Which technique under heavy overdraw", heavy)],
        false => vec![("Which technique for light work", light), ("Which technique for heavy shading", heavy)],
    };
    let allowed = run.settings.size.map(u64::from).iter().product::<u64>() / ONE_PIXEL_IN;
    topics.into_iter().filter_map(|(topic, group)| choice(topic, group, allowed)).collect()
}

fn choice<'a>(topic: &'static str, group: &'a [Row], pixels_allowed: u64) -> Option<Answer<'a>> {
    let discard = find(group, Discard)?;
    let mut rivals: Vec<_> = group.iter().filter(|row| ![Opaque, Discard, Auto].iter().any(|&it| row.is(it))).collect();
    rivals.sort_by(|a, b| a.against(discard).ms.median.total_cmp(&b.against(discard).ms.median));
    let (alike, unlike): (Vec<&Row>, Vec<&Row>) =
        rivals.iter().partition(|row| row.pixels_differing.is_some_and(|pixels| pixels <= pixels_allowed));
    let beats = |row: &Row, other: &Row| row.against(other).verdict == Verdict::Faster;
    let best = alike.iter().copied().find(|row| beats(row, discard)).unwrap_or(discard);

    let (at, name) = (discard.condition(), &best.technique);
    let over_opaque = find(group, Opaque).map(|opaque| takes_over_opaque(best, opaque));
    let (short, mut sentences) = match alike.first() {
        None => ("No same-picture rival was measured.".into(), vec![format!("At {at}, discard {}.", over_opaque?)]),
        Some(next) => {
            let (short, rival) = if best.is(Discard) {
                ("Use discard.".into(), format!("its best rival with the same picture, {},", next.technique))
            } else {
                (format!("Use {name}, which saves {}.", share(best.against(discard))), name.clone())
            };
            let margin =
                format!("At {at}, {rival} {}.", takes(if best.is(Discard) { next } else { best }, discard, "discard"));
            (short, [margin].into_iter().chain(over_opaque.map(|cost| format!("In all, {name} {cost}."))).collect())
        }
    };
    let is_level = |row: &Row| row.technique != *name && beats(row, discard) && !beats(best, row);
    if let Some(level) = alike.iter().find(|row| is_level(row)) {
        sentences.push(format!("Its lead over {} is not measurable.", level.technique));
    }
    if let Some(faster) = unlike.iter().find(|row| beats(row, best)) {
        let (other, pixels) = (&faster.technique, count(faster.pixels_differing));
        sentences.push(format!("If {pixels} pixels may change, {other} {}.", takes(faster, best, name)));
    }
    if let Some(auto) = find(group, Auto).filter(|auto| auto.more.technique_used != *name && beats(best, auto)) {
        sentences.push(format!("Here auto picks {}, which {}.", auto.more.technique_used, takes(auto, best, name)));
    }
    Some(Answer { topic, short, sentences, rows: group.iter().collect() })
}
