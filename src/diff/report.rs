//! The walk that lists what changed, what was remarked and what a rule hid.

use foldhash::{HashMap, HashSet};

use super::judge::{Side, Verdict};
use super::pairing::{Fate, OLD_MAY_STAY, alone};
use super::place::Place;
use super::rules::{Flags, Rule, Rules};
use super::{Change, Diff, Differ, Kind, Location, Suppressed, identical, scalar};
use crate::codec::wire;
use crate::error::Result;
use crate::limits;
use crate::path::{self, Step};
use crate::secrets::Copies;
use crate::value::marks::is_hidden;
use crate::value::{Arena, Value, pair_members};

pub fn diff<'a>(arena: &'a Arena, rules: &Rules, olds: Value<'a>, news: Value<'a>) -> Result<Diff<'a>> {
    let (differ, root) = (Differ::new(arena, [olds, news]), Place::root(rules));
    let inputs = [olds, news].map(|value| differ.prepare(value, false, &root));
    let mut report = Report {
        differ: &differ,
        steps: Vec::new(),
        hidden: false,
        path_bytes: 0,
        differing: HashSet::default(),
        patterns: HashMap::default(),
        out: Diff::default(),
    };
    report.compare(inputs[0], inputs[1], Slot::Element, &root);
    if report.path_bytes > limits::BYTES {
        return Err(limits::exceeded(format_args!(
            "the differences have over {} MiB of paths",
            limits::BYTES >> 20
        )));
    }
    let mut out = differ.finish(report.out)?;
    if out.changed() || !out.remarked.is_empty() || !out.suppressed.is_empty() {
        let mut copies = Copies::new(arena);
        differ.teach(&mut copies, inputs);
        if root.reaches(Flags::JSON) {
            inputs.into_iter().for_each(|input| differ.teach_parts(&mut copies, input, false));
        }
        conceal(&mut out, &differ, copies);
    }
    Ok(out)
}

/// In an object null is absence; in a list it is an element.
#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Member,
    Element,
}

struct Report<'d, 'a> {
    differ: &'d Differ<'a>,
    /// The path so far, which does not grow inside a secret.
    steps: Vec<Step<'a>>,
    hidden: bool,
    /// Each entry repeats its path, so a small input could ask for gigabytes of them.
    path_bytes: usize,
    /// Containers in which a difference was seen from above. Else each level would search for it again.
    differing: HashSet<*const ()>,
    patterns: HashMap<usize, &'a str>,
    out: Diff<'a>,
}

