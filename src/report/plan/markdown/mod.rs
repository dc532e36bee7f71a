//! Prints reviews as one comment on a pull request.
//!
//! Each resource stands once, as a line that unfolds to its diff. What is destroyed in any plan comes first, and
//! resources whose diffs are the same share one. The lines are HTML, since Markdown is not read in a `<summary>`.

mod summary;

use std::fmt::Write as _;

use foldhash::HashMap;

use super::heading::Cause;
use super::lines::{INDENT, Line};
use super::page::{Page, Part, Piece, Topic};
use super::review::{Item, Review, titles};
use super::totals::{Totals, counted, first_few};
use crate::error::{Code, Error, Result};
use crate::model::{Action, Completeness};
use crate::report::print::{fence, html_block_code as code, safe};
use summary::{NAMED, attributes, inline, label, suppressed, why};

/// The fewest and the most resources that share a diff. A larger group might not fit into what room is left.
const GROUP: std::ops::RangeInclusive<usize> = 3..=50;
/// The most lines of a replacement or an update that are shown unfolded.
const UNFOLDED: usize = 12;
/// With more changes than this, the updates stay folded, so that the list can be taken in at a glance.
const FEW_CHANGES: usize = 10;

pub fn page(reviews: &[Review], comment_id: Option<&str>) -> Result<Page> {
    let totals = Totals::of(reviews);
    let headline = totals.counts().map_or(totals.no_counts().to_owned(), |counts| format!("Plan: {counts}"));
    let mut parts = vec![Part::Fixed(format!("{}\n### {headline}\n", marker(comment_id)?))];
    let several = reviews.len() > 1;
    let plans = several.then(|| counted(reviews.len(), "plan"));
    let besides = plans.into_iter().chain(besides(totals)).collect::<Vec<_>>().join(" · ");
    if !besides.is_empty() {
        parts.push(Part::Fixed(format!("\n{besides}\n")));
    }
    parts.extend(caveats(reviews).map(|caveat| Part::Fixed(format!("\n> **{caveat}**\n"))));

    let few = reviews.iter().map(|review| review.planned().count()).sum::<usize>() <= FEW_CHANGES;
    let titles = titles(reviews);
    let plans = reviews.iter().zip(&titles).map(|(review, title)| Printer {
        review,
        title: several.then_some(title),
        unfolds_updates: few,
    });
    parts.push(Part::titled("\n#### Warnings\n\n", plans.clone().flat_map(|plan| plan.notices())));
    let mut destroys: Vec<_> = plans.clone().flat_map(|plan| plan.destroys()).collect();
    destroys.sort_by_key(|piece| piece.topic);
    parts.push(Part::titled("\n#### Destroyed or replaced\n\n", destroys.into_iter().map(Part::Piece)));
    if several {
        parts.push(Part::titled("\n#### By plan\n\n", plans.map(|plan| plan.fold())));
    } else {
        let title = if totals.destroy > 0 { "\n#### Other changes\n\n" } else { "\n" };
        for plan in plans {
            parts.extend([Part::titled(title, plan.changes()), plan.suppressed(), plan.drift("####")]);
        }
    }
    Ok(Page { parts, note: |omitted| format!("\n**Left out for length:** {omitted}.\n") })
}

/// The first line, by which a job finds the comment that it wrote before.
fn marker(id: Option<&str>) -> Result<String> {
    let Some(id) = id else { return Ok("<!-- propmark -->".to_owned()) };
    if id.is_empty() || !id.chars().all(|c| c.is_ascii_alphanumeric() || "._/-".contains(c)) {
        let why = "a comment's id may have only letters, digits, dots, underscores, slashes and hyphens";
        return Err(Error::new(Code::InvalidArgument, why));
    }
    Ok(format!("<!-- propmark: {id} -->"))
}

/// The counts that Terraform's three leave out.
fn besides(totals: Totals) -> impl Iterator<Item = String> {
    let all = [
        (totals.invoke > 0).then(|| format!("{} to invoke", counted(totals.invoke, "action"))),
        (totals.suppressed > 0).then(|| format!("{} suppressed", totals.suppressed)),
        (totals.drifted > 0).then(|| format!("{} drifted", totals.drifted)),
    ];
    all.into_iter().flatten()
}

