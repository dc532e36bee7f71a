//! Documents: plans, previews, state and stack exports. Finds their secrets, and takes them out.
//!
//! A document is a plain JSON tree. Its [`Format`] walks it with a [`Marker`], which marks what is secret and
//! learns those texts. The [`Redactor`] then rebuilds it without them or their copies, guided by the format's
//! [`Layout`]. Only [`terraform`] and [`pulumi`] know a document's field names.

mod credentials;
mod detect;
mod documents;
mod format;
mod layout;
mod leaks;
mod marker;
mod options;
pub mod pulumi;
mod redact;
mod secret_keys;
mod shares;
pub mod terraform;
mod types;

pub use detect::is_document;
pub use documents::{Document, Documents, Outcome, Storage};
pub use format::{Format, Syntax};
pub use leaks::Leak;
pub use options::{Input, Options, SuppliedSecret};

use crate::error::{Code, Error};
use crate::value::{Arena, Data, Value};
use layout::Layout;
use marker::{Evidence, Marker, Sources};
use redact::Redactor;
use types::Types;

/// Every format that is read. The first to recognize a document has it.
fn registry() -> impl Iterator<Item = &'static dyn Format> {
    [pulumi::FORMATS, terraform::FORMATS].into_iter().flatten().copied()
}

fn invalid(why: impl Into<String>) -> Error {
    Error::new(Code::InvalidDocument, why)
}

/// The refusal of a document whose format is newer than those that are read.
fn too_new(what: &str) -> Error {
    invalid(format!(
        "this {what} has a later major format than this version of propmark reads; upgrade propmark"
    ))
}

/// The object with one member rebuilt. It allocates only if that member changes.
fn edit<'a>(
    arena: &'a Arena,
    object: Value<'a>,
    key: &str,
    rebuild: impl FnOnce(Value<'a>) -> Value<'a>,
) -> Value<'a> {
    let members = object.members();
    let Some(index) = members.iter().position(|member| member.0 == key) else { return object };
    let new = rebuild(members[index].1);
    if new.is(members[index].1) {
        return object;
    }
    let copy = arena.alloc_slice_copy(members);
    copy[index].1 = new;
    object.with_data(Data::Object(copy))
}

/// The object with each child of one member rebuilt.
fn edit_each<'a>(
    arena: &'a Arena,
    object: Value<'a>,
    key: &str,
    mut rebuild: impl FnMut(Value<'a>) -> Value<'a>,
) -> Value<'a> {
    edit(arena, object, key, |all| all.map(arena, |_, one| rebuild(one)))
}

/// A member that is a string, or else the empty string.
fn text<'a>(object: Value<'a>, key: &str) -> &'a str {
    object.at(key).as_str().unwrap_or_default()
}
