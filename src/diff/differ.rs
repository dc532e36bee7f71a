//! The state of one comparison: its caches, its budget of steps, and its first failure.

use std::cell::{Cell, RefCell};

use foldhash::HashMap;

use super::rewrite::Rewrites;
use super::texts::Texts;
use crate::error::Result;
use crate::limits;
use crate::rules::{Entry, RulesAt};
use crate::value::{Arena, Value};

/// Bytes of text that cost as much as one value.
const BYTES_PER_STEP: usize = 16;
/// Defaults and one-or-many lists add levels to those of the input.
const DEEPEST: usize = 3 * limits::DEPTH;

pub(super) struct Differ<'a> {
    pub arena: &'a Arena,
    pub texts: Texts<'a>,
    pub rewrites: Rewrites<'a>,
    pub defaults: RefCell<HashMap<*const Entry, Value<'a>>>,
    /// The rules whose defaults are being looked into. Under `**` they would apply to themselves for ever.
    pub defaulting: RefCell<Vec<*const Entry>>,
    /// Steps left. Once they run out every answer is quick and wrong, and [`Self::finish`] fails.
    budget: Cell<usize>,
    /// What earns more steps, by its size. It is measured only if need be.
    unmeasured: Cell<&'a [Value<'a>]>,
}

impl<'a> Differ<'a> {
    pub fn new(arena: &'a Arena, inputs: &[Value<'a>]) -> Self {
        Self {
            arena,
            texts: Texts::default(),
            rewrites: Rewrites::default(),
            defaults: RefCell::default(),
            defaulting: RefCell::default(),
            budget: Cell::new(limits::WORK),
            unmeasured: Cell::new(arena.alloc_slice_copy(inputs)),
        }
    }

    /// Whether there were that many steps left.
    #[inline]
    pub fn spend(&self, steps: usize) -> bool {
        if self.budget.get() <= steps {
            let size = self.unmeasured.take().iter().copied().map(size).sum::<usize>();
            self.budget.set(self.budget.get() + size * limits::WORK_PER_VALUE);
        }
        self.budget.set(self.budget.get().saturating_sub(steps));
        self.budget.get() > 0
    }

    /// Pays for a visit to a node.
    #[inline]
    pub fn visit(&self, value: Value, at: &RulesAt) -> bool {
        self.spend(if at.depth > DEEPEST { usize::MAX } else { weight(value) + at.aliases_to_try() })
    }

    /// The result, unless it rests on answers that were given after a failure.
    pub fn finish<T>(&self, result: T) -> Result<T> {
        self.normalize_failure()?;
        let why =
            "comparing takes too many steps; give long unordered lists a field that tells elements apart";
        if self.budget.get() > 0 { Ok(result) } else { Err(limits::exceeded(why)) }
    }
}

fn weight(value: Value) -> usize {
    1 + value.as_str().map_or(0, |text| text.len() / BYTES_PER_STEP)
}

pub(super) fn size(value: Value) -> usize {
    weight(value) + value.children().map(|(_, child)| size(child)).sum::<usize>()
}
