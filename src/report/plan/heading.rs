//! What happens to a resource as a whole, and the comments that say so and why.

use super::{Tool, quote};
use crate::codec::json;
use crate::formats::text;
use crate::value::{Data, Value};

/// In the order in which a reviewer should meet them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verb {
    Destroy,
    Replace,
    CreateThenDestroy,
    ForgetThenCreate,
    Forget,
    /// From a later version. It is shown, never skipped.
    Other,
    Update,
    Create,
    Read,
    Keep,
}

impl Verb {
    pub fn of(change: Value) -> Self {
        let actions: Vec<_> =
            change.at("actions").items().iter().map(|a| a.as_str().unwrap_or_default()).collect();
        match actions[..] {
            ["no-op" | "open"] => Self::Keep,
            ["create"] => Self::Create,
            ["read"] => Self::Read,
            ["update"] => Self::Update,
            ["delete"] => Self::Destroy,
            ["delete", "create"] => Self::Replace,
            ["create", "delete"] => Self::CreateThenDestroy,
            ["forget"] => Self::Forget,
            ["forget", "create"] | ["create", "forget"] => Self::ForgetThenCreate,
            _ => Self::Other,
        }
    }

    pub fn replaces(self) -> bool {
        matches!(self, Self::Replace | Self::CreateThenDestroy)
    }

    pub fn sign(self) -> &'static str {
        match self {
            Self::Destroy => "-",
            Self::Replace => "-/+",
            Self::CreateThenDestroy => "+/-",
            Self::ForgetThenCreate => "./+",
            Self::Forget => ".",
            Self::Other => "?",
            Self::Update => "~",
            Self::Create => "+",
            Self::Read => "<=",
            Self::Keep => "",
        }
    }
}

pub fn moved_from(resource: Value<'_>) -> Option<&str> {
    resource.at("previous_address").as_str().filter(|previous| *previous != text(resource, "address"))
}

pub fn is_import(resource: Value) -> bool {
    resource.at("change").at("importing").is_object()
}

/// The comments above a resource, without their `#`.
pub fn comments(resource: Value, verb: Verb, tool: Tool, drift: bool) -> Vec<String> {
    let deposed = text(resource, "deposed");
    let mut address = text(resource, "address").to_owned();
    if !deposed.is_empty() {
        address += &format!(" (deposed object {deposed})");
    }
    let moved = moved_from(resource);
    let fate = match (verb, text(resource, "action_reason"), tool) {
        (Verb::Keep, ..) if moved.is_some() => "",
        (Verb::Keep, ..) => "will be imported",
        (Verb::Update, ..) if drift => "has changed",
        (Verb::Destroy, ..) if drift => "has been deleted",
        (Verb::Create, ..) => "will be created",
        (Verb::Read, ..) => "will be read during apply",
        (Verb::Update, ..) => "will be updated in-place",
        (Verb::Destroy, ..) => "will be destroyed",
        (Verb::Forget, _, Tool::Terraform) if !deposed.is_empty() => {
            "will be removed from Terraform state, but will not be destroyed"
        }
        (Verb::Forget, _, Tool::Terraform) => {
            "will no longer be managed by Terraform, but will not be destroyed"
        }
        (Verb::Forget, _, Tool::OpenTofu) => {
            "will be removed from the OpenTofu state but will not be destroyed"
        }
        (Verb::ForgetThenCreate, ..) => "must be replaced, but the existing object will not be destroyed",
        (Verb::Other, ..) => "has an action that this version of propmark does not know",
        (_, "replace_because_tainted", Tool::Terraform) => "is tainted, so must be replaced",
        (_, "replace_because_tainted", Tool::OpenTofu) => "is tainted, so it must be replaced",
        (_, "replace_by_request", _) => "will be replaced, as requested",
        (_, "replace_by_triggers", _) => "will be replaced due to changes in replace_triggered_by",
        _ => "must be replaced",
    };
    let mut comments = vec![match moved {
        Some(previous) if verb == Verb::Keep => format!("{previous} has moved to {address}"),
        _ => format!("{address} {fate}"),
    }];
    let mut aside = |text: &str| comments.push(format!("({text})"));

    if let Some(reason) = reason(resource).filter(|_| matches!(verb, Verb::Destroy | Verb::Read)) {
        aside(&reason);
    }
    if !deposed.is_empty() && matches!(verb, Verb::Destroy | Verb::Forget) {
        aside("left over from a partially-failed replacement of this instance");
    }
    if verb == Verb::Forget && tool == Tool::Terraform {
        aside("destroy = false is set in the configuration");
    }
    if let Some(previous) = moved.filter(|_| verb != Verb::Keep) {
        aside(&format!("moved from {previous}"));
    }
    let change = resource.at("change");
    if is_import(resource) && verb != Verb::Keep {
        aside(
            &change
                .at("importing")
                .at("id")
                .as_str()
                .map_or("will be imported first".to_owned(), |id| format!("imported from \"{id}\"")),
        );
    }
    if is_import(resource) && verb == Verb::Keep && !text(change, "generated_config").is_empty() {
        aside("config will be generated");
    }
    if is_import(resource) && verb.replaces() {
        comments.push("Warning: this will destroy the imported resource".to_owned());
    }
    comments
}

/// Why a resource is destroyed, or read late.
pub fn reason(resource: Value) -> Option<String> {
    let (index, field) = (resource.at("index"), |key| text(resource, key));
    let key = || json::Writer { go_escapes: true, ..Default::default() }.finish(index);
    Some(match field("action_reason") {
        "delete_because_no_resource_config" => {
            format!("because {}.{} is not in configuration", field("type"), field("name"))
        }
        "delete_because_no_module" => format!("because {} is not in configuration", field("module_address")),
        "delete_because_no_move_target" => {
            format!(
                "because {} was moved to {}, which is not in configuration",
                field("previous_address"),
                field("address")
            )
        }
        "delete_because_wrong_repetition" => match index.data {
            Data::Null => "because resource uses count or for_each".to_owned(),
            Data::Number(_) => "because resource does not use count".to_owned(),
            _ => "because resource does not use for_each".to_owned(),
        },
        "delete_because_count_index" => format!("because index [{}] is out of range for count", key()),
        "delete_because_each_key" => format!("because key [{}] is not in for_each map", key()),
        "delete_because_enabled_false" => "because enabled is false".to_owned(),
        "read_because_config_unknown" => "config refers to values not yet known".to_owned(),
        "read_because_dependency_pending" => {
            "depends on a resource or a module with changes pending".to_owned()
        }
        "read_because_check_nested" => "config will be reloaded to verify a check block".to_owned(),
        _ => return None,
    })
}

/// `resource "type" "name" `.
pub fn declaration(resource: Value) -> String {
    let mode = if text(resource, "mode") == "data" { "data" } else { "resource" };
    format!("{mode} {} {} ", quote::string(text(resource, "type")), quote::string(text(resource, "name")))
}
