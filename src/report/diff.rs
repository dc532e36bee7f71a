//! Prints the result of a diff.

use serde::Deserialize;

use crate::codec::json::Writer;
use crate::diff::pairing::sequence::{self, Edit};
use crate::error::{Code, Error, Result};
use crate::report::print::{self, Format, Tone};
use crate::secrets::UNKNOWN_PLACEHOLDER;
use crate::secrets::{Copies, PLACEHOLDER};
use crate::value::{Arena, Data, Value};

/// Values that are longer than this together get lines of their own.
const WIDTH: usize = 72;
/// Unchanged lines that are shown around a changed one.
const CONTEXT: usize = 3;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct RenderOptions {
    pub format: Format,
    pub color: bool,
    /// Also lists what each rule hid.
    pub suppressed: bool,
}

/// Prints a result in the form of [`super::Diff::to_value`]. The text ends in a line break.
pub fn render<'a>(arena: &'a Arena, result: Value<'a>, options: RenderOptions) -> Result<String> {
    if !result.at("changes").is_list() || result.is_secret() || result.at("changes").is_secret() {
        return Err(not_a_result());
    }
    let color = options.color && options.format == Format::Text;
    let mut page = Page { arena, copies: Copies::of(arena, [result]), color, out: String::new() };
    let changes = result.at("changes").items();
    changes.iter().try_for_each(|change| page.change(*change))?;
    for path in result.at("remarked").items() {
        page.note(&format!("{}: only its secret mark changed", label(*path)?));
    }
    for one in result.at("suppressed").items().iter().filter(|_| options.suppressed) {
        page.note(&format!(
            "{}: suppressed by the rule for {}",
            label(one.at("path"))?,
            label(one.at("rule"))?
        ));
    }
    let summary = summary(changes);
    Ok(match options.format {
        Format::Text if page.out.is_empty() => format!("{summary}\n"),
        Format::Text => format!("{}\n{}\n", page.out, Tone::Strong.paint(&summary, color)),
        Format::Markdown if page.out.is_empty() => format!("**{summary}**\n"),
        Format::Markdown => format!("**{summary}**\n\n{}", print::fence("diff", &page.out)),
    })
}

fn not_a_result() -> Error {
    Error::new(Code::InvalidArgument, "renderDiff takes what diff returned")
}

fn label(path: Value<'_>) -> Result<&str> {
    match path.as_str().ok_or_else(not_a_result)? {
        _ if path.is_secret() => Ok(PLACEHOLDER),
        "" => Ok("(root)"),
        path => Ok(path),
    }
}

fn summary(changes: &[Value]) -> String {
    let count = |kind| changes.iter().filter(|change| change.at("kind").as_str() == Some(kind)).count();
    let counts = ["add", "update", "delete"].map(|kind| (count(kind), kind));
    let parts: Vec<_> =
        counts.iter().filter(|it| it.0 > 0).map(|(n, kind)| format!("{n} to {kind}")).collect();
    match changes.iter().filter(|change| change.at("replace").is_true()).count() {
        _ if changes.is_empty() => "No changes.".to_owned(),
        0 => format!("{}.", parts.join(", ")),
        1 => format!("{}; 1 forces replacement.", parts.join(", ")),
        replacing => format!("{}; {replacing} force replacement.", parts.join(", ")),
    }
}

struct Page<'a> {
    arena: &'a Arena,
    copies: Copies<'a>,
    color: bool,
    out: String,
}

impl<'a> Page<'a> {
    /// The sign stands in the first column, where Markdown's highlighting looks for it.
    fn line(&mut self, sign: char, text: &str, replace: bool) {
        let line = format!("{sign} {}", print::safe(text));
        let painted = match sign {
            '+' => Tone::Add.paint(&line, self.color),
            '-' => Tone::Delete.paint(&line, self.color),
            '~' => Tone::Update.paint(&line, self.color),
            '#' => Tone::Faint.paint(&line, self.color),
            _ => line.as_str().into(),
        };
        let warning = Tone::Replace.paint(if replace { " # forces replacement" } else { "" }, self.color);
        self.out.extend([&painted, &warning, "\n"]);
    }

