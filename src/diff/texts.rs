//! Text that a rule reads as data. Each text is decoded once.

use std::cell::{Cell, RefCell};

use foldhash::{HashMap, HashSet};

use super::differ::{Differ, size};
use super::judge::Verdict;
use crate::rules::{Decoded, Decodings, Flags, RulesAt};
use crate::value::Value;

/// How often text is decoded again, at most, for a hash that its encoded form has too.
const LAYERS: usize = 8;

/// A string, by where it is in memory.
type Address = (*const u8, usize);

/// A text, and what it decodes to.
type Reading<'a> = (&'a str, Option<Decoded<'a>>);

pub(super) fn address(text: &str) -> Address {
    (text.as_ptr(), text.len())
}

#[derive(Default)]
pub(super) struct Texts<'a> {
    pub decoded: RefCell<HashMap<(Address, Decodings), Reading<'a>>>,
    /// The texts with a secret inside. They stay unmarked while they are compared, so that paths go on in them.
    pub holding_secrets: RefCell<HashSet<Address>>,
    /// Secrets whose copies are to be sought, though no input has them marked.
    pub secrets: RefCell<Vec<Value<'a>>>,
    pub hold_unknown: Cell<bool>,
}

impl<'a> Texts<'a> {
    pub fn remember(&self, text: &'a str, at: &RulesAt, decoded: Option<Decoded<'a>>) {
        self.decoded.borrow_mut().insert((address(text), at.decodings()), (text, decoded));
    }

    /// Whether a node is marked, or is text with a secret inside.
    pub fn is_secret(&self, value: Value) -> bool {
        value.is_secret()
            || value.as_str().is_some_and(|it| self.holding_secrets.borrow().contains(&address(it)))
    }
}

impl<'a> Differ<'a> {
    /// The data in text, where a rule says that there is some. Anything else stays as it is.
    #[inline]
    pub fn open(&self, value: Value<'a>, at: &RulesAt) -> Value<'a> {
        self.decoded(value, at).map_or(value, |decoded| decoded.data.marked_if(value.is_secret()))
    }

    #[inline]
    pub fn decoded(&self, value: Value<'a>, at: &RulesAt) -> Option<Decoded<'a>> {
        if at.has(Flags::DECODED) { self.decode_once(value.as_str()?, at) } else { None }
    }

    fn decode_once(&self, text: &'a str, at: &RulesAt) -> Option<Decoded<'a>> {
        let known = self.texts.decoded.borrow().get(&(address(text), at.decodings())).copied();
        known.map_or_else(
            || {
                let decoded = self.decode(text, at);
                self.texts.remember(text, at, decoded);
                decoded
            },
            |known| known.1,
        )
    }

    pub fn decode(&self, text: &'a str, at: &RulesAt) -> Option<Decoded<'a>> {
        if !self.spend(1) {
            return None;
        }
        let strip =
            |text| if at.has(Flags::STRIP) { &*self.arena.alloc_str(&at.stripped(text)) } else { text };
        // YAML's aliases let a short text stand for much data.
        at.decodings()
            .apply(self.arena, text, at.depth, strip)
            .filter(|it| it.is_json() || self.spend(size(it.data)))
    }

    /// The verdict on two values at a path where text may be encoded as other text, if their data cannot tell.
    pub fn judge_transport(&self, old: Value<'a>, new: Value<'a>, at: &RulesAt) -> Option<Verdict<'a>> {
        let decoded = [old, new].map(|value| self.decoded(value, at));
        if !at.question.is_edit() {
            // What a service encoded may have looked encoded already.
            let encodes = |one: Option<Decoded>, other: Value| one.is_some_and(|it| it.data.same_data(other));
            let one_way = !old.same_data(new) && (encodes(decoded[0], new) || encodes(decoded[1], old));
            return one_way.then_some(Verdict::Excused(Flags::DECODE));
        }
        let [before, after] = decoded.map(|it| it.map_or(0, |it| it.transports));
        if before != after {
            let same = old.as_str().is_some() && at.same_leaf(old, new);
            let absent = old.is_null() || new.is_null();
            return (!absent).then_some(if same {
                Verdict::Excused(Flags::SPELLING)
            } else {
                Verdict::Differs
            });
        }
        let (before, after) = (decoded[0]?.in_edit()?, decoded[1]?.in_edit()?);
        (!at.same_leaf(Value::from(&*before), Value::from(&*after))).then_some(Verdict::Differs)
    }

    /// A decoded leaf, decoded again for as long as it changes, since it may equal its own encoded form.
    pub fn innermost(&self, mut leaf: Value<'a>, at: &RulesAt) -> Value<'a> {
        for _ in 0..if at.has(Flags::TRANSPORT) { LAYERS } else { 0 } {
            match self.open(leaf, at) {
                inner if inner.as_str().is_some() && !inner.same_data(leaf) => leaf = inner,
                _ => break,
            }
        }
        leaf
    }
}
