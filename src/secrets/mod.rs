//! Which texts are sought, from where and why; the one finder of their copies; the one redactor.
//!
//! A copy equals or holds a sought text, as it is or encoded. The text is decoded rather than the secrets
//! encoded, which covers every spelling of each encoding, and one inside another.

mod budget;
mod collections;
mod commonplace;
mod excerpts;
mod finder;
mod forms;
mod index;
pub mod input;
mod learn;
mod names;
mod neighbours;
mod origin;
mod parts;
mod placeholders;
mod quotes;
mod redact;
mod search;
mod sought;
mod spaced;
mod stream;
#[cfg(test)]
mod tests;
mod url;
mod words;

pub use finder::{Finder, Provenance, Site};
pub use names::{is_credential_member, is_credential_name};
pub use placeholders::Slot;
pub use redact::{Redactor, redact, redact_keys};
pub use stream::Scrubber;
pub use url::url_passwords;
pub use words::is_ordinary_word;

/// What stands in for a secret in print.
pub const PLACEHOLDER: &str = "[secret]";
/// What stands in for an unknown in print.
pub const UNKNOWN_PLACEHOLDER: &str = "[unknown]";
