//! What the rules make of two values. Null stands for an absent member throughout.

use std::cell::{Cell, RefCell};

use foldhash::HashMap;

use super::place::Place;
use super::rules::Flags;
use super::scalar;
use super::secrets::Texts;
use crate::error::Result;
use crate::limits;
use crate::path::Step;
use crate::secrets::input;
use crate::value::{Arena, Data, Lookup, Member, Opaque, Value, field};

pub(super) enum Verdict<'a> {
    Same,
    /// Equal thanks to a rule with one of these flags, though perhaps also without it.
    Excused(Flags),
    Differs,
    Objects(&'a [Member<'a>], &'a [Member<'a>]),
    Lists(&'a [Value<'a>], &'a [Value<'a>]),
    /// Each stands for a list of one: compare them at [`Place::bare`].
    Bare(Value<'a>, Value<'a>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Old,
    New,
}

/// The state of one comparison.
pub(super) struct Differ<'a> {
    pub arena: &'a Arena,
    pub texts: Texts<'a>,
    defaults: RefCell<HashMap<usize, Value<'a>>>,
    /// The rules whose defaults are being looked into. Under `**` they would apply to themselves for ever.
    defaulting: RefCell<Vec<usize>>,
    /// Steps left. Once they run out every answer is quick and wrong, and [`Self::finish`] fails.
    budget: Cell<usize>,
    /// What earns more steps, by its size. It is measured only if need be.
    unmeasured: Cell<Option<[Value<'a>; 2]>>,
}

