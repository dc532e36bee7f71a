//! Pairs the elements of a list that a program rewrote with those that it was given, so that a mark follows
//! its element. Unlike a diff, it has no rules to go by, but it knows some of what the program did.
//!
//! The evidence is taken from the surest to the weakest: identity, equality, the cell that was overwritten,
//! shared members, and at last position. Time is linear in the size of the lists, but for one sort.

use std::cmp::Reverse;
use std::collections::VecDeque;

use foldhash::HashMap;

use crate::path::Step;
use crate::value::{Value, hash_of};

/// A member that more elements than this have in common tells none of them apart.
const COMMON: usize = 8;
/// What a shared member scores, split among its holders. Each count up to [`COMMON`] divides it.
const MEMBER_SCORE: usize = 840;

/// An element of the new list.
#[derive(Clone, Copy, Debug)]
pub struct Element<'a> {
    pub value: Value<'a>,
    /// The node that it is known to have been, and that node's index if it stood in a list.
    pub was: Option<(Value<'a>, Option<usize>)>,
    /// The index that it had or overwrote, if the list was edited in place.
    pub cell: Option<usize>,
}

/// How the new list came about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Built {
    /// By editing the old one, so an element without a cell is new.
    InPlace,
    Anew,
    /// Anew, and any scalar in it may have been computed from a secret.
    FromSecrets,
}

/// What is known of the secrets that the program saw.
#[derive(Clone, Copy)]
pub struct Clues<'c> {
    pub is_copy: &'c dyn Fn(Value) -> bool,
    pub was_read: &'c dyn Fn(Value) -> bool,
}

/// The old element for each new one.
pub fn pair<'a>(
    old: &[Value<'a>],
    new: &[Element<'a>],
    built: Built,
    clues: Clues,
) -> Vec<Option<Value<'a>>> {
    let mut pairing = Pairing { old, new, source: vec![None; new.len()], taken: vec![false; old.len()] };
    pairing.by_identity();
    if pairing.source.contains(&None) {
        // A secret that turns up nowhere was overwritten, even if by something that equals a neighbour.
        let secret = |old: Value| old.contains_secret();
        if built == Built::InPlace {
            pairing.by_equality(secret);
            pairing.by_cell(secret);
        }
        pairing.by_equality(|_| true);
        if built == Built::FromSecrets && pairing.loose_old().any(|index| secret(old[index])) {
            pairing.doubt_moves();
        }
        pairing.by_cell(|_| true);
        pairing.by_members();
        if built != Built::InPlace {
            pairing.by_position(clues);
        }
    }
    pairing.source.iter().map(|source| source.map(|index| old[index])).collect()
}

