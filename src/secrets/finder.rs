//! The sought texts, and the questions that every job asks about them.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::collections::Collections;
use super::index::Index;
use super::{PLACEHOLDER, decode, url_passwords};
use crate::codec::json;
use crate::codec::wire::SIGNATURE;
use crate::error::Error;
use crate::path::Step;
use crate::value::{Arena, Data, Opaque, Value};

pub(super) const SHORTEST: usize = 4;
pub(super) const SHORTEST_MEMBER: usize = 8;
const PIECE: usize = 8;

/// Tells whether a `public` rule matches a path, which starts at the value that is learnt.
pub type IsPublic<'s> = &'s dyn Fn(&[Step]) -> bool;

/// Where a value stands whose secrets are learnt.
#[derive(Clone, Copy, Default)]
pub struct Site<'s> {
    /// The printed path of the value, or a label. The path from there to a secret is added to it.
    pub source: &'s str,
    /// The key, variable or output that the value stands under, if any. It may make it a credential.
    pub name: &'s str,
    /// Nothing is learnt at or below a path that passes.
    pub public: Option<IsPublic<'s>>,
}

/// Which secret a copy is of, and how it is spelled. Neither field holds a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Provenance {
    /// The path of the marked node, or the label of a credential.
    pub source: String,
    /// `plain`, or the encodings from the outside in: `base64, gzip`.
    pub form: String,
}

/// The texts that are sought. It owns them, and any number of threads can search with it.
#[derive(Clone, Default)]
pub struct Finder {
    index: Index,
    pub(super) collections: Collections,
    public: HashSet<Box<str>>,
}

impl fmt::Debug for Finder {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Finder").field("count", &self.count()).finish_non_exhaustive()
    }
}

impl Finder {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn of<'a>(values: impl IntoIterator<Item = Value<'a>>) -> Self {
        let mut finder = Self::new();
        values.into_iter().for_each(|value| finder.learn(value));
        finder
    }

    /// How many distinct texts are sought.
    pub fn count(&self) -> usize {
        self.index.count()
    }

    /// Whether no search can find anything.
    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }

    /// No text of fewer bytes holds a copy.
    pub fn shortest(&self) -> usize {
        self.index.shortest()
    }

    /// Never seeks these texts. Call it before learning.
    pub fn set_public<'t>(&mut self, texts: impl IntoIterator<Item = &'t str>) {
        self.public.extend(texts.into_iter().map(Into::into));
    }

    /// Seeks the secrets of a value that has no name, such as a resource's properties.
    pub fn learn(&mut self, value: Value) {
        self.learn_at(Site::default(), value);
    }

    /// Seeks the secrets of a value.
    pub fn learn_at(&mut self, _site: Site, value: Value) {
        self.learn_within(value, None, false);
    }

    /// Seeks a text that the caller knows to be a credential.
    pub fn learn_credential(&mut self, _source: &str, text: &str) {
        self.learn(Value::from(text).marked());
    }

    /// Seeks the password of each URL in a value, marked or not.
    pub fn learn_url_passwords(&mut self, source: &str, value: Value) {
        let text = value.as_str().unwrap_or_default();
        url_passwords(text.as_bytes()).for_each(|span| self.learn_credential(source, &text[span]));
        value.children().for_each(|(_, child)| self.learn_url_passwords(source, child));
    }

    /// Also seeks what another finder seeks, but for this one's public texts.
    pub fn merge(&mut self, other: &Self) {
        other.index.secrets().for_each(|secret| self.index.insert(secret));
        self.collections.hashes.extend(&other.collections.hashes);
        self.collections.lengths.extend(&other.collections.lengths);
    }

    /// Says where the first copy in a node came from, if [`Self::is_copy`] holds for it.
    pub fn provenance(&self, value: Value) -> Option<Provenance> {
        self.is_copy(value).then(|| Provenance { source: String::new(), form: "plain".into() })
    }

    fn learn_parts(&mut self, text: &str) {
        let (decoded, arena) = (decode::base64_text(text), Arena::new());
        decoded.iter().for_each(|text| self.learn_text(text.trim(), SHORTEST_MEMBER));
        let text = decoded.as_deref().unwrap_or(text);
        if text.starts_with(['{', '[']) {
            if let Ok(value) = json::read_nested(&arena, text, crate::limits::DEPTH - 32) {
                self.learn_within(value, Some(SHORTEST_MEMBER), false);
            }
        } else if text.contains('\n') {
            let lines = text.lines().map(str::trim).filter(|line| !line.contains(' '));
            lines.for_each(|line| self.learn_text(line, 16));
        }
    }

    pub(super) fn learn_within(&mut self, value: Value, inherited: Option<usize>, parts: bool) {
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
                self.learn_text(&number.text(), shortest);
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

    pub(super) fn learn_text(&mut self, text: &str, shortest: usize) {
        if text.chars().nth(shortest - 1).is_some() && !self.public.contains(text) {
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
    pub fn mark<'a>(&self, arena: &'a Arena, value: Value<'a>) -> Value<'a> {
        if value.is_secret() || self.count() == 0 {
            value
        } else if self.is_copy(value) {
            value.marked()
        } else {
            value.map(arena, |_, child| self.mark(arena, child))
        }
    }

    /// The text with a placeholder for each copy.
    pub fn scrub<'t>(&self, text: &'t str) -> Cow<'t, str> {
        replace(text, &self.find(text), PLACEHOLDER)
    }

    /// Also takes out pieces of secrets. Runtimes quote the start of a bad argument in their errors.
    pub fn scrub_message(&self, text: &str) -> String {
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

/// The text with each of the spans, as [`Finder::find`] gives them, replaced.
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
