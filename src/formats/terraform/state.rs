//! Raw state, which lists its marks as paths and wraps each dynamic value with its type.

use foldhash::HashSet;

use super::resources::{mark_flagged, strings};
use super::{layout, recognize, redact, schemas};
use crate::codec::json;
use crate::error::Result;
use crate::formats::placeholders::Place;
use crate::formats::redact::Secrecy;
use crate::formats::{Document, Format, Marker, Redactor, Syntax, Types, edit, edit_each, text};
use crate::model::Resource;
use crate::path::{Cursor, Matcher, Pattern, Segment, Step};
use crate::schema::{Dialect, Form, Shape};
use crate::value::{Arena, Data, Lookup, Value};

pub struct State;

impl Format for State {
    fn description(&self) -> &'static str {
        "state"
    }

    fn dialect(&self) -> Dialect {
        Dialect::Terraform
    }

    fn syntax(&self) -> &'static Syntax {
        &layout::STATE_SYNTAX
    }

    fn recognize(&self, root: Value) -> Result<bool> {
        recognize::is_state(root)
    }

    fn mark<'a>(&self, marker: &mut Marker<'_, 'a>, root: Value<'a>) -> Value<'a> {
        let state = marker.member(root, "outputs", |marker, outputs| {
            marker.children(outputs, |marker, name, output| {
                mark_flagged(marker, name.key().unwrap_or_default(), output)
            })
        });
        marker.each(state, "resources", |marker, record| {
            marker.each(record, "instances", |marker, instance| mark_instance(marker, record, instance))
        })
    }

    fn resources<'a>(&self, document: &Document<'a>) -> Vec<Resource<'a>> {
        let (arena, types) = (document.arena, &document.types);
        let instances = |&record: &Value<'a>| {
            let current =
                record.at("instances").items().iter().filter(|instance| instance.get("deposed").is_none());
            current.map(move |&instance| {
                let stored = instance.get("attributes").unwrap_or(instance.at("attributes_flat"));
                resource(arena, types, record, instance, unwrapped(arena, stored))
            })
        };
        document.marked.at("resources").items().iter().flat_map(instances).collect()
    }

    fn address(&self, ancestors: &[Value]) -> Option<String> {
        match *ancestors {
            [_, _, record, _, instance, ..] if record.get("instances").is_some() => {
                Some(address(record, instance))
            }
            _ => None,
        }
    }

    fn declare_marks<'a>(&self, document: &Document<'a>) -> Result<Value<'a>> {
        Ok(complete(document.arena, &document.types, document.root))
    }

    fn redact_wrapper<'a>(
        &self,
        redactor: &mut Redactor<'_, 'a>,
        object: Value<'a>,
        place: Place,
        secrecy: Secrecy,
    ) -> Option<Value<'a>> {
        is_wrapper(object).then(|| redact::typed(redactor, object, place, secrecy))
    }
}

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

/// The address of one instance of a resource.
fn address(record: Value, instance: Value) -> String {
    let mode = Some(text(record, "mode")).filter(|mode| *mode != "managed").unwrap_or_default();
    let words = [text(record, "module"), mode, text(record, "type"), text(record, "name")];
    let block = words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(".");
    instance.get("index_key").map_or_else(|| block.clone(), |key| format!("{block}[{}]", json::write(key)))
}

/// One instance of a resource, with these values.
fn resource<'a>(
    arena: &'a Arena,
    types: &Types<'a>,
    record: Value<'a>,
    instance: Value<'a>,
    values: Value<'a>,
) -> Resource<'a> {
    // With `for_each` on a provider, OpenTofu names it on each instance.
    let provider = instance.at("provider").as_str().unwrap_or(text(record, "provider"));
    let provider = provider.split('"').nth(1).unwrap_or(provider);
    Resource {
        name: text(record, "name"),
        kind: schemas::kind_of(record),
        provider,
        parent: text(record, "module"),
        dependencies: strings(instance.at("dependencies")),
        shape: types.of(record, provider),
        ..Resource::new(arena.alloc_str(&address(record, instance)), text(record, "type"), values)
    }
}

fn mark_instance<'a>(marker: &mut Marker<'_, 'a>, record: Value<'a>, instance: Value<'a>) -> Value<'a> {
    let arena = marker.arena;
    let paths: Vec<_> =
        instance.at("sensitive_attributes").items().iter().map(|path| pattern(*path)).collect();
    let matcher = Matcher::new(paths.iter().map(|path| (path, 1)));
    ["attributes", "attributes_flat"].into_iter().fold(instance, |instance, key| {
        marker.member(instance, key, |marker, stored| {
            // Schemas and rules know nothing of the wrappers.
            let stored = sink(arena, mark(arena, &matcher, &matcher.root(), stored));
            let marked =
                marker.resource(&resource(arena, marker.types, record, instance, unwrapped(arena, stored)));
            with_marks_of(arena, stored, marked)
        })
    })
}

/// The value as a plan spells it, with no wrappers.
fn unwrapped<'a>(arena: &'a Arena, value: Value<'a>) -> Value<'a> {
    let inner = if is_wrapper(value) { value.at("value").marked_if(value.is_secret()) } else { value };
    inner.map(arena, |_, child| unwrapped(arena, child))
}

/// The stored value with the marks of its [`unwrapped`] version.
fn with_marks_of<'a>(arena: &'a Arena, stored: Value<'a>, marked: Value<'a>) -> Value<'a> {
    let children = |stored: Value<'a>| {
        let mut twins = marked.children();
        stored
            .map(arena, |_, child| twins.next().map_or(child, |(_, twin)| with_marks_of(arena, child, twin)))
            .marked_if(marked.is_secret())
    };
    if stored.is(marked) {
        stored
    } else if is_wrapper(stored) {
        edit(arena, stored, "value", children)
    } else {
        children(stored)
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
fn complete<'a>(arena: &'a Arena, types: &Types<'a>, state: Value<'a>) -> Value<'a> {
    edit_each(arena, state, "resources", |record| {
        edit_each(arena, record, "instances", |instance| {
            let Some(shape) = resource(arena, types, record, instance, Value::NULL).shape else {
                return instance;
            };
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
