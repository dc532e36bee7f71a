//! Turns changes into a `DiffResponse` whose paths the engine can follow.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::diff::{Change, Kind, Location};
use crate::path::{self, Step};
use crate::provider::messages::{DiffResponse, PropertyDiff};
use crate::value::{Lookup, Value};

/// What the provider's own `diff` said.
#[derive(Default)]
pub struct Advice {
    pub replaces: Vec<String>,
    pub delete_before_replace: bool,
}

#[derive(Clone, Copy)]
struct Entry {
    kind: Kind,
    replace: bool,
    of_inputs: bool,
}

impl Entry {
    fn merge(&mut self, other: Self) {
        *self = Self { kind: Kind::Update, replace: self.replace | other.replace, ..*self };
    }
}

#[derive(Default)]
pub(super) struct Answer<'a> {
    entries: BTreeMap<Vec<Step<'a>>, Entry>,
    /// The objects that paths led through, by address, so that many changes in one take linear time.
    lookups: HashMap<*const (), Lookup<'a, 'a>>,
}

pub(super) fn top_key<'a>(at: &Location<'a>) -> &'a str {
    if let Some(Step::Key(key)) = at.steps.first() { key } else { "" }
}

impl<'a> Answer<'a> {
    /// `sides`: the old and the new properties, as the engine has them.
    pub fn add(&mut self, change: &Change<'a>, sides: [Value<'a>; 2], of_inputs: bool) {
        let length = self.followable(&change.at, sides);
        let kind = if length < change.at.steps.len() { Kind::Update } else { change.kind };
        self.insert(change.at.steps[..length].to_vec(), Entry { kind, replace: change.replace, of_inputs });
    }

    pub fn update(&mut self, key: &'a str) {
        self.insert(vec![Step::Key(key)], Entry { kind: Kind::Update, replace: false, of_inputs: true });
    }

    fn insert(&mut self, steps: Vec<Step<'a>>, entry: Entry) {
        self.entries.entry(steps).and_modify(|known| known.merge(entry)).or_insert(entry);
    }

    /// The engine does not look into JSON text, take a bare value for a list, or parse every key.
    fn followable(&mut self, at: &Location<'a>, sides: [Value<'a>; 2]) -> usize {
        let mut sides = sides.map(Some);
        for (index, &step) in at.steps.iter().enumerate() {
            let fits = |side: &Value| if let Step::Key(_) = step { side.is_object() } else { side.is_list() };
            let open = sides.iter().flatten().all(|side| fits(side) && !side.is_secret());
            if index > 0 && (index >= at.public || !open || !is_expressible(step)) {
                return index;
            }
            sides = sides.map(|side| match step {
                Step::Index(index) => side?.items().get(index).copied(),
                Step::Key(key) => {
                    let members = side?.members();
                    self.lookups
                        .entry(members.as_ptr().cast())
                        .or_insert_with(|| Lookup::new(members))
                        .get(key)
                }
            });
        }
        at.steps.len()
    }

    pub fn finish(self, advice: &Advice) -> DiffResponse {
        // In this order, a path comes right before those below it, which the engine cannot take as well.
        let mut entries: Vec<(Vec<Step>, Entry)> = Vec::new();
        for (steps, entry) in self.entries {
            match entries.last_mut() {
                Some((outer, merged)) if steps.starts_with(outer) => merged.merge(entry),
                _ => entries.push((steps, entry)),
            }
        }
        let (mut diffs, mut replaces, mut detailed) = (BTreeSet::new(), BTreeSet::new(), BTreeMap::new());
        let has_detailed_diff = entries.iter().all(|(steps, _)| steps.iter().copied().all(is_expressible));
        for (steps, entry) in entries {
            let Some(&Step::Key(key)) = steps.first() else { continue };
            let replace = entry.replace || advice.replaces.iter().any(|name| name == key);
            diffs.insert(key);
            replaces.extend(replace.then_some(key));
            let kind = match entry.kind {
                Kind::Add => 0,
                Kind::Delete => 2,
                Kind::Update => 4,
            };
            let diff = PropertyDiff { kind: kind + i32::from(replace), input_diff: entry.of_inputs };
            detailed.extend(has_detailed_diff.then(|| (path::print(steps), diff)));
        }
        DiffResponse {
            changes: if diffs.is_empty() { DiffResponse::NONE } else { DiffResponse::SOME },
            delete_before_replace: advice.delete_before_replace && !replaces.is_empty(),
            diffs: diffs.into_iter().map(str::to_owned).collect(),
            replaces: replaces.into_iter().map(str::to_owned).collect(),
            detailed_diff: detailed,
            has_detailed_diff,
        }
    }
}

/// Whether Pulumi's grammar can spell the step. A path that the engine cannot parse fails the update.
fn is_expressible(step: Step) -> bool {
    !matches!(step, Step::Key(key) if key.is_empty() || key == "*" || key.ends_with('\\') || key.contains("\\\""))
}
