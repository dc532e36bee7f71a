//! Plans: their changes as marked values, and their rendering.
//!
//! What is rendered is always the redacted plan, so no printer can leak, and a plan that was redacted and
//! stored renders exactly as the live one did.

mod blocks;
mod budget;
mod compare;
mod heading;
mod leaves;
mod lines;
mod markdown;
mod quote;
mod report;
mod text;
mod tree;

use crate::error::Result;
use crate::formats::{self, Outcome};
use crate::report::print::{Color, Format};
use crate::schema::Schema;
use crate::value::Value;
use report::Report;

#[derive(Clone, Copy, Default)]
pub struct RenderOptions {
    pub format: Format,
    pub color: Color,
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
            formats::text(plan, "terraform_version").split('.').map(|n| n.parse().unwrap_or(0u32));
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

pub fn render(bytes: &[u8], schema: Option<&Schema>, options: RenderOptions) -> Result<Outcome<String>> {
    formats::open_plan(bytes, schema, |plan| {
        plan.redact(|section| !matches!(section, "planned_values" | "prior_state" | "provider_schemas"))?;
        let report = Report::of(plan)?;
        match options.format {
            Format::Text => text::print(&report, options.color, options.max_length),
            Format::Markdown | Format::Json => markdown::print(&report, options.max_length),
        }
    })
}
