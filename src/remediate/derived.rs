//! Compares what a policy returned with what it returned when its secrets were decoys.

use crate::value::{Lookup, Value};

/// Whether the two have the same keys and lengths throughout, so that each leaf has a twin.
pub fn same_shape(real: Value, decoy: Value) -> bool {
    all_twins(real, decoy, &|real, decoy| real.is(decoy).then_some(true))
}

/// Whether each leaf that differs is marked in `real`, or is inside what is.
pub fn differs_only_in_secrets(real: Value, decoy: Value) -> bool {
    all_twins(real, decoy, &|real, decoy| {
        if real.is_secret() { Some(true) } else { (real.length() == 0).then(|| real.same_data(decoy)) }
    })
}

/// Walks two values of one shape. `verdict` answers for a pair of nodes, or leaves it to their children.
fn all_twins(real: Value, decoy: Value, verdict: &impl Fn(Value, Value) -> Option<bool>) -> bool {
    verdict(real, decoy).unwrap_or_else(|| {
        let mut members = Lookup::new(decoy.members());
        (real.is_list(), real.is_object(), real.length())
            == (decoy.is_list(), decoy.is_object(), decoy.length())
            && real.items().iter().zip(decoy.items()).all(|(a, b)| all_twins(*a, *b, verdict))
            && real
                .members()
                .iter()
                .all(|(key, a)| members.get(key).is_some_and(|b| all_twins(*a, b, verdict)))
    })
}

/// Whether one run made a key where the other made another, as when a key is a secret's hash.
pub fn has_other_keys<'k>(real: Value, decoy: Value, mut new_keys: impl Iterator<Item = &'k str>) -> bool {
    let (mut reals, mut decoys) = (Lookup::new(real.members()), Lookup::new(decoy.members()));
    new_keys.any(|key| decoys.get(key).is_none()) && decoy.members().iter().any(|m| reals.get(m.0).is_none())
}
