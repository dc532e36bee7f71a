//! Pulumi's documents.

mod export;
mod layout;

use super::Format;

pub(super) static FORMATS: &[&dyn Format] = &[&export::Export];
