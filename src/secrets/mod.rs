//! The one finder of secret copies.
//!
//! A copy equals or holds a secret, as it is or in base64, hex, URL or JSON encoding. The text is decoded
//! rather than the secrets encoded, which covers every spelling of each encoding, and one inside another.

mod collections;
mod decode;
mod index;
pub mod input;
mod parts;
mod redact;

pub use redact::{UNKNOWN_PLACEHOLDER, redact};

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::codec::wire::SIGNATURE;
use crate::error::Error;
use crate::value::{Arena, Data, Opaque, Value};
use collections::Collections;
use index::Index;

/// What stands in for a secret in print.
pub const PLACEHOLDER: &str = "[secret]";

/// Shorter secrets would match everywhere.
const SHORTEST: usize = 4;
/// The members of a secret collection are often ordinary words, such as a user name or a protocol.
const SHORTEST_MEMBER: usize = 8;
/// The shortest piece of a secret that [`Copies::scrub_pieces`] recognizes.
const PIECE: usize = 8;

pub struct Copies<'a> {
    arena: &'a Arena,
    index: Index<'a>,
    collections: Collections,
}

impl<'a> Copies<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Self { arena, index: Index::default(), collections: Collections::default() }
    }

    pub fn of(arena: &'a Arena, values: impl IntoIterator<Item = Value<'a>>) -> Self {
        let mut copies = Self::new(arena);
        values.into_iter().for_each(|value| copies.learn(value));
        copies
    }

    /// How many distinct texts are sought.
    pub fn count(&self) -> usize {
        self.index.count()
    }

    /// No text of fewer bytes holds a copy.
    pub fn shortest(&self) -> usize {
        self.index.shortest()
    }

    /// Adds every secret in a value to those sought.
    pub fn learn(&mut self, value: Value<'a>) {
        self.learn_within(value, None, false);
    }

    fn learn_within(&mut self, value: Value<'a>, inherited: Option<usize>, parts: bool) {
        let shortest = if value.is_secret() { Some(SHORTEST) } else { inherited };
        let for_members = shortest.and(Some(SHORTEST_MEMBER));
        if value.is_secret() && inherited.is_none() {
            self.learn_collection(value);
        }
        match (value.data, shortest) {
            (Data::String(text), Some(shortest)) => {
                // A secret read from a file ends in a line break, which its users trim.
                self.learn_text(text, shortest);
                if text.trim().len() < text.len() {
                    self.learn_text(text.trim(), shortest);
                }
                if parts && text.len() >= SHORTEST_MEMBER {
                    self.learn_parts(text.trim());
                }
            }
            (Data::Number(number), Some(shortest)) => {
                self.learn_text(self.arena.alloc_str(&number.text()), shortest);
            }
            (Data::List(items), _) => {
                items.iter().for_each(|item| self.learn_within(*item, for_members, parts));
            }
            (Data::Opaque(Opaque::Sealed, _), _) => {}
            (Data::Object(members) | Data::Opaque(_, members), _) => {
                for (_, member) in members.iter().filter(|member| member.0 != SIGNATURE) {
                    self.learn_within(*member, for_members, parts);
                }
            }
            _ => {}
        }
    }

    fn learn_text(&mut self, text: &'a str, shortest: usize) {
        if text.chars().nth(shortest - 1).is_some() {
            self.index.insert(text.as_bytes());
        }
    }

    /// Where copies stand in a text: in order, apart, and on character boundaries.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        if text.len() < self.index.shortest() {
            return Vec::new();
        }
        merged(text, decode::search(&self.index, text.as_bytes()))
    }

    pub fn in_text(&self, text: &str) -> bool {
        !self.find(text).is_empty()
    }

    /// Whether this node is a copy: a leaf that holds a secret, an object with a key that does, or a
    /// collection that equals one.
    pub fn is_copy(&self, value: Value) -> bool {
        match value.data {
            _ if self.count() == 0 => false,
            _ if self.is_collection(value) => true,
            Data::String(text) => self.in_text(text),
            Data::Number(number) => self.in_text(&number.text()),
            Data::Object(members) => members.iter().any(|member| self.in_text(member.0)),
            Data::Opaque(_, fields) => fields.iter().any(|(key, field)| {
                *key != SIGNATURE && !field.is_secret() && field.any(&|inner| self.is_copy(inner))
            }),
            _ => false,
        }
    }

    /// The value with each copy in it marked.
    pub fn mark(&self, value: Value<'a>) -> Value<'a> {
        if value.is_secret() || self.count() == 0 {
            value
        } else if self.is_copy(value) {
            value.marked()
        } else {
            value.map(self.arena, |_, child| self.mark(child))
        }
    }

    /// The text with a placeholder for each copy.
    pub fn scrub<'t>(&self, text: &'t str) -> Cow<'t, str> {
        replace(text, &self.find(text), PLACEHOLDER)
    }

    /// Also takes out pieces of secrets. Runtimes quote the start of a bad argument in their errors.
    pub fn scrub_pieces(&self, text: &str) -> String {
        let mut starts: HashMap<&[u8], Vec<usize>> = HashMap::default();
        for (start, piece) in text.as_bytes().windows(PIECE).enumerate() {
            starts.entry(piece).or_default().push(start);
        }
        let mut spans = self.find(text);
        for piece in self.index.secrets().flat_map(|secret| secret.windows(PIECE)) {
            spans.extend(starts.remove(piece).into_iter().flatten().map(|start| start..start + PIECE));
        }
        replace(text, &merged(text, spans), PLACEHOLDER).into_owned()
    }

    pub fn scrub_error(&self, error: Error) -> Error {
        error.map_keys(|key| self.scrub(key).into_owned())
    }

    /// The object with copies taken out of its keys. Keys that become alike are numbered, so none is lost.
    pub fn scrub_keys(&self, object: Value<'a>) -> Value<'a> {
        if !object.is_object() || !self.is_copy(object) {
            return object;
        }
        let mut taken: HashSet<&str> = object.members().iter().map(|member| member.0).collect();
        let mut counts: HashMap<String, usize> = HashMap::default();
        let members = object.members().iter().map(|&(key, value)| {
            let Cow::Owned(scrubbed) = self.scrub(key) else { return (key, value) };
            let count = counts.entry(scrubbed.clone()).or_default();
            loop {
                *count += 1;
                let name = if *count == 1 { scrubbed.clone() } else { format!("{scrubbed} ({count})") };
                let name = &*self.arena.alloc_str(&name);
                if taken.insert(name) {
                    return (name, value);
                }
            }
        });
        object.with_data(Value::object(self.arena, members).data)
    }
}

fn merged(text: &str, mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    for span in &mut spans {
        span.start = (0..=span.start).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
        span.end = (span.end..text.len()).find(|&at| text.is_char_boundary(at)).unwrap_or(text.len());
    }
    spans.sort_unstable_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    spans
}

/// The text with each of the spans, as [`Copies::find`] gives them, replaced.
pub fn replace<'t>(text: &'t str, spans: &[Range<usize>], with: &str) -> Cow<'t, str> {
    if spans.is_empty() {
        return text.into();
    }
    let (mut out, mut done) = (String::new(), 0);
    for span in spans {
        out.extend([&text[done..span.start], with]);
        done = span.end;
    }
    (out + &text[done..]).into()
}
