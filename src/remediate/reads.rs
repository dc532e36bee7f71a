//! What the secrets that a policy read say about the values that it returned.
//!
//! JavaScript cannot follow a scalar, so a new value that equals one of them is taken to have been moved,
//! however short it is. Values are known by their hashes: a collision can only add a mark.

use foldhash::HashSet;

use super::edit::Trail;
use crate::path::is_identifier;
use crate::secrets::{Finder, is_ordinary_word};
use crate::value::{Data, Value, hash_of};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum How {
    ByName,
    /// Along with its siblings, as a spread reads.
    InBulk,
    /// The policy had put it in a secret slot, or marked it, and read it back.
    Added,
    /// No secret: the policy had put it there through `unsecret`, and read it back.
    Exempted,
}

pub struct Read<'a> {
    pub value: Value<'a>,
    /// None in a list.
    pub key: Option<&'a str>,
    pub how: How,
    /// Where it stood, if it is of the original.
    pub trail: Option<&'a Trail<'a>>,
}

#[derive(Default)]
pub struct Reads {
    all: HashSet<u64>,
    by_name: HashSet<u64>,
    /// Booleans and empty values are everywhere, so they count only under the key that they had.
    common: HashSet<u64>,
    added: HashSet<u64>,
    exempted: HashSet<u64>,
    /// Of the collections that were read, which spares hashing all the others.
    lengths: HashSet<usize>,
}

fn keyed(key: Option<&str>, value: Value) -> u64 {
    hash_of((key, value.data_hash()))
}

impl Reads {
    pub fn new(reads: &[Read]) -> Self {
        let mut known = Self::default();
        for &Read { value, key, how, .. } in reads {
            known.lengths.insert(value.length());
            if how == How::Exempted {
                known.exempted.insert(keyed(key, value));
                continue;
            }
            if how == How::Added {
                known.added.insert(keyed(key, value));
            }
            let common = match value.data {
                Data::Null | Data::Unknown(_) => continue,
                Data::Bool(_) => true,
                Data::String("") | Data::List([]) | Data::Object([]) => how == How::InBulk,
                _ => false,
            };
            if !common {
                let hash = value.data_hash();
                known.all.insert(hash);
                known.by_name.extend((how != How::InBulk).then_some(hash));
            } else if key.is_some() && value.is_secret() {
                known.common.insert(keyed(key, value));
            }
        }
        known
    }

    fn among(&self, set: &HashSet<u64>, value: Value, hash: impl FnOnce() -> u64) -> bool {
        !set.is_empty() && self.lengths.contains(&value.length()) && set.contains(&hash())
    }

    pub fn hold(&self, value: Value) -> bool {
        self.among(&self.all, value, || value.data_hash())
    }

    pub fn hold_by_name(&self, value: Value) -> bool {
        self.among(&self.by_name, value, || value.data_hash())
    }

    /// Whether a new value under this key is a secret that was moved.
    pub fn moved(&self, key: Option<&str>, value: Value) -> bool {
        self.hold(value) || self.among(&self.common, value, || keyed(key, value))
    }

    /// Whether the policy itself made this value secret under this key.
    pub fn added(&self, key: Option<&str>, value: Value) -> bool {
        self.among(&self.added, value, || keyed(key, value))
    }

    /// Whether the policy declared this value under this key to be no copy.
    pub fn exempted(&self, key: Option<&str>, value: Value) -> bool {
        self.among(&self.exempted, value, || keyed(key, value))
    }

    /// Whether the policy marked or exempted anything that it then read back.
    pub fn hold_declarations(&self) -> bool {
        !self.added.is_empty() || !self.exempted.is_empty()
    }

    /// Whether a new key gives a secret away. Beside the secret `admin`, `adminTeam` is chance unless the
    /// policy asked for that secret.
    pub fn in_key(&self, finder: &Finder, key: &str) -> bool {
        let telling = |text: &str| !is_ordinary_word(text) || self.hold_by_name(text.into());
        self.hold_by_name(key.into()) || finder.find(key).into_iter().any(|span| telling(&key[span]))
    }

    /// The same for a resource's own properties. Their names are the provider's, and cannot be marked, so a
    /// weak secret such as `password` never counts in one.
    pub fn in_name(&self, finder: &Finder, name: &str) -> bool {
        let spans = finder.find(name);
        let ordinary = is_identifier(name) && spans.iter().all(|span| is_ordinary_word(&name[span.clone()]));
        !ordinary && self.in_key(finder, name)
    }
}
