//! Rebuilds a marked document without its secrets and their copies.
//!
//! The result has the same members and elements in the same order, values of the same types, and no marks.
//! Two values in one place are equal in it if and only if they were, so a plan still shows the same changes.

use foldhash::{HashMap, HashSet};

use super::layout::{self, Layout};
use super::placeholders::Place;
use super::scrub::{Scrubber, is_ordinary};
use super::{Kind, edit, state, text};
use crate::codec::json;
use crate::codec::wire::{self, SIGNATURE};
use crate::path::Step;
use crate::value::{Arena, Data, Member, Value, field};

/// `null` in base64, which is what a provider without private data stores.
const NO_BYTES: &str = "bnVsbA==";

pub struct Redactor<'a> {
    arena: &'a Arena,
    kind: Kind,
    texts: Scrubber<'a>,
    /// The keys of secret collections, by their exact place.
    hidden_keys: HashMap<u64, &'a str>,
    /// Counts the changes after which a stated type no longer fits.
    reshaped: usize,
}

impl<'a> Redactor<'a> {
    pub fn new(arena: &'a Arena, kind: Kind, texts: Scrubber<'a>) -> Self {
        Self { arena, kind, texts, hidden_keys: HashMap::default(), reshaped: 0 }
    }

    pub fn document(&mut self, root: Value<'a>) -> Value<'a> {
        self.part(layout::of(self.kind), root, Place::root(""))
    }

    fn part(&mut self, layout: &'static Layout, value: Value<'a>, place: Place) -> Value<'a> {
        let arena = self.arena;
        match (layout, value.data) {
            (Layout::Mask, _) if value.is_secret() => self.secret_mask(value, place),
            _ if value.is_secret() => self.data(value, place, true),
            (Layout::Data, _) => self.data(value, place, false),
            (Layout::Fields(fields), Data::Object(_)) => self.record(fields, value, place),
            (Layout::Typed, Data::Object(_)) => self.typed(value, place, false),
            (Layout::List(inner), Data::List(_)) => value.map(arena, |step, item| {
                // Each record starts its own numbering, unless it has an address.
                self.part(inner, item, Place { loose: place.step(step).exact, ..place.step(step) })
            }),
            (Layout::Named(inner), _) => self.members(value, |this, key, member| {
                (this.texts.word(key), this.part(inner, member, Place::root(key)))
            }),
            (Layout::Base64, Data::String(text)) if !self.texts.find(text).is_empty() => NO_BYTES.into(),
            (Layout::Paths, Data::List(_)) => value.map(arena, |_, path| self.path(path, place)),
            (_, Data::List(_)) => value.map(arena, |step, item| self.part(layout, item, place.step(step))),
            (Layout::Mask | Layout::Keys, Data::Object(_)) => self.members(value, |this, key, member| {
                let place = place.step(Step::Key(key));
                (this.key_at(key, place), this.part(layout, member, place))
            }),
            (_, Data::Object(_)) => self.members(value, |this, key, member| {
                let layout = if key == "constant_value" { &Layout::Data } else { layout };
                (this.texts.word(key), this.part(layout, member, place.step(Step::Key(key))))
            }),
            (Layout::Keys, Data::String(text)) => self.texts.key(text).into(),
            (Layout::Words, Data::String(text)) => self.texts.word(text).into(),
            (Layout::Address | Layout::Expressions, Data::String(text)) => self.texts.address(text).into(),
            (Layout::Words | Layout::Keys, Data::Number(number)) if is_ordinary(&number.text()) => value,
            _ => self.data(value, place, false),
        }
    }

