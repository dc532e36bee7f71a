//! JSON text and `secret` rules, which are both dealt with before any comparison.
//!
//! Text with a secret inside stays unmarked while it is compared, so that paths can go on in it.
//! [`Differ::seal`] marks it whenever it leaves as text.

use std::cell::{Cell, RefCell};

use foldhash::HashMap;

use super::judge::Differ;
use super::place::Place;
use super::rules::{Flags, Rules};
use crate::codec::{json, wire};
use crate::secrets::Copies;
use crate::secrets::input;
use crate::value::{Arena, Data, Value};

/// The strings that were read as JSON, by their address.
#[derive(Default)]
pub(super) struct Texts<'a> {
    read: RefCell<HashMap<(*const u8, usize), Text<'a>>>,
    /// The data of the texts that are or hold secrets.
    secret: RefCell<Vec<Value<'a>>>,
    unknown: Cell<bool>,
}

#[derive(Clone, Copy)]
struct Text<'a> {
    data: Option<Value<'a>>,
    holds_secret: bool,
}

impl<'a> Texts<'a> {
    pub fn hold_unknown(&self) -> bool {
        self.unknown.get()
    }

    fn get(&self, text: &str) -> Option<Text<'a>> {
        self.read.borrow().get(&(text.as_ptr(), text.len())).copied()
    }

    fn insert(&self, text: &'a str, data: Option<Value<'a>>, holds_secret: bool) {
        self.read.borrow_mut().insert((text.as_ptr(), text.len()), Text { data, holds_secret });
    }

    fn is_secret(&self, value: Value) -> bool {
        value.is_secret() || value.as_str().and_then(|text| self.get(text)).is_some_and(|it| it.holds_secret)
    }
}

impl Rules {
    /// The value with the marks of the `secret` rules. JSON text with a secret inside is marked as a whole.
    pub fn mark<'a>(&self, arena: &'a Arena, value: Value<'a>) -> Value<'a> {
        self.mark_and_learn(arena, value, &mut Copies::new(arena))
    }

    /// As [`Self::mark`], and teaches the finder the value's secrets, those inside JSON text too.
    pub fn mark_and_learn<'a>(
        &self,
        arena: &'a Arena,
        value: Value<'a>,
        copies: &mut Copies<'a>,
    ) -> Value<'a> {
        let differ = Differ::new(arena, [value, Value::NULL]);
        let prepared = differ.prepare(value, false, &Place::root(self));
        differ.teach(copies, [prepared]);
        differ.seal(prepared)
    }
}

impl<'a> Differ<'a> {
    /// Puts on the marks of the `secret` rules, and reads the JSON text. `hidden`: it lies inside a secret.
    pub fn prepare(&self, value: Value<'a>, hidden: bool, at: &Place) -> Value<'a> {
        if !at.reaches(Flags::SECRET | Flags::JSON) {
            return value;
        }
        let value = value.marked_if(at.has(Flags::SECRET));
        let hidden = hidden || value.is_secret();
        let Some(text) = value.as_str().filter(|_| at.has(Flags::JSON)) else {
            return self.prepare_inside(value, hidden, at);
        };
        let Some(data) = self.parse(text, at.depth) else {
            let doubtful = !text.is_empty() && (at.foresees(Flags::SECRET) || text.contains(wire::SECRET));
            return value.marked_if(doubtful);
        };
        self.texts.unknown.set(self.texts.unknown.get() || data.any(&Value::is_unknown));
        // Text that was encoded twice hides its paths from the rules, as broken text does.
        let twice =
            data.as_str().is_some_and(|inner| inner.contains(['{', '['])) && at.foresees(Flags::SECRET);
        let data = self.prepare_inside(data.marked_if(twice), hidden, at);
        let holds_secret = data.any(&|inner| self.texts.is_secret(inner));
        if holds_secret || hidden {
            self.texts.secret.borrow_mut().push(data.marked_if(hidden));
        }
        // A copy, since the same text may stand elsewhere under other rules.
        let text = if holds_secret { self.arena.alloc_str(text) } else { text };
        self.texts.insert(text, Some(data), holds_secret);
        value.with_data(Data::String(text))
    }

    fn prepare_inside(&self, value: Value<'a>, hidden: bool, at: &Place) -> Value<'a> {
        if at.has(Flags::ONE_OR_MANY) && !value.is_list() && !value.is_null() {
            // Both `v.password` and `v[*].password` mark it: a secret must not hang on which was written.
            let own = at.clone().without(Flags::all());
            return self.prepare(value, hidden, &at.bare().union(&own));
        }
        value.map(self.arena, |step, child| self.prepare(child, hidden, &at.child(step)))
    }

    fn parse(&self, text: &'a str, depth: usize) -> Option<Value<'a>> {
        input::from_wire(self.arena, json::read_nested(self.arena, text, depth).ok()?).ok()
    }

    /// The data in JSON text, where a rule says that there is some. Anything else stays as it is.
    #[inline]
    pub fn open(&self, value: Value<'a>, at: &Place) -> Value<'a> {
        self.opened(value, at).unwrap_or(value)
    }

    #[inline]
    pub fn opened(&self, value: Value<'a>, at: &Place) -> Option<Value<'a>> {
        let text = value.as_str().filter(|_| at.has(Flags::JSON))?;
        let data = self.texts.get(text).map_or_else(
            || {
                let data = self.parse(text, at.depth);
                self.texts.insert(text, data, false);
                data
            },
            |read| read.data,
        );
        Some(data?.marked_if(value.is_secret()))
    }

    /// Marks each JSON text that has a secret inside.
    pub fn seal(&self, value: Value<'a>) -> Value<'a> {
        if self.texts.secret.borrow().is_empty() {
            value
        } else if self.texts.is_secret(value) {
            value.marked()
        } else {
            value.map(self.arena, |_, child| self.seal(child))
        }
    }

    /// Adds the secrets of prepared values, and of the JSON text in them, to those sought.
    pub fn teach(&self, copies: &mut Copies<'a>, values: impl IntoIterator<Item = Value<'a>>) {
        let texts = self.texts.secret.borrow();
        values.into_iter().chain(texts.iter().copied()).for_each(|value| copies.learn(value));
    }

    /// A copy of secret JSON text may be opened by a `json` rule, and then only its parts are seen.
    pub fn teach_parts(&self, copies: &mut Copies<'a>, value: Value<'a>, hidden: bool) {
        let hidden = hidden || value.is_secret();
        match value.as_str() {
            Some(text) if hidden && text.trim_start().starts_with(['{', '[']) => {
                self.parse(text, 0).into_iter().for_each(|data| copies.learn(data.marked()));
            }
            _ => value.children().for_each(|(_, child)| self.teach_parts(copies, child, hidden)),
        }
    }
}
