//! The three-way diff: what the user changed, and what the service holds that the user does not ask for.

use foldhash::HashSet;

use super::judge::Side;
use super::{Cause, Change, Diff, Differ, Kind};
use crate::error::Result;
use crate::path::Step;
use crate::rules::{Flags, Question, Rules, RulesAt, fold_case};
use crate::value::{Arena, Lookup, Value};

/// What the service holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Live<'r, 'a> {
    /// A member that is null was read as null. One that is absent was left out.
    pub value: Value<'a>,
    /// The rules that say which drift replaces, if they are fewer than those for edits.
    pub drift_rules: Option<&'r Rules>,
}

impl<'a> Live<'_, 'a> {
    pub fn new(value: Value<'a>) -> Self {
        Self { value, drift_rules: None }
    }
}

/// The edits from `olds` to `news`, and the drift of `live` from `news` that those edits do not account for.
pub fn diff_live<'a>(
    arena: &'a Arena,
    rules: &Rules,
    olds: Value<'a>,
    news: Value<'a>,
    live: Live<'_, 'a>,
) -> Result<Diff<'a>> {
    let (differ, root) = (Differ::new(arena, &[olds, news, live.value]), RulesAt::root(rules));
    let inputs = [olds, news, live.value].map(|value| differ.prepare(value, &root));
    let [olds, news, value] = inputs;
    let three_way = ThreeWay { differ: &differ, rules, olds, news, live: Live { value, ..live } };

    differ.check_normalize(&[olds, news], &RulesAt::asking(rules, Question::Edit), &inputs)?;
    if rules.uses(Flags::NORMALIZE) {
        let at = RulesAt::asking(rules, Question::Drift);
        differ.check_normalize(&three_way.comparable(news, &at)[..1], &at, &inputs)?;
    }
    differ.concealed(&inputs, &root, || three_way.find())
}

struct ThreeWay<'t, 'a> {
    differ: &'t Differ<'a>,
    rules: &'t Rules,
    olds: Value<'a>,
    news: Value<'a>,
    live: Live<'t, 'a>,
}

impl<'a> ThreeWay<'_, 'a> {
    fn find(&self) -> Result<Diff<'a>> {
        let (mut found, mut drift) = (self.edits()?, self.drift()?);
        self.spare_pinned(&mut found.changes, &drift.changes);
        self.drop_what_edits_explain(&found.changes, &mut drift.changes)?;
        found.changes.iter_mut().for_each(|change| change.cause = Some(Cause::Edit));
        found.changes.extend(drift.changes.into_iter().map(|it| Change { cause: Some(Cause::Drift), ..it }));
        found.changes.sort_by_key(top_key);

        let mut seen: HashSet<_> = found.suppressed.iter().map(|it| (it.at.steps.clone(), it.rule)).collect();
        found
            .suppressed
            .extend(drift.suppressed.into_iter().filter(|it| seen.insert((it.at.steps.clone(), it.rule))));
        Ok(found)
    }

    /// Taking out a computed value is an edit, but never a replacement: the service may keep what it has.
    fn edits(&self) -> Result<Diff<'a>> {
        let ask = |question| self.differ.report(self.olds, self.news, &RulesAt::asking(self.rules, question));
        let mut edits = ask(Question::Edit)?;
        if self.rules.uses(Flags::COMPUTED) {
            limit_replacing(&mut edits.changes, || ask(Question::ReplacingEdit))?;
        }
        Ok(edits)
    }

    fn drift(&self) -> Result<Diff<'a>> {
        let mut drift = self.drift_from(self.news, self.rules, Question::Drift)?;
        let rules = self.live.drift_rules.unwrap_or(self.rules);
        limit_replacing(&mut drift.changes, || self.drift_from(self.news, rules, Question::ReplacingDrift))?;
        Ok(drift)
    }

    fn drift_from(&self, inputs: Value<'a>, rules: &Rules, question: Question) -> Result<Diff<'a>> {
        let root = RulesAt::asking(rules, question);
        let [live, inputs] = self.comparable(inputs, &root);
        self.differ.report(live, inputs, &root)
    }

    /// What the service holds and the inputs, without the outputs and without the inputs that it leaves out.
    /// A default keeps either in, if its pattern names the key.
    fn comparable(&self, inputs: Value<'a>, root: &RulesAt) -> [Value<'a>; 2] {
        let live = self.live.value;
        let is_document = root.rules(Flags::DECODED).any(|entry| entry.text.is_empty());
        if is_document || !live.is_object() || !inputs.is_object() {
            return [live, inputs];
        }
        let fold = |key| if root.has(Flags::KEY_CASE) { self.folded(key) } else { key };
        let folded =
            |object: Value<'a>| object.members().iter().map(|m| (fold(m.0), m.1)).collect::<Vec<_>>();
        let (held, given) = (folded(live), folded(inputs));
        let (mut held, mut given) = (Lookup::new(&held), Lookup::new(&given));
        let is_input = |key| {
            given.get(fold(key)).is_some_and(|it| !it.is_null())
                || root.named_member(key).reaches(Flags::DEFAULT)
        };
        let is_read = |key| held.get(fold(key)).is_some() || root.named_member(key).has(Flags::DEFAULT);
        [self.retain(live, is_input), self.retain(inputs, is_read)]
    }

    fn folded(&self, key: &str) -> &'a str {
        self.differ.arena.alloc_str(&fold_case(key))
    }

    fn retain(&self, object: Value<'a>, mut keep: impl FnMut(&'a str) -> bool) -> Value<'a> {
        let kept = object.members().iter().copied().filter(|member| keep(member.0));
        object.with_data(Value::object(self.differ.arena, kept).data)
    }

    /// An input that is added with the value that the service already holds replaces nothing. A secret or a
    /// write-only value may be anything there.
    fn spare_pinned(&self, edits: &mut [Change<'a>], drift: &[Change<'a>]) {
        let drifted: HashSet<_> = drift.iter().map(top_key).collect();
        let (mut held, mut given) =
            (Lookup::new(self.live.value.members()), Lookup::new(self.news.members()));
        let root = RulesAt::root(self.rules);
        let mut is_pinned = |key| {
            let (at, wanted) = (root.child(Step::Key(key)), given.get(key).unwrap_or(Value::NULL));
            held.get(key).is_some()
                && !drifted.contains(&Some(key))
                && !self.differ.has_secret(&[wanted])
                && !self.differ.holds(wanted, Side::New, Flags::WRITE_ONLY, &at)
        };
        for group in edits.chunk_by_mut(|a, b| top_key(a) == top_key(b)) {
            let adds = |change: &Change| change.replace && change.kind == Kind::Add;
            if group.iter().any(adds) && top_key(&group[0]).is_some_and(&mut is_pinned) {
                group.iter_mut().filter(|change| adds(change)).for_each(|change| change.replace = false);
            }
        }
    }

    /// The service has yet to hear of an edit, so it differs from `news` there without having drifted.
    fn drop_what_edits_explain(&self, edits: &[Change<'a>], drift: &mut Vec<Change<'a>>) -> Result<()> {
        let edited = Paths::of(edits.iter().filter(|it| !removes_element(it)).map(|it| &it.at.steps[..]));
        let replacing = Paths::of(edits.iter().filter(|it| it.replace).map(|it| &it.at.steps[..]));
        let around = Paths::of(edits.iter().map(|it| &it.at.steps[..]));
        let adds_replacement = |change: &Change| change.replace && !replacing.overlaps(&change.at.steps);
        drift.retain(|change| !edited.covers(&change.at.steps) || adds_replacement(change));

        // The index of a removed element counts on the old side, which is another list for an edit than for
        // drift. There, and around an edit, it is drift only if the service differs from `olds` too.
        let is_doubtful = |change: &Change| {
            let steps = &change.at.steps[..change.at.steps.len() - usize::from(removes_element(change))];
            around.leads_through(steps) && !adds_replacement(change)
        };
        if !drift.iter().any(is_doubtful) {
            return Ok(());
        }
        let earlier = self.drift_from(self.olds, self.rules, Question::Drift)?.changes;
        let paths = Paths::of(earlier.iter().map(|it| &it.at.steps[..]));
        let removed: HashSet<_> =
            earlier.iter().filter(|it| removes_element(it)).map(|it| &it.at.steps).collect();
        drift.retain(|change| match &change.at.steps {
            _ if !is_doubtful(change) => true,
            steps if removes_element(change) => removed.contains(steps),
            steps => paths.overlaps(steps),
        });
        Ok(())
    }
}