    fn note(&mut self, text: &str) {
        self.line('#', text, false);
    }

    fn change(&mut self, change: Value<'a>) -> Result<()> {
        let (path, replace) = (label(change.at("path"))?, change.at("replace").is_true());
        let secret = change.is_secret() || change.at("secret").is_true();
        let [before, after] = ["before", "after"].map(|side| self.shown(change.at(side).marked_if(secret)));
        let (sign, before, after) = match change.at("kind").as_str() {
            Some("add") => ('+', None, Some(after)),
            Some("delete") => ('-', Some(before), None),
            Some("update") => ('~', Some(before), Some(after)),
            _ => return Err(not_a_result()),
        };
        let sides: Vec<_> = [before, after].into_iter().flatten().collect();
        let inline = sides.iter().map(|side| written(*side, false)).collect::<Vec<_>>().join(" => ");
        let multiline =
            sides.iter().any(|side| side.as_str().is_some_and(|text| text.trim_end().contains('\n')));
        if !multiline && inline.chars().count() <= WIDTH {
            self.line(sign, &format!("{path}: {inline}"), replace);
            return Ok(());
        }
        self.line(sign, &format!("{path}:"), replace);
        let as_lines = multiline && sides.iter().all(|side| side.as_str().is_some());
        let [before, after] = [before, after].map(|side| {
            side.map(|it| it.as_str().filter(|_| as_lines).map_or_else(|| written(it, true), str::to_owned))
        });
        self.lines(before.as_deref(), after.as_deref());
        Ok(())
    }

    /// Redacted, with each placeholder that stands for a whole value turned into an unknown, to print bare.
    fn shown(&self, value: Value<'a>) -> Value<'a> {
        let redacted = crate::secrets::redact(self.arena, &self.copies, value);
        match redacted.as_str() {
            Some(placeholder) if value.is_secret() || value.is_unknown() => Data::Unknown(placeholder).into(),
            _ => redacted,
        }
    }

    fn lines(&mut self, before: Option<&str>, after: Option<&str>) {
        // A final line break is a line of its own only where it is what changed.
        let ended = [before, after].into_iter().flatten().all(|text| text.ends_with('\n'));
        let [olds, news] = [before, after].map(|text| match text {
            Some(text) if ended => text.split_terminator('\n').collect(),
            Some(text) => text.split('\n').collect(),
            None => Vec::new(),
        });
        let script = sequence::edits(&olds, &news);
        let is_kept = |edit: &Edit| matches!(edit, Edit::Keep(..));
        let mut done = 0;
        for run in script.chunk_by(|a, b| is_kept(a) == is_kept(b)) {
            let head = if done == 0 { 0 } else { CONTEXT };
            done += run.len();
            let tail = if done == script.len() { 0 } else { CONTEXT };
            let skipped =
                if is_kept(&run[0]) && run.len() > head + tail + 1 { head..run.len() - tail } else { 0..0 };
            for (index, edit) in run.iter().enumerate() {
                match *edit {
                    _ if skipped.contains(&index) && index > skipped.start => {}
                    _ if skipped.contains(&index) => {
                        self.note(&format!("  ({} unchanged lines)", skipped.len()));
                    }
                    Edit::Keep(old, _) => self.line(' ', &format!("  {}", olds[old]), false),
                    Edit::Delete(old) => self.line('-', &format!("  {}", olds[old]), false),
                    Edit::Add(new) => self.line('+', &format!("  {}", news[new]), false),
                }
            }
        }
    }
}

fn written(value: Value, pretty: bool) -> String {
    match value.data {
        Data::Unknown(PLACEHOLDER) => PLACEHOLDER.to_owned(),
        Data::Unknown(_) => UNKNOWN_PLACEHOLDER.to_owned(),
        _ => Writer { pretty, ..Writer::default() }.finish(value),
    }
}
