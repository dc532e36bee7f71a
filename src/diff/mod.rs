//! The one diff: two values, compared under rules.
//!
//! [`Differ::judge`] decides a single pair of nodes. Equality, the report and [`align`] are three
//! recursions over its verdicts, so they cannot disagree. Hashes only propose which elements to try.

mod align;
mod carry;
mod conflicts;
mod duration;
mod hash;
mod identical;
mod judge;
pub mod pairing;
mod place;
mod report;
mod rules;
mod scalar;
mod secrets;
pub mod suggest;

pub use align::align;
pub use carry::carry;
pub use report::diff;
pub use rules::Rules;

use crate::path::Step;
use crate::value::{Arena, Value};
use judge::Differ;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Add,
    Delete,
    Update,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Add => "add",
            Self::Delete => "delete",
            Self::Update => "update",
        }
    }
}

/// Where something was found. It stops at a secret, and goes on inside JSON text.
#[derive(Clone, Default)]
pub struct Location<'a> {
    /// Not for print: a key may be a copy of a secret.
    pub steps: Vec<Step<'a>>,
    /// The printed path, without such copies.
    pub path: String,
    /// How many steps come before the first such copy.
    pub public: usize,
}

pub struct Change<'a> {
    pub kind: Kind,
    pub at: Location<'a>,
    pub replace: bool,
    /// Whether `before` and `after` are secret as a whole.
    pub secret: bool,
    pub before: Option<Value<'a>>,
    pub after: Option<Value<'a>>,
}

pub struct Suppressed<'a> {
    pub at: Location<'a>,
    /// The pattern, as it was written.
    pub rule: &'a str,
    /// Hidden by `ignore`: a real difference, where other rules hide two spellings of one thing.
    pub ignored: bool,
}

/// Members come in the order of their keys; a list's deleted elements come after its others.
#[derive(Default)]
pub struct Diff<'a> {
    pub changes: Vec<Change<'a>>,
    pub remarked: Vec<Location<'a>>,
    pub suppressed: Vec<Suppressed<'a>>,
}

impl<'a> Diff<'a> {
    pub fn changed(&self) -> bool {
        !self.changes.is_empty()
    }

    /// The result as JavaScript gets it, and as [`render`] takes it.
    pub fn to_value(&self, arena: &'a Arena) -> Value<'a> {
        let path = |at: &Location| Value::string(arena, &at.path);
        let changes = self.changes.iter().map(|change| {
            let always = [
                ("kind", change.kind.name().into()),
                ("path", path(&change.at)),
                ("replace", change.replace.into()),
                ("secret", change.secret.into()),
            ];
            let sides = [("before", change.before), ("after", change.after)];
            let sides = sides.into_iter().filter_map(|(name, side)| Some((name, side?)));
            Value::object(arena, always.into_iter().chain(sides))
        });
        let suppressed = self.suppressed.iter();
        let suppressed =
            suppressed.map(|one| Value::object(arena, [("path", path(&one.at)), ("rule", one.rule.into())]));
        let members = [
            ("changed", self.changed().into()),
            ("changes", Value::list(arena, changes)),
            ("remarked", Value::list(arena, self.remarked.iter().map(path))),
            ("suppressed", Value::list(arena, suppressed)),
        ];
        Value::object(arena, members)
    }
}
