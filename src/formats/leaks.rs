//! A leak is whatever redaction changes that the document's own marks do not cover.

use super::Document;
use crate::codec::printable;
use crate::path::{self, Step};
use crate::value::Value;

#[derive(Debug, PartialEq, Eq)]
pub struct Leak {
    pub path: String,
}

/// The two trees are the document with its own marks, and redacted. Paths are spelled as in the last, so they
/// hold no secret.
pub fn find<'a>(document: &Document<'a>, declared: Value<'a>, redacted: Value<'a>) -> Vec<Leak> {
    let mut found = Vec::new();
    walk([declared, document.marked, redacted], false, &mut Vec::new(), &mut found);
    found.into_iter().map(|path| Leak { path }).collect()
}

fn walk<'a>(trees: [Value<'a>; 3], renamed: bool, at: &mut Vec<Step<'a>>, found: &mut Vec<String>) {
    let [declared, marked, redacted] = trees;
    let is_open = !marked.is_secret()
        && (declared.is_list() && redacted.is_list() || declared.is_object() && redacted.is_object());
    if renamed || (!is_open && differs(declared, redacted)) {
        found.push(printable::safe(&path::print(at.iter().copied())).into_owned());
    }
    if !is_open || declared.is(redacted) {
        return;
    }
    for (((old, declared), (_, marked)), (step, redacted)) in
        declared.children().zip(marked.children()).zip(redacted.children())
    {
        // A schema taken in, or a type worked out anew, is no leak.
        let rebuilt = match step {
            Step::Key("provider_schemas") => at.is_empty(),
            Step::Key("type") => declared.is_list() && trees[0].get("value").is_some(),
            _ => false,
        };
        if !rebuilt {
            at.push(step);
            walk([declared, marked, redacted], old != step, at, found);
            at.pop();
        }
    }
}

fn differs(declared: Value, redacted: Value) -> bool {
    if declared.is_secret() {
        return false;
    }
    let mut pairs = declared.children().zip(redacted.children()).peekable();
    if pairs.peek().is_none() {
        return !declared.same_data(redacted);
    }
    pairs.any(|(old, new)| old.0 != new.0 || differs(old.1, new.1))
}
