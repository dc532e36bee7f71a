//! Secrets in a plan's `configuration` and `variables`, where no mask reaches.

use foldhash::{HashMap, HashSet};

use super::mask;
use crate::formats::{Marker, edit, edit_each, text};
use crate::path::Step;
use crate::schema::{Kind, Shape};
use crate::value::marks::overlay;
use crate::value::{Arena, Lookup, Value};

/// What people give a provider that wants credentials but will not use them.
const STAND_INS: [&str; 5] = ["test", "mock", "fake", "dummy", "none"];

/// Whether a provider's setting with this name holds a credential. Schemas miss some, such as AWS's.
pub fn is_credential(name: &str) -> bool {
    let mut spaced = String::new();
    for (c, before) in name.chars().zip(std::iter::once(' ').chain(name.chars())) {
        if c.is_uppercase() && before.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    let words: Vec<_> = spaced.split_whitespace().collect();
    match words[..] {
        [
            ..,
            "file" | "files" | "path" | "url" | "uri" | "endpoint" | "name" | "type" | "arn" | "ttl" | "mode",
        ]
        | ["skip" | "use", ..]
        | [.., "secret", "manager", _] => false,
        [.., "api" | "app" | "access" | "private" | "client" | "account" | "license" | "shared", "key"]
        | [.., "private" | "client", "key", _]
        | ["auth" | "pass" | "pwd"] => true,
        _ => words.iter().any(|word| {
            let known = [
                "secret",
                "token",
                "password",
                "passwd",
                "passphrase",
                "credentials",
                "apikey",
                "authorization",
            ];
            known.contains(word)
        }),
    }
}

/// What is known of the place where an expression stands.
#[derive(Clone, Copy)]
struct Place<'a> {
    shape: Option<Shape<'a>>,
    /// What an instance has here, with its marks.
    planned: Value<'a>,
    /// In a block that is masked whole, and that no schema tells apart.
    masked: bool,
    in_provider: bool,
    credential: bool,
}

impl<'a> Place<'a> {
    fn new(shape: Option<Shape<'a>>, planned: Value<'a>) -> Self {
        Self { shape, planned, masked: false, in_provider: false, credential: false }
    }
}

/// The variables of one module whose values go where only secrets go.
type Variables<'a> = HashSet<&'a str>;

/// The variables of one module that are passed to a sensitive one, perhaps as a public part of it. Their values
/// are hidden, but their copies are not sought.
type Passed<'a> = HashSet<&'a str>;

/// The providers' full names by key, and the secret variables that their settings use, by module.
struct Providers<'a> {
    names: HashMap<&'a str, &'a str>,
    variables: HashMap<&'a str, Variables<'a>>,
}

/// One planned value for each block of configuration, by module path, mode, type and name.
pub type Planned<'a> = HashMap<(String, [&'a str; 3]), Value<'a>>;

pub fn mark<'a>(marker: &mut Marker<'_, 'a>, plan: Value<'a>, planned: Planned<'a>) -> Value<'a> {
    Walk { arena: marker.arena, marker, planned }.configuration(plan)
}

struct Walk<'w, 'm, 'a> {
    arena: &'a Arena,
    marker: &'w mut Marker<'m, 'a>,
    planned: Planned<'a>,
}

