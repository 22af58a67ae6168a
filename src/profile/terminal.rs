//! A run for a terminal 80 columns wide: the table, then the findings.

use comfy_table::presets::NOTHING;
use comfy_table::{CellAlignment, ContentArrangement, Table};

use super::caveats::{scope, warnings};
use super::run::{Finding, Row, Run};
use super::units::{self, Unit, count, marked_percent};

const WIDTH: u16 = 80;

/// If `brief`, the table holds only the cases that the findings rest on.
pub fn summary(run: &Run, brief: bool) -> String {
    let is_cited = |index: &usize| run.findings.iter().any(|finding| finding.rows.contains(index));
    let shown = (0..run.results.len()).filter(|index| !brief || run.findings.is_empty() || is_cited(index));
    let rows: Vec<_> = shown.map(|index| &run.results[index]).collect();

    let mut parts = vec![wrapped(&heading(run), 0), table(&rows, Unit::of(run))];
    let mut key = "Percentages are net of the empty pass: = is within ±2%, ? is not resolved.".to_owned();
    if rows.len() < run.results.len() {
        key += &format!(" --html, --csv and --json hold {} more cases.", run.results.len() - rows.len());
    }
    parts.push(wrapped(&key, 0));
    for Finding { topic, answer, text, .. } in &run.findings {
        parts.push(format!("{}\n{}", wrapped(&format!("{topic}: {answer}"), 0), wrapped(text, 2)));
    }
    parts.extend(warnings(run).iter().map(|warning| wrapped(warning, 0)));
    parts.push(wrapped(scope(run), 0));
    parts.join("\n\n")
}

fn heading(run: &Run) -> String {
    let ([width, height], device) = (run.settings.size, &run.device);
    let rounds = run.results.first().map_or(0, |row| row.samples);
    format!("{}, {}\n{}, {width}×{height}, rounds: {rounds}", device.name, device.driver, run.settings.scene)
}

/// The columns line up across the groups, and each list of shortcuts is a footnote.
fn table(rows: &[&Row], unit: Unit) -> String {
    let mut table = Table::new();
    table.load_style(NOTHING);
    table.add_row(["", "GPU", "95%", "against", "fragment", "samples", "pixels"]);
    table.add_row(["", unit.name, "interval", "discard", "invocations", "passed", "differing"]);
    let mut footnotes = Vec::new();
    let groups = || rows.chunk_by(|a, b| a.condition() == b.condition());
    for (row, first) in groups().flat_map(|group| group.iter().map(|row| (row, group[0]))) {
        table.add_row([
            units::technique(row) + &footnote(&mut footnotes, &units::remarks(row, first)),
            unit.number(row.gpu_ms.median),
            unit.bounds(row.gpu_ms),
            marked_percent(row.more.vs_discard),
            count(row.fragment_invocations),
            count(row.samples_passed),
            count(row.pixels_differing),
        ]);
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((1, 0));
        column.set_cell_alignment(if index == 0 { CellAlignment::Left } else { CellAlignment::Right });
    }

    let mut lines = table.lines();
    let mut text: Vec<_> = lines.by_ref().take(2).collect();
    for group in groups() {
        let empty = units::time(group[0].empty_ms);
        text.push(format!("{} (empty pass {empty})", group[0].condition()));
        text.extend(lines.by_ref().take(group.len()));
    }
    text.extend((1..).zip(footnotes).map(|(number, note)| wrapped(&format!("[{number}] {note}"), 0)));
    text.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
}

/// The mark of a row's footnote, which is added if it is new.
fn footnote(footnotes: &mut Vec<String>, notes: &[String]) -> String {
    if notes.is_empty() {
        return String::new();
    }
    let note = notes.join(", ");
    if !footnotes.contains(&note) {
        footnotes.push(note.clone());
    }
    format!("[{}]", 1 + footnotes.iter().take_while(|&other| *other != note).count())
}

/// A table of one cell, since that knows how wide each character is.
fn wrapped(text: &str, indent: u16) -> String {
    let mut table = Table::new();
    table.load_style(NOTHING).set_content_arrangement(ContentArrangement::Dynamic).set_width(WIDTH).add_row([text]);
    table.column_iter_mut().for_each(|column| _ = column.set_padding((indent, 0)));
    table.trim_fmt()
}
