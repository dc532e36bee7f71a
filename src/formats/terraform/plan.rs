//! Plans, which say each value several times: in a change, in the planned values and in the prior state.

use foldhash::{HashMap, HashSet};

use super::configuration::{self, Planned};
use super::echo::echo;
use super::resources::{in_modules, mark_flagged, mark_modules, resource, without_keys};
use super::{changes, layout, mask, recognize, schemas};
use crate::error::{Error, Result};
use crate::formats::{Document, Evidence, Format, Marker, Syntax, edit, invalid, text};
use crate::model::{ChangeSet, Resource};
use crate::path::Step;
use crate::schema::{Dialect, Kind, Schema};
use crate::value::marks::overlay;
use crate::value::{Arena, Data, Value};

pub struct Plan;

impl Format for Plan {
    fn description(&self) -> &'static str {
        "a plan"
    }

    fn dialect(&self) -> Dialect {
        Dialect::Terraform
    }

    fn syntax(&self) -> &'static Syntax {
        &layout::PLAN_SYNTAX
    }

    fn recognize(&self, root: Value) -> Result<bool> {
        recognize::is_plan(root)
    }

    fn refuse_text(&self, text: &str) -> Option<Error> {
        recognize::refuse_log(text)
    }

    fn embedded_schema<'a>(&self, arena: &'a Arena, root: Value<'a>) -> Result<Option<Schema>> {
        schemas::embedded(arena, root)
    }

    fn mark<'a>(&self, marker: &mut Marker<'_, 'a>, root: Value<'a>) -> Value<'a> {
        Repeats::default().plan(marker, root)
    }

    fn resources<'a>(&self, document: &Document<'a>) -> Vec<Resource<'a>> {
        let (plan, types) = (document.marked, &document.types);
        let records = plan.at("resource_changes").items();
        let remaining =
            records.iter().filter(|record| record.get("deposed").is_none()).filter_map(|&record| {
                let change = record.at("change");
                let [_, after] = mask::sides(document.arena, change, types.of_resource(record));
                let forgotten =
                    matches!(change.at("actions").items(), [only] if only.as_str() == Some("forget"));
                (!after.is_null() && !forgotten).then(|| resource(types, record, after))
            });
        // A data source that was read while planning has no change, nor has anything in a refresh-only plan.
        let changed: HashSet<_> = records.iter().map(|record| text(*record, "address")).collect();
        let prior = in_modules(types, plan.at("prior_state").at("values")).into_iter();
        let unlisted = prior.filter(|prior| {
            !changed.contains(prior.address) && (prior.kind == Kind::Data || records.is_empty())
        });
        remaining.chain(unlisted).collect()
    }

    fn changes<'a>(&self, document: &Document<'a>, root: Value<'a>) -> Result<ChangeSet<'a>> {
        Ok(changes::read(document.arena, &document.types, root))
    }

    fn tells_of_changes(&self, section: &str) -> bool {
        changes::is_read(section)
    }

    fn standalone<'a>(&self, document: &Document<'a>) -> Result<Value<'a>> {
        with_schemas(document, document.marked)
    }

    fn declare_marks<'a>(&self, document: &Document<'a>) -> Result<Value<'a>> {
        with_schemas(document, mask::complete(document.arena, &document.types, document.root))
    }
}

/// Refuses any document but a plan.
pub fn expect_plan(document: &Document) -> Result<()> {
    if std::ptr::eq(document.format.syntax(), Plan.syntax()) {
        return Ok(());
    }
    let what = document.format.description();
    Err(invalid(format!(
        "this is {what}, not a plan; name the saved plan, as in `terraform show -json tfplan`"
    )))
}

/// The plan with the schemas of its types in it.
fn with_schemas<'a>(document: &Document<'a>, plan: Value<'a>) -> Result<Value<'a>> {
    let schemas = schemas::embed(&document.types, document.arena, plan.at("provider_schemas"))?;
    Ok(schemas.map_or(plan, |schemas| plan.with(document.arena, "provider_schemas", schemas)))
}

/// An address and a deposed key, or an output's name and [`OUTPUT`].
type Key<'a> = (&'a str, &'a str);
const OUTPUT: &str = "output";

/// A version of a change's value that another place in the plan repeats.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Version {
    /// The old value, with only its own marks.
    Prior,
    /// The new value, with only its own marks.
    Planned,
    /// The old value with the marks that the new one lends it, for the prior state.
    EchoedPrior,
    /// The same, for the drift that led up to it.
    Drifted,
}

/// The marked values of the changes, for the places that repeat them.
#[derive(Default)]
struct Repeats<'a> {
    /// Each is used once, so that a repeated address cannot multiply the work.
    versions: HashMap<Key<'a>, [Value<'a>; 4]>,
    planned: Planned<'a>,
}

