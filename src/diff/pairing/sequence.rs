//! Pairs two sequences in order, for display.

use std::hash::Hash;

use similar::{Algorithm, DiffTag};

/// One element of an edit script, by its index in the old sequence, the new one, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Keep(usize, usize),
    Delete(usize),
    Add(usize),
}

/// A short script from one sequence to the other; between kept elements, deletions come first.
///
/// The search is Myers', bounded by work and not by a clock, so the result is always the same.
pub fn edits<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<Edit> {
    let mut script = Vec::with_capacity(old.len().max(new.len()));
    for operation in similar::capture_diff_slices(Algorithm::Myers, old, new) {
        match operation.as_tag_tuple() {
            (DiffTag::Equal, olds, news) => script.extend(olds.zip(news).map(|(a, b)| Edit::Keep(a, b))),
            (_, olds, news) => script.extend(olds.map(Edit::Delete).chain(news.map(Edit::Add))),
        }
    }
    script
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deletions_come_before_additions() {
        use Edit::{Add, Delete, Keep};
        assert_eq!(edits(&["a", "b", "c"], &["a", "x", "c"]), [Keep(0, 0), Delete(1), Add(1), Keep(2, 2)]);
    }
}
