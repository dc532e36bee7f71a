//! Rules: read, checked and compiled once.

use bitflags::bitflags;

use super::conflicts;
use super::place::Place;
use crate::codec::host;
use crate::error::{Code, Error, Result, suggestion};
use crate::limits;
use crate::path::{Matcher, Pattern, Segment};
use crate::value::{Arena, Data, Value};

bitflags! {
    /// What a rule asks for. The flags of the rules that match a path add up.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(super) struct Flags: u32 {
        const IGNORE = 1;
        const REPLACE = 1 << 1;
        const SECRET = 1 << 2;
        const JSON = 1 << 3;
        const COMPUTED = 1 << 4;
        const LAST_SEGMENT = 1 << 5;
        const SCALAR = 1 << 6;
        /// The low byte is what the matcher can foresee; see [`super::place::Place::foresees`].
        const FORESEEN = 0xFF;

        const UNORDERED = 1 << 8;
        const SET = 1 << 9;
        const KEY = 1 << 10;
        const DEFAULT = 1 << 11;
        const EMPTY = 1 << 12;
        /// `computed` also for a list's element. A final `**` is too broad to mean that.
        const COMPUTED_ELEMENT = 1 << 13;
        /// A secret that only the new side has is no change: services do not hand passwords back.
        const WRITE_ONLY = 1 << 14;
        const ONE_OR_MANY = 1 << 15;
        const CASE = 1 << 16;
        const TRIM = 1 << 17;
        const DURATION = 1 << 18;
        const TIMESTAMP = 1 << 19;
        const IP = 1 << 20;
        const DNS = 1 << 21;
        const BASE64 = 1 << 22;

        /// At or below a `json` rule.
        const IN_JSON = 1 << 23;

        /// The comparers of leaves.
        const SPELLING = Self::LAST_SEGMENT.bits() | Self::SCALAR.bits() | 0x7F << 16;
        /// Under these, two values that equal a third may differ.
        const INTRANSITIVE = Self::COMPUTED.bits() | Self::LAST_SEGMENT.bits() | Self::SCALAR.bits();
    }
}

pub(super) const SWITCHES: [(&str, Flags); 7] = [
    ("ignore", Flags::IGNORE),
    ("replace", Flags::REPLACE),
    ("secret", Flags::SECRET),
    ("json", Flags::JSON),
    ("unordered", Flags::UNORDERED),
    ("emptyIsAbsent", Flags::EMPTY),
    ("computed", Flags::COMPUTED),
];

const COMPARERS: [(&str, Flags); 10] = [
    ("case", Flags::CASE),
    ("trim", Flags::TRIM),
    ("scalar", Flags::SCALAR),
    ("duration", Flags::DURATION),
    ("timestamp", Flags::TIMESTAMP),
    ("ip", Flags::IP),
    ("dns", Flags::DNS),
    ("base64", Flags::BASE64),
    ("lastSegment", Flags::LAST_SEGMENT),
    ("oneOrMany", Flags::ONE_OR_MANY),
];

#[derive(Clone, Default)]
pub(super) struct Rule {
    pub text: String,
    pub pattern: Pattern,
    pub flags: Flags,
    /// The switches that are spelled out as `false`.
    pub denied: Flags,
    /// Sorted.
    pub key: Vec<String>,
    /// As [`host`] writes it.
    pub default: String,
}

pub struct Rules {
    pub(super) all: Vec<Rule>,
    pub(super) matcher: Matcher,
}

impl Default for Rules {
    fn default() -> Self {
        Self::compile(Vec::new())
    }
}

impl Rules {
    /// Reads an object of patterns and their rules. Null is no rules.
    pub fn parse(rules: Value) -> Result<Self> {
        if !rules.is_object() && !rules.is_null() || rules.is_secret() {
            let kind = if rules.is_secret() { "a secret" } else { rules.kind() };
            return Err(invalid(format!("rules must be an object of patterns, not {kind}")));
        }
        limits::check_patterns(rules.members().len())?;
        let all = rules.members().iter().map(|&(text, settings)| Rule::parse(text, settings));
        let all = all.collect::<Result<Vec<_>>>()?;
        conflicts::check(&all)?;
        Ok(Self::compile(all))
    }

    /// Adds rules from another source, such as a schema. Nothing contradicts: `ignore` beats `replace`,
    /// and the first `key` or `default` counts.
    pub fn join(&self, other: &Self) -> Self {
        self.with(other.all.iter().cloned())
    }

    /// These rules, with some paths ignored too.
    pub fn ignoring(&self, patterns: impl IntoIterator<Item = Pattern>) -> Self {
        self.with(patterns.into_iter().map(|pattern| Rule::new(pattern, Flags::IGNORE)))
    }

