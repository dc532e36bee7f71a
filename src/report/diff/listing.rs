//! A diff as it may be printed: its paths as text, and its values without secrets or their copies.

use crate::diff::{Cause, Diff, Kind};
use crate::error::{Code, Error, Result};
use crate::secrets::{self, Finder, PLACEHOLDER};
use crate::value::{Arena, Data, Value};

#[derive(Debug, PartialEq)]
pub struct Listing<'a> {
    pub(super) changes: Vec<Entry<'a>>,
    pub(super) remarked: Vec<&'a str>,
    /// Each path, with the pattern of the rule that hid it.
    pub(super) suppressed: Vec<(&'a str, &'a str)>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Entry<'a> {
    pub kind: Kind,
    pub path: &'a str,
    pub replace: bool,
    /// The service made it, not the user.
    pub is_drift: bool,
    pub before: Option<Value<'a>>,
    pub after: Option<Value<'a>>,
}

impl<'a> Listing<'a> {
    pub fn of(arena: &'a Arena, diff: &Diff<'a>) -> Self {
        let path = |text: &str| label(arena.alloc_str(text));
        let changes = diff.changes.iter().map(|change| {
            let [before, after] =
                [change.before, change.after].map(|side| side.map(|it| it.marked_if(change.secret)));
            Entry {
                kind: change.kind,
                path: path(&change.at.path),
                replace: change.replace,
                is_drift: change.cause == Some(Cause::Drift),
                before,
                after,
            }
        });
        let finder = Finder::of(diff.changes.iter().flat_map(|it| [it.before, it.after]).flatten());
        Self {
            changes: changes.map(|entry| entry.redacted(arena, &finder)).collect(),
            remarked: diff.remarked.iter().map(|at| path(&at.path)).collect(),
            suppressed: diff.suppressed.iter().map(|one| (path(&one.at.path), label(one.rule))).collect(),
        }
    }

    /// Reads a result that JavaScript hands back, which its owner may have filtered, marked or stored.
    pub fn from_result(arena: &'a Arena, result: Value<'a>) -> Result<Self> {
        let changes = result.at("changes");
        if !changes.is_list() || result.is_secret() || changes.is_secret() {
            return Err(not_a_result());
        }
        let finder = Finder::of([result]);
        let entry = |change: &Value<'a>| Ok(Entry::from_result(*change)?.redacted(arena, &finder));
        let suppressed = |one: &Value<'a>| Ok((path_in(one.at("path"))?, path_in(one.at("rule"))?));
        Ok(Self {
            changes: changes.items().iter().map(entry).collect::<Result<_>>()?,
            remarked: result.at("remarked").items().iter().map(|it| path_in(*it)).collect::<Result<_>>()?,
            suppressed: result.at("suppressed").items().iter().map(suppressed).collect::<Result<_>>()?,
        })
    }
}

impl<'a> Entry<'a> {
    fn from_result(change: Value<'a>) -> Result<Self> {
        let named = |kind: &Kind| change.at("kind").as_str() == Some(kind.name());
        let kind =
            [Kind::Add, Kind::Delete, Kind::Update].into_iter().find(named).ok_or_else(not_a_result)?;
        let secret = change.is_secret() || change.at("secret").is_true();
        let side = |name, lacking| (kind != lacking).then(|| change.at(name).marked_if(secret));
        Ok(Self {
            kind,
            path: path_in(change.at("path"))?,
            replace: change.at("replace").is_true(),
            is_drift: change.at("cause").as_str() == Some("drift"),
            before: side("before", Kind::Add),
            after: side("after", Kind::Delete),
        })
    }

    /// Redacts both sides. A placeholder that stands for a whole value becomes an unknown, to print bare.
    fn redacted(self, arena: &'a Arena, finder: &Finder) -> Self {
        let redact = |value: Value<'a>| {
            let redacted = secrets::redact(arena, finder, value);
            match redacted.as_str() {
                Some(placeholder) if value.is_secret() || value.is_unknown() => {
                    Data::Unknown(placeholder).into()
                }
                _ => redacted,
            }
        };
        Self { before: self.before.map(redact), after: self.after.map(redact), ..self }
    }
}

fn not_a_result() -> Error {
    Error::new(Code::InvalidArgument, "renderDiff takes what diff returned")
}

fn label(path: &str) -> &str {
    if path.is_empty() { "(root)" } else { path }
}

fn path_in(path: Value<'_>) -> Result<&str> {
    let text = path.as_str().ok_or_else(not_a_result)?;
    Ok(if path.is_secret() { PLACEHOLDER } else { label(text) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diff::{Rules, diff};

    #[test]
    fn a_result_that_went_through_javascript_lists_the_same() {
        let arena = &Arena::new();
        let password = Value::from("hunter2-x9").marked();
        let old = Value::object(arena, [("gone", true.into()), ("password", "before".into())]);
        let new = Value::object(arena, [("password", password), ("id", Value::UNKNOWN)]);
        let found = diff(arena, &Rules::default(), old, new).unwrap();
        let listing = Listing::of(arena, &found);
        assert_eq!(listing.changes.iter().map(|it| it.path).collect::<Vec<_>>(), ["gone", "id", "password"]);
        assert_eq!(Listing::from_result(arena, found.to_value(arena)).unwrap(), listing);
        assert!(!format!("{listing:?}").contains("hunter2"));
    }

    #[test]
    fn a_change_of_no_known_kind_is_refused() {
        let arena = &Arena::new();
        let change = Value::object(arena, [("kind", "rename".into()), ("path", "a".into())]);
        let result = Value::object(arena, [("changes", Value::list(arena, [change]))]);
        assert_eq!(Listing::from_result(arena, result).unwrap_err().code(), Code::InvalidArgument);
    }
}
