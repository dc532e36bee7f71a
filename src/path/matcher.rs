//! Matches a path against many patterns at once, a step at a time.
//!
//! The patterns form a trie, and a [`Cursor`] is the set of nodes that the path so far can stand at. A step
//! visits each node at most once, so `**` never backtracks.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Pattern, Segment, Step};

#[derive(Clone, Debug, Default)]
struct State {
    keys: HashMap<String, u32>,
    /// By their length, so that a step tries each length once.
    prefixes: BTreeMap<usize, HashMap<String, u32>>,
    indices: HashMap<usize, u32>,
    any: Option<u32>,
    deep: Option<u32>,
    /// Reached through `**`, so it outlives any step.
    loops: bool,
    /// The patterns that end here.
    ends: Vec<usize>,
    /// The flags of the patterns that can match deeper than here.
    below: u32,
}

#[derive(Clone, Debug)]
pub struct Matcher {
    nodes: Vec<State>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cursor(SmallVec<[u32; 4]>);

impl Cursor {
    /// No pattern matches here or below.
    pub fn is_dead(&self) -> bool {
        self.0.is_empty()
    }

    /// A cursor that stands in both places.
    pub fn union(mut self, other: &Self) -> Self {
        self.0.extend_from_slice(&other.0);
        self.deduplicated()
    }

    fn deduplicated(mut self) -> Self {
        if self.0.len() > 1 {
            self.0.sort_unstable();
            self.0.dedup();
        }
        self
    }
}

impl Matcher {
    /// Patterns are known by their position. Each comes with bits of the caller's, for [`Self::flags_below`].
    pub fn new<'p>(patterns: impl IntoIterator<Item = (&'p Pattern, u32)>) -> Self {
        let mut nodes = vec![State::default()];
        for (id, (pattern, flags)) in patterns.into_iter().enumerate() {
            let mut at = 0;
            for segment in &pattern.0 {
                let fresh = u32::try_from(nodes.len()).expect("patterns are limited in number and length");
                let node = &mut nodes[at];
                node.below |= flags;
                at = *match segment {
                    Segment::Key(key) => node.keys.entry(key.clone()).or_insert(fresh),
                    Segment::Index(index) => node.indices.entry(*index).or_insert(fresh),
                    Segment::Prefix(start) => {
                        node.prefixes.entry(start.len()).or_default().entry(start.clone()).or_insert(fresh)
                    }
                    Segment::Any => node.any.get_or_insert(fresh),
                    Segment::Deep => node.deep.get_or_insert(fresh),
                } as usize;
                if at == nodes.len() {
                    nodes.push(State { loops: *segment == Segment::Deep, ..State::default() });
                }
            }
            let node = &mut nodes[at];
            node.ends.push(id);
            if node.loops {
                node.below |= flags;
            }
        }
        Self { nodes }
    }

    pub fn root(&self) -> Cursor {
        let mut cursor = Cursor::default();
        self.enter(&mut cursor, 0);
        cursor
    }

    pub fn step(&self, from: &Cursor, step: Step) -> Cursor {
        let mut next = Cursor::default();
        for &id in &from.0 {
            let node = &self.nodes[id as usize];
            let named = match step {
                Step::Key(key) => node.keys.get(key),
                Step::Index(index) => node.indices.get(&index),
            };
            for target in [named.copied(), node.any, node.loops.then_some(id)].into_iter().flatten() {
                self.enter(&mut next, target);
            }
            if let Some(key) = step.key().filter(|_| !node.prefixes.is_empty()) {
                let starts = node.prefixes.range(..=key.len());
                let targets = starts.filter_map(|(&length, starts)| starts.get(key.get(..length)?));
                targets.for_each(|&target| self.enter(&mut next, target));
            }
        }
        next.deduplicated()
    }

    /// Follows only the patterns that spell out this key or its start, once both are folded.
    pub fn step_folded(&self, from: &Cursor, key: &str, fold: fn(&str) -> Cow<'_, str>) -> Cursor {
        let (key, mut next) = (&*fold(key), Cursor::default());
        for node in from.0.iter().map(|&id| &self.nodes[id as usize]) {
            let starts = node.prefixes.values().flatten().filter(|start| key.starts_with(&*fold(start.0)));
            for (_, &target) in node.keys.iter().filter(|name| fold(name.0) == key).chain(starts) {
                self.enter(&mut next, target);
            }
        }
        next.deduplicated()
    }

    /// The patterns that match exactly here.
    pub fn matches<'m>(&'m self, at: &'m Cursor) -> impl Iterator<Item = usize> + 'm {
        at.0.iter().flat_map(|&id| self.nodes[id as usize].ends.iter().copied())
    }

    /// The flags of every pattern that could match some longer path.
    pub fn flags_below(&self, at: &Cursor) -> u32 {
        at.0.iter().fold(0, |flags, &id| flags | self.nodes[id as usize].below)
    }

    fn enter(&self, cursor: &mut Cursor, id: u32) {
        cursor.0.extend(std::iter::successors(Some(id), |&id| self.nodes[id as usize].deep));
    }
}
