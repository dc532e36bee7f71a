//! Rules for values that are compared as a whole.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::Scope;
use super::proposal::{Proposal, Setting};
use super::search::{Search, unexplained};
use super::trial::{Pair, Site};
use crate::secrets::{is_credential_name, url_passwords};
use crate::value::Value;

/// The comparers of leaves, the one that equates the least first.
pub(super) const COMPARERS: [&str; 13] = [
    "scalar",
    "float32",
    "ip",
    "timestamp",
    "trim",
    "case",
    "dns",
    "duration",
    "quantity",
    "base64",
    "whitespace",
    "version",
    "lastSegment",
];
/// The decodings that can give a leaf.
const DECODINGS: [&str; 3] = ["url", "base64", "json"];
/// The bytes of the longest text that an alias is proposed for.
const LONGEST_ALIAS: usize = 2048;

/// A name that is given a value in text: `name=`, `"name":` or `--name`.
static ASSIGNED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"([\w.-]+)["']?\s*[=:]|--([\w.-]+)"#).expect("a valid regex"));
/// What a service shows in place of a value that it withholds.
static MASK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^\W*(redacted|hidden|masked|sensitive|secret)?\W*$|\*{3}|•{3}|x{5}")
        .expect("a valid regex")
});

/// Every way to respell a leaf by one setting, and then by two.
fn spellings<'a>() -> impl Iterator<Item = Vec<Setting<'a>>> {
    let single = || COMPARERS.into_iter().map(Setting::Compare).chain(DECODINGS.map(Setting::Decode));
    let double = single()
        .enumerate()
        .flat_map(move |(index, second)| single().take(index).map(move |first| vec![first, second]));
    let nested = [Setting::Decode("base64"), Setting::Decode("url")];
    single().map(|only| vec![only]).chain(double).chain([nested.to_vec()])
}

impl<'a> Search<'a> {
    /// A rule under which the texts are the same to the byte but for their ends or their encoding. It is
    /// narrower than reading them as documents, which excuses comments too.
    pub(super) fn rewrapped(&self, site: &Site<'a>, pairs: &[Pair<'a>]) -> Option<Proposal<'a>> {
        let all_text = pairs.iter().flat_map(Pair::sides).all(|side| side.as_str().is_some());
        let candidates = [
            Setting::Compare("trim"),
            Setting::Compare("base64"),
            Setting::Decode("url"),
            Setting::Decode("base64"),
        ];
        self.first_confirmed(site, pairs, candidates.into_iter().filter(|_| all_text).map(|only| [only]))
    }

    pub(super) fn first_confirmed<C: IntoIterator<Item = Setting<'a>>>(
        &self,
        site: &Site<'a>,
        pairs: &[Pair<'a>],
        candidates: impl IntoIterator<Item = C>,
    ) -> Option<Proposal<'a>> {
        let mut candidates = candidates.into_iter().take_while(|_| self.has_steps());
        candidates.find_map(|settings| self.confirmed(site, pairs, Proposal::of(&site.pattern, settings)))
    }

    /// One setting for all of the pairs if there is one, and else what each of them needs.
    pub(super) fn leaves(&self, site: &Site<'a>, pairs: &[Pair<'a>]) -> Proposal<'a> {
        if pairs.is_empty() {
            return Proposal::default();
        }
        let single = spellings().take_while(|settings| settings.len() == 1 && pairs.len() > 1);
        if let Some(proposal) = self.first_confirmed(site, pairs, single) {
            return proposal;
        }
        let (mut proposal, mut under, mut left) = (Proposal::default(), site.clone(), Vec::new());
        let mut aliases = HashMap::default();
        for pair in pairs {
            let texts = pair.desired.as_str().zip(pair.sides()[0].as_str());
            let aliased = texts.is_some_and(|(desired, actual)| aliases.get(desired) == Some(&actual));
            if aliased || self.agree(&under.context, site, pair) {
                continue;
            }
            if let Some(found) = self.first_confirmed(&under, &[*pair], self.candidates(pair)) {
                under = self.assuming(&under, &found).unwrap_or(under);
                proposal = proposal.and(found);
            } else if let Some((desired, actual)) = texts.filter(|_| self.may_alias(pair, &pair.sides())) {
                // One word that is read as two others is no spelling, and fails the confirmation.
                aliases.insert(desired, actual);
                proposal =
                    proposal.and(Proposal::of(&site.pattern, [Setting::Alias(desired, actual.into())]));
            } else if self.scope == Scope::Service && !pair.sides().into_iter().any(Value::is_unknown) {
                return self.give_up(site, pairs);
            } else {
                left.push(*pair);
            }
        }
        let proposal = proposal.and(unexplained(&left));
        self.confirmed(site, pairs, proposal).unwrap_or_else(|| self.give_up(site, pairs))
    }

    fn candidates(&self, pair: &Pair<'a>) -> Vec<Vec<Setting<'a>>> {
        let is_leaf =
            |side: Value| !(side.is_null() || side.is_unknown() || side.is_list() || side.is_object());
        let mut candidates: Vec<_> =
            spellings().take_while(|_| pair.sides().into_iter().all(is_leaf)).collect();
        if self.scope == Scope::Service {
            let (empty, computed) = (Setting::EmptyIsAbsent, Setting::Computed);
            candidates.extend([vec![empty], vec![computed], vec![empty, computed]]);
        }
        candidates
    }

    /// Whether these values of the pair are texts that a rule may hold.
    pub(super) fn may_alias(&self, pair: &Pair<'a>, values: &[Value<'a>]) -> bool {
        let is_public = |text: &str| {
            text.len() <= LONGEST_ALIAS
                && !MASK.is_match(text)
                && !holds_credential(text)
                && !self.private.in_text(text)
        };
        self.scope == Scope::Service
            && !pair.private
            && !pair.is_secret()
            && values.iter().all(|value| !value.is_secret() && value.as_str().is_some_and(is_public))
    }
}

fn holds_credential(text: &str) -> bool {
    let mut names = ASSIGNED.captures_iter(text).filter_map(|found| found.get(1).or(found.get(2)));
    names.any(|name| is_credential_name(name.as_str()))
        || url_passwords(text.as_bytes()).next().is_some()
        || text.contains("PRIVATE KEY")
}
