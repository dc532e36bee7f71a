//! Paths into a resource, as plans and raw state spell them.

use super::state::is_wrapper;
use crate::path::{Pattern, Segment, Step};
use crate::schema::{Form, Shape};
use crate::value::{Arena, Data, Lookup, Value};

/// The key or the index in one step of a path, however it is spelled.
pub fn step_value(step: Value) -> Value {
    step.get("value").map_or(step, step_value)
}

/// A path, as far as it can be followed. Cut short, it marks more and never less.
pub fn pattern(path: Value) -> Pattern {
    let segment = |step: &Value| {
        let step = step_value(*step);
        step.as_str().map(|key| Segment::Key(key.to_owned())).or(step.as_index().map(Segment::Index))
    };
    Pattern(path.items().iter().map_while(segment).collect())
}

/// Lists the paths that a schema calls sensitive.
///
/// Terraform plans an update if the paths differ from its own at all, so these are exactly its own: an
/// attribute counts even when null, absent or inside another sensitive one, and a path stops at a set.
pub fn sensitive_paths<'a>(
    arena: &'a Arena,
    shape: Shape<'a>,
    value: Value<'a>,
    at: &mut Vec<Value<'a>>,
    found: &mut Vec<Value<'a>>,
) {
    if !shape.holds_secret() {
        return;
    }
    // Blocks with a dynamic attribute are stored as one dynamic value.
    let value =
        if is_wrapper(value) && !matches!(shape.form(), Form::Object(_)) { value.at("value") } else { value };
    let (start, depth) = (found.len(), at.len());
    let mut enter = |step, shape, child| {
        at.push(step);
        sensitive_paths(arena, shape, child, at, found);
        at.truncate(depth);
    };
    if let (Form::Object(_), Data::Object(members)) = (shape.form(), value.data) {
        let mut members = Lookup::new(members);
        for (name, inner) in shape.members().filter(|member| member.1.holds_secret()) {
            enter(attribute_step(arena, name), inner, members.get(name).unwrap_or(Value::NULL));
        }
    } else {
        for (step, child) in value.children() {
            let Some(inner) = shape.child(step) else { continue };
            enter(index_step(arena, step), inner, child);
        }
    }
    let lifted = matches!(shape.form(), Form::Set(_)) && found.len() > start;
    if lifted {
        found.truncate(start);
    }
    if lifted || shape.secret {
        found.push(Value::list(arena, at.iter().copied()));
    }
}

/// A path as state spells it. It stops at a set, and what no schema calls a map is taken for an object.
pub fn spell_path<'a>(arena: &'a Arena, mut shape: Option<Shape>, steps: &[Step<'a>]) -> Value<'a> {
    let spell = |&step: &Step<'a>| {
        let form = shape.map(Shape::form);
        shape = shape.and_then(|shape| shape.child(step));
        match (form, step) {
            (Some(Form::Set(_)), _) => None,
            (Some(Form::Map(_)), _) | (_, Step::Index(_)) => Some(index_step(arena, step)),
            (_, Step::Key(name)) => Some(attribute_step(arena, name)),
        }
    };
    Value::list(arena, steps.iter().map_while(spell))
}

fn attribute_step<'a>(arena: &'a Arena, name: &'a str) -> Value<'a> {
    Value::object(arena, [("type", "get_attr".into()), ("value", name.into())])
}

fn index_step<'a>(arena: &'a Arena, step: Step<'a>) -> Value<'a> {
    let (key, kind) = match step {
        Step::Key(key) => (Value::from(key), "string"),
        Step::Index(index) => (index.into(), "number"),
    };
    let key = Value::object(arena, [("value", key), ("type", kind.into())]);
    Value::object(arena, [("type", "index".into()), ("value", key)])
}
