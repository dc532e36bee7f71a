//! Carries marks to equal data, wherever it stands.

use foldhash::HashSet;

use crate::value::marks::is_hidden;
use crate::value::{Arena, Value};

/// The value with each node marked that equals a secret of another. If one of those secrets is nowhere in it,
/// it may have become any part, so the whole is marked.
pub(in crate::diff) fn by_value<'a>(arena: &'a Arena, value: Value<'a>, other: Value<'a>) -> Value<'a> {
    let (mut secrets, mut found) = (HashSet::default(), HashSet::default());
    gather(other, &mut secrets);
    if secrets.is_empty() {
        return value;
    }
    let marked = mark(arena, value, &secrets, &mut found);
    marked.marked_if(found.len() < secrets.len())
}

fn gather(value: Value, secrets: &mut HashSet<u64>) {
    if is_hidden(value) {
        secrets.insert(value.data_hash());
    } else {
        value.children().for_each(|(_, child)| gather(child, secrets));
    }
}

fn mark<'a>(
    arena: &'a Arena,
    value: Value<'a>,
    secrets: &HashSet<u64>,
    found: &mut HashSet<u64>,
) -> Value<'a> {
    match secrets.get(&value.data_hash()) {
        Some(&hash) => {
            found.insert(hash);
            value.marked()
        }
        None => value.map(arena, |_, child| mark(arena, child, secrets, found)),
    }
}
