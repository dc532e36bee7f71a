//! Decides the mark of each node that a policy returned.

use foldhash::{HashMap, HashSet};

use super::edit::{Edit, Node};
use super::{Mode, follow};
use crate::copies::Copies;
use crate::error::{Code, Error, Result};
use crate::marks;
use crate::path::Step;
use crate::value::{Arena, Data, Lookup, Value};

pub fn settle<'a>(
    arena: &'a Arena,
    copies: &mut Copies<'a>,
    edit: &Edit<'a>,
    before: Value<'a>,
    mode: Mode,
) -> Result<Value<'a>> {
    let reads = Reads::new(&edit.reads);
    let strict = mode.strict && !edit.reads.is_empty();
    let pass = |copies: &Copies<'a>| {
        let mut settler = Settler { arena, copies, reads: &reads, strict, made: Vec::new() };
        let root = Place { slot: Some(before), early: edit.early, inside: false, bare: mode.properties };
        (settler.node(edit.result, root), settler.made)
    };
    let (mut after, made) = pass(copies);
    // A secret that the policy made may have copies elsewhere in the same result.
    let known = copies.count();
    made.into_iter().for_each(|secret| copies.learn(secret));
    if copies.count() > known {
        let made;
        (after, made) = pass(copies);
        made.into_iter().for_each(|secret| copies.learn(secret));
    }
    if !mode.properties {
        return Ok(after);
    }
    let mut old = Lookup::new(before.members());
    let mut suspects =
        after.members().iter().filter(|m| old.get(m.0).is_none() && copies.in_text(m.0)).peekable();
    if suspects.peek().is_some() {
        let read = Copies::of(arena, edit.reads.iter().map(|read| read.0.marked()));
        if suspects.any(|member| read.in_text(member.0)) {
            let why = "the name of a new top-level property holds a secret, and a name cannot be marked";
            return Err(Error::new(Code::UnsafeOutput, why));
        }
    }
    // Properties cannot be secret as a whole, so each of them is.
    let members = Value::from(after.data);
    Ok(if after.is_secret() { members.map(arena, |_, member| member.marked()) } else { members })
}

/// The secrets that the policy read. A new value that equals one was moved, however short it is.
pub struct Reads<'a> {
    by_hash: HashMap<u64, Vec<Value<'a>>>,
    /// The lengths of the collections among them, which spares hashing all the others.
    lengths: HashSet<usize>,
    by_name: HashSet<&'a str>,
}

fn length(value: Value) -> usize {
    value.items().len() + value.members().len()
}

impl<'a> Reads<'a> {
    fn new(reads: &[(Value<'a>, bool)]) -> Self {
        let mut all =
            Self { by_hash: HashMap::default(), lengths: HashSet::default(), by_name: HashSet::default() };
        for &(value, by_name) in reads {
            let telling = match value.data {
                Data::Null | Data::Bool(_) | Data::Unknown(_) => false,
                // A spread reads everything, and new values are often empty.
                Data::String("") | Data::List([]) | Data::Object([]) => by_name,
                _ => true,
            };
            if telling && !all.hold(value) {
                all.by_hash.entry(value.data_hash()).or_default().push(value);
                all.lengths.insert(length(value));
            }
            all.by_name.extend(value.as_str().filter(|_| by_name));
        }
        all
    }

    pub fn hold(&self, value: Value) -> bool {
        self.lengths.contains(&length(value))
            && self
                .by_hash
                .get(&value.data_hash())
                .is_some_and(|all| all.iter().any(|read| read.same_data(value)))
    }
}

/// Where a node of the result stands.
#[derive(Clone, Copy)]
struct Place<'a> {
    /// What stood here before.
    slot: Option<Value<'a>>,
    /// What stood here when the first secret was read.
    early: Option<Value<'a>>,
    /// An ancestor is secret, so nothing here needs a mark of its own.
    inside: bool,
    /// The root of a resource's properties, which no inference may mark.
    bare: bool,
}

impl Place<'_> {
    fn held(self, value: Value) -> bool {
        self.slot.is_some_and(|slot| slot.same_data(value))
    }

    fn held_early(self, value: Value) -> bool {
        self.early.is_some_and(|early| early.same_data(value))
    }
}

fn same_kind(a: Value, b: Value) -> bool {
    (a.is_list() && b.is_list()) || (a.is_object() && b.is_object())
}

struct Settler<'s, 'a> {
    arena: &'a Arena,
    copies: &'s Copies<'a>,
    reads: &'s Reads<'a>,
    strict: bool,
    /// The secrets of the result that the original did not have.
    made: Vec<Value<'a>>,
}