struct Pairing<'p, 'a> {
    old: &'p [Value<'a>],
    new: &'p [Element<'a>],
    source: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl Pairing<'_, '_> {
    fn pair(&mut self, new: usize, old: usize) {
        self.source[new] = Some(old);
        self.taken[old] = true;
    }

    fn loose_new(&self) -> Vec<usize> {
        (0..self.new.len()).filter(|&index| self.source[index].is_none()).collect()
    }

    fn loose_old(&self) -> impl Iterator<Item = usize> {
        (0..self.old.len()).filter(|&index| !self.taken[index])
    }

    fn by_identity(&mut self) {
        for (index, node) in self.new.iter().enumerate() {
            if let Some((was, Some(from))) = node.was
                && self.old.get(from).is_some_and(|old| old.is(was))
            {
                self.pair(index, from);
            }
        }
    }

    fn by_equality(&mut self, wanted: impl Fn(Value) -> bool) {
        let mut groups: HashMap<u64, (Vec<usize>, Vec<usize>)> = HashMap::default();
        for index in self.loose_old().filter(|&index| wanted(self.old[index])) {
            groups.entry(self.old[index].data_hash()).or_default().0.push(index);
        }
        for index in self.loose_new() {
            groups.entry(self.new[index].value.data_hash()).and_modify(|group| group.1.push(index));
        }
        for (mut olds, news) in groups.into_values().filter(|group| !group.1.is_empty()) {
            // Of equal elements some are gone, and nothing says that it was the secret ones.
            if olds.len() > news.len() {
                olds.sort_by_cached_key(|&index| !self.old[index].contains_secret());
                olds.truncate(news.len());
                olds.sort_unstable();
            }
            for (new, old) in news.into_iter().zip(olds) {
                if self.old[old].same_data(self.new[new].value) {
                    self.pair(new, old);
                }
            }
        }
    }

    /// A secret is gone and may have become any scalar, so one that equals an old neighbour may be new.
    fn doubt_moves(&mut self) {
        for (index, node) in self.new.iter().enumerate().filter(|(_, node)| node.was.is_none()) {
            let scalar = !node.value.is_list() && !node.value.is_object();
            self.source[index].take_if(|old| scalar && *old != index && !self.old[*old].is_secret());
        }
    }

    fn by_cell(&mut self, wanted: impl Fn(Value) -> bool) {
        for index in self.loose_new() {
            let loose = |&cell: &usize| self.taken.get(cell) == Some(&false) && wanted(self.old[cell]);
            if let Some(cell) = self.new[index].cell.filter(loose) {
                self.pair(index, cell);
            }
        }
    }

    fn by_members(&mut self) {
        let feature = |(step, child): (Step, Value)| hash_of((step, child.data_hash()));
        let mut holders: HashMap<u64, Vec<usize>> = HashMap::default();
        for index in self.loose_old() {
            self.old[index]
                .children()
                .for_each(|child| holders.entry(feature(child)).or_default().push(index));
        }
        let mut scores: HashMap<(usize, usize), usize> = HashMap::default();
        for index in self.loose_new() {
            let shared = self.new[index].value.children().filter_map(|child| holders.get(&feature(child)));
            for olds in shared.filter(|olds| olds.len() <= COMMON) {
                // The rarer a member, the more it tells.
                for &old in olds {
                    *scores.entry((index, old)).or_default() += MEMBER_SCORE / olds.len();
                }
            }
        }
        let mut ranked: Vec<_> = scores.into_iter().collect();
        ranked.sort_unstable_by_key(|&((new, old), score)| (Reverse(score), new.abs_diff(old), new, old));
        for ((new, old), _) in ranked {
            if self.source[new].is_none() && !self.taken[old] {
                self.pair(new, old);
            }
        }
    }

    /// Pairs each run of loose elements with the loose old ones that stood between the same neighbours.
    fn by_position(&mut self, clues: Clues) {
        let mut free: Vec<_> = self.taken.iter().map(|taken| !taken).collect();
        for run in self.loose_new().chunk_by(|a, b| a + 1 == *b) {
            let mut claim = |index: &usize| free.get_mut(*index).is_some_and(std::mem::take);
            let start =
                run[0].checked_sub(1).and_then(|previous| self.source[previous]).map_or(0, |old| old + 1);
            let mut gap: VecDeque<_> = (start..self.old.len()).take_while(&mut claim).collect();
            if gap.is_empty() {
                let end =
                    self.source.get(run[run.len() - 1] + 1).copied().flatten().unwrap_or(self.old.len());
                (0..end).rev().take_while(&mut claim).for_each(|index| gap.push_front(index));
            }
            self.fill(run, gap.make_contiguous(), clues);
        }
    }

    fn fill(&mut self, run: &[usize], gap: &[usize], clues: Clues) {
        let holds_copy = |&new: &usize| self.new[new].value.any(&|node| (clues.is_copy)(node));
        let secrets: Vec<_> = gap.iter().copied().filter(|&old| self.old[old].contains_secret()).collect();
        let copied: Vec<_> = run.iter().map(|new| !secrets.is_empty() && holds_copy(new)).collect();
        let accounted_for = copied.iter().filter(|copied| **copied).count() >= secrets.len();
        let read = secrets
            .iter()
            .find(|&&old| self.old[old].any(&|node| node.is_secret() && (clues.was_read)(node)));
        // A secret was read and is gone, and position cannot say which new element it became.
        let suspect = read.copied().filter(|_| !accounted_for && run.len() != gap.len());

        for (offset, &new) in run.iter().enumerate() {
            let twin = gap.get(offset).copied();
            let secret_twin = twin.filter(|old| secrets.binary_search(old).is_ok());
            let source = match secret_twin {
                Some(_) if accounted_for && !copied[offset] => None,
                _ => secret_twin.or(suspect).or(twin),
            };
            if let Some(old) = source {
                self.pair(new, old);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codec::json;
    use crate::value::Arena;

    const NO_CLUES: Clues = Clues { is_copy: &|_| false, was_read: &|_| false };

    /// For each new element, whether it is paired with the old one at `secret`.
    fn takes_mark(old: &str, secret: usize, new: &str, clues: Clues) -> Vec<bool> {
        let arena = &Arena::new();
        let mut old = json::read(arena, old).unwrap().items().to_vec();
        old[secret] = old[secret].marked();
        let new = json::read(arena, new).unwrap();
        let new: Vec<_> = new.items().iter().map(|&value| Element { value, was: None, cell: None }).collect();
        pair(&old, &new, Built::Anew, clues).iter().map(|old| old.is_some_and(Value::is_secret)).collect()
    }

    #[test]
    fn an_equal_element_is_followed_wherever_it_goes() {
        assert_eq!(takes_mark("[1, 2, 3]", 0, "[3, 2, 1]", NO_CLUES), [false, false, true]);
    }

    #[test]
    fn of_equal_elements_the_secret_one_survives() {
        assert_eq!(takes_mark("[7, 7]", 1, "[7]", NO_CLUES), [true]);
    }

    #[test]
    fn a_rare_member_outweighs_position() {
        let (old, new) = (r#"[{"n":"a","v":1}, {"n":"b","v":2}]"#, r#"[{"n":"b","v":0}, {"n":"a","v":0}]"#);
        assert_eq!(takes_mark(old, 0, new, NO_CLUES), [false, true]);
    }

    #[test]
    fn a_secret_that_was_read_may_have_become_any_element_of_its_gap() {
        let read = Clues { was_read: &|_| true, ..NO_CLUES };
        assert_eq!(takes_mark("[1, 2, 3]", 1, "[1, 8, 9, 3]", NO_CLUES), [false, true, false, false]);
        assert_eq!(takes_mark("[1, 2, 3]", 1, "[1, 8, 9, 3]", read), [false, true, true, false]);
    }
}