fn caveats(reviews: &[Review]) -> impl Iterator<Item = String> {
    let count = |wanted| reviews.iter().filter(|review| review.completeness == wanted).count();
    let (failed, partial, all) = (count(Completeness::Errored), count(Completeness::Partial), reviews.len());
    let caveats = match reviews {
        [review] => [review.caveat().map(str::to_owned), None],
        _ => [
            (failed > 0)
                .then(|| format!("Planning failed in {failed} of {all} plans, so this is incomplete.")),
            (partial > 0).then(|| format!("Partial, so that another must follow: {partial} of {all} plans.")),
        ],
    };
    caveats.into_iter().flatten()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fold {
    Open,
    Closed,
}

struct Printer<'r, 'a> {
    review: &'r Review<'a>,
    /// None for the only plan.
    title: Option<&'r String>,
    unfolds_updates: bool,
}

impl Printer<'_, '_> {
    /// Says which plan a line belongs to, where it stands outside that plan's fold.
    fn origin(&self) -> String {
        self.title.map(|title| format!(" in {}", code(title))).unwrap_or_default()
    }

    fn notices(&self) -> Vec<Part> {
        let (review, origin) = (self.review, self.origin());
        let notice = |line: String, text: &str| {
            let body =
                if text.is_empty() { String::new() } else { format!("\n{}", fence("text", text.trim())) };
            Part::Piece(folded(Topic::Notice, &line, &body, Fold::Open))
        };
        let told = review
            .diagnostics
            .iter()
            .map(|text| notice(format!("⚠️ {} reported{origin}", review.tool.name()), text));
        let checks = review.failed_checks.iter().map(|check| {
            notice(
                format!("⚠️ <b>check failed</b> {}{origin}", code(check.address)),
                &check.messages.join("\n"),
            )
        });
        let deferred = review
            .deferred
            .iter()
            .map(|address| notice(format!("⏳ deferred to a later plan {}{origin}", code(address)), ""));
        told.chain(checks).chain(deferred).collect()
    }

    fn destroys(&self) -> Vec<Piece> {
        let piece = |item: &Item| {
            let ((icon, verb), change) = (label(item, Cause::Planned), &item.change);
            let line =
                format!("{icon} <b>{verb}</b> {}{}{}", code(change.address), self.origin(), why(change, ""));
            let short = change.action.replaces() && item.rendering.lines.len() <= UNFOLDED;
            let fold = if short { Fold::Open } else { Fold::Closed };
            folded(Topic::of(change.action), &line, &diff(&item.rendering.lines), fold)
        };
        self.review.planned().filter(|item| item.change.action.destroys()).map(piece).collect()
    }

    /// One of several plans: its totals, which unfold to all but its destroys.
    fn fold(&self) -> Part {
        let totals = Totals::of(std::slice::from_ref(self.review));
        let state = match self.review.completeness {
            Completeness::Complete => None,
            Completeness::Partial => Some("<b>partial</b>".to_owned()),
            Completeness::Errored => Some("<b>planning failed</b>".to_owned()),
        };
        let counts = totals.counts().unwrap_or(totals.no_counts().to_owned());
        let facts: Vec<_> = [counts].into_iter().chain(state).chain(besides(totals)).collect();
        let line = format!("<b>{}</b> {}", code(self.title.map_or("", |it| it)), facts.join(" · "));
        let changes = self.changes();
        if changes.is_empty() && totals.suppressed == 0 && self.review.drift.is_empty() {
            return Part::Piece(folded(Topic::Plan, &line, "", Fold::Closed));
        }
        let open = if self.unfolds_updates { " open" } else { "" };
        Part::Section(vec![
            Part::Fixed(format!("<details{open}><summary>{line}</summary><dl><dd>\n")),
            Part::piece(Topic::Plan, String::new()),
            Part::Section(changes),
            self.suppressed(),
            self.drift("#####"),
            Part::Fixed("</dd></dl></details>\n".to_owned()),
        ])
    }

    /// All that the plan does, but for its destroys.
    fn changes(&self) -> Vec<Part> {
        let review = self.review;
        let invocations = review.invocations.iter().map(|(invocation, lines)| {
            let trigger = invocation.trigger.map(|it| format!(" — triggered by {}", code(it.address)));
            let line =
                format!("⚡ <b>invoke</b> {}{}", code(invocation.address), trigger.unwrap_or_default());
            Part::Piece(folded(Topic::Invocation, &line, &diff(lines), Fold::Closed))
        });
        let resources = review.planned().filter(|item| !item.change.action.destroys());
        let mut parts: Vec<_> = invocations.chain(self.resources(resources, Cause::Planned)).collect();
        if !review.output_lines.is_empty() {
            let names = first_few(review.outputs.iter().map(|name| code(name)), NAMED);
            let line = format!("📤 outputs {names}");
            parts.push(Part::Piece(folded(Topic::Outputs, &line, &diff(&review.output_lines), Fold::Closed)));
        }
        parts
    }

    fn suppressed(&self) -> Part {
        let items: Vec<_> = self.review.changes.iter().filter(|item| item.verdict.suppressed).collect();
        let (count, tool) = (counted(items.len(), "update"), self.review.tool.name());
        let them = if items.len() == 1 { "it" } else { "them" };
        let open = format!(
            "<details><summary>🔇 {count} suppressed by rules — {tool} will still apply {them}</summary><ul>\n"
        );
        let line = |item| Part::piece(Topic::Suppressed, format!("<li>{}</li>\n", suppressed(item)));
        let close = Part::Fixed("</ul></details>\n".to_owned());
        let gap = if self.title.is_some() { "" } else { "\n" };
        Part::titled([gap, &open].concat(), items.into_iter().map(line).chain([close]))
    }

    fn drift(&self, level: &str) -> Part {
        let quiet = self.review.drift.iter().filter(|item| item.verdict.suppressed);
        let quiet = quiet.map(|item| Part::piece(Topic::Drift, format!("<p>🔇 {}</p>\n", suppressed(item))));
        let title = format!("\n{level} Changed outside of {}\n\n", self.review.tool.name());
        Part::titled(title, self.resources(self.review.drifted(), Cause::Drift).into_iter().chain(quiet))
    }

    /// The riskiest first. Among equals, what is unlike the rest comes before the groups.
    fn resources<'i>(&self, items: impl Iterator<Item = &'i Item<'i>>, cause: Cause) -> Vec<Part> {
        let (mut groups, mut places): (Vec<Vec<&Item>>, _) = (Vec::new(), HashMap::default());
        for item in items {
            let likeness = (label(item, cause), why(&item.change, ""), &item.rendering.lines);
            let place = *places.entry(likeness).or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), Vec::new);
            groups[place].push(item);
        }
        let size = |group: &[&Item]| if group.len() < *GROUP.start() { 1 } else { *GROUP.end() };
        let mut groups: Vec<_> = groups.iter().flat_map(|group| group.chunks(size(group))).collect();
        groups.sort_by_key(|group| (group[0].change.action, group[0].marks_only, group.len() > 1));
        groups.into_iter().map(|group| Part::Piece(self.group(group, cause))).collect()
    }

    fn group(&self, items: &[&Item], cause: Cause) -> Piece {
        let first = items[0];
        let ((icon, verb), action, lines) =
            (label(first, cause), first.change.action, &first.rendering.lines);
        let topic = if cause == Cause::Drift { Topic::Drift } else { Topic::of(action) };
        let short = self.unfolds_updates && topic == Topic::Change(Action::Update) && lines.len() <= UNFOLDED;
        let fold = if short { Fold::Open } else { Fold::Closed };
        let (why, diff) = match inline(first).filter(|_| fold == Fold::Closed) {
            Some(changes) => (why(&first.change, &changes), String::new()),
            None => (why(&first.change, &attributes(first)), diff(lines)),
        };
        if items.len() == 1 {
            return folded(topic, &format!("{icon} {verb} {}{why}", code(first.change.address)), &diff, fold);
        }
        let line = format!("{icon} {verb} <b>{} resources</b> alike{why}", items.len());
        let addresses: Vec<_> = items.iter().map(|item| code(item.change.address)).collect();
        let body = format!("{diff}\n<p>{}</p>\n", addresses.join("<br>"));
        Piece { count: items.len(), ..folded(topic, &line, &body, fold) }
    }
}