impl<'a> Report<'_, 'a> {
    fn under(&mut self, step: Step<'a>, body: impl FnOnce(&mut Self)) {
        let length = self.steps.len();
        self.steps.extend((!self.hidden).then_some(step));
        body(self);
        self.steps.truncate(length);
    }

    fn here(&mut self) -> Location<'a> {
        if self.path_bytes > limits::BYTES {
            return Location::default();
        }
        let text = |step: &Step| if let Step::Key(key) = step { key.len() } else { 0 };
        self.path_bytes += self.steps.iter().map(|step| size_of::<Step>() + text(step)).sum::<usize>();
        Location { steps: self.steps.clone(), ..Location::default() }
    }

    fn compare(&mut self, old: Value<'a>, new: Value<'a>, slot: Slot, at: &Place) {
        let known_to_differ = identical::address(&new).is_some_and(|address| self.differing.remove(&address));
        let mut note = |address| _ = self.differing.insert(address);
        if !known_to_differ && self.differ.identical(&old, &new, &mut note) {
            return;
        }
        let data = [old, new].map(|value| self.differ.open(value, at));
        let secret = data.map(is_hidden);
        if self.hidden || secret == [false; 2] {
            return self.look_into(old, new, slot, at);
        }
        let (changes, suppressed) = (self.out.changes.len(), self.out.suppressed.len());
        self.hidden = true;
        self.look_into(old, new, slot, at);
        self.hidden = false;

        let mut seen = HashSet::default();
        let inside = self.out.suppressed.split_off(suppressed);
        self.out.suppressed.extend(inside.into_iter().filter(|one| seen.insert((one.rule, one.ignored))));
        if let Some(replace) = self.out.changes.drain(changes..).map(|one| one.replace).reduce(|a, b| a | b) {
            let [before, after] = [old, new].map(|value| filled(value, slot).map(Value::marked));
            self.change(before, after, replace);
        } else if secret[0] != secret[1] && !at.has(Flags::IGNORE) && !data.iter().any(|it| it.is_null()) {
            let at = self.here();
            self.out.remarked.push(at);
        }
    }

    fn look_into(&mut self, old: Value<'a>, new: Value<'a>, slot: Slot, at: &Place) {
        let differ = self.differ;
        let (changes, suppressed) = (self.out.changes.len(), self.out.suppressed.len());
        let (old_data, new_data) = (differ.open(old, at), differ.open(new, at));
        let differs_as_it_is = || !differ.equal(old, new, &at.without_rules());
        match differ.judge(old, new, at) {
            Verdict::Same => {}
            Verdict::Excused(Flags::SPELLING) => {
                let enough =
                    at.rule_where(Flags::SPELLING, |rule| scalar::equal(old_data, new_data, rule.flags));
                self.suppress_by(enough.or_else(|| at.rule(Flags::SPELLING)), false);
            }
            Verdict::Excused(flag) if differs_as_it_is() => self.suppress(flag, at),
            Verdict::Excused(_) => {}
            Verdict::Differs => self.differs(filled(old, slot), filled(new, slot), at),
            Verdict::Bare(old, new) => self.compare(old, new, slot, &at.bare()),
            Verdict::Objects(olds, news) => {
                for (key, old, new) in pair_members(olds, news) {
                    let (step, [old, new]) = (Step::Key(key), [old, new].map(|it| it.unwrap_or(Value::NULL)));
                    self.under(step, |this| this.compare(old, new, Slot::Member, &at.child(step)));
                }
            }
            Verdict::Lists(olds, news) => {
                self.lists(olds, news, at);
                if old_data.is_list() != new_data.is_list() && self.out.changes.len() == changes {
                    self.suppress(Flags::ONE_OR_MANY, at);
                }
            }
        }
        let silent = (self.out.changes.len(), self.out.suppressed.len()) == (changes, suppressed);
        if at.has(Flags::JSON) && silent && old.as_str().or(new.as_str()).is_some() && differs_as_it_is() {
            self.suppress(Flags::JSON, at);
        }
    }

    fn lists(&mut self, olds: &[Value<'a>], news: &[Value<'a>], at: &Place) {
        let pairing = self.differ.pair(olds, news, at);
        if pairing.is_rearranged() {
            self.suppress(Flags::UNORDERED | Flags::KEY, at);
        }
        for (index, (&new, &fate)) in news.iter().zip(&pairing.news).enumerate() {
            if pairing.identical[index] {
                continue;
            }
            let at = at.element(index);
            self.under(Step::Index(index), |this| match fate {
                Fate::Paired(old) => this.compare(olds[old], new, Slot::Element, &at),
                Fate::Alone if at.has(Flags::IGNORE) => this.suppress(Flags::IGNORE, &at),
                Fate::Alone => this.differs(None, Some(new), &at),
                Fate::Repeats(_) | Fate::Echo => {}
            });
        }
        for index in alone(&pairing.olds) {
            let at = at.element(index);
            self.under(Step::Index(index), |this| match at.flags & OLD_MAY_STAY {
                excuse if excuse.is_empty() => this.differs(Some(olds[index]), None, &at),
                excuse => this.suppress(excuse, &at),
            });
        }
    }

    fn differs(&mut self, before: Option<Value<'a>>, after: Option<Value<'a>>, at: &Place) {
        let holds =
            |value: Option<_>, side| value.is_some_and(|it| self.differ.holds(it, side, Flags::REPLACE, at));
        let replace = at.has(Flags::REPLACE) || holds(before, Side::Old) || holds(after, Side::New);
        self.change(before, after, replace);
    }

    fn change(&mut self, before: Option<Value<'a>>, after: Option<Value<'a>>, replace: bool) {
        let kind = match (before, after) {
            (None, _) => Kind::Add,
            (_, None) => Kind::Delete,
            _ => Kind::Update,
        };
        let at = self.here();
        self.out.changes.push(Change { kind, at, replace, secret: false, before, after });
    }

    fn suppress(&mut self, flags: Flags, at: &Place) {
        self.suppress_by(at.rule(flags), flags.contains(Flags::IGNORE));
    }

    fn suppress_by(&mut self, rule: Option<(usize, &Rule)>, ignored: bool) {
        let Some((id, rule)) = rule else { return };
        let rule = *self.patterns.entry(id).or_insert_with(|| self.differ.arena.alloc_str(&rule.text));
        let again =
            self.out.suppressed.last().is_some_and(|last| {
                (last.rule, last.ignored) == (rule, ignored) && last.at.steps == self.steps
            });
        if !again {
            let at = self.here();
            self.out.suppressed.push(Suppressed { at, rule, ignored });
        }
    }
}

fn filled(value: Value<'_>, slot: Slot) -> Option<Value<'_>> {
    (slot == Slot::Element || !value.is_null()).then_some(value)
}

/// Marks text that has a secret's envelope in it, even where no rule says that the text is JSON.
fn hide_envelopes<'a>(arena: &'a Arena, value: Value<'a>) -> Value<'a> {
    match value.as_str() {
        Some(text) => value.marked_if(text.contains(wire::SECRET)),
        None if value.is_secret() => value,
        None => value.map(arena, |_, child| hide_envelopes(arena, child)),
    }
}

/// Marks the copies of secrets in the values, and prints the paths without them.
fn conceal<'a>(out: &mut Diff<'a>, differ: &Differ<'a>, mut copies: Copies<'a>) {
    // What stands opposite a secret is one too, and may have copies of its own.
    let sides = out.changes.iter().flat_map(|change| [change.before, change.after]).flatten();
    sides.filter(|side| side.is_secret()).for_each(|side| copies.learn(side));
    for change in &mut out.changes {
        let sides = [change.before, change.after]
            .map(|side| side.map(|it| copies.mark(hide_envelopes(differ.arena, differ.seal(it)))));
        change.secret = sides.into_iter().flatten().any(is_hidden);
        [change.before, change.after] = sides.map(|side| side.map(|it| it.marked_if(change.secret)));
    }
    let changes = out.changes.iter_mut().map(|change| &mut change.at);
    for at in changes.chain(&mut out.remarked).chain(out.suppressed.iter_mut().map(|one| &mut one.at)) {
        at.public = at.steps.len();
        for (index, &step) in at.steps.iter().enumerate() {
            match step {
                Step::Key(key) if copies.in_text(key) => {
                    at.public = at.public.min(index);
                    path::push_step(&mut at.path, Step::Key(&copies.scrub(key)));
                }
                _ => path::push_step(&mut at.path, step),
            }
        }
    }
}
