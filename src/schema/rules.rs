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
        self.rules_by(arena, |walk| walk.enter(self, false, 0))
    }

    /// The same, but exact as far as these values reach into a type that holds itself.
    pub fn rules_for<'a>(self, arena: &'a Arena, values: &[Value]) -> Result<Value<'a>> {
        self.rules_by(arena, |walk| walk.follow(self, values, 0))
    }

    /// Whether [`Self::rules`] has to use `**`.
    pub fn is_recursive(self) -> bool {
        !loops(self).is_empty()
    }

    fn rules_by(self, arena: &Arena, run: impl FnOnce(&mut Walk) -> Result<()>) -> Result<Value<'_>> {
        let mut walk = Walk { loops: loops(self), at: Pattern::default(), rules: BTreeMap::new(), steps: 0 };
        run(&mut walk)?;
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

    fn follow(&mut self, shape: Shape, values: &[Value], depth: usize) -> Result<()> {
        // An unknown, or JSON text, may hold anything.
        if values.iter().any(|value| value.is_unknown() || value.as_str().is_some()) {
            return self.enter(shape, false, depth);
        }
        if values.is_empty() {
            return Ok(());
        }
        self.each_child(shape, depth, |walk, child, segment| {
            let children = values.iter().flat_map(|value| value.children());
            let there =
                children.filter(|(step, _)| segment.and_then(Segment::step).is_none_or(|it| it == *step));
            let below: Vec<_> = there.map(|(_, value)| value).collect();
            walk.follow(child, if segment.is_some() { &below } else { values }, depth + 1)
        })
    }

    fn visit(&mut self, shape: Shape, deep: bool, depth: usize) -> Result<()> {
        self.each_child(shape, depth, |walk, child, _| walk.enter(child, deep, depth + 1))
    }

    /// Notes a node's own rules, and goes to each node below it.
    fn each_child(
        &mut self,
        shape: Shape,
        depth: usize,
        mut go: impl FnMut(&mut Self, Shape, Option<&Segment>) -> Result<()>,
    ) -> Result<()> {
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
            let segment = match shape.form() {
                Form::Object(members) => Some(Segment::Key(members[place].0.clone())),
                Form::Tuple(_) => Some(Segment::Index(place)),
                Form::Union(_) | Form::Tagged { .. } => None,
                _ => Some(Segment::Any),
            };
            self.at.0.extend(segment.clone());
            go(self, shape.at(id), segment.as_ref())?;
            self.at.0.truncate(outer);
        }
        Ok(())
    }
}