impl<'a> Differ<'a> {
    pub fn new(arena: &'a Arena, inputs: [Value<'a>; 2]) -> Self {
        Self {
            arena,
            texts: Texts::default(),
            defaults: RefCell::default(),
            defaulting: RefCell::default(),
            budget: Cell::new(limits::WORK),
            unmeasured: Cell::new(Some(inputs)),
        }
    }

    /// Whether there were that many steps left.
    #[inline]
    pub fn spend(&self, steps: usize) -> bool {
        if self.budget.get() <= steps {
            let size = self.unmeasured.take().into_iter().flatten().map(size).sum::<usize>();
            self.budget.set(self.budget.get() + size * limits::WORK_PER_VALUE);
        }
        self.budget.set(self.budget.get().saturating_sub(steps));
        self.budget.get() > 0
    }

    /// Pays for a visit to a node.
    #[inline]
    pub fn visit(&self, value: Value, at: &Place) -> bool {
        // Defaults and one-or-many lists add levels to those of the input.
        let endless = at.depth > 3 * limits::DEPTH;
        self.spend(if endless { usize::MAX } else { weight(value) })
    }

    pub fn finish<T>(&self, result: T) -> Result<T> {
        let why =
            "comparing takes too many steps; give long unordered lists a field that tells elements apart";
        if self.budget.get() > 0 { Ok(result) } else { Err(limits::exceeded(why)) }
    }

    pub fn judge(&self, old: Value<'a>, new: Value<'a>, at: &Place) -> Verdict<'a> {
        if !self.visit(new, at) {
            return Verdict::Differs;
        }
        if at.has(Flags::IGNORE) {
            return Verdict::Excused(Flags::IGNORE);
        }
        let (old, new) = (self.open(old, at), self.open(new, at));
        if old.is_null() && new.is_null() {
            return Verdict::Same;
        }
        match self.absence(old, new, at) {
            Some(flag) => Verdict::Excused(flag),
            None => self.judge_present(old, new, at),
        }
    }

    /// The rule by which both values are as good as absent, or the new one's absence is no change.
    #[inline]
    fn absence(&self, old: Value<'a>, new: Value<'a>, at: &Place) -> Option<Flags> {
        if !at.has(Flags::COMPUTED | Flags::EMPTY | Flags::DEFAULT) {
            return None;
        }
        if old.is_null() {
            let withheld = at.has(Flags::WRITE_ONLY) && self.is_withheld(new);
            return if withheld { Some(Flags::WRITE_ONLY) } else { self.vacancy(new, Side::New, at) };
        }
        if at.has(Flags::COMPUTED) && (new.is_null() || self.is_empty(new, Side::New, at)) {
            return Some(Flags::COMPUTED);
        }
        if new.is_null() {
            return self.vacancy(old, Side::Old, at);
        }
        if old.is_object() && new.is_object() && !at.has(Flags::DEFAULT) {
            None
        } else if self.is_empty(new, Side::New, at) {
            self.vacancy(old, Side::Old, at)
        } else if at.has(Flags::DEFAULT) && self.is_empty(old, Side::Old, at) {
            self.vacancy(new, Side::New, at)
        } else {
            None
        }
    }

    pub fn is_withheld(&self, value: Value<'a>) -> bool {
        value.is_secret() || (value.is_object() && value.members().iter().all(|m| self.is_withheld(m.1)))
    }

    /// The rule by which a value equals an absent one.
    pub fn vacancy(&self, value: Value<'a>, side: Side, at: &Place) -> Option<Flags> {
        if self.is_empty(value, side, at) {
            return Some(Flags::EMPTY);
        }
        self.with_default(at, |default| self.stands_for(value, side, default, at))?.then_some(Flags::DEFAULT)
    }

    /// Emptiness is judged under the rules below, so an object of empty members can be empty too.
    fn is_empty(&self, value: Value<'a>, side: Side, at: &Place) -> bool {
        let like = match value.items() {
            _ if !at.has(Flags::EMPTY) => return false,
            [only] if at.has(Flags::ONE_OR_MANY) => only.data,
            _ => value.data,
        };
        let empty = match like {
            Data::String(_) => Data::String(""),
            Data::List(_) => Data::List(&[]),
            Data::Object(_) => Data::Object(&[]),
            _ => return false,
        };
        self.stands_for(value, side, empty.into(), at)
    }

    fn stands_for(&self, value: Value<'a>, side: Side, other: Value<'a>, at: &Place) -> bool {
        let (old, new) = if side == Side::Old { (value, other) } else { (other, value) };
        self.settle(self.judge_present(old, new, at), at)
    }

    pub fn with_default<T>(&self, at: &Place, body: impl FnOnce(Value<'a>) -> T) -> Option<T> {
        let (id, rule) = at.has(Flags::DEFAULT).then(|| at.rule(Flags::DEFAULT))??;
        if self.defaulting.borrow().contains(&id) {
            return None;
        }
        let read =
            || input::from_host(self.arena, self.arena.alloc_str(&rule.default)).unwrap_or(Value::NULL);
        let default = *self.defaults.borrow_mut().entry(id).or_insert_with(read);
        self.defaulting.borrow_mut().push(id);
        let result = body(self.open(default, at));
        self.defaulting.borrow_mut().pop();
        Some(result)
    }

    fn judge_present(&self, old: Value<'a>, new: Value<'a>, at: &Place) -> Verdict<'a> {
        let one = |value: Value<'a>| std::slice::from_ref(&*self.arena.alloc(value));
        let many = at.has(Flags::ONE_OR_MANY);
        match (old.data, new.data) {
            (Data::Null | Data::Unknown(_), _) | (_, Data::Null | Data::Unknown(_)) => Verdict::Differs,
            (Data::List(olds), Data::List(news)) => Verdict::Lists(olds, news),
            (Data::List(olds), _) if many => Verdict::Lists(olds, one(new)),
            (_, Data::List(news)) if many => Verdict::Lists(one(old), news),
            _ if many => Verdict::Bare(old, new),
            (Data::Object(olds), Data::Object(news)) => Verdict::Objects(olds, news),
            (Data::Opaque(a, olds), Data::Opaque(b, news))
                if a == b && self.same_opaque(a, olds, news, at) =>
            {
                Verdict::Same
            }
            (Data::List(_) | Data::Object(_) | Data::Opaque(..), _) => Verdict::Differs,
            _ if old.same_data(new) => Verdict::Same,
            _ if at.has(Flags::SPELLING) && scalar::equal(old, new, at.flags) => {
                Verdict::Excused(Flags::SPELLING)
            }
            _ => Verdict::Differs,
        }
    }

    fn same_opaque(&self, kind: Opaque, old: &'a [Member<'a>], new: &'a [Member<'a>], at: &Place) -> bool {
        let at = at.without_rules();
        let hashed = content_hash(old).is_some() && content_hash(new).is_some();
        let counts = |key: &str| match kind {
            Opaque::Asset | Opaque::Archive => (key == "hash") == hashed,
            Opaque::Reference => key == "urn" || key == "id",
            Opaque::Bytes | Opaque::Sealed => true,
        };
        !is_pending(kind, new)
            && all_members(old, new, |key, a, b| !counts(key) || self.equal(a, b, &at.child(Step::Key(key))))
    }

    pub fn equal(&self, old: Value<'a>, new: Value<'a>, at: &Place) -> bool {
        self.settle(self.judge(old, new, at), at)
    }

    pub fn settle(&self, verdict: Verdict<'a>, at: &Place) -> bool {
        match verdict {
            Verdict::Same | Verdict::Excused(_) => true,
            Verdict::Differs => false,
            Verdict::Bare(old, new) => self.equal(old, new, &at.bare()),
            Verdict::Objects(olds, news) => {
                all_members(olds, news, |key, old, new| self.equal(old, new, &at.child(Step::Key(key))))
            }
            Verdict::Lists(olds, news) => self.equal_lists(olds, news, at),
        }
    }

    /// Whether a path with one of the flags is, or for an unknown may be, filled in the value.
    pub fn holds(&self, value: Value<'a>, side: Side, flags: Flags, at: &Place) -> bool {
        if !at.reaches(flags) || !self.visit(value, at) {
            return false;
        }
        let value = self.open(value, at);
        if value.is_null() || at.has(Flags::IGNORE - flags) {
            false
        } else if at.has(flags) || value.is_unknown() {
            self.vacancy(value, side, at).is_none()
        } else if at.has(Flags::ONE_OR_MANY) && !value.is_list() {
            self.holds(value, side, flags, &at.bare())
        } else {
            value.children().any(|(step, child)| self.holds(child, side, flags, &at.child(step)))
        }
    }
}

