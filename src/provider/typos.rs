//! Finds the rules whose path a schema does not have. Such a rule does nothing, and nobody would notice.

use foldhash::HashSet;

use crate::error::suggestion;
use crate::path::{Pattern, Segment, Step};
use crate::rules::{Flags, Rules, RulesAt};
use crate::schema::{Form, Shape};

/// One warning for each such rule. `owner` is what the rules are for.
pub(super) fn warnings(owner: &str, rules: &Rules, shape: Option<Shape>) -> Vec<String> {
    let Some(shape) = shape.filter(|shape| shape.names().next().is_some()) else { return Vec::new() };
    let warning = |text: &str| {
        let hint = missing(rules, &Pattern::parse(text).ok()?, shape)?;
        Some(format!("{owner}: the schema has no path that the rule for {text:?} matches{hint}"))
    };
    rules.entries().filter_map(|(text, _)| warning(text)).collect()
}

/// If the pattern can match nothing, a hint at what was meant, which may be empty.
fn missing(rules: &Rules, pattern: &Pattern, root: Shape) -> Option<String> {
    let (mut shapes, mut at) = (alternatives(vec![root]), RulesAt::root(rules));
    for segment in &pattern.0 {
        // The schema does not say what lies inside these.
        let is_open = |shape: &Shape| matches!(shape.form(), Form::Any) || at.has(Flags::DECODED);
        if *segment == Segment::Deep || shapes.iter().any(is_open) {
            return None;
        }
        let mut below: Vec<_> = shapes.iter().flat_map(|&shape| children(shape, segment)).collect();
        if at.has(Flags::ONE_OR_MANY) && matches!(segment, Segment::Any | Segment::Index(_)) {
            below.extend(&shapes);
        }
        if below.is_empty() {
            let names = shapes.iter().flat_map(|shape| shape.members()).map(|member| member.0);
            return Some(if let Segment::Key(key) = segment {
                suggestion(key, names)
            } else {
                String::new()
            });
        }
        (shapes, at) = (alternatives(below), at.child(segment.step().unwrap_or(Step::Index(0))));
    }
    None
}

fn children<'s>(shape: Shape<'s>, segment: &Segment) -> Vec<Shape<'s>> {
    if let Some(step) = segment.step() {
        return shape.child(step).into_iter().collect();
    }
    let start = if let Segment::Prefix(start) = segment { start.as_str() } else { "" };
    let members = shape.members().filter(|member| member.0.starts_with(start)).map(|member| member.1);
    let element = (*segment == Segment::Any).then(|| shape.child(Step::Index(0))).flatten();
    members.chain(shape.child(Step::Key(""))).chain(element).collect()
}

/// The shapes, with the members of each union among them.
fn alternatives(mut shapes: Vec<Shape>) -> Vec<Shape> {
    let (mut seen, mut next) = (HashSet::default(), 0);
    while let Some(&shape) = shapes.get(next) {
        next += 1;
        if let Form::Union(ids) | Form::Tagged { otherwise: ids, .. } = shape.form() {
            shapes.extend(ids.iter().filter(|id| seen.insert(**id)).map(|id| shape.at(*id)));
        }
    }
    shapes
}
