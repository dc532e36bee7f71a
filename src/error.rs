//! The one error type. It names a cause and a path, and never quotes a value.

use serde::Serialize;

use crate::path::{self, Step};

pub type Result<T> = std::result::Result<T, Error>;

/// The stable name of a kind of error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    InvalidArgument,
    InvalidDocument,
    InvalidJson,
    InvalidMessage,
    InvalidPath,
    InvalidRule,
    InvalidSchema,
    InvalidValue,
    LimitExceeded,
    UnknownType,
    UnsafeOutput,
    Internal,
}

/// Boxed, so that a `Result` costs the hot paths nothing.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}", .0.cause, self.path().map(|path| format!(" at {path}")).unwrap_or_default())]
pub struct Error(Box<Detail>);

#[derive(Debug, PartialEq, Eq)]
struct Detail {
    code: Code,
    cause: String,
    /// Innermost first, as a recursion unwinds.
    steps: Vec<OwnedStep>,
}

#[derive(Debug, PartialEq, Eq)]
enum OwnedStep {
    Key(String),
    Index(usize),
}

impl Error {
    pub fn new(code: Code, cause: impl Into<String>) -> Self {
        Self(Box::new(Detail { code, cause: cause.into(), steps: Vec::new() }))
    }

    pub fn code(&self) -> Code {
        self.0.code
    }

    pub fn path(&self) -> Option<String> {
        let steps = self.0.steps.iter().rev().map(|step| match step {
            OwnedStep::Key(key) => Step::Key(key),
            OwnedStep::Index(index) => Step::Index(*index),
        });
        (!self.0.steps.is_empty()).then(|| path::print(steps))
    }

    /// Puts a step in front of the path.
    pub fn under(mut self, step: Step) -> Self {
        self.0.steps.push(match step {
            Step::Key(key) => OwnedStep::Key(key.to_owned()),
            Step::Index(index) => OwnedStep::Index(index),
        });
        self
    }

    /// Forgets the path so far, because the keys inside a secret may be secret.
    pub fn inside_secret(mut self) -> Self {
        self.0.steps.clear();
        self
    }

    pub fn map_keys(mut self, rewrite: impl Fn(&str) -> String) -> Self {
        for step in &mut self.0.steps {
            if let OwnedStep::Key(key) = step {
                *key = rewrite(key);
            }
        }
        self
    }

    /// Says what was being done, in front of the cause.
    pub fn context(mut self, what: impl std::fmt::Display) -> Self {
        self.0.cause = format!("{what}: {}", self.0.cause);
        self
    }
}

/// `; did you mean "x"?` with the name nearest to a wrong one, or nothing if none is near.
pub fn suggestion<'n>(wrong: &str, names: impl IntoIterator<Item = &'n str>) -> String {
    let wrong: String = wrong.to_lowercase().chars().take(200).collect();
    names
        .into_iter()
        .map(|name| (strsim::normalized_damerau_levenshtein(&wrong, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))
        .map(|(_, name)| format!("; did you mean {name:?}?"))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_grows_outwards_and_forgets_the_inside_of_a_secret() {
        let error = Error::new(Code::InvalidValue, "bad").under(Step::Key("hidden")).inside_secret();
        assert_eq!(error.path(), None);
        let error = error.under(Step::Index(2)).under(Step::Key("a.b")).context("the old file");
        assert_eq!(error.to_string(), r#"the old file: bad at ["a.b"][2]"#);
    }

    #[test]
    fn only_a_near_name_is_suggested() {
        assert_eq!(suggestion("Unorderd", ["ignore", "unordered"]), r#"; did you mean "unordered"?"#);
        assert_eq!(suggestion("zzz", ["ignore", "unordered"]), "");
    }
}
