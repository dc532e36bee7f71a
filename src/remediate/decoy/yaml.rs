//! The decoy of YAML: the same maps and lists, in block style, with other scalars.

use crate::codec::json;
use crate::codec::yaml::{self, Scalars};
use crate::limits;
use crate::path::{Step, is_identifier};
use crate::secrets::is_credential_name;
use crate::value::{Arena, Value};

/// None unless the text is YAML whose documents are maps or lists.
pub fn of(text: &str, layers: usize) -> Option<String> {
    if !text.contains(": ") && !text.contains(":\n") && !text.contains(":\r") && !text.contains("- ") {
        return None;
    }
    // A password may hold a colon and a space, and a key is kept.
    let lone_key = text.split_once(": ").filter(|_| !text.contains('\n') && !text.starts_with(['{', '[']));
    if lone_key.is_some_and(|(key, _)| !is_credential_name(key)) {
        return None;
    }
    let arena = &Arena::new();
    let documents = yaml::read_all(arena, text, limits::DEPTH - super::LEVELS, Scalars::Typed).ok()?;
    let is_collection = |document: &Value| document.length() > 0 && tagged(*document).is_none();
    if !documents.iter().any(is_collection) || !documents.iter().all(|d| is_collection(d) || d.is_null()) {
        return None;
    }
    let written = documents.iter().map(|document| {
        let mut out = String::new();
        write(&mut out, super::replaced(arena, *document, layers), 0);
        out.trim().to_owned()
    });
    Some(written.collect::<Vec<_>>().join("\n---\n"))
}

/// The tag and the content of what the reader could not say in JSON. An ambiguous scalar has no tag.
fn tagged(value: Value<'_>) -> Option<(&str, Value<'_>)> {
    match *value.members() {
        [("?", content)] => Some(("", content)),
        [(tag, content)] if tag.starts_with('!') => Some((tag, content)),
        _ => None,
    }
}

/// Writes a node after its key or dash.
fn write(out: &mut String, value: Value, depth: usize) {
    if let Some((tag, content)) = tagged(value) {
        out.extend([" ", tag]);
        return write(out, content, depth);
    }
    if value.length() == 0 {
        return out.extend([" ", &scalar(value)]);
    }
    for (step, child) in value.children() {
        out.extend(["\n", &"  ".repeat(depth)]);
        match step {
            Step::Key(key) => out.extend([&scalar(key.into()), ":"]),
            Step::Index(_) => out.push('-'),
        }
        write(out, child, depth + 1);
    }
}

fn scalar(value: Value) -> String {
    let is_keyword =
        |text: &str| ["true", "false", "null"].iter().any(|word| word.eq_ignore_ascii_case(text));
    let bare = value.as_str().filter(|text| is_identifier(text) && !is_keyword(text));
    bare.map_or_else(|| json::write(value), str::to_owned)
}
