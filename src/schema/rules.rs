//! The diff rules that a shape implies.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::shape::Id;
use super::{Form, Shape};
use crate::error::Result;
use crate::limits;
use crate::path::{Pattern, Segment};
use crate::value::{Arena, Value};

impl Shape<'_> {
    /// Plain JSON rules. Below a type that holds itself, no finite list of paths is exact, so there each
    /// rule is given once, behind `**`.
    pub fn rules(self, arena: &Arena) -> Result<Value<'_>> {
        let mut walk = Walk { loops: loops(self), at: Pattern::default(), rules: BTreeMap::new(), steps: 0 };
        walk.enter(self, false, 0)?;
        let rule = |names: BTreeSet<&'static str>| {
            let setting = |name| if name == "unordered" { Value::from("set") } else { true.into() };
            Value::object(arena, names.into_iter().map(|name| (name, setting(name))))
        };
        Ok(Value::object(
            arena,
            walk.rules.into_iter().map(|(at, names)| (&*arena.alloc_str(&at), rule(names))),
        ))
    }
}

/// The nodes that a walk comes back to. Without them, the graph has no cycle.
fn loops(root: Shape) -> HashSet<Id> {
    let (mut loops, mut open, mut seen) = (HashSet::default(), HashSet::default(), HashSet::default());
    let mut pending = vec![(root.id, false)];
    while let Some((id, leaving)) = pending.pop() {
        if leaving {
            open.remove(&id);
        } else if open.contains(&id) {
            loops.insert(id);
        } else if root.at(id).holds_rule && seen.insert(id) {
            open.insert(id);
            pending.push((id, true));
            pending.extend(root.at(id).below().into_iter().map(|child| (child, false)));
        }
    }
    loops
}

struct Walk {
    loops: HashSet<Id>,
    at: Pattern,
    rules: BTreeMap<String, BTreeSet<&'static str>>,
    steps: usize,
}

impl Walk {
    /// Types that share their parts can have exponentially many paths.
    fn step(&mut self) -> Result<()> {
        self.steps += 1;
        limits::check_patterns(self.rules.len().max(self.steps / 20))
    }

    fn enter(&mut self, shape: Shape, deep: bool, depth: usize) -> Result<()> {
        if !self.loops.contains(&shape.id) {
            return self.visit(shape, deep, depth);
        }
        if deep {
            return Ok(());
        }
        self.at.0.push(Segment::Deep);
        let (mut pending, mut seen) = (vec![shape.id], HashSet::default());
        while let Some(id) = pending.pop() {
            self.step()?;
            if shape.at(id).holds_rule && seen.insert(id) {
                pending.extend(shape.at(id).below());
                if self.loops.contains(&id) {
                    self.visit(shape.at(id), true, depth)?;
                }
            }
        }
        self.at.0.pop();
        Ok(())
    }

    fn visit(&mut self, shape: Shape, deep: bool, depth: usize) -> Result<()> {
        if !shape.holds_rule {
            return Ok(());
        }
        limits::check_depth(depth)?;
        self.step()?;
        let implied = [
            ("replace", shape.replace),
            ("secret", shape.secret || shape.write_only),
            ("unordered", matches!(shape.form, Form::Set(_))),
        ];
        for (name, _) in implied.into_iter().filter(|rule| rule.1) {
            self.rules.entry(self.at.to_string()).or_default().insert(name);
        }
        for (place, id) in shape.below().into_iter().enumerate() {
            let outer = self.at.0.len();
            self.at.0.extend(match shape.form() {
                Form::Object(members) => Some(Segment::Key(members[place].0.clone())),
                Form::Tuple(_) => Some(Segment::Index(place)),
                Form::Union(_) | Form::Tagged { .. } => None,
                _ => Some(Segment::Any),
            });
            self.enter(shape.at(id), deep, depth + 1)?;
            self.at.0.truncate(outer);
        }
        Ok(())
    }
}
