//! Takes marks from what was asked for to what a service made of it.

use foldhash::HashSet;

use super::{by_position, by_value};
use crate::diff::Differ;
use crate::diff::judge::Verdict;
use crate::diff::pairing::{Fate, alone};
use crate::error::Result;
use crate::path::Step;
use crate::rules::{Question, Rules, RulesAt};
use crate::value::marks::{self, is_hidden};
use crate::value::{Arena, Lookup, Value, combine, hash_of};

/// `actual`, with the marks that `desired` has in the same places. In a list without order, a mark follows
/// its element. Nothing but marks changes.
pub fn by_rules<'a>(
    arena: &'a Arena,
    rules: &Rules,
    actual: Value<'a>,
    desired: Value<'a>,
) -> Result<Value<'a>> {
    let differ = Differ::new(arena, &[actual, desired]);
    differ.finish(differ.carry(actual, desired, &RulesAt::asking(rules, Question::ReplacingDrift)))
}

/// The desired elements with secrets that paired with nothing. The service may have respelled one into any
/// element that is left over, so each of those takes all their marks.
pub(in crate::diff) struct Unmatched<'a>(Vec<Value<'a>>);

impl<'a> Unmatched<'a> {
    /// Past this many different ways to be marked, a left-over element is secret as a whole.
    const MOST: usize = 16;

    pub fn new(desired: &[Value<'a>], fates: &[Fate]) -> Self {
        let mut seen = HashSet::default();
        let is_new = |value: &Value<'a>| {
            let mut paths = Vec::new();
            marks::find(*value, &is_hidden, &mut |path| paths.push(hash_of(path)));
            !paths.is_empty() && seen.insert(combine(paths))
        };
        Self(alone(fates).map(|index| desired[index]).filter(is_new).take(Self::MOST + 1).collect())
    }

    pub fn mark(&self, arena: &'a Arena, actual: Value<'a>) -> Value<'a> {
        let start = actual.marked_if(self.0.len() > Self::MOST);
        self.0.iter().fold(start, |value, other| by_position(arena, value, *other))
    }
}

impl<'a> Differ<'a> {
    fn carry(&self, actual: Value<'a>, desired: Value<'a>, at: &RulesAt) -> Value<'a> {
        if is_hidden(desired) || !desired.contains_secret() {
            return actual.marked_if(is_hidden(desired));
        }
        match self.judge(actual, desired, at) {
            Verdict::Objects(olds, news) if actual.is_object() => {
                let (mut keys, mut news) = (olds.iter().map(|old| old.0), Lookup::new(news));
                actual.map(self.arena, |_, old| {
                    let key = keys.next().unwrap_or_default();
                    news.get(key).map_or(old, |new| self.carry(old, new, &at.child(Step::Key(key))))
                })
            }
            Verdict::Lists(olds, news) if actual.is_list() => {
                let pairing = self.pair(olds, news, at);
                let unmatched = Unmatched::new(news, &pairing.news);
                // A service may sort a list that no rule calls unordered.
                let secrets: HashSet<_> =
                    news.iter().filter(|it| it.is_secret()).map(|it| it.data_hash()).collect();
                let mut fates = pairing.olds.into_iter();
                actual.map(self.arena, |_, old| match fates.next() {
                    Some(Fate::Paired(new) | Fate::Repeats(new)) => {
                        let moved = !old.same_data(news[new]) && secrets.contains(&old.data_hash());
                        self.carry(old, news[new], &at.element(new)).marked_if(moved)
                    }
                    _ => unmatched.mark(self.arena, old),
                })
            }
            // Text cannot be secret in part.
            _ if self.decoded(actual, at).is_some() => actual.marked(),
            Verdict::Lists(_, news) => news.iter().fold(actual, |old, new| self.carry(old, *new, &at.bare())),
            Verdict::Rewritten(..) => by_value(self.arena, actual, desired),
            Verdict::Bare(..) => self.carry(actual, desired, &at.bare()),
            _ => by_position(self.arena, actual, desired),
        }
    }
}
