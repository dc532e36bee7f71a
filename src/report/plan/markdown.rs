//! Prints a report for a pull request: the totals, a table, and then each resource, the riskiest first.

use super::budget::{Budget, Omitted, Part, length};
use super::heading::{self, Verb};
use super::lines::Line;
use super::report::{Item, Report};
use crate::error::Result;
use crate::formats::{pattern, text};
use crate::report::print::{cell, fence, html_code, safe};

const TABLE: &str = "\n| Action | Resource | Why |\n| --- | --- | --- |\n";
/// How many of the attributes that force a replacement the table names.
const CAUSES: usize = 5;

struct Section {
    part: Part,
    /// Empty for the outputs.
    row: String,
    details: String,
}

pub fn print(report: &Report, limit: Option<usize>) -> Result<String> {
    let mut head = match report.totals() {
        Some(totals) => format!("### Plan: {totals}\n"),
        None => format!("### {}\n", report.no_totals().trim_end_matches('.')),
    };
    head.extend(report.caveats.iter().map(|caveat| format!("\n> **{caveat}**\n")));

    let mut changes: Vec<_> = report.changes.iter().collect();
    changes.sort_by_key(|item| (item.verb, item.marks_only));
    let mut sections: Vec<_> =
        changes.into_iter().map(|item| section(item, Part::Change(item.verb))).collect();
    sections.extend(report.drift.iter().map(|item| section(item, Part::Drift)));
    if !report.outputs.is_empty() {
        let details = details("Changes to outputs", &report.outputs, false);
        sections.push(Section { part: Part::Outputs, row: String::new(), details });
    }
    let assemble = |listed: &[Section], detailed: &[&Section], note: &str| {
        let table = if listed.iter().any(|section| !section.row.is_empty()) { TABLE } else { "" };
        let rows = listed.iter().map(|section| section.row.as_str());
        let details = detailed.iter().map(|section| section.details.as_str());
        [&head, table].into_iter().chain(rows).chain([note]).chain(details).collect::<String>()
    };
    let whole = assemble(&sections, &sections.iter().collect::<Vec<_>>(), "");
    let Some(limit) = limit.filter(|&limit| length(&whole) > limit) else { return Ok(whole) };

    let note = |unlisted: &[Section], bare: Omitted| {
        let unlisted = Omitted::of(unlisted.iter().map(|section| section.part)).note();
        let bare =
            Some(bare.note()).filter(|bare| !bare.is_empty()).map(|bare| format!("the details of {bare}"));
        let parts: Vec<_> =
            [Some(unlisted).filter(|note| !note.is_empty()), bare].into_iter().flatten().collect();
        format!("\n**Left out for length:** {}.\n", parts.join("; "))
    };
    let everything = Omitted::of(sections.iter().map(|section| section.part));
    let Ok(mut budget) = Budget::after(limit, &[&head, TABLE, &note(&sections, everything)]) else {
        let note = note(&sections, Omitted::default());
        return Budget::after(limit, &[&head, &note]).map(|_| assemble(&[], &[], &note));
    };
    // Every destroy is listed before any detail is given, and explained before anything else is listed.
    let destroys = sections.iter().take_while(|section| is_destructive(section.part)).count();
    let (mut listed, mut detailed, mut bare) = (0, Vec::new(), Vec::new());
    for (group, share) in [(&sections[..destroys], 1), (&sections[destroys..], 2)] {
        // Rows may take half of what is left, so that a long table leaves room for details.
        let floor = budget.0 - budget.0 / share;
        let rows = group.iter().take_while(|section| budget.0 >= floor && budget.take(&section.row)).count();
        for section in &group[..rows] {
            if budget.take(&section.details) { detailed.push(section) } else { bare.push(section.part) }
        }
        listed += rows;
        if rows < group.len() {
            break;
        }
    }
    Ok(assemble(&sections[..listed], &detailed, &note(&sections[listed..], Omitted::of(bare))))
}

fn is_destructive(part: Part) -> bool {
    matches!(part, Part::Change(verb) if verb == Verb::Destroy || verb.replaces())
}