    /// These rules for an old side that a service reported, which adds members and withholds secrets.
    /// A JSON document is the user's own, so there it does neither: a new principal in a policy is drift.
    pub fn for_outputs(&self) -> Self {
        self.with([Rule::new(Pattern(vec![Segment::Deep]), Flags::COMPUTED | Flags::WRITE_ONLY)])
    }

    pub fn without_replace(&self) -> Self {
        Self::compile(
            self.all.iter().map(|rule| Rule { flags: rule.flags - Flags::REPLACE, ..rule.clone() }).collect(),
        )
    }

    pub fn can_replace(&self) -> bool {
        Place::root(self).reaches(Flags::REPLACE)
    }

    fn with(&self, more: impl IntoIterator<Item = Rule>) -> Self {
        Self::compile(self.all.iter().cloned().chain(more).collect())
    }

    fn compile(all: Vec<Rule>) -> Self {
        let matcher = Matcher::new(all.iter().map(|rule| (&rule.pattern, rule.flags.bits() as u8)));
        Self { all, matcher }
    }
}

pub(super) fn invalid(why: String) -> Error {
    Error::new(Code::InvalidRule, why)
}

impl Rule {
    fn new(pattern: Pattern, flags: Flags) -> Self {
        Self { text: pattern.to_string(), pattern, flags, ..Self::default() }
    }

    fn parse(text: &str, settings: Value) -> Result<Self> {
        let mut rule = Self { text: text.to_owned(), pattern: Pattern::parse(text)?, ..Self::default() };
        if !settings.is_object() || settings.is_secret() {
            let why = format!("the rule for {text:?} must be an object such as {{ ignore: true }}");
            return Err(invalid(format!("{why}, not {}", settings.kind())));
        }
        for &(name, setting) in settings.members() {
            rule.set(name, setting).map_err(|why| invalid(format!("the rule for {text:?}: {why}")))?;
        }
        if rule.flags.contains(Flags::COMPUTED) && rule.pattern.0.last() != Some(&Segment::Deep) {
            rule.flags |= Flags::COMPUTED_ELEMENT;
        }
        Ok(rule)
    }

    fn set(&mut self, name: &str, setting: Value) -> std::result::Result<(), String> {
        if name != "default" && setting.contains_secret() {
            return Err(format!("{name:?} cannot be secret"));
        }
        match (name, setting.data, named(&SWITCHES, name)) {
            (_, Data::Bool(true), Some(flag)) => self.flags |= flag,
            (_, Data::Bool(false), Some(flag)) => self.denied |= flag,
            ("unordered", Data::String("set"), _) => self.flags |= Flags::UNORDERED | Flags::SET,
            ("unordered", ..) => {
                let hint = suggestion(setting.as_str().unwrap_or_default(), ["set"]);
                return Err(format!("\"unordered\" must be true, false or \"set\"{hint}"));
            }
            (_, _, Some(_)) => return Err(format!("{name:?} must be true or false, not {}", setting.kind())),
            ("key", ..) => {
                let names = names(setting).filter(|names| !names.is_empty());
                let names = names.ok_or("\"key\" must be a field's name, or a list of one or more")?;
                self.key = names.into_iter().map(str::to_owned).collect();
                self.key.sort_unstable();
                self.key.dedup();
                self.flags |= Flags::KEY;
            }
            ("compare", ..) => {
                for name in names(setting).ok_or("\"compare\" must be a name, or a list of names")? {
                    let known = || COMPARERS.iter().map(|comparer| comparer.0).collect();
                    self.flags |=
                        named(&COMPARERS, name).ok_or_else(|| no_such("comparer", name, known()))?;
                }
            }
            ("default", Data::Null, _) => {}
            ("default", ..) if setting.any(&Value::is_unknown) => {
                return Err("\"default\" cannot hold an unknown".to_owned());
            }
            ("default", ..) => {
                self.default = host::write(&Arena::new(), setting);
                self.flags |= Flags::DEFAULT;
            }
            _ if named(&COMPARERS, name).is_some() => {
                return Err(format!("there is no rule {name:?}; did you mean compare: {name:?}?"));
            }
            _ => {
                let known = SWITCHES.iter().map(|switch| switch.0).chain(["key", "default", "compare"]);
                return Err(no_such("rule", name, known.collect()));
            }
        }
        Ok(())
    }
}

fn named(table: &[(&str, Flags)], name: &str) -> Option<Flags> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

fn names(setting: Value<'_>) -> Option<Vec<&str>> {
    match setting.data {
        Data::List(items) => items.iter().map(|item| item.as_str()).collect(),
        _ => Some(vec![setting.as_str()?]),
    }
}

fn no_such(what: &str, name: &str, known: Vec<&str>) -> String {
    let hint = Some(suggestion(name, known.iter().copied())).filter(|hint| !hint.is_empty());
    let hint = hint.unwrap_or_else(|| format!("; the {what}s are {}", known.join(", ")));
    format!("there is no {what} {name:?}{hint}")
}
