//! Plans: their changes as marked values, and their rendering.
//!
//! What is rendered is always the redacted plan, so no printer can leak, and a plan that was redacted and
//! stored renders exactly as the live one did.

mod blocks;
mod budget;
mod build;
mod compare;
mod heading;
mod leaves;
mod lines;
mod markdown;
mod pairing;
mod quote;
mod report;
mod text;
mod tree;

pub use build::{Resource, build, join};

use crate::codec::host;
use crate::copies::Copies;
use crate::document::{self, Document, Kind, Outcome, mask};
use crate::error::Result;
use crate::marks;
use crate::path::Step;
use crate::print::Format;
use crate::schema::Schema;
use crate::value::{Arena, Value};
use report::Report;

#[derive(Clone, Copy, Default)]
pub struct RenderOptions {
    pub format: Format,
    pub color: bool,
    pub max_length: Option<usize>,
}

/// The two word a few things differently.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tool {
    Terraform,
    OpenTofu,
}

impl Tool {
    /// No field names the tool. Terraform has written `applyable` since 1.8, and OpenTofu began at 1.6.
    fn of(plan: Value) -> Self {
        let providers =
            plan.at("configuration").at("provider_config").members().iter().map(|m| m.1.at("full_name"));
        let resources = plan.at("resource_changes").items().iter().map(|change| change.at("provider_name"));
        let mut hosts = providers.chain(resources).filter_map(|address| address.as_str()?.split('/').next());
        let mut version =
            document::text(plan, "terraform_version").split('.').map(|n| n.parse().unwrap_or(0u32));
        let recent = (version.next(), version.next()) >= (Some(1), Some(8));
        let is_tofu =
            (recent && plan.get("applyable").is_none()) || hosts.any(|host| host == "registry.opentofu.org");
        if is_tofu { Self::OpenTofu } else { Self::Terraform }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Terraform => "Terraform",
            Self::OpenTofu => "OpenTofu",
        }
    }
}

fn open<T>(
    bytes: &[u8],
    schema: Option<&Schema>,
    work: impl for<'a> FnOnce(&mut Document<'a>) -> Result<T>,
) -> Result<Outcome<T>> {
    document::open(bytes, schema, |plan| {
        let what = match plan.kind {
            Kind::Plan => return work(plan),
            Kind::Stack => "a Pulumi stack export",
            Kind::State | Kind::ShownState => "state",
        };
        Err(document::invalid(format!(
            "this is {what}, not a plan; name the saved plan, as in `terraform show -json tfplan`"
        )))
    })
}

/// The plan with the schemas of its types in it. Its secrets stay in the clear.
pub fn store(bytes: &[u8], schema: Option<&Schema>) -> Result<Outcome<String>> {
    open(bytes, schema, |plan| plan.store().map(|()| plan.write()))
}

pub fn render(bytes: &[u8], schema: Option<&Schema>, options: RenderOptions) -> Result<Outcome<String>> {
    open(bytes, schema, |plan| {
        plan.redact(|section| !matches!(section, "planned_values" | "prior_state" | "provider_schemas"))?;
        let report = Report::of(plan)?;
        match options.format {
            Format::Text => text::print(&report, options.color, options.max_length),
            Format::Markdown => markdown::print(&report, options.max_length),
        }
    })
}

/// Each resource's change, as JavaScript gets it. Copies of the plan's secrets are marked too.
pub fn changes(bytes: &[u8]) -> Result<String> {
    let list = |plan: &mut Document| {
        let copies = plan.copies()?;
        let arena = plan.arena;
        let changes = plan.root.at("resource_changes").items().iter().map(|&resource| {
            let change = resource.at("change");
            let sides = mask::sides(arena, change, plan.types.of_resource(resource));
            let [before, after] = sides.map(|side| mark_copies(arena, &copies, side));
            let paths = change.at("replace_paths").items().iter().map(|path| {
                let path = path.map(arena, |at, step| {
                    if at == Step::Index(0) { step } else { marks::redact(arena, &copies, step) }
                });
                Value::string(arena, &document::pattern(path).to_string())
            });
            let (paths, address) = (Value::list(arena, paths), document::text(resource, "address"));
            let members = [
                ("address", Some(address.into())),
                ("type", Some(document::text(resource, "type").into())),
                ("deposed", resource.get("deposed")),
                ("actions", Some(Value::list(arena, change.at("actions").items().iter().copied()))),
                ("before", Some(before)),
                ("after", Some(after)),
                ("replacePaths", Some(paths)),
            ];
            Value::object(arena, members.into_iter().filter_map(|(key, value)| Some((key, value?))))
        });
        Ok(host::write(arena, Value::list(arena, changes)))
    };
    open(bytes, None, list).map(|outcome| outcome.result)
}

/// What applying a change gave, with the planned value's marks in their places, and on the copies of its own
/// secrets and of the change's.
pub fn applied<'a>(arena: &'a Arena, change: Value<'a>, result: Value<'a>) -> Value<'a> {
    let result = marks::overlay(arena, result, change.at("after"));
    mark_copies(arena, &Copies::of(arena, [change, result]), result)
}

/// A resource's own attribute names are no copies, even of a password such as `password`.
fn mark_copies<'a>(arena: &'a Arena, copies: &Copies<'a>, resource: Value<'a>) -> Value<'a> {
    resource.map(arena, |_, attribute| copies.mark(attribute))
}
