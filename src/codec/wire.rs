//! Pulumi's envelopes and sentinels, lifted into marks and lowered back without loss.

use crate::codec::{json, protobuf};
use crate::error::{Code, Error, Result};
use crate::limits;
use crate::value::{Arena, Data, Member, Number, Opaque, Value, field};

/// The key whose presence makes an object an envelope.
pub const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";
pub const SECRET: &str = "1b47061264138c4ac30d75fd1eb44270";
pub const OUTPUT: &str = "d0e6a833031e9bbcd3f4e8bde6ca49a4";
pub const ASSET: &str = "c44067f5952c0a294b673a41bacd8c17";
pub const ARCHIVE: &str = "0def7320c3a5731c473e5ecbe6d01bc7";
pub const FLOAT: &str = "8ad145fe-0d11-4827-bfd7-1abcbf086f5c";
pub const BYTES: &str = "803fd3297a5875dc03ca845dda5d2a98";
const OPAQUES: [(&str, Opaque); 5] = [
    (ASSET, Opaque::Asset),
    (ARCHIVE, Opaque::Archive),
    (FLOAT, Opaque::Bytes),
    ("5cf8f73096256a8f31e491e813e4eb8e", Opaque::Reference),
    (BYTES, Opaque::Bytes),
];

/// The sentinel of an unknown string, which Node programs send for every type.
pub const UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
pub const UNKNOWNS: [&str; 7] = [
    UNKNOWN,
    "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
    "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
    "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
    "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
    "030794c1-ac77-496b-92df-f27374a8bd58",
    "e48ece36-62e2-4504-bad9-02848725956a",
];

/// Why a tree could not be lifted. A key in the error's path may be a copy of one of the tree's secrets, so
/// this is no [`Error`] until `secrets::input` has taken those out.
pub struct Malformed<'a> {
    pub(crate) error: Error,
    /// With its secrets marked as far as they can be told.
    pub(crate) tree: Value<'a>,
}

pub fn to_struct<'a>(arena: &'a Arena, object: Value<'a>) -> Vec<u8> {
    protobuf::write(lower(arena, object))
}

/// Turns a plain tree's envelopes into marks.
pub fn lift<'a>(arena: &'a Arena, tree: Value<'a>) -> std::result::Result<Value<'a>, Malformed<'a>> {
    Lifter { arena, host: false }.root(tree)
}

/// Turns marks into envelopes, ready for a writer of plain trees.
pub fn lower<'a>(arena: &'a Arena, value: Value<'a>) -> Value<'a> {
    let mut tree = Value::from(map_fields(arena, value, |field| lower(arena, field)).data);
    match tree.data {
        Data::List(_) | Data::Object(_) => tree = tree.map(arena, |_, child| lower(arena, child)),
        Data::Unknown("") => tree = Data::Unknown(UNKNOWN).into(),
        _ => {}
    }
    let mut hidden = matches!(value.data, Data::Opaque(Opaque::Encrypted, _));
    for &fields in value.envelopes() {
        hidden |= hides(fields);
        let envelope = Value::from(Data::Object(fields));
        // An output that is unknown has no value at all.
        let bare = envelope.get("value").is_none() && tree.is_unknown();
        tree = if bare { envelope } else { envelope.with(arena, "value", tree) };
    }
    if value.is_secret() && !hidden {
        tree = Data::Object(arena.alloc([(SIGNATURE, SECRET.into()), ("value", tree)])).into();
    }
    tree
}

fn map_fields<'a>(arena: &'a Arena, value: Value<'a>, rebuild: impl Fn(Value<'a>) -> Value<'a>) -> Value<'a> {
    let Data::Opaque(kind, fields) = value.data else { return value };
    Data::Opaque(kind, Value::from(Data::Object(fields)).map(arena, |_, field| rebuild(field)).members())
        .into()
}

/// Whether these are the fields of a secret, or of an output that is secret.
pub fn hides(fields: &[Member]) -> bool {
    match field(fields, SIGNATURE).and_then(Value::as_str) {
        Some(SECRET) => true,
        Some(OUTPUT) => field(fields, "secret").is_some_and(Value::is_true),
        _ => false,
    }
}

/// Marks the secrets of a tree that is too broken to lift.
pub(crate) fn mark_roughly<'a>(arena: &'a Arena, tree: Value<'a>) -> Value<'a> {
    if hides(tree.members()) {
        return mark_roughly(arena, tree.at("value")).marked();
    }
    tree.map(arena, |_, child| mark_roughly(arena, child))
}

