//! Takes marks from what was asked for to what a service made of it.

use super::Differ;
use super::judge::Verdict;
use super::pairing::Fate;
use super::place::Place;
use super::rules::Rules;
use crate::error::Result;
use crate::marks::{is_hidden, overlay};
use crate::path::Step;
use crate::value::{Arena, Lookup, Value};

/// `actual`, with the marks that `desired` has in the same places. In a list without order, a mark follows
/// its element. Nothing but marks changes.
pub fn carry<'a>(
    arena: &'a Arena,
    rules: &Rules,
    actual: Value<'a>,
    desired: Value<'a>,
) -> Result<Value<'a>> {
    let differ = Differ::new(arena, [actual, desired]);
    differ.finish(differ.carry(actual, desired, &Place::root(rules)))
}

impl<'a> Differ<'a> {
    fn carry(&self, actual: Value<'a>, desired: Value<'a>, at: &Place) -> Value<'a> {
        if is_hidden(desired) || !desired.contains_secret() {
            return actual.marked_if(is_hidden(desired));
        }
        match self.judge(actual, desired, at) {
            Verdict::Objects(_, news) if actual.is_object() => {
                let mut news = Lookup::new(news);
                actual.map(self.arena, |step, old| match step {
                    Step::Key(key) => news.get(key).map_or(old, |new| self.carry(old, new, &at.child(step))),
                    Step::Index(_) => old,
                })
            }
            Verdict::Lists(olds, news) if actual.is_list() => {
                let mut fates = self.pair(olds, news, at).olds.into_iter();
                actual.map(self.arena, |_, old| match fates.next() {
                    Some(Fate::Paired(new) | Fate::Repeats(new)) => {
                        self.carry(old, news[new], &at.element(new))
                    }
                    _ => old,
                })
            }
            // JSON text cannot be secret in part.
            _ if self.opened(actual, at).is_some() => actual.marked(),
            Verdict::Lists(_, news) => news.iter().fold(actual, |old, new| self.carry(old, *new, &at.bare())),
            Verdict::Bare(..) => self.carry(actual, desired, &at.bare()),
            _ => overlay(self.arena, actual, desired),
        }
    }
}
