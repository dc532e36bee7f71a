//! A finder together with the arena in which it marks values.

use std::ops::{Deref, DerefMut};

use super::{Finder, redact_keys};
use crate::value::{Arena, Value};

pub struct Copies<'a> {
    arena: &'a Arena,
    finder: Finder,
}

impl Deref for Copies<'_> {
    type Target = Finder;

    fn deref(&self) -> &Finder {
        &self.finder
    }
}

impl DerefMut for Copies<'_> {
    fn deref_mut(&mut self) -> &mut Finder {
        &mut self.finder
    }
}

impl<'a> Copies<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Self { arena, finder: Finder::new() }
    }

    pub fn of(arena: &'a Arena, values: impl IntoIterator<Item = Value<'a>>) -> Self {
        Self { arena, finder: Finder::of(values) }
    }

    pub fn learn_with_parts(&mut self, value: Value) {
        self.finder.learn(value);
    }

    pub fn mark(&self, value: Value<'a>) -> Value<'a> {
        self.finder.mark(self.arena, value)
    }

    pub fn scrub_pieces(&self, text: &str) -> String {
        self.finder.scrub_message(text)
    }

    pub fn scrub_keys(&self, object: Value<'a>) -> Value<'a> {
        redact_keys(self.arena, &self.finder, object)
    }
}
