//! What a policy pack said of some documents, and its printers. No text in it holds a secret.

use std::fmt::Write as _;

use serde::Deserialize;

use super::print::{Color, Format, Tone, code, fence, safe};
use crate::codec::json::{self, Writer};
use crate::model::Completeness;
use crate::value::{Arena, Member, Value};

/// Lets a CI job find its own comment again.
const MARKER: &str = "<!-- propmark check -->";

/// How a policy is enforced, from the strictest down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Mandatory,
    Remediate,
    #[serde(alias = "disabled")]
    Advisory,
}

impl Level {
    /// Nothing is remediated here, so what violates a remediating policy must stop the change.
    pub fn of_violation(self) -> Self {
        if self == Self::Remediate { Self::Mandatory } else { self }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Mandatory => "mandatory",
            Self::Remediate => "remediate",
            Self::Advisory => "advisory",
        }
    }
}

/// What fails a check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gate {
    #[default]
    ViolatedOrUndecided,
    Violated,
}

/// Which policy spoke, and of what.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct About {
    pub policy: String,
    /// None for the stack as a whole.
    pub address: Option<String>,
    /// None if there is only one document.
    pub file: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Violation {
    pub about: About,
    pub level: Level,
    pub message: String,
}

/// A policy that needed a value which the document does not hold.
#[derive(Debug, PartialEq, Eq)]
pub struct Undecided {
    pub about: About,
    pub level: Level,
    pub path: String,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Remediation {
    pub about: About,
    pub edits: Vec<Edit>,
}

/// Each side is JSON text, or none where the path is absent.
#[derive(Debug, PartialEq, Eq)]
pub struct Edit {
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// How many were checked.
    pub resources: usize,
    pub completeness: Completeness,
    pub gate: Gate,
    pub violations: Vec<Violation>,
    pub undecided: Vec<Undecided>,
    pub remediations: Vec<Remediation>,
}

/// One finding, as people read it.
struct Entry<'r> {
    label: String,
    tone: Tone,
    about: &'r About,
    lines: Vec<String>,
}

impl Report {
    pub fn fails(&self) -> bool {
        let undecided = self.undecided.iter().any(|it| it.level == Level::Mandatory);
        self.completeness == Completeness::Errored
            || self.violations.iter().any(|it| it.level == Level::Mandatory)
            || (undecided && self.gate == Gate::ViolatedOrUndecided)
    }

    pub fn print(&self, format: Format, color: Color) -> String {
        match format {
            Format::Text => self.text(color),
            Format::Markdown => self.markdown(),
            Format::Json => self.json(),
        }
    }

    fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let tone = |level| if level == Level::Mandatory { Tone::Delete } else { Tone::Update };
        let violations = self.violations.iter().map(move |Violation { about, level, message }| {
            let lines = message.lines().map(str::to_owned).collect();
            Entry { label: level.name().to_owned(), tone: tone(*level), about, lines }
        });
        let undecided = self.undecided.iter().map(move |Undecided { about, level, path }| {
            let lines =
                vec![format!("It needs {path}, which is unknown, hidden or encrypted in the document.")];
            Entry { label: format!("undecided ({})", level.name()), tone: tone(*level), about, lines }
        });
        let remediations = self.remediations.iter().map(|Remediation { about, edits }| {
            let lines = edits.iter().map(Edit::line).collect();
            Entry { label: "would remediate".to_owned(), tone: Tone::Read, about, lines }
        });
        violations.chain(undecided).chain(remediations)
    }

    fn verdict(&self) -> &'static str {
        if self.fails() { "Policy check failed" } else { "Policy check passed" }
    }

    fn totals(&self) -> String {
        let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let mandatory = self.violations.iter().filter(|it| it.level == Level::Mandatory).count();
        let errored = "Planning failed, so resources are missing. ";
        format!(
            "{}{}: {}, {} advisory, {} undecided, {}.",
            if self.completeness == Completeness::Errored { errored } else { "" },
            count(self.resources, "resource"),
            count(mandatory, "mandatory violation"),
            self.violations.len() - mandatory,
            self.undecided.len(),
            count(self.remediations.len(), "remediation"),
        )
    }

    fn text(&self, color: Color) -> String {
        let mut out = String::new();
        for Entry { label, tone, about, lines } in self.entries() {
            let _ =
                writeln!(out, "{}: {}", tone.paint(&label, color), about.phrase(|name| safe(name).into()));
            for line in lines {
                // A CI runner takes a line that starts with `::` for a command, however it is indented.
                let _ = writeln!(out, "  | {}", safe(&line));
            }
            out.push('\n');
        }
        format!("{out}{}. {}\n", Tone::Strong.paint(self.verdict(), color), self.totals())
    }

    fn markdown(&self) -> String {
        let mut out = format!("{MARKER}\n### {}\n\n{}\n", self.verdict(), self.totals());
        for Entry { label, about, lines, .. } in self.entries() {
            let body = lines.iter().fold(String::new(), |body, line| body + &safe(line) + "\n");
            let _ = write!(out, "\n**{label}**: {}\n\n{}", about.phrase(code), fence("text", &body));
        }
        out
    }

    fn json(&self) -> String {
        let arena = &Arena::new();
        let violations = self.violations.iter().map(|it| {
            it.about
                .record(arena, [("level", it.level.name().into()), ("message", it.message.as_str().into())])
        });
        let undecided =
            self.undecided.iter().map(|it| it.about.record(arena, [("path", it.path.as_str().into())]));
        let remediations = self.remediations.iter().map(|it| {
            it.about
                .record(arena, [("changes", Value::list(arena, it.edits.iter().map(|it| it.record(arena))))])
        });
        let sections = [
            ("violations", Value::list(arena, violations)),
            ("undecided", Value::list(arena, undecided)),
            ("remediations", Value::list(arena, remediations)),
        ];
        Writer { pretty: true, ..Writer::default() }.finish(Value::object(arena, sections)) + "\n"
    }
}

impl About {
    fn phrase(&self, quote: impl Fn(&str) -> String) -> String {
        let subject = self.address.as_deref().map_or_else(|| "the stack".to_owned(), &quote);
        let file = self.file.as_deref().map(|file| format!(" in {}", quote(file))).unwrap_or_default();
        format!("{} on {subject}{file}", quote(&self.policy))
    }

    fn record<'a>(&'a self, arena: &'a Arena, own: impl IntoIterator<Item = Member<'a>>) -> Value<'a> {
        let address = self.address.as_deref().map_or(Value::NULL, Value::from);
        let file = self.file.as_deref().map(|file| ("file", file.into()));
        let common = [("policy", self.policy.as_str().into()), ("address", address)];
        Value::object(arena, common.into_iter().chain(own).chain(file))
    }
}

impl Edit {
    fn line(&self) -> String {
        match (&self.before, &self.after) {
            (Some(before), Some(after)) => format!("~ {}: {before} -> {after}", self.path),
            (Some(before), None) => format!("- {}: {before}", self.path),
            (None, after) => format!("+ {}: {}", self.path, after.as_deref().unwrap_or_default()),
        }
    }

    fn record<'a>(&'a self, arena: &'a Arena) -> Value<'a> {
        let sides =
            [("before", &self.before), ("after", &self.after)].into_iter().filter_map(|(side, text)| {
                text.as_deref().map(|text| (side, json::read(arena, text).unwrap_or(text.into())))
            });
        Value::object(arena, [("path", self.path.as_str().into())].into_iter().chain(sides))
    }
}
