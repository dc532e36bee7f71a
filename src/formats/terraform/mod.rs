//! The documents of Terraform and OpenTofu.

pub mod build;
mod changes;
mod configuration;
mod echo;
mod layout;
pub mod mask;
mod plan;
mod recognize;
mod redact;
mod resources;
mod schemas;
mod shown_state;
mod state;

pub use changes::instances_of;
pub use configuration::credentials;
pub use plan::expect_plan;
pub use state::pattern;

use super::Format;

pub(super) static FORMATS: &[&dyn Format] = &[&plan::Plan, &shown_state::ShownState, &state::State];
