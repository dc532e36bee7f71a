//! One YAML document that is a map or a list. Almost any text is a YAML scalar, so those do not count.

use crate::codec::yaml::{self, Scalars};
use crate::secrets::input;
use crate::value::{Arena, Value};

pub(super) fn decode<'a>(arena: &'a Arena, text: &'a str, depth: usize) -> Option<Value<'a>> {
    let is_collection =
        |scalars| yaml::read(arena, text, depth, scalars).ok().filter(|it| it.is_list() || it.is_object());
    let tree = is_collection(Scalars::Typed)?;
    // A scalar with a tag or without a sure type is read as an object of one member.
    if tree.members().len() == 1 && tree.members()[0].1.as_str().is_some() {
        is_collection(Scalars::Text)?;
    }
    input::from_wire(arena, tree).ok()
}
