//! Rules for well-known values. A new preset is a JSON file and a line in [`PRESETS`].
//!
//! A file has rules by what follows the preset's own path, in two objects. `presets.name(path)` returns those
//! of `spread` one by one, so that a program can read or overwrite them. Those of `rest` come only through
//! the `preset` rule, where they give way to the user's own instead of contradicting them. `complete`
//! says that the service withholds no part of the value, so a secret that it leaves out is drift.

use std::fmt;

use super::{Flags, Rule};
use crate::codec::json;
use crate::value::{Arena, Value};

const PRESETS: [(&str, &str); 3] = [
    ("iamPolicy", include_str!("iam_policy.json")),
    ("containerDefinitions", include_str!("container_definitions.json")),
    ("registryAuth", include_str!("registry_auth.json")),
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Preset(usize);

impl Preset {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..PRESETS.len()).map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|preset| preset.name() == name)
    }

    pub fn name(self) -> &'static str {
        PRESETS[self.0].0
    }

    /// The rules for a program to spread into its own, for a value that stands at a pattern.
    pub fn spread_at(self, pattern: &str) -> Vec<(String, Rule)> {
        self.part("spread", pattern)
    }

    pub(super) fn rules_at(self, pattern: &str) -> Vec<(String, Rule)> {
        [self.part("spread", pattern), self.part("rest", pattern)].concat()
    }

    /// What holds for the parts of the value, beyond what their rules say.
    pub(super) fn flags_inside(self) -> Flags {
        if self.file(&Arena::new()).at("complete").is_true() { Flags::COMPLETE } else { Flags::empty() }
    }

    fn file(self, arena: &Arena) -> Value<'_> {
        json::read(arena, PRESETS[self.0].1).expect("a preset is JSON")
    }

    fn part(self, name: &str, pattern: &str) -> Vec<(String, Rule)> {
        let arena = Arena::new();
        let placed = |&(rest, settings): &(&str, _)| {
            let rest = if pattern.is_empty() { rest.trim_start_matches('.') } else { rest };
            ([pattern, rest].concat(), Rule::parse(settings).expect("a preset has valid rules"))
        };
        self.file(&arena).at(name).members().iter().map(placed).collect()
    }
}

impl fmt::Debug for Preset {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}
