//! Values on their way to and from JavaScript: wire JSON text, with a few tags of our own.
//!
//! A tag is an envelope with a word for its signature, so it cannot be taken for a user's object:
//!
//! - `number`: NaN, an infinity or negative zero, by name in `value`;
//! - `invalid`: something that is not data, described in `value`, for the core to report with its path;
//! - `part`: a container that was set aside, by its `index`.

use crate::codec::json::{self, Writer};
use crate::codec::wire::{self, Lifter};
use crate::error::Result;
use crate::value::{Arena, Value};

pub fn read<'a>(arena: &'a Arena, text: &'a str) -> Result<Value<'a>> {
    Lifter { arena, host: true }.root(json::read_trusted(arena, text)?)
}

pub fn write<'a>(arena: &'a Arena, value: Value<'a>) -> String {
    Writer { host: true, ..Writer::default() }.finish(wire::lower(arena, value))
}

/// Writes a value in parts, which refer to each other by index. The root is the last.
pub fn write_parts<'a>(arena: &'a Arena, value: Value<'a>) -> Vec<String> {
    let mut writer = Writer { host: true, parts: Some(Vec::new()), ..Writer::default() };
    writer.value(wire::lower(arena, value), 0);
    let mut parts = writer.parts.unwrap_or_default();
    parts.push(writer.out);
    parts
}
