//! A value without its secrets.

use super::{Copies, PLACEHOLDER};
use crate::value::{Arena, Data, Value};

pub const UNKNOWN_PLACEHOLDER: &str = "[unknown]";

/// Plain data that is safe to print: placeholders for secrets, for their copies and for unknowns.
pub fn redact<'a>(arena: &'a Arena, copies: &Copies<'a>, value: Value<'a>) -> Value<'a> {
    match value.data {
        _ if value.is_secret() || copies.is_collection(value) => PLACEHOLDER.into(),
        Data::Unknown(_) => UNKNOWN_PLACEHOLDER.into(),
        Data::Number(_) if copies.is_copy(value) => PLACEHOLDER.into(),
        Data::String(text) => Value::string(arena, &copies.scrub(text)),
        Data::Opaque(..) if copies.is_copy(value) => PLACEHOLDER.into(),
        Data::Opaque(kind, fields) => {
            let field = |_, field: Value<'a>| {
                if field.as_str().is_some() && !field.is_secret() {
                    field
                } else {
                    redact(arena, copies, field)
                }
            };
            Data::Opaque(kind, Value::from(Data::Object(fields)).map(arena, field).members()).into()
        }
        data => copies.scrub_keys(Value::from(data).map(arena, |_, child| redact(arena, copies, child))),
    }
}
