//! Secret collections whose members are too short to be sought. A copy of the whole is still a copy.

use foldhash::HashSet;

use super::Finder;
use super::finder::{SHORTEST, SHORTEST_MEMBER};
use crate::codec::json;
use crate::value::{Data, Value};

/// Only collections of up to this many values are compared as data, which bounds the cost at each node.
const LARGEST: usize = 64;

#[derive(Clone, Default)]
pub struct Collections {
    pub hashes: HashSet<u64>,
    pub lengths: HashSet<usize>,
}

fn characters(value: Value) -> usize {
    match value.data {
        Data::String(text) => text.chars().take(SHORTEST_MEMBER).count(),
        Data::Number(number) => number.text().len(),
        _ => 0,
    }
}

impl Finder {
    pub(super) fn learn_collection(&mut self, value: Value) {
        let has_member = |shortest| {
            let unsought = |leaf| (shortest..SHORTEST_MEMBER).contains(&characters(leaf));
            value.children().any(|(_, child)| child.any(&unsought))
        };
        if !has_member(1) {
            return;
        }
        self.learn_text(&json::write(value), SHORTEST_MEMBER);
        if has_member(SHORTEST) && value.is_within(LARGEST) {
            self.collections.hashes.insert(value.data_hash());
            self.collections.lengths.insert(value.length());
        }
    }

    /// Whether a list or an object equals such a secret.
    pub fn is_collection(&self, value: Value) -> bool {
        let Collections { hashes, lengths } = &self.collections;
        !hashes.is_empty()
            && lengths.contains(&value.length())
            && value.is_within(LARGEST)
            && hashes.contains(&value.data_hash())
    }
}
