//! Reads the outcome of a policy, as `lib/draft/outcome.ts` writes it:
//!
//! - `origins`: a `[parent, step]` for each draft. The first has the number 1; 0 is the list of all parts.
//! - `result`: wire JSON with two more tags, whose signature is a draft's number. `{ at }` is a child that
//!   the draft started with. `{ value, cells }` is the draft after edits, where `cells` gives for each element
//!   of a list the index that it had or overwrote.
//! - `reads`: `[draft, step, how]` for each secret that the policy read: by `name`, in `bulk` as a spread
//!   does, or as part of a `whole` that it turned into plain data.
//! - `added`: `[key, value]` for each secret that the policy made and read back. In a list, the key is null.
//! - `early`: in strict mode, the draft as it was when the first secret was read.

use foldhash::HashMap;

use super::reads::{How, Read};
use crate::codec::wire::{self, Lifter, SECRET, SIGNATURE};
use crate::error::{Code, Error, Result};
use crate::path::Step;
use crate::value::marks;
use crate::value::{Arena, Data, Lookup, Value};

pub struct Edit<'a> {
    pub result: Node<'a>,
    pub early: Option<Value<'a>>,
    pub reads: Vec<Read<'a>>,
}

/// A node of the result, with what is known of where it came from.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub value: Value<'a>,
    pub origin: Option<Origin<'a>>,
    /// In a list that was edited in place: the index that this element had or overwrote.
    pub cell: Option<usize>,
    /// It was assigned in place, so it is no mere copy of what stood there.
    pub written: bool,
    /// Empty where the value came whole.
    children: &'a [Node<'a>],
}

#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub value: Value<'a>,
    pub index: Option<usize>,
    pub inside_secret: bool,
}

impl<'a> From<Value<'a>> for Node<'a> {
    fn from(value: Value<'a>) -> Self {
        Self { value, origin: None, cell: None, written: false, children: &[] }
    }
}

impl Node<'_> {
    pub fn children(self) -> impl Iterator<Item = Self> {
        let whole = self.value.children().skip(self.children.len()).map(|(_, child)| child.into());
        self.children.iter().copied().chain(whole)
    }
}

pub fn broken() -> Error {
    Error::new(Code::InvalidValue, "an envelope has an unrecognized signature")
}

pub fn read<'a>(arena: &'a Arena, parts: &[Value<'a>], outcome: Value<'a>) -> Result<Edit<'a>> {
    let lifter = Lifter { arena, host: true };
    let mut reader = Reader { lifter, parts, origins: Vec::new(), lookups: HashMap::default() };
    for entry in outcome.at("origins").items() {
        let &[parent, step] = entry.items() else { return Err(broken()) };
        let origin = reader.child(parent, step)?;
        reader.origins.push(origin);
    }
    let mut reads = Vec::new();
    for entry in outcome.at("reads").items() {
        let &[draft, step, how] = entry.items() else { return Err(broken()) };
        let origin = reader.child(draft, step)?;
        let (value, key) = (origin.value, step.as_str());
        match how.as_str() {
            Some("whole") => read_whole(value, key, origin.inside_secret, &mut reads),
            Some("name") => reads.push(Read { value, key, how: How::ByName }),
            _ => reads.push(Read { value, key, how: How::InBulk }),
        }
    }
    for entry in outcome.at("added").items() {
        let &[key, tree] = entry.items() else { return Err(broken()) };
        // What cannot be read here is reported if it is part of the result.
        if let Ok(node) = reader.node(tree, 0) {
            reads.push(Read { value: node.value.marked(), key: key.as_str(), how: How::Added });
        }
    }
    let early = outcome.get("early").and_then(|tree| reader.node(tree, 0).ok()).map(|node| node.value);
    Ok(Edit { result: reader.node(outcome.at("result"), 0)?, early, reads })
}

fn read_whole<'a>(value: Value<'a>, key: Option<&'a str>, inside_secret: bool, reads: &mut Vec<Read<'a>>) {
    if inside_secret || marks::is_hidden(value) {
        reads.push(Read { value, key, how: How::InBulk });
    }
    for (step, child) in value.children() {
        read_whole(child, step.key(), inside_secret || value.is_secret(), reads);
    }
}