fn top_key<'a>(change: &Change<'a>) -> Option<&'a str> {
    change.at.steps.first()?.key()
}

fn removes_element(change: &Change) -> bool {
    change.kind == Kind::Delete && matches!(change.at.steps.last(), Some(Step::Index(_)))
}

/// Lets a change replace only where a more lenient comparison does too. The two may pair a list's elements
/// differently, so indices do not count.
fn limit_replacing<'a>(changes: &mut [Change<'a>], lenient: impl FnOnce() -> Result<Diff<'a>>) -> Result<()> {
    if !changes.iter().any(|change| change.replace) {
        return Ok(());
    }
    let keys =
        |change: &Change<'a>| change.at.steps.iter().copied().filter(|it| it.key().is_some()).collect();
    let replacing: Vec<Vec<_>> =
        lenient()?.changes.iter().filter(|change| change.replace).map(keys).collect();
    let replacing = Paths::of(replacing.iter().map(Vec::as_slice));
    changes
        .iter_mut()
        .for_each(|change| change.replace = change.replace && replacing.overlaps(&keys(change)));
    Ok(())
}

/// A set of paths.
struct Paths<'p, 'a> {
    whole: HashSet<&'p [Step<'a>]>,
    /// The paths, and all that they start with.
    starts: HashSet<&'p [Step<'a>]>,
}

impl<'p, 'a> Paths<'p, 'a> {
    fn of(paths: impl Iterator<Item = &'p [Step<'a>]>) -> Self {
        let (whole, mut starts): (HashSet<_>, HashSet<_>) = (paths.collect(), HashSet::default());
        for path in &whole {
            _ = (0..=path.len()).rev().all(|length| starts.insert(&path[..length]));
        }
        Self { whole, starts }
    }

    /// Whether a path is one of these or lies below one.
    fn covers(&self, path: &[Step]) -> bool {
        let starts = (0..=path.len()).map(|length| &path[..length]);
        starts.take_while(|start| self.leads_through(start)).any(|start| self.whole.contains(start))
    }

    /// Whether one of these is the path or lies below it.
    fn leads_through(&self, path: &[Step]) -> bool {
        self.starts.contains(path)
    }

    fn overlaps(&self, path: &[Step]) -> bool {
        self.leads_through(path) || self.covers(path)
    }
}
