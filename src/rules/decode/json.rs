//! JSON, in which Pulumi's envelopes are marks.

use crate::codec::json;
use crate::secrets::input;
use crate::value::{Arena, Value};

pub(super) fn decode<'a>(arena: &'a Arena, text: &'a str, depth: usize) -> Option<Value<'a>> {
    input::from_wire(arena, json::read_nested(arena, text, depth).ok()?).ok()
}