struct Reader<'p, 'a> {
    lifter: Lifter<'a>,
    parts: &'p [Value<'a>],
    origins: Vec<Origin<'a>>,
    lookups: HashMap<usize, Lookup<'a, 'a>>,
}

impl<'a> Reader<'_, 'a> {
    fn origin(&self, draft: Value) -> Result<Origin<'a>> {
        let origin = draft.as_index().and_then(|number| self.origins.get(number.checked_sub(1)?));
        origin.copied().ok_or_else(broken)
    }

    fn child(&mut self, draft: Value, step: Value) -> Result<Origin<'a>> {
        let (number, index) = (draft.as_index().ok_or_else(broken)?, step.as_index());
        if number == 0 {
            let value = *index.and_then(|index| self.parts.get(index)).ok_or_else(broken)?;
            return Ok(Origin { value, index: None, inside_secret: false });
        }
        let parent = self.origin(draft)?;
        let value = match step.as_str() {
            Some(key) => self.lookups.entry(number).or_insert(Lookup::new(parent.value.members())).get(key),
            None => index.and_then(|index| parent.value.items().get(index).copied()),
        };
        let inside_secret = parent.inside_secret || parent.value.is_secret();
        Ok(Origin { value: value.ok_or_else(broken)?, index, inside_secret })
    }

    fn node(&mut self, tree: Value<'a>, depth: usize) -> Result<Node<'a>> {
        let Some(signature) = tree.get(SIGNATURE) else { return self.plain(tree, depth) };
        match (signature.data, tree.get("value")) {
            (Data::Number(_), None) => {
                let origin = self.child(signature, tree.at("at"))?;
                Ok(Node { origin: Some(origin), ..origin.value.into() })
            }
            (Data::Number(_), Some(content)) => {
                self.edited(self.origin(signature)?, content, tree.at("cells"), depth)
            }
            (Data::String(SECRET), Some(content)) => {
                let node = self.node(content, depth + 1).map_err(Error::inside_secret)?;
                Ok(Node { value: node.value.marked(), ..node })
            }
            _ => self.envelope(tree, depth),
        }
    }

    fn plain(&mut self, tree: Value<'a>, depth: usize) -> Result<Node<'a>> {
        if !tree.is_list() && !tree.is_object() {
            return Ok(self.lifter.value(tree, depth)?.into());
        }
        let mut children = Vec::new();
        let value = tree.try_map(self.lifter.arena, |step, child| {
            let node = self.node(child, depth + 1).map_err(|error| error.under(step))?;
            children.push(node);
            Ok(node.value)
        })?;
        Ok(Node { children: self.lifter.arena.alloc_slice_copy(&children), ..value.into() })
    }

    fn edited(
        &mut self,
        origin: Origin<'a>,
        content: Value<'a>,
        cells: Value,
        depth: usize,
    ) -> Result<Node<'a>> {
        if content.get(SIGNATURE).is_some() {
            return self.node(content, depth + 1);
        }
        let secret = origin.inside_secret || origin.value.is_secret();
        let node =
            self.plain(content, depth).map_err(|error| if secret { error.inside_secret() } else { error })?;
        let children = self.lifter.arena.alloc_slice_copy(node.children);
        children.iter_mut().for_each(|child| child.written = child.origin.is_none());
        for (child, cell) in children.iter_mut().zip(cells.items()) {
            child.cell = cell.as_index();
        }
        Ok(Node { value: origin.value.with_data(node.value.data), origin: Some(origin), children, ..node })
    }

    /// Any other envelope, whose fields may hold references: a new archive can be made of old assets.
    fn envelope(&mut self, tree: Value<'a>, depth: usize) -> Result<Node<'a>> {
        fn flat<'a>(arena: &'a Arena, node: Node<'a>) -> Value<'a> {
            let mut children = node.children.iter();
            let value =
                node.value.map(arena, |_, child| children.next().map_or(child, |node| flat(arena, *node)));
            value.marked_if(node.origin.is_some_and(|origin| origin.inside_secret))
        }
        let arena = self.lifter.arena;
        let fields = tree.try_map(arena, |step, field| match step {
            Step::Key(SIGNATURE) => Ok(field),
            _ => Ok(wire::lower(arena, flat(arena, self.node(field, depth + 1)?))),
        })?;
        Ok(self.lifter.value(fields, depth)?.into())
    }
}
