//! What each place in a document holds: users' data, or the words that give the document its structure.
//!
//! A password may be `create` or `password`. Knowing the layout lets redaction take it out of the data
//! and leave the structure whole. A field that is not listed here is data.

use super::{Kind, invalid};
use crate::error::Result;
use crate::path::Step;
use crate::value::Value;

pub enum Layout {
    Data,
    /// Names and enumerations, at any depth.
    Words,
    /// Like words, but what stands in quotes is data: `a.b["key"]`.
    Address,
    /// An instance's key, or a type: its strings are spelled as the keys of the data are.
    Keys,
    /// Mirrors the data with booleans.
    Mask,
    /// Paths into the data.
    Paths,
    /// A provider's private bytes, which must stay base64.
    Base64,
    /// Configuration: words, but for each `constant_value`.
    Expressions,
    /// Data under `value`, and its `type`.
    Typed,
    Fields(&'static [(&'static str, &'static Layout)]),
    List(&'static Layout),
    /// An object whose keys are names.
    Named(&'static Layout),
}

use Layout::{Address, Base64, Expressions, Fields, Keys, List, Mask, Named, Paths, Typed, Words};

/// Fields that mean the same wherever they stand.
static COMMON: &[(&str, &Layout)] = &[
    ("address", &Address),
    ("mode", &Words),
    ("type", &Words),
    ("name", &Words),
    ("index", &Keys),
    ("provider_name", &Words),
    ("schema_version", &Words),
    ("identity_schema_version", &Words),
    ("module_address", &Address),
    ("depends_on", &Address),
    ("status", &Words),
    ("deposed", &Words),
    ("format_version", &Words),
    ("terraform_version", &Words),
];

static PLAN: Layout = Fields(PLAN_FIELDS);
/// What a rendering shows comes first.
pub static PLAN_FIELDS: &[(&str, &Layout)] = &[
    ("resource_changes", &List(&RESOURCE_CHANGE)),
    ("output_changes", &Named(&CHANGE)),
    ("resource_drift", &List(&RESOURCE_CHANGE)),
    ("variables", &Named(&Fields(&[]))),
    ("planned_values", &VALUES),
    ("deferred_changes", &List(&Fields(&[("reason", &Words), ("resource_change", &RESOURCE_CHANGE)]))),
    ("action_invocations", &List(&INVOCATION)),
    (
        "deferred_action_invocations",
        &List(&Fields(&[("reason", &Words), ("action_invocation", &INVOCATION)])),
    ),
    ("prior_state", &SHOWN_STATE),
    ("configuration", &CONFIGURATION),
    ("relevant_attributes", &List(&Fields(&[("resource", &Address), ("attribute", &Keys)]))),
    ("checks", &CHECKS),
    ("timestamp", &Words),
    ("provider_schemas", &Words),
];

static RESOURCE_CHANGE: Layout =
    Fields(&[("previous_address", &Address), ("action_reason", &Words), ("change", &CHANGE)]);

static CHANGE: Layout = Fields(&[
    ("actions", &List(&Words)),
    ("after_unknown", &Mask),
    ("before_sensitive", &Mask),
    ("after_sensitive", &Mask),
    ("replace_paths", &Paths),
    ("importing", &Fields(&[])),
]);

static INVOCATION: Layout =
    Fields(&[("config_sensitive", &Mask), ("config_unknown", &Mask), ("lifecycle_action_trigger", &Address)]);

static SHOWN_STATE: Layout = Fields(&[("values", &VALUES), ("checks", &CHECKS)]);
static VALUES: Layout = Fields(&[("outputs", &Named(&Typed)), ("root_module", &MODULE)]);
static MODULE: Layout = Fields(&[
    ("resources", &List(&Fields(&[("sensitive_values", &Mask), ("deposed_key", &Words)]))),
    ("child_modules", &List(&MODULE)),
]);

static CHECKS: Layout = List(&Fields(&[(
    "instances",
    &List(&Fields(&[("address", &CHECKED), ("problems", &List(&Fields(&[])))])),
)]));
static CHECKED: Layout = Fields(&[("to_display", &Address), ("module", &Address), ("instance_key", &Keys)]);

static CONFIGURATION: Layout = Fields(&[
    (
        "provider_config",
        &Named(&Fields(&[
            ("full_name", &Words),
            ("alias", &Words),
            ("version_constraint", &Words),
            ("expressions", &Named(&Expressions)),
        ])),
    ),
    ("root_module", &SOURCE),
]);
static SOURCE: Layout = Fields(&[
    ("outputs", &Named(&Fields(&[("expression", &Expressions)]))),
    ("resources", &List(&DECLARATION)),
    ("actions", &List(&DECLARATION)),
    ("module_calls", &Named(&DECLARATION)),
    ("variables", &Named(&Fields(&[]))),
]);
static DECLARATION: Layout = Fields(&[
    ("provider_config_key", &Words),
    ("expressions", &Named(&Expressions)),
    ("count_expression", &Expressions),
    ("for_each_expression", &Expressions),
    ("provisioners", &List(&DECLARATION)),
    ("version_constraint", &Words),
    ("module", &SOURCE),
]);

static STATE: Layout = Fields(&[
    ("version", &Words),
    ("serial", &Words),
    ("lineage", &Words),
    ("outputs", &Named(&Typed)),
    (
        "resources",
        &List(&Fields(&[
            ("module", &Address),
            ("provider", &Words),
            ("each", &Words),
            ("instances", &List(&INSTANCE)),
        ])),
    ),
    (
        "check_results",
        &List(&Fields(&[
            ("object_kind", &Words),
            ("config_addr", &Address),
            ("objects", &List(&Fields(&[("object_addr", &Address)]))),
        ])),
    ),
]);
static INSTANCE: Layout = Fields(&[
    ("index_key", &Keys),
    ("sensitive_attributes", &Paths),
    ("private", &Base64),
    ("dependencies", &Address),
]);

static STACK: Layout = Fields(&[
    ("version", &Words),
    ("features", &Words),
    ("deployment", &DEPLOYMENT),
    ("checkpoint", &Fields(&[("stack", &Words), ("latest", &DEPLOYMENT)])),
]);
static DEPLOYMENT: Layout = Fields(&[
    ("manifest", &Words),
    ("secrets_providers", &Fields(&[("state", &Fields(&[]))])),
    ("resources", &List(&STACK_RESOURCE)),
    ("pending_operations", &List(&Fields(&[("resource", &STACK_RESOURCE)]))),
]);
static STACK_RESOURCE: Layout = Fields(&[
    ("urn", &Words),
    ("parent", &Words),
    ("provider", &Words),
    ("dependencies", &Words),
    ("propertyDependencies", &Words),
    ("additionalSecretOutputs", &Words),
    ("aliases", &Words),
    ("deletedWith", &Words),
    ("created", &Words),
    ("modified", &Words),
]);

pub fn of(kind: Kind) -> &'static Layout {
    match kind {
        Kind::Plan => &PLAN,
        Kind::State => &STATE,
        Kind::ShownState => &SHOWN_STATE,
        Kind::Stack => &STACK,
    }
}

/// The listed spelling of a field's name, and its layout.
pub fn field(fields: &'static [(&'static str, &'static Layout)], key: &str) -> Option<&'static Layout> {
    fields.iter().chain(COMMON).find(|field| field.0 == key).map(|field| field.1)
}

/// Refuses a document whose structure is not its kind's: its marks would be missed.
pub fn check(layout: &Layout, value: Value) -> Result<()> {
    let wrong = |wanted| Err(invalid(format!("the document should have {wanted} but has {}", value.kind())));
    match layout {
        _ if value.is_null() => Ok(()),
        Fields(_) | Named(_) | Typed if !value.is_object() => wrong("an object"),
        List(_) | Paths if !value.is_list() => wrong("a list"),
        Fields(fields) => fields.iter().try_for_each(|(key, inner)| {
            check(inner, value.at(key)).map_err(|error| error.under(Step::Key(key)))
        }),
        List(inner) => {
            value.children().try_for_each(|(step, item)| check(inner, item).map_err(|e| e.under(step)))
        }
        // No secret is known yet, so a user's name stays out of the path.
        Named(inner) => value
            .members()
            .iter()
            .try_for_each(|m| check(inner, m.1).map_err(super::super::error::Error::inside_secret)),
        Paths if !value.items().iter().all(|path| path.is_list()) => {
            Err(invalid("each path should be a list"))
        }
        _ => Ok(()),
    }
}
