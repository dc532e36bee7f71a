//! Finds any of a set of byte strings in a text.
//!
//! An Aho-Corasick automaton would do, but a request brings new secrets and little text to search, and
//! building one costs more than all the rest (`bench/finder.rs`). Here a secret costs a few hash insertions.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

/// A secret is filed under the longest of these prefixes that it has.
const PREFIXES: [usize; 3] = [32, 8, 4];

#[derive(Clone, Default)]
pub struct Index {
    secrets: HashSet<Box<[u8]>>,
    /// The lengths of the secrets under each prefix, in order.
    lengths: HashMap<Box<[u8]>, SmallVec<[usize; 2]>>,
    /// A Bloom filter of each secret's first four bytes, and of its last four with its length.
    filter: Vec<u64>,
    shortest: Option<usize>,
    has_space: bool,
}

/// The search has used up its budget of work.
pub struct Spent;

pub fn spend(budget: &mut usize, work: usize) -> Result<(), Spent> {
    *budget = budget.checked_sub(work).ok_or(Spent)?;
    Ok(())
}

fn head(bytes: &[u8]) -> u64 {
    bytes.first_chunk().map_or(0, |word| u32::from_le_bytes(*word).into())
}

fn tail(bytes: &[u8]) -> u64 {
    bytes.last_chunk().map_or(0, |word| u32::from_le_bytes(*word).into()) | (bytes.len() as u64) << 32
}

fn bit(words: usize, key: u64) -> (usize, u64) {
    let hash = (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 34) as usize;
    ((hash >> 6) & (words - 1), 1 << (hash & 63))
}

impl Index {
    pub fn count(&self) -> usize {
        self.secrets.len()
    }

    pub fn shortest(&self) -> usize {
        self.shortest.unwrap_or(usize::MAX)
    }

    pub fn has_space(&self) -> bool {
        self.has_space
    }

    pub fn secrets(&self) -> impl Iterator<Item = &[u8]> {
        self.secrets.iter().map(|secret| &**secret)
    }

    /// Adds a secret of four bytes or more.
    pub fn insert(&mut self, secret: &[u8]) {
        let Some(prefix) = PREFIXES.iter().find_map(|&length| secret.get(..length)) else { return };
        if !self.secrets.insert(secret.into()) {
            return;
        }
        let lengths = self.lengths.entry(prefix.into()).or_default();
        if let Err(place) = lengths.binary_search(&secret.len()) {
            lengths.insert(place, secret.len());
        }
        self.shortest = Some(self.shortest().min(secret.len()));
        self.has_space |= secret.contains(&b' ');

        let admit = |filter: &mut [u64], secret: &[u8]| {
            for (word, mask) in [head(secret), tail(secret)].map(|key| bit(filter.len(), key)) {
                filter[word] |= mask;
            }
        };
        if self.secrets.len() > self.filter.len() {
            self.filter = vec![0; (self.filter.len() * 4).max(64)];
            self.secrets.iter().for_each(|secret| admit(&mut self.filter, secret));
        } else {
            admit(&mut self.filter, secret);
        }
    }

    fn admits(&self, key: u64) -> bool {
        let (word, mask) = bit(self.filter.len(), key);
        self.filter[word] & mask != 0
    }

    /// Adds the longest match at each position of the text.
    pub fn search(
        &self,
        text: &[u8],
        budget: &mut usize,
        spans: &mut Vec<Range<usize>>,
    ) -> Result<(), Spent> {
        let Some(last) = text.len().checked_sub(self.shortest()) else { return Ok(()) };
        for (start, window) in text[..last + 4].windows(4).enumerate() {
            if self.admits(head(window))
                && let Some(length) = self.longest_at(&text[start..], budget)?
            {
                match spans.last_mut() {
                    Some(open) if open.contains(&start) => open.end = open.end.max(start + length),
                    _ => spans.push(start..start + length),
                }
            }
        }
        Ok(())
    }

    fn longest_at(&self, text: &[u8], budget: &mut usize) -> Result<Option<usize>, Spent> {
        for lengths in PREFIXES.iter().filter_map(|&length| self.lengths.get(text.get(..length)?)) {
            for &length in lengths[..lengths.partition_point(|&length| length <= text.len())].iter().rev() {
                let candidate = &text[..length];
                let likely = self.admits(tail(candidate));
                spend(budget, if likely { 1 + length / 16 } else { 1 })?;
                if likely && self.secrets.contains(candidate) {
                    return Ok(Some(length));
                }
            }
        }
        Ok(None)
    }
}
