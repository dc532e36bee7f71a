//! What every renderer shares: colour, users' text that stays text, and the lines that differ.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::hash::Hash;

use serde::Deserialize;
use similar::{Algorithm, DiffTag};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Text,
    Markdown,
}

/// What a piece of text says, which decides its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Add,
    Delete,
    Update,
    Replace,
    Read,
    Strong,
    Faint,
}

impl Tone {
    /// The text in this tone's ANSI colour, or as it is without `color`.
    pub fn paint(self, text: &str, color: bool) -> Cow<'_, str> {
        let code = match self {
            _ if !color || text.is_empty() => return text.into(),
            Self::Add => 32,
            Self::Delete => 31,
            Self::Update => 33,
            Self::Replace => 35,
            Self::Read => 36,
            Self::Strong => 1,
            Self::Faint => 90,
        };
        format!("\x1b[{code}m{text}\x1b[0m").into()
    }
}

/// Whether a character can move the cursor, break a line, reorder what is shown or hide itself.
pub fn is_unsafe(c: char) -> bool {
    (c.is_control() && c != '\t')
        || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line that a terminal only shows: unsafe characters, line breaks among them, become JSON escapes.
pub fn safe(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) || !text.contains(is_unsafe) {
        return text.into();
    }
    let mut out = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        match c {
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            _ if is_unsafe(c) => {
                let _ = write!(out, "\\u{:04x}", u32::from(c));
            }
            _ => out.push(c),
        }
    }
    out.into()
}

/// A run of backticks longer than any in the text.
fn ticks(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// A Markdown code span. Nothing in code is a link, a tag or a mention.
pub fn code(text: &str) -> String {
    let text = safe(text);
    let ticks = ticks(&text, 1);
    let padded = text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']);
    let pad = if padded { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// Code for a table's cell. Parsers disagree on how to escape a bar in a span, so HTML stands in there.
pub fn cell(text: &str) -> String {
    if text.contains('|') { html_code(text) } else { code(text) }
}

/// Code for where Markdown may or may not be read, as in a `<summary>`.
pub fn html_code(text: &str) -> String {
    let mut out = String::from("<code>");
    for c in safe(text).chars() {
        if c.is_ascii_punctuation() && !matches!(c, '.' | ',' | '-' | '/' | '=') {
            let _ = write!(out, "&#{};", u32::from(c));
        } else {
            out.push(c);
        }
    }
    out + "</code>"
}

/// A fenced block that no line of the body can close. It ends in a line break.
pub fn fence(language: &str, body: &str) -> String {
    let ticks = ticks(body, 3);
    let mut out = format!("{ticks}{language}\n");
    for line in body.split_terminator('\n') {
        out.extend([&safe(line), "\n"]);
    }
    out + &ticks + "\n"
}

/// One element of an edit script, by its index in the old sequence, the new one, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Keep(usize, usize),
    Delete(usize),
    Add(usize),
}

/// A short script from one sequence to the other; between kept elements, deletions come first.
///
/// The search is Myers', bounded by work and not by a clock, so the result is always the same.
pub fn edits<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<Edit> {
    let mut script = Vec::with_capacity(old.len().max(new.len()));
    for operation in similar::capture_diff_slices(Algorithm::Myers, old, new) {
        match operation.as_tag_tuple() {
            (DiffTag::Equal, olds, news) => script.extend(olds.zip(news).map(|(a, b)| Edit::Keep(a, b))),
            (_, olds, news) => script.extend(olds.map(Edit::Delete).chain(news.map(Edit::Add))),
        }
    }
    script
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_and_bidi_characters_are_spelled_out() {
        assert_eq!(safe("a\x1b[2J\r\n\u{9b}\u{202e}\té"), "a\\u001b[2J\\r\\n\\u009b\\u202e\té");
    }

    #[test]
    fn no_text_leaves_its_code() {
        assert_eq!(code("`@all``\n"), "``` `@all``\\n ```");
        assert_eq!(cell("a\\|<b>"), "<code>a&#92;&#124;&#60;b&#62;</code>");
        assert_eq!(fence("diff", "````\r@all\n"), "`````diff\n````\\r@all\n`````\n");
    }

    #[test]
    fn deletions_come_before_additions() {
        use Edit::{Add, Delete, Keep};
        assert_eq!(edits(&["a", "b", "c"], &["a", "x", "c"]), [Keep(0, 0), Delete(1), Add(1), Keep(2, 2)]);
    }
}