impl<'a> Repeats<'a> {
    fn plan(mut self, marker: &mut Marker<'_, 'a>, mut plan: Value<'a>) -> Value<'a> {
        plan = marker.each(plan, "resource_changes", |marker, record| self.resource_change(marker, record));
        plan = marker.each(plan, "deferred_changes", |marker, deferred| {
            marker.member(deferred, "resource_change", |marker, record| self.resource_change(marker, record))
        });
        plan = marker.each(plan, "resource_drift", |marker, record| self.resource_change(marker, record));
        plan = marker.member(plan, "output_changes", |marker, outputs| {
            marker
                .children(outputs, |marker, name, change| self.change(marker, output_key(name), None, change))
        });
        plan = marker.each(plan, "action_invocations", invocation);
        plan = marker.each(plan, "deferred_action_invocations", |marker, deferred| {
            marker.member(deferred, "action_invocation", invocation)
        });
        plan = marker
            .member(plan, "planned_values", |marker, values| self.values(marker, values, Version::Planned));
        plan = marker.member(plan, "prior_state", |marker, state| {
            marker.member(state, "values", |marker, values| self.values(marker, values, Version::Prior))
        });
        plan = marker.member(plan, "variables", |marker, all| {
            marker.children(all, |marker, name, variable| {
                mark_flagged(marker, name.key().unwrap_or_default(), variable)
            })
        });
        match marker.evidence {
            Evidence::All => configuration::mark(marker, plan, self.planned),
            Evidence::Declared => plan,
        }
    }

    fn resource_change(&mut self, marker: &mut Marker<'_, 'a>, record: Value<'a>) -> Value<'a> {
        let key = (text(record, "address"), text(record, "deposed"));
        marker.member(record, "change", |marker, change| self.change(marker, key, Some(record), change))
    }

    /// Marks a resource's change, or with no record an output's.
    fn change(
        &mut self,
        marker: &mut Marker<'_, 'a>,
        key: Key<'a>,
        record: Option<Value<'a>>,
        change: Value<'a>,
    ) -> Value<'a> {
        let arena = marker.arena;
        let owner = record.map(|record| resource(marker.types, record, Value::NULL));
        let [mut before, mut after] =
            [("before", "before_sensitive"), ("after", "after_sensitive")].map(|(side, mask)| {
                let values = mask::apply(arena, change.at(side), change.at(mask));
                marker.below(Step::Key(side), |marker| match &owner {
                    Some(owner) => marker.resource(&Resource { values, ..owner.clone() }),
                    None => marker.learn_named(key.0, values),
                })
            });
        // An attribute that is unknown is absent from `after`, and only the masks say that it is secret.
        let mut unknown = mask::apply(arena, change.at("after_unknown"), change.at("after_sensitive"));
        if marker.evidence == Evidence::All {
            let (prior, planned, shape) = (before, after, owner.and_then(|owner| owner.shape));
            let echo = |value, other| echo(arena, shape, value, other);
            (before, after) = (echo(echo(before, after), unknown), echo(after, before));
            unknown = overlay(arena, unknown, after);
            if let Some(prior) = self.take(key, Version::Drifted) {
                (before, after) = (echo(before, prior), echo(after, prior));
            } else {
                self.versions.insert(key, [prior, planned, before, before]);
                if let Some(record) = record.filter(|_| planned.contains_secret()) {
                    let block = ["mode", "type", "name"].map(|key| text(record, key));
                    self.planned
                        .entry((without_keys(text(record, "module_address")), block))
                        .or_insert(planned);
                }
            }
        }
        let has_secret_keys = |mask: Value| mask.is_secret() && mask.length() > 0;
        change.map(arena, |step, other| match step {
            Step::Key("before") => before,
            Step::Key("after") => after,
            Step::Key("after_unknown") if unknown.any(&has_secret_keys) => unknown,
            _ => other,
        })
    }

    fn take(&mut self, key: Key<'a>, version: Version) -> Option<Value<'a>> {
        self.versions.get_mut(&key).map(|all| std::mem::replace(&mut all[version as usize], Value::NULL))
    }

    /// Marks the planned values or the prior state.
    fn values(&mut self, marker: &mut Marker<'_, 'a>, values: Value<'a>, version: Version) -> Value<'a> {
        let arena = marker.arena;
        let values = marker.member(values, "outputs", |marker, outputs| {
            marker.children(outputs, |marker, name, output| {
                let key = output_key(name);
                edit(arena, mark_flagged(marker, key.0, output), "value", |value| {
                    self.like_change(arena, key, version, value, |value| value)
                })
            })
        });
        mark_modules(marker, values, &mut |marker, record| {
            let key = (text(record, "address"), text(record, "deposed_key"));
            marker.member(record, "values", |marker, values| {
                self.like_change(arena, key, version, values, |values| {
                    let values = mask::apply(arena, values, record.at("sensitive_values"));
                    marker.resource(&resource(marker.types, record, values))
                })
            })
        })
    }

    /// A value with its own marks, and those of the side of a change that it repeats.
    fn like_change(
        &mut self,
        arena: &'a Arena,
        key: Key<'a>,
        version: Version,
        value: Value<'a>,
        mark: impl FnOnce(Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let twin = self.take(key, version).unwrap_or(Value::NULL);
        let echoed = if version == Version::Prior { self.take(key, Version::EchoedPrior) } else { None };
        // Starting from the twin, which is marked already, saves copying the tree again.
        let start = if is_spelled_alike(value, twin) { twin.marked_if(value.is_secret()) } else { value };
        overlay(arena, mark(start), echoed.unwrap_or(twin))
    }
}

fn invocation<'a>(marker: &mut Marker<'_, 'a>, action: Value<'a>) -> Value<'a> {
    marker.member(action, "config_values", |marker, values| {
        marker.learn(mask::apply(marker.arena, values, action.at("config_sensitive")))
    })
}

fn output_key(name: Step<'_>) -> Key<'_> {
    (name.key().unwrap_or_default(), OUTPUT)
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
