//! Pulumi's documents: stack exports, previews and saved plans.

mod envelopes;
mod export;
mod layout;
mod listed;
mod mistakes;
mod preview;
mod record;
mod saved_plan;
mod steps;
#[cfg(test)]
mod tests;
mod urn;

pub use urn::Urn;

use super::Format;

pub(super) static FORMATS: &[&dyn Format] = &[&export::Export, &saved_plan::SavedPlan, &preview::Preview];
