//! For each new element, the old ones that might equal it.

use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::RandomState;

use crate::diff::hash::Clues;

const END: u32 = u32::MAX;

/// Old elements, filed under clues. Each file is a linked list in the elements' order.
#[derive(Default)]
pub struct Candidates {
    by_clue: HashMap<u64, u32>,
    files: Vec<File>,
    /// An old element, and the next entry in its file.
    entries: Vec<(u32, u32)>,
    /// The files to look through for each new element, as a range of `wanted`.
    wants: Vec<Range<u32>>,
    wanted: Vec<u32>,
    round: u32,
}

struct File {
    first: u32,
    last: u32,
    length: u32,
    /// In this round, the entries before `open` are closed. Many equal elements would be quadratic without it.
    round: u32,
    open: u32,
}

#[expect(clippy::cast_possible_truncation, reason = "the number of values is limited")]
impl Candidates {
    pub fn new(olds: usize, news: usize) -> Self {
        let by_clue = HashMap::with_capacity_and_hasher(olds, RandomState::default());
        Self { by_clue, wants: vec![0..0; news], ..Self::default() }
    }

    /// Old elements must be filed in order.
    pub fn file(&mut self, old: usize, clue: u64) {
        let (entry, fresh) = (self.entries.len() as u32, self.files.len() as u32);
        let id = *self.by_clue.entry(clue).or_insert(fresh);
        if id == fresh {
            self.files.push(File { first: entry, last: entry, length: 1, round: 0, open: entry });
        } else {
            let file = &mut self.files[id as usize];
            let last = &mut self.entries[file.last as usize];
            if last.0 == old as u32 {
                return;
            }
            (last.1, file.last, file.length) = (entry, entry, file.length + 1);
        }
        self.entries.push((old as u32, END));
    }

    /// How many old elements have one of these clues.
    pub fn count(&self, clues: &Clues) -> usize {
        let files = clues.iter().filter_map(|clue| self.by_clue.get(clue));
        files.map(|&id| self.files[id as usize].length as usize).sum()
    }

    pub fn want(&mut self, new: usize, clues: &[u64]) {
        let start = self.wanted.len() as u32;
        self.wanted.extend(clues.iter().filter_map(|clue| self.by_clue.get(clue)));
        self.wants[new] = start..self.wanted.len() as u32;
    }

    /// Forgets which elements were closed.
    pub fn reopen(&mut self) {
        self.round += 1;
    }

    /// Offers a new element's candidates in turn, and returns the one that is taken.
    pub fn search(&mut self, new: usize, mut offer: impl FnMut(usize) -> Answer) -> Option<usize> {
        for want in self.wants[new].clone() {
            let file = &mut self.files[self.wanted[want as usize] as usize];
            if file.round != self.round {
                (file.round, file.open) = (self.round, file.first);
            }
            let mut entry = file.open;
            while entry != END {
                let (old, next) = self.entries[entry as usize];
                match offer(old as usize) {
                    Answer::Take => return Some(old as usize),
                    Answer::Stop => return None,
                    Answer::Close if file.open == entry => file.open = next,
                    Answer::Close | Answer::Pass => {}
                }
                entry = next;
            }
        }
        None
    }
}

pub enum Answer {
    Take,
    Pass,
    /// No element needs to be offered this one again until [`Candidates::reopen`].
    Close,
    Stop,
}
