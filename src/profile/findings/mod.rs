//! The findings: plain words, worked out from whichever cases were measured.
//!
//! Nothing here knows which technique ought to win. Each question looks for the cases that answer
//! it, says nothing if they are missing, and lets the verdicts choose its words.

mod choice;
mod costs;
mod phrases;
#[cfg(test)]
mod tests;

use super::run::{Finding, Row, Run};
use super::statistics::{MARGIN_PERCENT, Verdict};
use crate::shot::Technique;
use phrases::{share, takes};

/// A finding's sentences, and the rows that they rest on.
struct Answer<'a> {
    topic: &'static str,
    short: String,
    sentences: Vec<String>,
    rows: Vec<&'a Row>,
}

pub fn findings(run: &Run) -> Vec<Finding> {
    let answers = [costs::never_taken(run), costs::early_depth(run), costs::shading_saved(run)].into_iter().flatten();
    let finding = |answer: Answer| Finding {
        topic: answer.topic.into(),
        answer: answer.short,
        text: answer.sentences.join(" "),
        rows: answer.rows.iter().filter_map(|&row| run.results.element_offset(row)).collect(),
    };
    answers.chain(choice::choices(run)).chain(coverage(run)).chain(noise(run)).map(finding).collect()
}

fn find(group: &[Row], technique: Technique) -> Option<&Row> {
    group.iter().find(|row| row.is(technique))
}

/// The two techniques, from each group that has both.
fn pairs(run: &Run, one: Technique, other: Technique) -> impl Iterator<Item = (&Row, &Row)> {
    run.groups().filter_map(move |group| find(group, one).zip(find(group, other)))
}

fn is_under_way(row: &Row) -> bool {
    row.progress.is_some_and(|progress| progress > 0.0 && progress < 1.0)
}

fn coverage(run: &Run) -> Option<Answer<'_>> {
    let multisampled = pairs(run, Technique::Coverage, Technique::Discard).filter(|(row, _)| row.msaa > 1);
    let (coverage, discard) = multisampled.filter(|(row, _)| is_under_way(row)).max_by_key(|(row, _)| row.msaa)?;
    let cost = format!("At {}, coverage {}.", coverage.condition(), takes(coverage, discard, "discard"));
    let changed = coverage.pixels_differing.filter(|&pixels| pixels > 0);
    let picture = changed.map(|pixels| format!("It changes {}.", super::units::pixels(Some(pixels))));
    let sentences = [cost].into_iter().chain(picture).collect();
    let difference = coverage.against(discard);
    let short = match difference.verdict {
        Verdict::Slower => format!("It costs {} more than discard.", share(difference)),
        Verdict::Faster => format!("It costs {} less than discard.", share(difference)),
        Verdict::Same => "It costs the same as discard.".into(),
        Verdict::Unresolved => "No difference could be measured.".into(),
    };
    Some(Answer { topic: "Alpha to coverage", short, sentences, rows: vec![coverage, discard] })
}

/// Of the techniques that were measured twice, the pair that came out furthest apart.
fn noise(run: &Run) -> Option<Answer<'_>> {
    let twins = run.groups().flat_map(|group| {
        (1..group.len())
            .filter_map(|at| Some((&group[at], group[..at].iter().find(|row| row.technique == group[at].technique)?)))
    });
    let ((second, first), difference) = twins.map(|pair| (pair, pair.0.against(pair.1))).max_by(|(_, a), (_, b)| {
        a.is_real().cmp(&b.is_real()).then(a.percent.median.abs().total_cmp(&b.percent.median.abs()))
    })?;
    let reach = difference.percent.low.abs().max(difference.percent.high.abs()).max(MARGIN_PERCENT).ceil();
    let (short, advice) = match difference.verdict {
        Verdict::Same => (format!("Quiet enough to resolve {MARGIN_PERCENT}%."), None),
        Verdict::Unresolved => (
            format!("Differences under {reach}% may be missed."),
            Some("More --samples or a quieter machine will help."),
        ),
        _ => ("Noise was taken for a difference.".into(), Some("Close other programs, and run again.")),
    };
    let check = format!("Measured a second time, {} {}.", first.technique, takes(second, first, "the first"));
    let sentences = [check].into_iter().chain(advice.map(String::from)).collect();
    Some(Answer { topic: "Noise", short, sentences, rows: vec![first, second] })
}
