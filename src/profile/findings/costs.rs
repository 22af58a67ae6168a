//! The three things that "discard is slow" runs together.

use std::cmp::Reverse;

use super::phrases::{share, takes, takes_over_opaque};
use super::{Answer, is_under_way, pairs};
use crate::profile::condition::Condition;
use crate::profile::run::{Row, Run};
use crate::profile::statistics::{Difference, Verdict};
use crate::profile::units::time;
use crate::shot::Order;
use crate::shot::Technique::{Discard, Opaque};

/// `discard` and `opaque`, wherever nothing has dissolved.
fn untouched(run: &Run) -> impl Iterator<Item = (&Row, &Row)> {
    pairs(run, Discard, Opaque).filter(|(row, _)| row.progress == Some(0.0))
}

pub fn never_taken(run: &Run) -> Option<Answer<'_>> {
    let alone = untouched(run).filter(|(row, _)| row.layers == 1);
    let (discard, opaque) = alone.min_by_key(|(row, _)| (row.msaa, row.shading))?;
    let sentence =
        format!("At {}, where it is never taken, discard {}.", discard.condition(), takes_over_opaque(discard, opaque));
    let difference = discard.against(opaque);
    let short = match difference.verdict {
        Verdict::Slower => format!("It costs {}.", share(difference)),
        Verdict::Same | Verdict::Faster => "It is free.".into(),
        Verdict::Unresolved => "No cost could be measured.".into(),
    };
    Some(Answer { topic: "Merely having a discard", short, sentences: vec![sentence], rows: vec![discard, opaque] })
}

pub fn early_depth(run: &Run) -> Option<Answer<'_>> {
    let stacked = untouched(run).filter(|(row, _)| row.layers > 1 && row.is_drawn(Order::NearFirst));
    let (discard, opaque) = stacked.max_by_key(|(row, _)| (row.layers, row.shading, Reverse(row.msaa)))?;
    let cost = discard.against(opaque);
    let mut short = match cost.verdict {
        Verdict::Slower => format!("Under overdraw, discard costs {}.", share(cost)),
        Verdict::Same | Verdict::Faster => "None is lost.".into(),
        Verdict::Unresolved => "No loss could be measured.".into(),
    };
    let mut sentences = vec![format!("At {}, discard {}.", discard.condition(), takes_over_opaque(discard, opaque))];
    let mut rows = vec![discard, opaque];

    let far_first = Order::FarFirst.to_string();
    let reversed = Condition { order: &far_first, ..discard.condition() };
    if let Some((far_discard, far_opaque)) = untouched(run).find(|(row, _)| row.condition() == reversed) {
        let (sentence, loss) = order_saves(discard.against(far_discard), opaque.against(far_opaque));
        short = loss.filter(|_| cost.verdict == Verdict::Slower).map_or(short, String::from);
        sentences.push(sentence);
        rows.extend([far_discard, far_opaque]);
    }
    let invocations = discard.fragment_invocations.zip(opaque.fragment_invocations.filter(|&count| count > 0));
    let ratio = invocations.map(|(ours, controls)| ours as f64 / controls as f64).filter(|&ratio| ratio >= 1.1);
    sentences.extend(ratio.map(|ratio| format!("Its shader runs {ratio:.1} times as often as opaque's.")));
    Some(Answer { topic: "Early depth rejection", short, sentences, rows })
}

/// What the control gains from the good order is what rejection is worth. This says how much of
/// that `discard` keeps, in full and, if the control gains at all, in a word.
fn order_saves(discard: Difference, opaque: Difference) -> (String, Option<&'static str>) {
    if opaque.verdict != Verdict::Faster {
        return (
            "Drawing near first saves opaque nothing measurable, so none was seen that could be lost.".into(),
            None,
        );
    }
    let (kept, loss) = match 100.0 * discard.ms.median / opaque.ms.median {
        _ if discard.verdict != Verdict::Faster => ("nothing measurable".into(), "It is lost."),
        99.5.. => ("all".into(), "It is kept."),
        kept @ 75.0.. => (format!("{kept:.0}%"), "It is mostly kept."),
        kept @ 25.0.. => (format!("{kept:.0}%"), "It is partly lost."),
        kept => (format!("{kept:.0}%"), "It is mostly lost."),
    };
    let saved = time(-opaque.ms.median);
    (format!("Drawing near first saves opaque {saved} over far first, and discard keeps {kept} of that."), Some(loss))
}

pub fn shading_saved(run: &Run) -> Option<Answer<'_>> {
    let discards = || run.results.iter().filter(|row| row.is(Discard));
    let with_start = discards().filter(|row| is_under_way(row)).filter_map(|late| {
        let is_alike = |row: &Row| Condition { moment: late.condition().moment, ..row.condition() } == late.condition();
        Some((late, discards().find(|row| row.progress == Some(0.0) && is_alike(row))?))
    });
    let rank = |row: &Row| (row.shading, Reverse(row.layers), Reverse(row.msaa), row.progress.map(f32::to_bits));
    let (late, start) = with_start.max_by_key(|(late, _)| rank(late))?;

    let change = late.against(start);
    let short = match change.verdict {
        Verdict::Faster => format!("Dropping fragments saves {}.", share(change)),
        Verdict::Slower => "Dropping fragments costs more than it saves.".into(),
        Verdict::Same | Verdict::Unresolved => "Dropping fragments saves nothing measurable.".into(),
    };
    let mut sentences =
        vec![format!("At {}, discard {}.", late.condition(), takes(late, start, "discard at progress 0"))];
    if change.verdict == Verdict::Slower && late.more.scene_overdraw.is_some_and(|overdraw| overdraw > 1.1) {
        sentences.push("Each hole uncovers what is behind it.".into());
    }
    let mut answer = Answer { topic: "Shading saved", short, sentences, rows: vec![late, start] };
    if let Some((_, opaque)) = pairs(run, Discard, Opaque).find(|(row, _)| row.condition() == late.condition()) {
        answer.sentences.push(format!("At the same moment, discard {}.", takes_over_opaque(late, opaque)));
        answer.rows.push(opaque);
    }
    Some(answer)
}