impl<'a> Walk<'_, '_, 'a> {
    fn configuration(&mut self, plan: Value<'a>) -> Value<'a> {
        let arena = self.arena;
        let mut providers = Providers { names: HashMap::default(), variables: HashMap::default() };
        let (mut secret, mut passed) = (Variables::default(), Passed::default());
        let plan = edit(arena, plan, "configuration", |configuration| {
            let configuration = edit(arena, configuration, "provider_config", |all| {
                all.map(arena, |key, provider| self.provider(key, provider, &mut providers))
            });
            edit(arena, configuration, "root_module", |root| {
                self.module(root, "", &mut providers, &mut secret, &mut passed)
            })
        });
        edit(arena, plan, "variables", |all| self.chosen(all, &secret, &passed, "value"))
    }

    fn provider(&mut self, key: Step<'a>, provider: Value<'a>, providers: &mut Providers<'a>) -> Value<'a> {
        let name = provider.at("full_name").as_str().unwrap_or(text(provider, "name"));
        if let Step::Key(key) = key {
            providers.names.insert(key, name);
        }
        let used = providers.variables.entry(text(provider, "module_address")).or_default();
        edit(self.arena, provider, "expressions", |expressions| {
            let shape = self.marker.types.get(Kind::Provider, name, name);
            self.block(expressions, Place { in_provider: true, ..Place::new(shape, Value::NULL) }, used)
        })
    }

    /// Fills in `secret` with the module's secret variables.
    fn module(
        &mut self,
        mut module: Value<'a>,
        path: &str,
        providers: &mut Providers<'a>,
        secret: &mut Variables<'a>,
        passed: &mut Passed<'a>,
    ) -> Value<'a> {
        let arena = self.arena;
        let is_flagged =
            |record: Value| ["sensitive", "ephemeral"].iter().any(|flag| mask::is_set(record.at(flag)));
        secret.extend(module.at("variables").members().iter().filter(|m| is_flagged(m.1)).map(|m| m.0));
        secret.extend(providers.variables.remove(path).into_iter().flatten());

        module = edit_each(arena, module, "resources", |resource| {
            let provider = providers.names.get(text(resource, "provider_config_key")).copied();
            let shape = self.marker.types.of(resource, provider.unwrap_or_default());
            let key = (path.to_owned(), ["mode", "type", "name"].map(|key| text(resource, key)));
            let place = Place::new(shape, self.planned.remove(&key).unwrap_or(Value::NULL));
            edit(arena, resource, "expressions", |expressions| self.block(expressions, place, secret))
        });
        module = edit_each(arena, module, "outputs", |output| {
            if is_flagged(output) {
                edit(arena, output, "expression", |e| self.hide(e, "constant_value"))
            } else {
                output
            }
        });
        module = edit(arena, module, "module_calls", |calls| {
            calls.map(arena, |name, call| {
                let Step::Key(name) = name else { return call };
                let path = format!("{path}{}module.{name}", if path.is_empty() { "" } else { "." });
                let (mut inner, mut onward) = (Variables::default(), Passed::default());
                let call = edit(arena, call, "module", |child| {
                    self.module(child, &path, providers, &mut inner, &mut onward)
                });
                // A sensitive variable's value shows in the masks, but one that is secret by use may not.
                let mut declared = Lookup::new(call.at("module").at("variables").members());
                for &(name, expression) in call.at("expressions").members() {
                    if inner.contains(name) && !declared.get(name).is_some_and(is_flagged) {
                        secret.extend(sole_variable(expression));
                    } else if inner.contains(name) || onward.contains(name) {
                        passed.extend(sole_variable(expression));
                    }
                }
                edit(arena, call, "expressions", |all| self.chosen(all, &inner, &onward, "constant_value"))
            })
        });
        edit(arena, module, "variables", |all| self.chosen(all, secret, passed, "default"))
    }

    /// Hides one field of the records that are named.
    fn chosen(
        &mut self,
        records: Value<'a>,
        names: &Variables<'a>,
        passed: &Passed,
        field: &'a str,
    ) -> Value<'a> {
        records.map(self.arena, |name, record| match name {
            Step::Key(name) if names.contains(name) => self.hide(record, field),
            Step::Key(name) if passed.contains(name) => edit(self.arena, record, field, Value::marked),
            _ => record,
        })
    }

    fn hide(&mut self, record: Value<'a>, field: &'a str) -> Value<'a> {
        edit(self.arena, record, field, |value| self.marker.learn(value.marked()))
    }

    /// The arguments of a block, or the blocks of a list or a map.
    fn block(&mut self, block: Value<'a>, outer: Place<'a>, secret: &mut Variables<'a>) -> Value<'a> {
        let mut members = Lookup::new(outer.planned.members());
        block.map(self.arena, |step, child| {
            let (planned, credential) = match step {
                Step::Key(key) => (members.get(key), outer.in_provider && is_credential(key)),
                Step::Index(index) => (outer.planned.items().get(index).copied(), false),
            };
            // The members of a masked set are not in the order that they were written in.
            let planned = planned.filter(|_| !outer.planned.is_secret()).unwrap_or(Value::NULL);
            let shape = outer.shape.and_then(|shape| shape.child(step));
            let masked = outer.masked || (outer.planned.is_secret() && shape.is_none());
            let place = Place { shape, planned, masked, credential, ..outer };
            if child.get("constant_value").is_none() && !child.at("references").is_list() {
                return self.block(child, place, secret);
            }
            // Nothing else in the plan shows these values to be secret.
            if credential
                || shape.is_some_and(|shape| shape.write_only || (shape.secret && place.in_provider))
            {
                secret.extend(sole_variable(child));
            }
            edit(self.arena, child, "constant_value", |constant| self.constant(constant, place))
        })
    }

    fn constant(&mut self, constant: Value<'a>, place: Place<'a>) -> Value<'a> {
        let marked = place.shape.map_or(constant, |shape| shape.mark(self.arena, constant));
        let mut marked = overlay(self.arena, marked, place.planned);
        if place.in_provider {
            marked = named_credentials(self.arena, marked, place.credential);
        }
        if !(place.in_provider && constant.as_str().is_some_and(|text| STAND_INS.contains(&text))) {
            self.marker.learn(marked);
        }
        marked.marked_if(place.masked)
    }
}

/// Marks each string under a credential's name.
pub fn credentials<'a>(arena: &'a Arena, value: Value<'a>) -> Value<'a> {
    named_credentials(arena, value, false)
}

fn named_credentials<'a>(arena: &'a Arena, value: Value<'a>, named: bool) -> Value<'a> {
    let inner = |step, child| {
        named_credentials(arena, child, if let Step::Key(key) = step { is_credential(key) } else { named })
    };
    value.map(arena, inner).marked_if(named && value.as_str().is_some())
}

/// The variable that an expression refers to, if it refers to nothing else.
fn sole_variable(expression: Value<'_>) -> Option<&str> {
    let mut references = expression.at("references").items().iter().map(|reference| reference.as_str());
    let first = references.next()??;
    let name = first.strip_prefix("var.").filter(|name| !name.contains(['.', '[']))?;
    references.all(|other| other == Some(first)).then_some(name)
}
