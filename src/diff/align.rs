//! Rewrites what a service returned in the order and the spelling that its user chose.

use super::Differ;
use super::carry::Strays;
use super::judge::{Side, Verdict};
use super::pairing::Fate;
use super::place::Place;
use super::rules::{Flags, Rules};
use crate::codec::json;
use crate::error::Result;
use crate::path::Step;
use crate::secrets::Copies;
use crate::value::marks::overlay;
use crate::value::{Arena, Data, Lookup, Member, Value};

/// What only the actual value can tell.
const KEPT: Flags = Flags::IGNORE.union(Flags::COMPUTED);

/// `actual`, ordered and spelled as `desired` wherever the rules call them equal, with both sides' marks.
pub fn align<'a>(
    arena: &'a Arena,
    rules: &Rules,
    actual: Value<'a>,
    desired: Value<'a>,
) -> Result<Value<'a>> {
    let (differ, root) = (Differ::new(arena, [actual, desired]), Place::root(rules));
    let [actual, desired] = [actual, desired].map(|value| differ.prepare(value, false, &root));
    let mut copies = Copies::new(arena);
    differ.teach(&mut copies, [actual, desired]);
    let aligned = Aligner { differ: &differ, arena, copies }.value(Some(actual), Some(desired), &root);
    differ.finish(aligned.unwrap_or(Value::NULL))
}

struct Aligner<'d, 'a> {
    differ: &'d Differ<'a>,
    arena: &'a Arena,
    copies: Copies<'a>,
}

impl<'a> Aligner<'_, 'a> {
    /// None is an absent member, which differs from a null one in spelling.
    fn value(&self, actual: Option<Value<'a>>, desired: Option<Value<'a>>, at: &Place) -> Option<Value<'a>> {
        let differ = self.differ;
        let (old, new) = (actual.unwrap_or(Value::NULL), desired.unwrap_or(Value::NULL));
        let keep = || actual.map(|actual| self.with_marks(self.unmatched(actual), new));
        let data = match differ.judge(old, new, at) {
            Verdict::Differs => return keep(),
            Verdict::Excused(flag) if flag.intersects(KEPT) => return keep(),
            Verdict::Excused(Flags::EMPTY | Flags::DEFAULT)
                if differ.holds(old, Side::Old, KEPT, at)
                    || differ.holds(new, Side::New, Flags::IGNORE, at) =>
            {
                return keep();
            }
            // An asset that is equal may have come without its content, or without its hash.
            Verdict::Same if matches!(old.data, Data::Opaque(..)) && old.contains_secret() => return keep(),
            Verdict::Same | Verdict::Excused(_) => {
                return desired.map(|desired| self.with_marks(differ.seal(desired), old));
            }
            Verdict::Bare(old, new) => self.value(Some(old), Some(new), &at.bare())?,
            Verdict::Objects(olds, news) => self.object(olds, news, at),
            Verdict::Lists(olds, news) => {
                let items = self.list(olds, news, at);
                let (old, new) = (differ.open(old, at), differ.open(new, at));
                let like = if old.is_list() != new.is_list() && differ.equal_lists(olds, news, at) {
                    new
                } else {
                    old
                };
                match items[..] {
                    [only] if !like.is_list() && !only.is_list() && !only.is_null() => only,
                    _ => Value::list(self.arena, items),
                }
            }
        };
        let secret = [old, new].iter().any(|side| differ.open(*side, at).is_secret());
        let Some(desired_data) = differ.opened(new, at) else {
            return Some(new.with_data(data.data).marked_if(secret || data.is_secret()));
        };
        let written = json::write(data);
        let text = match old.as_str() {
            _ if data.same_data(desired_data) => new,
            Some(_) if written == json::write(differ.open(old, at)) => old,
            _ => Value::string(self.arena, &written),
        };
        Some(text.marked_if(secret || data.contains_secret()))
    }

    /// A value that stays as the service gave it, and so may hold the user's secrets unmarked.
    fn unmatched(&self, actual: Value<'a>) -> Value<'a> {
        self.copies.mark(self.differ.seal(actual))
    }

    fn with_marks(&self, value: Value<'a>, other: Value<'a>) -> Value<'a> {
        overlay(self.arena, value, self.differ.seal(other))
    }

    fn object(&self, olds: &[Member<'a>], news: &[Member<'a>], at: &Place) -> Value<'a> {
        let (mut in_olds, mut in_news) = (Lookup::new(olds), Lookup::new(news));
        let wanted = news.iter().map(|&(key, new)| (key, in_olds.get(key), Some(new)));
        let rest =
            olds.iter().filter(|old| in_news.get(old.0).is_none()).map(|old| (old.0, Some(old.1), None));
        let members = wanted.chain(rest);
        let aligned = |(key, old, new)| Some((key, self.value(old, new, &at.child(Step::Key(key)))?));
        let members: Vec<_> = members.filter_map(aligned).collect();
        let copied = members.iter().any(|m| self.copies.in_text(m.0) && in_news.get(m.0).is_none());
        Value::object(self.arena, members).marked_if(copied)
    }

    fn list(&self, olds: &[Value<'a>], news: &[Value<'a>], at: &Place) -> Vec<Value<'a>> {
        let differ = self.differ;
        let pairing = differ.pair(olds, news, at);
        let mut placed: Vec<_> = (pairing.news.iter().enumerate())
            .map(|(new, fate)| match *fate {
                Fate::Paired(old) | Fate::Repeats(old) => {
                    self.value(Some(olds[old]), Some(news[new]), &at.element(new))
                }
                Fate::Echo | Fate::Alone => None,
            })
            .collect();
        let (mut last, strays) = (Vec::new(), Strays::new(news, &pairing.news));
        for (index, (&old, &fate)) in olds.iter().zip(&pairing.olds).enumerate() {
            match fate {
                Fate::Paired(_) => {}
                Fate::Repeats(new) if !differ.holds(old, Side::Old, KEPT, &at.element(index)) => {
                    placed[new] = placed[new].map(|twin| self.with_marks(twin, old));
                }
                Fate::Repeats(new) => last.push(self.with_marks(self.unmatched(old), news[new])),
                Fate::Echo | Fate::Alone => last.push(strays.mark(self.arena, self.unmatched(old))),
            }
        }
        let aligned: Vec<_> = placed.into_iter().flatten().chain(last.iter().copied()).collect();

        // Respelled as a bare name, a link can pair with one that it did not pair with before. Hiding a
        // difference would be worse than an odd spelling, so then only the order is taken.
        let regrouped = at.has(Flags::UNORDERED | Flags::KEY) && at.reaches(Flags::INTRANSITIVE);
        if !regrouped || differ.equal_lists(olds, news, at) || !differ.equal_lists(&aligned, news, at) {
            return aligned;
        }
        let mut order: Vec<_> = olds.iter().zip(&pairing.olds).collect();
        order.sort_by_key(|(_, fate)| if let Fate::Paired(new) = fate { *new } else { usize::MAX });
        let marked = |(&old, &fate): (&Value<'a>, &Fate)| match fate {
            Fate::Paired(new) | Fate::Repeats(new) => self.with_marks(self.unmatched(old), news[new]),
            Fate::Echo | Fate::Alone => strays.mark(self.arena, self.unmatched(old)),
        };
        order.into_iter().map(marked).collect()
    }
}