/// Whether there is nothing to lift, as far as can be told by looking this many levels down. Most of a
/// tree is small and plain, and looking costs far less than rebuilding.
#[inline]
fn is_plain(tree: &Value, levels: usize) -> bool {
    match &tree.data {
        Data::String(text) => text.len() != UNKNOWN.len(),
        Data::List(items) => levels > 0 && items.iter().all(|item| is_plain(item, levels - 1)),
        Data::Object(members) => {
            levels > 0 && members.iter().all(|m| m.0 != SIGNATURE && is_plain(&m.1, levels - 1))
        }
        _ => true,
    }
}

fn invalid(why: impl Into<String>) -> Error {
    Error::new(Code::InvalidValue, why)
}

pub(crate) struct Lifter<'a> {
    pub arena: &'a Arena,
    /// Also reads the tags that JavaScript uses for what JSON lacks.
    pub host: bool,
}

impl<'a> Lifter<'a> {
    pub fn root(&self, tree: Value<'a>) -> std::result::Result<Value<'a>, Malformed<'a>> {
        self.value(tree, 0).map_err(|error| Malformed { error, tree: mark_roughly(self.arena, tree) })
    }

    pub fn value(&self, tree: Value<'a>, depth: usize) -> Result<Value<'a>> {
        match tree.data {
            Data::String(text) if text.len() == UNKNOWN.len() && UNKNOWNS.contains(&text) => {
                Ok(if text == UNKNOWN { Value::UNKNOWN } else { Data::Unknown(text).into() })
            }
            Data::List(_) => self.children(tree, depth),
            Data::Object(fields) => match field(fields, SIGNATURE) {
                None => self.children(tree, depth),
                Some(signature) => self
                    .envelope(signature.as_str().unwrap_or_default(), tree, depth)
                    .map_err(|error| if hides(fields) { error.inside_secret() } else { error }),
            },
            _ => Ok(tree),
        }
    }

    fn children(&self, tree: Value<'a>, depth: usize) -> Result<Value<'a>> {
        tree.try_map(self.arena, |step, child| {
            if is_plain(&child, 2) {
                return Ok(child);
            }
            self.value(child, depth + 1).map_err(|error| error.under(step))
        })
    }

    fn envelope(&self, signature: &str, tree: Value<'a>, depth: usize) -> Result<Value<'a>> {
        limits::check_depth(depth)?;
        let fields = tree.members();
        let inner = tree.get("value").map(|value| self.value(value, depth + 1)).transpose()?;
        match (signature, inner) {
            (SECRET, Some(inner)) if fields.len() == 2 && !inner.is_secret() => Ok(inner.marked()),
            (SECRET, Some(inner)) => Ok(self.wrap(inner, fields)),
            (SECRET, None) => self.stored_secret(tree, depth),
            (OUTPUT, inner) => Ok(self.wrap(inner.unwrap_or(Value::UNKNOWN), fields)),
            ("number", Some(text)) if self.host => {
                let float = text.as_str().and_then(|text| text.parse().ok());
                Ok(Data::Number(Number::Float(float.unwrap_or(f64::NAN))).into())
            }
            ("invalid", Some(what)) if self.host => {
                Err(invalid(format!("cannot serialize {}", what.as_str().unwrap_or_default())))
            }
            _ => {
                let known = OPAQUES.iter().find(|opaque| opaque.0 == signature);
                let (_, kind) = known.ok_or_else(|| invalid("an envelope has an unrecognized signature"))?;
                let lift = |step, field: Value<'a>| match step {
                    // Lifted above: twice would double the work at each level.
                    crate::path::Step::Key("value") => Ok(inner.unwrap_or(field)),
                    _ => self.value(field, depth + 1).map_err(|error| error.under(step)),
                };
                Ok(Data::Opaque(*kind, tree.try_map(self.arena, lift)?.members()).into())
            }
        }
    }

    fn wrap(&self, mut inner: Value<'a>, fields: &'a [Member<'a>]) -> Value<'a> {
        let spelled = inner.envelopes().iter().any(|fields| hides(fields))
            || matches!(inner.data, Data::Opaque(Opaque::Encrypted, _));
        if inner.is_secret() && !spelled {
            let plain_secret = self.arena.alloc([(SIGNATURE, SECRET.into()), ("value", Value::NULL)]);
            inner = inner.enveloped(self.arena, plain_secret, true);
        }
        inner.enveloped(self.arena, fields, hides(fields))
    }

    /// A secret as a stack export spells it.
    fn stored_secret(&self, tree: Value<'a>, depth: usize) -> Result<Value<'a>> {
        if let Some(text) = tree.at("plaintext").as_str() {
            let plain = json::read_nested(self.arena, text, depth + 1)
                .map_err(|e| e.context("a secret's plaintext"))?;
            return Ok(self.value(plain, depth + 1)?.marked());
        }
        match tree.get("ciphertext") {
            Some(_) => Ok(Value::from(Data::Opaque(Opaque::Encrypted, tree.members())).marked()),
            None => Err(invalid("a secret has no value")),
        }
    }
}
