//! Reads marked values from outside. An error's path holds no copy of the input's secrets.

use super::Finder;
use crate::codec::wire::{self, Lifter, Malformed};
use crate::codec::{json, protobuf};
use crate::error::{Error, Result};
use crate::value::{Arena, Value};

/// Reads the text that JavaScript sends; see [`crate::codec::host`].
pub fn from_host<'a>(arena: &'a Arena, text: &'a str) -> Result<Value<'a>> {
    Lifter { arena, host: true }.root(json::read_trusted(arena, text)?).map_err(scrubbed)
}

/// Reads a protobuf `Struct` of Pulumi's.
pub fn from_struct<'a>(arena: &'a Arena, bytes: &'a [u8]) -> Result<Value<'a>> {
    from_wire(arena, protobuf::read(arena, bytes)?)
}

/// Turns a plain tree's envelopes into marks.
pub fn from_wire<'a>(arena: &'a Arena, tree: Value<'a>) -> Result<Value<'a>> {
    wire::lift(arena, tree).map_err(scrubbed)
}

fn scrubbed(Malformed { error, tree }: Malformed) -> Error {
    Finder::of([tree]).scrub_error(error)
}
