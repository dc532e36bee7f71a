//! Identity, equality and hashing, without rules.

use std::hash::{BuildHasher, Hash};
use std::ptr;

use foldhash::quality::FixedState;

use super::{Data, Lookup, Member, Value};

pub fn hash_of(value: impl Hash) -> u64 {
    FixedState::with_seed(0).hash_one(value)
}

/// Hashes a collection whose order means nothing.
pub fn combine(hashes: impl IntoIterator<Item = u64>) -> u64 {
    hashes.into_iter().fold(0, |sum, hash| sum.wrapping_add(hash_of(hash)))
}

impl Value<'_> {
    /// Whether the two are the very same node with the very same marks. Takes constant time.
    #[inline]
    pub fn is(self, other: Value) -> bool {
        ptr::addr_eq(self.marks, other.marks) && self.shares_data(other)
    }

    #[inline]
    fn shares_data(self, other: Value) -> bool {
        fn same<A, B>(a: &[A], b: &[B]) -> bool {
            a.len() == b.len() && (a.is_empty() || ptr::addr_eq(a, b))
        }
        match (self.data, other.data) {
            (Data::Null, Data::Null) => true,
            (Data::Bool(a), Data::Bool(b)) => a == b,
            (Data::Number(a), Data::Number(b)) => a.is(b),
            (Data::String(a), Data::String(b)) | (Data::Unknown(a), Data::Unknown(b)) => {
                same(a.as_bytes(), b.as_bytes())
            }
            (Data::List(a), Data::List(b)) => same(a, b),
            (Data::Object(a), Data::Object(b)) | (Data::Opaque(_, a), Data::Opaque(_, b)) => same(a, b),
            _ => false,
        }
    }

    /// Whether the data is the same, whatever the marks and the order of keys. Here an unknown equals any
    /// other: this asks "was it left alone?", where a diff asks "will it be the same?".
    pub fn same_data(self, other: Value) -> bool {
        self.shares_data(other)
            || match (self.data, other.data) {
                (Data::Number(a), Data::Number(b)) => a.equals(b),
                (Data::String(a), Data::String(b)) => a == b,
                (Data::Unknown(_), Data::Unknown(_)) => true,
                (Data::List(a), Data::List(b)) => {
                    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.same_data(*b))
                }
                (Data::Object(a), Data::Object(b)) | (Data::Opaque(_, a), Data::Opaque(_, b)) => {
                    same_members(a, b)
                }
                _ => false,
            }
    }

    /// A hash that agrees with [`Self::same_data`].
    pub fn data_hash(self) -> u64 {
        match self.data {
            Data::Null => 1,
            Data::Unknown(_) => 2,
            Data::Bool(flag) => 3 + u64::from(flag),
            Data::Number(number) => number.hash(),
            Data::String(text) => hash_of(text),
            Data::List(items) => items.iter().fold(5, |hash, item| hash_of((hash, item.data_hash()))),
            Data::Object(members) | Data::Opaque(_, members) => {
                combine(members.iter().map(|(key, value)| hash_of((key, value.data_hash()))))
            }
        }
    }
}

fn same_members(a: &[Member], b: &[Member]) -> bool {
    let mut others = Lookup::new(b);
    a.len() == b.len() && a.iter().all(|(key, value)| others.get(key).is_some_and(|b| value.same_data(b)))
}
