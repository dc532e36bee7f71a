//! What a comparison found.

use std::fmt::{self, Debug, Formatter};

use crate::path::Step;
use crate::value::{Arena, Value};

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

/// Who made a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The user: `before` is what they wrote before.
    Edit,
    /// Someone else: `before` is what the service holds.
    Drift,
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Self::Edit => "edit",
            Self::Drift => "drift",
        }
    }
}

/// Where something was found. It stops at a secret, and goes on inside decoded text.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Location<'a> {
    /// Not for print: a key may be a copy of a secret.
    pub steps: Vec<Step<'a>>,
    /// The printed path, without such copies.
    pub path: String,
    /// How many steps come before the first such copy.
    pub public: usize,
}

impl Debug for Location<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.path.fmt(out)
    }
}

#[derive(Clone, PartialEq)]
pub struct Change<'a> {
    pub kind: Kind,
    /// Only a three-way diff can tell.
    pub cause: Option<Cause>,
    pub at: Location<'a>,
    pub replace: bool,
    /// Whether `before` and `after` are secret as a whole.
    pub secret: bool,
    pub before: Option<Value<'a>>,
    pub after: Option<Value<'a>>,
    /// Where the path stops at a secret or a rewritten value: the whole path of each change in it. Never for print.
    pub inside: Vec<Vec<Step<'a>>>,
}

impl Debug for Change<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let mut fields = out.debug_struct("Change");
        fields.field("kind", &self.kind).field("cause", &self.cause).field("at", &self.at);
        fields.field("replace", &self.replace).finish_non_exhaustive()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suppressed<'a> {
    pub at: Location<'a>,
    /// The pattern, as it was written.
    pub rule: &'a str,
    /// Hidden by `ignore`: a real difference, where other rules hide two spellings of one thing.
    pub ignored: bool,
}

/// Members come in the order of their keys; a list's deleted elements come after its others.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diff<'a> {
    pub changes: Vec<Change<'a>>,
    pub remarked: Vec<Location<'a>>,
    pub suppressed: Vec<Suppressed<'a>>,
}

impl<'a> Diff<'a> {
    pub fn changed(&self) -> bool {
        !self.changes.is_empty()
    }

    /// The result as JavaScript gets it.
    pub fn to_value(&self, arena: &'a Arena) -> Value<'a> {
        let path = |at: &Location| Value::string(arena, &at.path);
        let changes = self.changes.iter().map(|change| {
            let always = [
                ("kind", change.kind.name().into()),
                ("path", path(&change.at)),
                ("replace", change.replace.into()),
                ("secret", change.secret.into()),
            ];
            let cause = change.cause.map(|cause| cause.name().into());
            let optional = [("cause", cause), ("before", change.before), ("after", change.after)];
            let optional = optional.into_iter().filter_map(|(name, member)| Some((name, member?)));
            Value::object(arena, always.into_iter().chain(optional))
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
