//! `diff`: compares two JSON files. A file that is a plan, state or stack export keeps its secrets hidden.

use crate::codec::{json, text};
use crate::diff::carry::by_position;
use crate::diff::{self, Diff};
use crate::error::Result;
use crate::formats::{self, Documents, Input, Options, Outcome, Storage};
use crate::report::diff::{RenderOptions, render};
use crate::rules::Rules;
use crate::secrets::{Finder, input};
use crate::value::{Arena, Value};

#[derive(Debug, PartialEq, Eq)]
pub struct Comparison {
    pub changed: bool,
    pub text: String,
}

/// Compares the old file with the new one, under the rules in a third.
pub fn compare(
    files: [&[u8]; 2],
    rules: Option<&[u8]>,
    options: &Options,
    style: RenderOptions,
) -> Result<Outcome<Comparison>> {
    let arena = &Arena::new();
    let rules = rules.map(|bytes| read(arena, bytes).and_then(|tree| input::from_wire(arena, tree)));
    let rules =
        Rules::parse(rules.transpose().map_err(|error| error.context("the rules"))?.unwrap_or(Value::NULL))?;

    let (mut sides, mut inputs) = (Vec::new(), Vec::new());
    for (name, bytes) in ["the old file", "the new file"].into_iter().zip(files) {
        let tree = read(arena, bytes).map_err(|error| error.context(name))?;
        let is_document = formats::is_document(tree).map_err(|error| error.context(name))?;
        inputs.extend(is_document.then_some(Input { name, bytes }));
        sides.push((name, tree, is_document));
    }
    let mut storage = Storage::default();
    let documents = Documents::open(&mut storage, &inputs, options)?;
    let mut marked = documents.all.iter().map(|document| document.marked);
    let mut values = Vec::new();
    for (name, tree, is_document) in sides {
        let value = input::from_wire(arena, tree)
            .map_err(|error| documents.finder().scrub_error(error).context(name))?;
        values.push(
            is_document
                .then(|| marked.next())
                .flatten()
                .map_or(value, |marked| by_position(arena, value, marked)),
        );
    }

    let mut found = diff::diff(arena, &rules, values[0], values[1])?;
    hide_copies(arena, documents.finder(), &mut found);
    Ok(documents.outcome(Comparison { changed: found.changed(), text: render(arena, &found, style)? }))
}

/// Reads a file in the core, so that numbers keep their text.
fn read<'a>(arena: &'a Arena, bytes: &[u8]) -> Result<Value<'a>> {
    json::read(arena, arena.alloc_str(&text::decode(bytes)?))
}

/// Hides the copies of secrets that the compared values do not hold themselves, such as the caller's.
fn hide_copies<'a>(arena: &'a Arena, finder: &Finder, found: &mut Diff<'a>) {
    for change in &mut found.changes {
        for side in [&mut change.before, &mut change.after].into_iter().flatten() {
            *side = finder.mark(arena, *side);
        }
    }
    let changes = found.changes.iter_mut().map(|change| &mut change.at);
    for at in changes.chain(&mut found.remarked).chain(found.suppressed.iter_mut().map(|one| &mut one.at)) {
        at.path = finder.scrub(&at.path).into_owned();
    }
}
