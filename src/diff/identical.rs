//! Values with the same data and marks, and no unknown. No rule has anything to say about them, and most
//! of any two inputs is like that, so this is the hot path.

use super::Differ;
use super::judge::is_pending;
use crate::value::{Data, Lookup, Member, Value, combine, hash_of};

impl Differ<'_> {
    /// Calls back with each container of `new` on the way to the first difference, by its [`address`].
    pub fn identical(&self, old: &Value, new: &Value, differs: &mut impl FnMut(*const ())) -> bool {
        !self.texts.hold_unknown.get() && same(old, new, differs)
    }
}

pub(super) fn address(container: &Value) -> Option<*const ()> {
    match container.data {
        Data::List(items) => Some(items.as_ptr().cast()),
        Data::Object(members) => Some(members.as_ptr().cast()),
        _ => None,
    }
}

/// Identical values hash alike.
pub(super) fn hash(value: &Value) -> u64 {
    let data = match value.data {
        Data::List(items) => items.iter().fold(0, |sum, item| hash_of((sum, hash(item)))),
        Data::Object(members) => combine(members.iter().map(|(key, value)| hash_of((key, hash(value))))),
        _ => value.data_hash(),
    };
    data ^ u64::from(value.is_secret())
}

#[inline]
fn same(old: &Value, new: &Value, differs: &mut impl FnMut(*const ())) -> bool {
    old.is_secret() == new.is_secret()
        && match (&old.data, &new.data) {
            (Data::String(a), Data::String(b)) => a == b,
            _ => same_other(old, new, differs),
        }
}

fn same_other(old: &Value, new: &Value, differs: &mut impl FnMut(*const ())) -> bool {
    let same = match (old.data, new.data) {
        (Data::Object(a), Data::Object(b)) => same_members(a, b, differs),
        (Data::List(a), Data::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b, differs))
        }
        (Data::Opaque(_, a), Data::Opaque(kind, b)) => !is_pending(kind, b) && same_members(a, b, differs),
        (Data::Number(a), Data::Number(b)) => a.equals(b),
        (Data::Unknown(_), _) => false,
        _ => old.same_data(*new),
    };
    if !same {
        address(new).into_iter().for_each(differs);
    }
    same
}

fn same_members(olds: &[Member], news: &[Member], differs: &mut impl FnMut(*const ())) -> bool {
    if olds.len() != news.len() {
        return false;
    }
    for (index, (old, new)) in olds.iter().zip(news).enumerate() {
        if old.0 != new.0 {
            let mut rest = Lookup::new(&olds[index..]);
            return news[index..]
                .iter()
                .all(|new| rest.get(new.0).is_some_and(|old| same(&old, &new.1, differs)));
        } else if !same(&old.1, &new.1, differs) {
            return false;
        }
    }
    true
}
