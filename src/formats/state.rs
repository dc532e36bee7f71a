//! Raw state, which lists its marks as paths and wraps each dynamic value with its type.

use foldhash::HashSet;

use super::secrets::Secrets;
use super::{Types, edit, edit_each, text};
use crate::path::{Cursor, Matcher, Pattern, Segment, Step};
use crate::schema::{Form, Shape};
use crate::value::{Arena, Data, Lookup, Value};

/// Whether this looks like `{ value, type }`, as a dynamic attribute is stored.
pub fn is_wrapper(value: Value) -> bool {
    let kind = value.at("type");
    let names = |name: Value, all: &[&str]| name.as_str().is_some_and(|name| all.contains(&name));
    value.members().len() == 2
        && value.get("value").is_some()
        && match kind.items() {
            [name, _, ..] => names(*name, &["list", "set", "map", "object", "tuple"]),
            _ => names(kind, &["string", "number", "bool", "dynamic"]),
        }
}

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

fn shape_of<'a>(types: &mut Types<'a>, resource: Value<'a>) -> Option<Shape<'a>> {
    let provider = text(resource, "provider");
    types.of(resource, provider.split('"').nth(1).unwrap_or(provider))
}

impl<'a> Secrets<'_, 'a> {
    pub fn state(&mut self, state: Value<'a>) -> Value<'a> {
        let arena = self.arena;
        let state = edit_each(arena, state, "outputs", |output| self.flagged(output));
        edit_each(arena, state, "resources", |resource| {
            let shape = shape_of(self.types, resource);
            edit_each(arena, resource, "instances", |instance| {
                let paths: Vec<_> =
                    instance.at("sensitive_attributes").items().iter().map(|p| pattern(*p)).collect();
                let matcher = Matcher::new(paths.iter().map(|path| (path, 1)));
                instance.map(arena, |step, value| {
                    if !matches!(step, Step::Key("attributes" | "attributes_flat")) {
                        return value;
                    }
                    let marked =
                        self.attributes(resource, mark(arena, &matcher, &matcher.root(), value), shape);
                    self.learn(sink(arena, marked))
                })
            })
        })
    }
}

fn mark<'a>(arena: &'a Arena, paths: &Matcher, at: &Cursor, mut value: Value<'a>) -> Value<'a> {
    if at.is_dead() {
        return value;
    }
    let here = paths.matches(at).next().is_some();
    let is_leaf = !value.is_list() && !value.is_object() && !value.is_null();
    if is_wrapper(value) {
        // Paths skip a wrapper, but an ordinary object may look like one, so both readings count.
        let skipping = if value.at("value").is_object() || value.at("value").is_list() {
            at.clone()
        } else {
            Cursor::default()
        };
        let inner = skipping.union(&paths.step(at, Step::Key("value")));
        value = edit(arena, value, "value", |value| mark(arena, paths, &inner, value));
    } else {
        value = value.map(arena, |step, child| mark(arena, paths, &paths.step(at, step), child));
    }
    value.marked_if(here || (is_leaf && paths.flags_below(at) != 0))
}

/// Moves a wrapper's mark to the value in it, which is the secret. Its type is not.
fn sink<'a>(arena: &'a Arena, value: Value<'a>) -> Value<'a> {
    if is_wrapper(value) {
        edit(arena, value.data.into(), "value", |inner| inner.marked_if(value.is_secret()))
    } else {
        value.map(arena, |_, child| sink(arena, child))
    }
}

/// The state with each path that the schema calls sensitive in `sensitive_attributes`.
pub fn complete<'a>(arena: &'a Arena, types: &mut Types<'a>, state: Value<'a>) -> Value<'a> {
    edit_each(arena, state, "resources", |resource| {
        let Some(shape) = shape_of(types, resource) else { return resource };
        edit_each(arena, resource, "instances", |instance| {
            let mut wanted = Vec::new();
            sensitive_paths(arena, shape, instance.at("attributes"), &mut Vec::new(), &mut wanted);
            let listed = instance.at("sensitive_attributes").items();
            let known: HashSet<_> = listed.iter().map(|path| pattern(*path)).collect();
            wanted.retain(|path| !known.contains(&pattern(*path)));
            if wanted.is_empty() {
                return instance;
            }
            let paths = Value::list(arena, listed.iter().copied().chain(wanted));
            if instance.get("sensitive_attributes").is_some() {
                return instance.with(arena, "sensitive_attributes", paths);
            }
            let added = |key| (key == "attributes").then_some(("sensitive_attributes", paths));
            Value::object(
                arena,
                instance.members().iter().flat_map(|m| std::iter::once(*m).chain(added(m.0))),
            )
        })
    })
}

/// Terraform plans an update if the paths differ from its own at all, so these are exactly its own: an
/// attribute counts even when null, absent or inside another sensitive one, and a path stops at a set.
fn sensitive_paths<'a>(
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
    let typed = |kind: &'a str, value| Value::object(arena, [("type", kind.into()), ("value", value)]);
    let index =
        |key, kind: &'a str| typed("index", Value::object(arena, [("value", key), ("type", kind.into())]));
    let (start, depth) = (found.len(), at.len());
    let mut enter = |step, shape, child| {
        at.push(step);
        sensitive_paths(arena, shape, child, at, found);
        at.truncate(depth);
    };
    if let (Form::Object(_), Data::Object(members)) = (shape.form(), value.data) {
        let mut members = Lookup::new(members);
        for (name, inner) in shape.members().filter(|member| member.1.holds_secret()) {
            enter(typed("get_attr", name.into()), inner, members.get(name).unwrap_or(Value::NULL));
        }
    } else {
        for (step, child) in value.children() {
            let Some(inner) = shape.child(step) else { continue };
            match step {
                Step::Key(key) => enter(index(key.into(), "string"), inner, child),
                Step::Index(place) => enter(index(place.into(), "number"), inner, child),
            }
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
