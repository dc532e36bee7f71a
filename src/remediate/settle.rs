//! Decides the mark of each node that a policy returned.

use super::edit::{Edit, Node};
use super::reads::{How, Reads};
use super::{Mode, follow};
use crate::error::{Code, Error, Result};
use crate::path::Step;
use crate::secrets::Copies;
use crate::value::marks;
use crate::value::{Arena, Data, Lookup, Value};

pub fn settle<'a>(
    arena: &'a Arena,
    copies: &mut Copies<'a>,
    edit: &Edit<'a>,
    before: Value<'a>,
    mode: Mode,
) -> Result<Value<'a>> {
    let reads = Reads::new(&edit.reads);
    edit.reads.iter().filter(|read| read.how == How::Added).for_each(|read| copies.learn(read.value));
    let strict = mode.strict && !edit.reads.is_empty();
    let pass = |copies: &Copies<'a>| {
        let mut settler = Settler { arena, copies, reads: &reads, strict, made: Vec::new() };
        let root =
            Place { key: None, slot: Some(before), early: edit.early, inside: false, bare: mode.properties };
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
    let telling = |name: &str| reads.in_name(copies, name);
    if !edit.reads.is_empty() && after.members().iter().any(|(key, _)| old.get(key).is_none() && telling(key))
    {
        let why = "the name of a new top-level property holds a secret, and a name cannot be marked";
        return Err(Error::new(Code::UnsafeOutput, why));
    }
    Ok(marks::on_members(arena, after))
}

/// Where a node of the result stands.
#[derive(Clone, Copy)]
struct Place<'a> {
    key: Option<&'a str>,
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
    reads: &'s Reads,
    strict: bool,
    /// The secrets of the result that the original did not have.
    made: Vec<Value<'a>>,
}

impl<'a> Settler<'_, 'a> {
    fn node(&mut self, mut node: Node<'a>, place: Place<'a>) -> Value<'a> {
        let Some(origin) = node.origin else {
            // Equal data in the same slot is no proof that the policy left it alone.
            let secret = !place.inside
                && !place.bare
                && (self.reads.added(place.key, node.value)
                    || (node.written && self.reads.hold_by_name(node.value)));
            node.value = node.value.marked_if(secret);
            return self.in_place(node, place);
        };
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
        let moved =
            || self.reads.moved(place.key, value) || value.any(&|field| self.reads.hold_by_name(field));
        let inferred = || (self.strict && !place.held_early(value)) || moved() || self.copies.is_copy(value);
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
                follow::follow(self.copies, self.reads, old.items(), &children, edited, self.strict)
            }
            _ => {
                let mut members = Lookup::new(old.map_or(&[], Value::members));
                value.members().iter().map(|member| members.get(member.0)).collect()
            }
        };
        let secret_key = |(index, (key, _)): (usize, &(&str, Value))| {
            slots[index].is_none() && self.reads.in_key(self.copies, key)
        };
        let inferred = || {
            (self.strict && old.is_none() && early.is_null())
                || (self.reads.moved(place.key, value) && !place.held(value))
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
            self.node(
                children[index - 1],
                Place { key: step.key(), slot, early, inside: place.inside || secret, bare: false },
            )
        });
        // A copy of a container has lost the envelopes that the original came in.
        old.filter(|_| value.envelopes().is_empty())
            .unwrap_or(value)
            .with_data(rebuilt.data)
            .marked_if(secret)
    }
}
