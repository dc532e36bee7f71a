//! Marks what is secret in a document, and learns the texts whose copies must go.
//!
//! Some marks are only echoes: the old value of an attribute that is sensitive now, say. Those places are
//! hidden, as Terraform hides them, but their texts are not sought elsewhere.

use foldhash::{HashMap, HashSet};

use super::{Document, Kind, Types, edit, edit_each, mask, text};
use crate::path::Step;
use crate::schema::{Form, Role, Shape};
use crate::secrets::Copies;
use crate::value::marks::overlay;
use crate::value::{Arena, Data, Lookup, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// Only the marks that the document puts on the value itself.
    Declared,
    /// Also schemas, the configuration and echoes.
    All,
}

pub struct Secrets<'d, 'a> {
    pub arena: &'a Arena,
    pub types: &'d mut Types<'a>,
    pub evidence: Evidence,
    pub copies: Copies<'a>,
    /// The names of resources' own attributes, which no user's value can have made.
    pub names: HashSet<&'a str>,
    /// Some secret is encrypted, so its copies cannot be found.
    pub sealed: bool,
    kind: Kind,
    root: Value<'a>,
    named_types: HashSet<(&'a str, usize)>,
    /// By address and deposed key, what each other place should echo. Each is used once, so that a repeated
    /// address cannot multiply the work.
    echoes: HashMap<(&'a str, &'a str), [Value<'a>; 4]>,
    /// One planned value for each block of configuration, by module path, mode, type and name.
    pub planned: HashMap<(String, [&'a str; 3]), Value<'a>>,
}

/// Places in [`Secrets::echoes`]. The first two are the sides of a change with only their own marks.
const PRIOR: usize = 0;
const PLANNED: usize = 1;
const PRIOR_ECHO: usize = 2;
const DRIFT_ECHO: usize = 3;

impl<'d, 'a> Secrets<'d, 'a> {
    pub fn new(document: &'d mut Document<'a>, evidence: Evidence) -> Self {
        Self {
            arena: document.arena,
            types: &mut document.types,
            evidence,
            copies: Copies::new(document.arena),
            names: HashSet::default(),
            sealed: false,
            kind: document.kind,
            root: document.root,
            named_types: HashSet::default(),
            echoes: HashMap::default(),
            planned: HashMap::default(),
        }
    }

    pub fn mark(&mut self) -> Value<'a> {
        match self.kind {
            Kind::Plan => self.plan(self.root),
            Kind::ShownState => edit(self.arena, self.root, "values", |values| self.values(values, PRIOR)),
            Kind::State => self.state(self.root),
            Kind::Stack => self.stack(self.root),
        }
    }

    pub fn learn(&mut self, value: Value<'a>) -> Value<'a> {
        if self.evidence == Evidence::All {
            self.copies.learn(value);
        }
        value
    }

    /// A resource's attributes with the schema's marks added, and their secrets learnt.
    pub fn attributes(&mut self, resource: Value<'a>, value: Value<'a>, shape: Option<Shape>) -> Value<'a> {
        if self.evidence == Evidence::Declared {
            return value;
        }
        if !value.is_secret() && self.named_types.insert((text(resource, "type"), value.members().len())) {
            self.names.extend(value.members().iter().map(|member| member.0));
        }
        self.learn(shape.map_or(value, |shape| shape.mark(self.arena, value)))
    }

    /// An output or a variable, which says beside its `value` whether that is `sensitive`.
    pub fn flagged(&mut self, record: Value<'a>) -> Value<'a> {
        let secret = record.at("sensitive").any(&mask::is_set);
        edit(self.arena, record, "value", |value| self.learn(value.marked_if(secret)))
    }

    fn plan(&mut self, mut plan: Value<'a>) -> Value<'a> {
        let arena = self.arena;
        plan = mask::each_change(arena, plan, &mut |resource| {
            let shape = self.types.of_resource(resource);
            let key = (text(resource, "address"), text(resource, "deposed"));
            edit(arena, resource, "change", |change| self.change(key, resource, change, shape))
        });
        plan = edit(arena, plan, "output_changes", |outputs| {
            outputs.map(arena, |name, change| self.change(output_key(name), Value::NULL, change, None))
        });
        plan = edit_each(arena, plan, "action_invocations", |action| self.invocation(action));
        plan = edit_each(arena, plan, "deferred_action_invocations", |deferred| {
            edit(arena, deferred, "action_invocation", |action| self.invocation(action))
        });
        plan = edit(arena, plan, "planned_values", |values| self.values(values, PLANNED));
        plan =
            edit(arena, plan, "prior_state", |state| edit(arena, state, "values", |v| self.values(v, PRIOR)));
        plan = edit_each(arena, plan, "variables", |variable| self.flagged(variable));
        if self.evidence == Evidence::All { self.configuration(plan) } else { plan }
    }

    fn invocation(&mut self, action: Value<'a>) -> Value<'a> {
        let mask = action.at("config_sensitive");
        edit(self.arena, action, "config_values", |values| self.learn(mask::apply(self.arena, values, mask)))
    }

    /// `resource` is null for an output.
    fn change(
        &mut self,
        key: (&'a str, &'a str),
        resource: Value<'a>,
        change: Value<'a>,
        shape: Option<Shape>,
    ) -> Value<'a> {
        let arena = self.arena;
        let [mut before, mut after] =
            [("before", "before_sensitive"), ("after", "after_sensitive")].map(|(side, mask)| {
                let value = mask::apply(arena, change.at(side), change.at(mask));
                if resource.is_null() { self.learn(value) } else { self.attributes(resource, value, shape) }
            });
        // An attribute that is unknown is absent from `after`, and only the masks say that it is secret.
        let mut unknown = mask::apply(arena, change.at("after_unknown"), change.at("after_sensitive"));
        if self.evidence == Evidence::All {
            let (prior, planned) = (before, after);
            let echo = |value, other| echo(arena, shape, value, other);
            (before, after) = (echo(echo(before, after), unknown), echo(after, before));
            unknown = overlay(arena, unknown, after);
            if let Some(prior) = self.take_echo(key, DRIFT_ECHO) {
                // Drift leads up to the prior value.
                (before, after) = (echo(before, prior), echo(after, prior));
            } else {
                self.echoes.insert(key, [prior, planned, before, before]);
                if planned.contains_secret() && !resource.is_null() {
                    let block = ["mode", "type", "name"].map(|key| text(resource, key));
                    self.planned
                        .entry((without_keys(text(resource, "module_address")), block))
                        .or_insert(planned);
                }
            }
        }
        change.map(arena, |step, other| match step {
            Step::Key("before") => before,
            Step::Key("after") => after,
            Step::Key("after_unknown")
                if unknown.any(&|mask| mask.is_secret() && mask.children().next().is_some()) =>
            {
                unknown
            }
            _ => other,
        })
    }

    fn take_echo(&mut self, key: (&'a str, &'a str), place: usize) -> Option<Value<'a>> {
        self.echoes.get_mut(&key).map(|all| std::mem::replace(&mut all[place], Value::NULL))
    }

    fn values(&mut self, values: Value<'a>, side: usize) -> Value<'a> {
        let arena = self.arena;
        let values = edit(arena, values, "outputs", |outputs| {
            outputs.map(arena, |name, output| {
                edit(arena, self.flagged(output), "value", |value| {
                    self.like_change(output_key(name), side, value, |_, value| value)
                })
            })
        });
        mask::each_resource(arena, values, &mut |resource| {
            let shape = self.types.of_resource(resource);
            let key = (text(resource, "address"), text(resource, "deposed_key"));
            edit(arena, resource, "values", |value| {
                self.like_change(key, side, value, |this, value| {
                    this.attributes(
                        resource,
                        mask::apply(arena, value, resource.at("sensitive_values")),
                        shape,
                    )
                })
            })
        })
    }

    /// A value with its own marks, and those of the side of a change that it repeats.
    fn like_change(
        &mut self,
        key: (&'a str, &'a str),
        side: usize,
        value: Value<'a>,
        mark: impl FnOnce(&mut Self, Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let twin = self.take_echo(key, side).unwrap_or(Value::NULL);
        let echoed = if side == PRIOR { self.take_echo(key, PRIOR_ECHO).unwrap_or(twin) } else { twin };
        // Starting from the twin, which is marked already, saves copying the tree again.
        let start = if is_spelled_alike(value, twin) { twin.marked_if(value.is_secret()) } else { value };
        overlay(self.arena, mark(self, start), echoed)
    }
}

/// Whether the two would be written as the same text.
fn is_spelled_alike(a: Value, b: Value) -> bool {
    match (a.data, b.data) {
        (Data::List(a), Data::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_spelled_alike(*a, *b))
        }
        (Data::Object(a), Data::Object(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && is_spelled_alike(a.1, b.1))
        }
        (Data::Number(a), Data::Number(b)) => a.text() == b.text(),
        _ => a.same_data(b),
    }
}

fn output_key(name: Step<'_>) -> (&str, &str) {
    (name.key().unwrap_or_default(), "output")
}

/// The value with the marks of the other side of its change, where a rendering would pair the two.
fn echo<'a>(arena: &'a Arena, shape: Option<Shape>, value: Value<'a>, other: Value<'a>) -> Value<'a> {
    // Blocks are hidden one by one, even if all of them are marked together.
    let blocks =
        shape.is_some_and(|shape| shape.role == Role::Block && !matches!(shape.form, Form::Object(_)));
    if value.is_secret() || (other.is_secret() && !blocks) {
        return value.marked();
    }
    if !other.contains_secret() {
        return value;
    }
    let declared =
        shape.is_some_and(|shape| shape.role != Role::Plain && matches!(shape.form, Form::List(_)));
    let aligned =
        value.items().len() == other.items().len() && !shape.is_some_and(|s| matches!(s.form, Form::Set(_)));
    let mut members = Lookup::new(other.members());
    let equal: HashMap<_, _> = other.items().iter().map(|item| (item.data_hash(), *item)).collect();
    value.map(arena, |step, child| {
        let twin = match step {
            Step::Key(key) => members.get(key),
            Step::Index(index) if declared => other.items().get(index).copied(),
            Step::Index(index) => equal.get(&child.data_hash()).copied().or_else(|| {
                other
                    .items()
                    .get(index)
                    .copied()
                    .filter(|twin| aligned && twin.is_object() && !twin.is_secret())
            }),
        };
        let inner = shape.and_then(|shape| shape.child(step));
        twin.map_or(child, |twin| echo(arena, inner, child, twin.marked_if(other.is_secret())))
    })
}

/// `module.a["x"].module.b[0]` as `module.a.module.b`.
fn without_keys(address: &str) -> String {
    let (mut bracketed, mut quoted, mut escaped) = (false, false, false);
    let outside = |&c: &char| {
        let was = bracketed;
        match c {
            _ if std::mem::take(&mut escaped) => {}
            '\\' => escaped = true,
            '"' => quoted = !quoted,
            '[' | ']' if !quoted => bracketed = c == '[',
            _ => {}
        }
        !was && !bracketed
    };
    address.chars().filter(outside).collect()
}
