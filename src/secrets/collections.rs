//! Secret collections whose members are too short to be sought. A copy of the whole is still a copy.

use foldhash::{HashMap, HashSet};

use super::commonplace::is_commonplace;
use super::origin::{SHORTEST, SHORTEST_SWEPT_IN};
use crate::value::{Data, Value};

/// Only collections of up to this many values are compared as data, which bounds the cost at each node.
const LARGEST: usize = 64;

#[derive(Clone, Default)]
pub struct Collections {
    /// The source of each, by the hash of its data.
    sources: HashMap<u64, usize>,
    lengths: HashSet<usize>,
}

/// Whether a collection has a leaf of at least so many characters that is not sought only because it is short.
fn has_short_member(value: Value, fewest: usize, is_public: &dyn Fn(&str) -> bool) -> bool {
    let is_short = |text: &str| {
        (fewest..SHORTEST_SWEPT_IN).contains(&text.chars().take(SHORTEST_SWEPT_IN).count())
            && !is_commonplace(text)
            && !is_public(text)
    };
    let is_short_leaf = |leaf: Value| match leaf.data {
        Data::String(text) => is_short(text),
        // Numbers under a thousand are counts and ports.
        Data::Number(number) => number.text().len() >= SHORTEST && is_short(&number.text()),
        _ => false,
    };
    value.children().any(|(_, child)| child.any(&is_short_leaf))
}

/// Whether a secret collection tells more than its sought members do.
pub fn is_telling(value: Value, public: &HashSet<Box<str>>) -> bool {
    has_short_member(value, 1, &|text| public.contains(text))
}

impl Collections {
    pub fn is_empty(&self) -> bool {
        self.sources.is_empty()
    }

    /// Seeks collections that equal this one, unless it is large or its members are tiny.
    pub fn insert(&mut self, value: Value, source: usize) {
        if value.is_within(LARGEST) && has_short_member(value, SHORTEST, &|_| false) {
            self.sources.entry(value.data_hash()).or_insert(source);
            self.lengths.insert(value.length());
        }
    }

    /// Adds those of another finder, whose sources now start at `first_source`.
    pub fn merge(&mut self, other: &Self, first_source: usize) {
        for (&hash, source) in &other.sources {
            self.sources.entry(hash).or_insert(first_source + source);
        }
        self.lengths.extend(&other.lengths);
    }

    /// The source of the secret collection that a value equals.
    pub fn source_of(&self, value: Value) -> Option<usize> {
        let may_equal =
            !self.is_empty() && self.lengths.contains(&value.length()) && value.is_within(LARGEST);
        may_equal.then(|| self.sources.get(&value.data_hash()).copied())?
    }
}
