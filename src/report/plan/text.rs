//! Prints a report for a terminal or a log.

use super::budget::{Budget, Omitted, Part, length};
use super::lines::Line;
use super::report::Report;
use crate::error::Result;
use crate::report::print::{Color, Tone, safe};

const FORCES: &str = "# forces replacement";

pub fn print(report: &Report, color: Color, limit: Option<usize>) -> Result<String> {
    let title = |text: &str| Tone::Strong.paint(text, color).into_owned();
    let caveats: String = report.caveats.iter().map(|caveat| title(caveat) + "\n\n").collect();
    let totals = match report.totals() {
        Some(totals) => format!("{} {totals}.\n", title("Plan:")),
        None => title(report.no_totals()) + "\n",
    };
    let tool = report.tool.name();
    let drift_title = title(&format!("Changed outside of {tool}:")) + "\n\n";
    let changes_title = title("Planned actions:") + "\n\n";

    let mut parts: Vec<(Part, String)> = Vec::new();
    parts.extend(report.drift.iter().map(|item| (Part::Drift, lines(&item.lines, color) + "\n")));
    parts.extend(
        report.changes.iter().map(|item| (Part::Change(item.verb), lines(&item.lines, color) + "\n")),
    );
    if !report.outputs.is_empty() {
        parts.push((Part::Outputs, format!("\nChanges to Outputs:\n{}", lines(&report.outputs, color))));
    }
    let assemble = |parts: &[(Part, String)], note: &str| {
        let mut out = caveats.clone();
        let mut section = |title: &str, wanted: fn(Part) -> bool, after: &str| {
            let mut texts = parts.iter().filter(|part| wanted(part.0)).map(|part| part.1.as_str()).peekable();
            out.extend(texts.peek().map(|_| title).into_iter().chain(texts).chain([after]));
        };
        section(&drift_title, |part| matches!(part, Part::Drift), "");
        section(&changes_title, |part| matches!(part, Part::Change(_)), &totals);
        section("", |part| matches!(part, Part::Outputs), note);
        out
    };
    let whole = assemble(&parts, "");
    let Some(limit) = limit.filter(|&limit| length(&whole) > limit) else { return Ok(whole) };

    let note = |omitted: Omitted| format!("\nLeft out for length: {}.\n", omitted.note());
    let mut budget =
        Budget::after(limit, &[&caveats, &totals, &note(Omitted::of(parts.iter().map(|p| p.0)))])?;
    let titled = (report.changes.is_empty() || budget.take(&changes_title))
        && (report.drift.is_empty() || budget.take(&drift_title));
    parts
        .sort_by_key(|part| if let Part::Change(verb) = part.0 { (false, Some(verb)) } else { (true, None) });
    let (kept, dropped): (Vec<_>, Vec<_>) =
        parts.into_iter().partition(|part| titled && budget.take(&part.1));
    Ok(assemble(&kept, &note(Omitted::of(dropped.iter().map(|part| part.0)))))
}

fn lines(lines: &[Line], color: Color) -> String {
    let mut out = String::new();
    for Line { column, sign, text } in lines {
        let tone = match *sign {
            "+" => Tone::Add,
            "-" | "." => Tone::Delete,
            "~" => Tone::Update,
            "<=" => Tone::Read,
            _ => Tone::Replace,
        };
        let lead = if sign.is_empty() { 0 } else { sign.len() + 1 };
        out.extend(std::iter::repeat_n(' ', column.saturating_sub(lead)));
        if lead > 0 {
            out.extend([&tone.paint(sign, color), " "]);
        }
        let text = safe(text);
        match text.strip_suffix(FORCES) {
            Some(start) => out.extend([start, &Tone::Delete.paint(FORCES, color)]),
            None if text.starts_with("# ") && *column <= 2 => out.push_str(&Tone::Strong.paint(&text, color)),
            None if text.starts_with("# (") => out.push_str(&Tone::Faint.paint(&text, color)),
            None => out.push_str(&text),
        }
        out.push('\n');
    }
    out
}