/// A line that unfolds to a body, or only the line.
fn folded(topic: Topic, line: &str, body: &str, fold: Fold) -> Piece {
    let brief = format!("<p>{line}</p>\n");
    if body.is_empty() {
        return Piece { topic, count: 1, brief: None, full: brief };
    }
    let open = if fold == Fold::Open { " open" } else { "" };
    let full = format!("<details{open}><summary>{line}</summary>\n{body}\n</details>\n");
    Piece { topic, count: 1, brief: Some(brief), full }
}

/// A diff block, after an empty line. It colours a line by its first character, so the signs move there.
fn diff(lines: &[Line]) -> String {
    let mut body = String::new();
    for Line { column, sign, text } in lines {
        let sign = match *sign {
            "~" => "!",
            "" if text.starts_with("# ") && *column <= INDENT => {
                let _ = writeln!(body, "{}", safe(text));
                continue;
            }
            sign => sign,
        };
        let indent = if text.is_empty() { 0 } else { column.saturating_sub(2).max(2) };
        let gap = if sign.is_empty() { indent } else { indent.saturating_sub(sign.len()).max(1) };
        body.extend([sign, &" ".repeat(gap), &safe(text), "\n"]);
    }
    if body.is_empty() { body } else { format!("\n{}", fence("diff", &body)) }
}