fn section(item: &Item, part: Part) -> Section {
    let resource = item.resource;
    let (icon, action) = match (part, item.verb) {
        (Part::Drift, Verb::Destroy) => ("⚪", "deleted outside"),
        (Part::Drift, _) => ("⚪", "changed outside"),
        (_, Verb::Destroy) => ("🔴", "destroy"),
        (_, Verb::Replace | Verb::CreateThenDestroy) => ("🟠", "replace"),
        (_, Verb::ForgetThenCreate) => ("🟠", "forget and create"),
        (_, Verb::Forget) => ("⚪", "forget"),
        (_, Verb::Other) => ("🟠", "unrecognized action"),
        (_, Verb::Update) if item.marks_only => ("⚪", "update (marks only)"),
        (_, Verb::Update) => ("🟡", "update"),
        (_, Verb::Create) => ("🟢", "create"),
        (_, Verb::Read) => ("🔵", "read"),
        (_, Verb::Keep) if heading::is_import(resource) => ("🔵", "import"),
        (_, Verb::Keep) => ("🔵", "move"),
    };
    let (address, loud) = (text(resource, "address"), is_destructive(part));
    let (stars, open, close) = if loud { ("**", "<b>", "</b>") } else { ("", "", "") };
    let row =
        format!("| {icon}&nbsp;{stars}{action}{stars} | {} | {} |\n", cell(address), why(item).join("; "));
    let summary = format!("{icon} {open}{action}{close} {}", html_code(address));
    Section { part, row, details: details(&summary, &item.lines, loud) }
}

fn why(item: &Item) -> Vec<String> {
    let resource = item.resource;
    let paths = resource.at("change").at("replace_paths").items();
    let mut causes: Vec<_> =
        paths.iter().take(CAUSES).map(|path| cell(&pattern(*path).to_string())).collect();
    if paths.len() > CAUSES {
        causes.push(format!("and {} more", paths.len() - CAUSES));
    }
    let reason = match text(resource, "action_reason") {
        _ if item.verb == Verb::Forget => "leaves the state, and is not destroyed",
        _ if item.marks_only => "no value changes, only what is marked sensitive",
        "replace_because_tainted" => "tainted",
        "replace_by_request" => "as requested",
        "replace_by_triggers" => "triggered by `replace_triggered_by`",
        "delete_because_count_index" => "out of range for `count`",
        "delete_because_each_key" => "not in `for_each`",
        "delete_because_wrong_repetition" => "`count` or `for_each` was added or removed",
        "delete_because_enabled_false" => "not enabled",
        "read_because_config_unknown" => "its arguments are not known yet",
        "read_because_dependency_pending" => "waits for other changes",
        other if other.starts_with("delete_because_no_") => "not in the configuration",
        _ => "",
    };
    let all = [
        (!causes.is_empty()).then(|| format!("forced by {}", causes.join(", "))),
        (!reason.is_empty()).then(|| reason.to_owned()),
        (item.verb == Verb::CreateThenDestroy).then(|| "the new one is created first".to_owned()),
        resource.at("deposed").as_str().map(|key| format!("deposed object {}", cell(key))),
        heading::moved_from(resource).map(|previous| format!("moved from {}", cell(previous))),
        (heading::is_import(resource) && item.verb != Verb::Keep).then(|| "imported first".to_owned()),
    ];
    all.into_iter().flatten().collect()
}

/// A diff block colours a line by its first character, so the signs move there.
fn details(summary: &str, lines: &[Line], open: bool) -> String {
    let mut body = String::new();
    for Line { column, sign, text } in lines {
        let sign = if *sign == "~" { "!" } else { sign };
        let indent = if text.is_empty() { 0 } else { column.saturating_sub(2).max(2) };
        let gap = if sign.is_empty() { indent } else { indent.saturating_sub(sign.len()).max(1) };
        body.extend([sign, &" ".repeat(gap), &safe(text), "\n"]);
    }
    let open = if open { " open" } else { "" };
    format!("\n<details{open}><summary>{summary}</summary>\n\n{}\n</details>\n", fence("diff", &body))
}