pub(super) fn content_hash<'a>(fields: &[Member<'a>]) -> Option<&'a str> {
    field(fields, "hash")?.as_str().filter(|hash| !hash.is_empty())
}

/// A reference spells an unknown id as an empty one.
pub(super) fn is_pending(kind: Opaque, fields: &[Member]) -> bool {
    kind == Opaque::Reference && field(fields, "id").and_then(Value::as_str) == Some("")
}

/// Whether the test holds for each key of either object.
fn all_members<'a>(
    olds: &[Member<'a>],
    news: &[Member<'a>],
    mut test: impl FnMut(&'a str, Value<'a>, Value<'a>) -> bool,
) -> bool {
    let (mut in_olds, mut in_news, mut shared) = (Lookup::new(olds), Lookup::new(news), 0);
    news.iter().all(|&(key, new)| {
        let old = in_olds.get(key).inspect(|_| shared += 1);
        test(key, old.unwrap_or(Value::NULL), new)
    }) && (shared == olds.len()
        || olds.iter().all(|&(key, old)| in_news.get(key).is_some() || test(key, old, Value::NULL)))
}

fn weight(value: Value) -> usize {
    1 + value.as_str().map_or(0, |text| text.len() / 16)
}

fn size(value: Value) -> usize {
    weight(value) + value.children().map(|(_, child)| size(child)).sum::<usize>()
}
