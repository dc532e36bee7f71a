//! Carries marks to the same keys and indices.

use crate::path::Step;
use crate::value::{Arena, Lookup, Value};

/// The value with the marks that another has in the same places. Where their shapes part, a secret in the
/// other marks nothing.
pub fn by_position<'a>(arena: &'a Arena, value: Value<'a>, other: Value<'a>) -> Value<'a> {
    if value.is_secret() || other.is_secret() {
        return value.marked();
    }
    let mut members = Lookup::new(other.members());
    value.map(arena, |step, child| {
        let twin = match step {
            Step::Key(key) => members.get(key),
            Step::Index(index) => other.items().get(index).copied(),
        };
        twin.map_or(child, |twin| by_position(arena, child, twin))
    })
}