impl<'a> Settler<'_, 'a> {
    fn node(&mut self, node: Node<'a>, place: Place<'a>) -> Value<'a> {
        let Some(origin) = node.origin else { return self.in_place(node, place) };
        let taken_out = origin.inside_secret && !place.inside;
        if !taken_out && place.slot.is_some_and(|slot| slot.is(origin.value)) {
            return self.in_place(node, place);
        }
        // It was moved, so it has the marks of both the place that it left and the one that it took.
        let changed = !place.inside && !place.held(node.value);
        let secret = taken_out
            || place.slot.is_some_and(marks::is_hidden)
            || (changed && self.strict && !place.held_early(node.value));
        let from = Place { slot: Some(origin.value), inside: place.inside || secret, ..place };
        let mut value = self.in_place(node, from).marked_if(secret);
        if let Some(slot) = place.slot {
            value = marks::overlay(self.arena, value, slot);
        }
        if changed {
            value = self.copies.mark(value);
        }
        self.made.push(value);
        value
    }

    fn in_place(&mut self, node: Node<'a>, place: Place<'a>) -> Value<'a> {
        let value = node.value;
        let settled = match place.slot {
            Some(slot) if slot.with_data(value.data).is(slot) => slot.marked_if(value.is_secret()),
            _ if value.is_list() || value.is_object() => self.container(node, place),
            Some(slot) if slot.same_data(value) => {
                slot.marked_if(value.contains_secret() && !slot.contains_secret())
            }
            _ => self.leaf(value, place),
        };
        if settled.is_secret() && !place.slot.is_some_and(|slot| slot.is(settled)) {
            self.made.push(settled);
        }
        settled
    }

    fn leaf(&self, value: Value<'a>, place: Place<'a>) -> Value<'a> {
        let inferred = || {
            (self.strict && !place.held_early(value)) || self.reads.hold(value) || self.copies.is_copy(value)
        };
        // The engine takes no mark inside an asset, so the mark goes around it.
        let (value, hidden) = match value.data {
            Data::Opaque(..) if !value.is_secret() && value.contains_secret() => (self.unmarked(value), true),
            _ => (value, false),
        };
        value.marked_if(hidden || place.slot.is_some_and(marks::is_hidden) || (!place.inside && inferred()))
    }

    fn unmarked(&self, value: Value<'a>) -> Value<'a> {
        let Data::Opaque(kind, fields) = value.data else {
            return Value::from(value.data).map(self.arena, |_, child| self.unmarked(child));
        };
        Data::Opaque(kind, self.unmarked(Data::Object(fields).into()).members()).into()
    }

    fn container(&mut self, node: Node<'a>, place: Place<'a>) -> Value<'a> {
        let value = node.value;
        let old = place.slot.filter(|slot| same_kind(*slot, value));
        let early = place.early.filter(|early| same_kind(*early, value)).unwrap_or(Value::NULL);
        let children: Vec<_> = node.children().collect();
        let slots = match old {
            Some(old) if old.is_list() => {
                let edited = node.origin.is_some();
                follow::follow(self.copies, self.reads, old.items(), &children, edited)
            }
            _ => {
                let mut members = Lookup::new(old.map_or(&[], Value::members));
                value.members().iter().map(|member| members.get(member.0)).collect()
            }
        };
        let secret_key = |(index, (key, _)): (usize, &(&str, Value))| {
            slots[index].is_none() && (self.reads.by_name.contains(key) || self.copies.in_text(key))
        };
        let inferred = || {
            (self.strict && old.is_none() && early.is_null())
                || (self.reads.hold(value) && !place.held(value))
                || value.members().iter().enumerate().any(secret_key)
        };
        let secret = value.is_secret()
            || place.slot.is_some_and(marks::is_hidden)
            || (!place.inside && !place.bare && inferred());

        let mut early_members = Lookup::new(early.members());
        let mut index = 0;
        let rebuilt = value.map(self.arena, |step, _| {
            let early = match step {
                Step::Key(key) => early_members.get(key),
                Step::Index(index) => early.items().get(index).copied(),
            };
            let slot = slots.get(index).copied().flatten();
            index += 1;
            self.node(children[index - 1], Place { slot, early, inside: place.inside || secret, bare: false })
        });
        // A copy of a container has lost the envelopes that the original came in.
        old.filter(|_| value.envelopes().is_empty())
            .unwrap_or(value)
            .with_data(rebuilt.data)
            .marked_if(secret)
    }
}
