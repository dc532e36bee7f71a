//! The user's last word: rules by resource, and texts that are never sought.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use foldhash::HashMap;

use super::Rules;
use crate::codec::{json, printable, text};
use crate::error::{Code, Error, Result, suggestion};
use crate::limits;
use crate::value::{Arena, Value};

const SETTINGS: [&str; 3] = ["resources", "public", "$schema"];

#[derive(Default)]
pub struct Config {
    entries: Vec<Entry>,
    public: Vec<String>,
}

/// The rules for the resources that a glob matches.
pub struct Entry {
    pub glob: String,
    pub rules: Rc<Rules>,
}

fn invalid(why: impl fmt::Display) -> Error {
    Error::new(Code::InvalidRule, why.to_string())
}

impl Config {
    /// Reads a config file.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let (arena, unreadable) = (Arena::new(), |error: Error| error.context("the config"));
        let text = text::decode(bytes).map_err(unreadable)?;
        Self::parse(json::read(&arena, &text).map_err(unreadable)?)
    }

    pub fn parse(config: Value) -> Result<Self> {
        Self::parse_settings(config).map_err(|error| error.context("the config"))
    }

    fn parse_settings(config: Value) -> Result<Self> {
        if !config.is_object() || config.is_secret() {
            return Err(invalid(format_args!("it must be an object, not {}", config.kind())));
        }
        let mut parsed = Self::default();
        for &(name, setting) in config.members() {
            match name {
                "resources" => parsed.entries = entries(setting)?,
                "public" => parsed.public = texts(setting)?,
                "$schema" if setting.as_str().is_some() => {}
                "$schema" => return Err(invalid("\"$schema\" must be a string")),
                _ => {
                    let hint = Some(suggestion(name, SETTINGS)).filter(|hint| !hint.is_empty());
                    let hint = hint.as_deref().unwrap_or("; the settings are \"resources\" and \"public\"");
                    return Err(invalid(format_args!("there is no setting {name:?}{hint}")));
                }
            }
        }
        Ok(parsed)
    }

    /// The entries of `resources`, in the file's order.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The texts that are never sought.
    pub fn public(&self) -> impl Iterator<Item = &str> {
        self.public.iter().map(String::as_str)
    }
}

/// Shows no public text, which is one that something else calls secret.
impl fmt::Debug for Config {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_list().entries(self.entries.iter().map(|entry| &entry.glob)).finish()
    }
}

fn entries(resources: Value) -> Result<Vec<Entry>> {
    if !resources.is_object() || resources.is_secret() {
        let kind = resources.kind();
        return Err(invalid(format_args!(
            "\"resources\" must be an object of rules by resource, not {kind}"
        )));
    }
    limits::check_patterns(resources.members().iter().map(|member| member.1.length().max(1)).sum())?;
    let entry = |&(glob, rules): &(&str, Value)| {
        let parsed = if rules.is_null() {
            Err(invalid("rules must be an object of patterns, not null"))
        } else {
            Rules::parse(rules)
        };
        let rules = parsed.map_err(|error| error.context(format_args!("the entry {glob:?}")))?;
        Ok(Entry { glob: glob.to_owned(), rules: rules.into() })
    };
    resources.members().iter().map(entry).collect()
}

fn texts(public: Value) -> Result<Vec<String>> {
    let texts: Option<_> = public.items().iter().map(|text| text.as_str().map(str::to_owned)).collect();
    texts.filter(|_| public.is_list()).ok_or_else(|| invalid("\"public\" must be a list of strings"))
}

/// Whether a glob matches a whole text. `*` is any text, and nothing else is special.
fn glob_matches(glob: &str, text: &str) -> bool {
    let Some((head, rest)) = glob.split_once('*') else { return glob == text };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail));
    inner.is_some_and(|inner| {
        middle.split('*').try_fold(inner, |left, piece| Some(left.split_once(piece)?.1)).is_some()
    })
}

/// Finds each resource's rules in a config, and remembers which entries it has used.
#[derive(Default)]
pub struct Selector<'c> {
    entries: &'c [Entry],
    /// The sum of the rules for each set of entries that has matched together.
    sums: RefCell<HashMap<Vec<usize>, Rc<Rules>>>,
}

impl<'c> Selector<'c> {
    pub fn new(config: Option<&'c Config>) -> Self {
        Self { entries: config.map_or(&[], Config::entries), sums: RefCell::default() }
    }

    pub fn entries(&self) -> &'c [Entry] {
        self.entries
    }

    /// The positions of the entries whose glob matches the type, or the address or URN.
    pub fn matching(&self, type_name: &str, address: &str) -> Vec<usize> {
        let matches = |glob| glob_matches(glob, type_name) || glob_matches(glob, address);
        (0..self.entries.len()).filter(|&index| matches(&self.entries[index].glob)).collect()
    }

    /// The rules of all the entries that match, added up. None if no entry does.
    pub fn of(&self, type_name: &str, address: &str) -> Option<Rc<Rules>> {
        let matching = self.matching(type_name, address);
        let first = &self.entries[*matching.first()?].rules;
        let mut sums = self.sums.borrow_mut();
        let sum = sums.entry(matching).or_insert_with_key(|matching| {
            let add = |sum: Rc<Rules>, &index: &usize| sum.join(&self.entries[index].rules).into();
            matching[1..].iter().fold(Rc::clone(first), add)
        });
        Some(Rc::clone(sum))
    }

    /// A warning for each entry that [`Self::of`] has not used.
    pub fn warnings(&self) -> Vec<String> {
        let mut used = vec![false; self.entries.len()];
        self.sums.borrow().keys().flatten().for_each(|&index| used[index] = true);
        let unused = self.entries.iter().zip(used).filter(|(_, used)| !used);
        unused
            .map(|(entry, _)| {
                format!("the config's entry \"{}\" matched no resource", printable::safe(&entry.glob))
            })
            .collect()
    }
}