    fn record(&mut self, fields: &'static [(&str, &Layout)], record: Value<'a>, place: Place) -> Value<'a> {
        // A resource's prior state, change and planned values share their placeholders. A plan's sections
        // go in the layout's order, so that `before` is the first secret in each place.
        let place = record.at("address").as_str().map_or(place, Place::root);
        let mut done = Vec::new();
        for &(key, layout) in fields.iter().filter(|_| std::ptr::eq(fields, layout::PLAN_FIELDS)) {
            done.extend(record.get(key).map(|section| (key, self.part(layout, section, place))));
        }
        self.members(record, |this, key, member| match (key, field(&done, key), layout::field(fields, key)) {
            (_, Some(section), _) => (key, section),
            (_, _, Some(layout)) => (key, this.part(layout, member, place)),
            ("before" | "after" | "values" | "attributes" | "inputs" | "outputs" | "config_values", ..) => {
                (key, this.data(member, place, false))
            }
            _ => (this.texts.word(key), this.data(member, place.step(Step::Key(key)), false)),
        })
    }

    fn typed(&mut self, record: Value<'a>, place: Place, secret: bool) -> Value<'a> {
        let reshaped = self.reshaped;
        let value = self.data(record.at("value"), place, secret);
        let fits = self.reshaped == reshaped;
        self.members(record, |this, key, member| match key {
            "value" => (key, value),
            "type" if fits => (key, this.part(&Layout::Keys, member, place.step(Step::Key(key)))),
            "type" => (key, type_of(this.arena, value)),
            _ => (this.texts.word(key), this.data(member, place.step(Step::Key(key)), false)),
        })
    }

    /// The part of a mask that mirrors a secret. Only it has the keys of members that are unknown.
    fn secret_mask(&mut self, mask: Value<'a>, place: Place) -> Value<'a> {
        match mask.data {
            Data::Object(_) => self.members(mask, |this, key, member| {
                let below = place.step(Step::Key(key));
                (this.secret_key(key, place, below), this.secret_mask(member, below))
            }),
            Data::List(_) => {
                Value::from(mask.data).map(self.arena, |step, item| self.secret_mask(item, place.step(step)))
            }
            data => self.data(data.into(), place, false),
        }
    }

    fn path(&mut self, path: Value<'a>, mut place: Place) -> Value<'a> {
        fn respell<'a>(arena: &'a Arena, step: Value<'a>, key: &'a str) -> Value<'a> {
            if step.is_object() {
                edit(arena, step, "value", |inner| respell(arena, inner, key))
            } else {
                key.into()
            }
        }
        path.map(self.arena, |_, step| {
            let inner = state::step_value(step);
            place = place.step(inner.as_str().map_or(Step::Index(inner.as_index().unwrap_or(0)), Step::Key));
            let hidden = self.hidden_keys.get(&place.exact);
            self.part(&Layout::Keys, hidden.map_or(step, |key| respell(self.arena, step, key)), place)
        })
    }

    fn data(&mut self, value: Value<'a>, place: Place, inside: bool) -> Value<'a> {
        let (arena, secret) =
            (self.arena, inside || value.is_secret() || self.texts.copies.is_collection(value));
        match value.data {
            Data::Object(_) if self.kind == Kind::State && state::is_wrapper(value) => {
                self.typed(value, place, secret)
            }
            Data::Object(_) if self.kind == Kind::Stack && value.get(SIGNATURE).is_some() => {
                self.envelope(value, place, secret)
            }
            Data::Object(_) => self.members(value, |this, key, member| {
                let below = place.step(Step::Key(key));
                let key = if secret { this.secret_key(key, place, below) } else { this.texts.key(key) };
                (key, this.data(member, below, secret))
            }),
            Data::List(_) => {
                Value::from(value.data).map(arena, |step, item| self.data(item, place.step(step), secret))
            }
            Data::String(text) if secret => self.texts.placeholders.text(arena, place.loose, text).into(),
            Data::String(text) => self.texts.scrub(text, place.loose, |_| true).into(),
            Data::Bool(flag) if secret => {
                (self.texts.placeholders.number(place.loose ^ 1, if flag { "true" } else { "false" }) > 0)
                    .into()
            }
            Data::Number(number) => {
                let text = match number.text() {
                    std::borrow::Cow::Borrowed(text) => text,
                    text => arena.alloc_str(&text),
                };
                if !secret && self.texts.find(text).is_empty() {
                    value
                } else if secret || self.kind == Kind::State {
                    self.texts.placeholders.number(place.loose ^ 2, text).into()
                } else {
                    // No mask says that this is a stand-in, so it must not look like a number.
                    self.reshaped += 1;
                    self.texts.placeholders.text(arena, place.loose, text).into()
                }
            }
            data => data.into(),
        }
    }

    /// Keeps a Pulumi envelope one that the engine can read.
    fn envelope(&mut self, envelope: Value<'a>, place: Place, secret: bool) -> Value<'a> {
        let hides = wire::hides(envelope.members());
        let is_signature =
            |text: &str| text.len() == SIGNATURE.len() && text.bytes().all(|b| b.is_ascii_hexdigit());
        let signed = is_signature(text(envelope, SIGNATURE));
        self.members(envelope, |this, key, field| match (key, field.as_str()) {
            (SIGNATURE | "ciphertext", Some(_)) if signed => (key, field.data.into()),
            ("secret", None) if field.is_true() => (key, field.data.into()),
            ("plaintext", Some(text)) if hides => {
                let content =
                    json::read_nested(this.arena, text, crate::limits::DEPTH - 32).unwrap_or(text.into());
                let content = if content.any(&|inner| inner.get("plaintext").is_some()) {
                    text.into()
                } else {
                    content
                };
                (key, Value::string(this.arena, &json::write(this.data(content, place, true))))
            }
            _ => (this.texts.word(key), this.data(field, place.step(Step::Key(key)), secret || hides)),
        })
    }

    /// Rebuilds an object's keys and values. Allocates only if one of them changes.
    fn members(
        &mut self,
        object: Value<'a>,
        mut rebuild: impl FnMut(&mut Self, &'a str, Value<'a>) -> Member<'a>,
    ) -> Value<'a> {
        let Data::Object(members) = object.data else { return self.data(object, Place::root(""), false) };
        let (arena, mut copy, mut renamed) = (self.arena, None, false);
        for (index, &(key, value)) in members.iter().enumerate() {
            let new = rebuild(self, key, value);
            let same_key = std::ptr::eq(new.0, key);
            renamed |= !same_key;
            if !same_key || !new.1.is(value) {
                copy.get_or_insert_with(|| arena.alloc_slice_copy(members))[index] = new;
            }
        }
        if let Some(copy) = copy.as_mut().filter(|_| renamed) {
            // A document that was redacted in part may have had such a key already.
            let mut taken = HashSet::default();
            for (index, member) in copy.iter_mut().enumerate() {
                while !taken.insert(member.0) {
                    member.0 = arena.alloc_str(&format!("{} ({index})", member.0));
                }
            }
        }
        Data::Object(copy.map_or(members, |copy| copy)).into()
    }

    /// The keys of a secret collection are secret too, unless a schema chose them.
    fn secret_key(&mut self, key: &'a str, owner: Place, place: Place) -> &'a str {
        if self.texts.names.contains(key) {
            return self.texts.key(key);
        }
        let hidden = self.texts.placeholders.text(self.arena, !owner.loose, key);
        if !std::ptr::eq(hidden, key) {
            self.reshaped += 1;
            self.hidden_keys.insert(place.exact, hidden);
        }
        hidden
    }

    /// A key in a mask or a type, as the data now spells it.
    fn key_at(&mut self, key: &'a str, place: Place) -> &'a str {
        self.hidden_keys.get(&place.exact).copied().unwrap_or_else(|| self.texts.key(key))
    }
}

/// The type of a value, as Terraform spells types.
fn type_of<'a>(arena: &'a Arena, value: Value<'a>) -> Value<'a> {
    let inner = || value.map(arena, |_, child| type_of(arena, child));
    match value.data {
        Data::String(_) => "string".into(),
        Data::Number(_) => "number".into(),
        Data::Bool(_) => "bool".into(),
        Data::List(_) => Value::list(arena, ["tuple".into(), inner()]),
        Data::Object(_) => Value::list(arena, ["object".into(), inner()]),
        _ => "dynamic".into(),
    }
}
