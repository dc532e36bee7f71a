//! Takes copies of secrets out of one text, as strictly as its place in a document calls for.

use std::ops::Range;

use foldhash::HashSet;

use super::placeholders::Placeholders;
use crate::secrets::Copies;
use crate::value::{Arena, hash_of};

/// The words of types and of the paths in state, which stand among the keys of the data.
const GRAMMAR: [&str; 13] = [
    "type", "value", "get_attr", "index", "string", "number", "bool", "dynamic", "list", "set", "map",
    "object", "tuple",
];
/// Keys are numbered across the whole document, so that masks, paths and addresses agree with the data.
const KEYS: u64 = 0;

/// Whether a match in a name is more likely chance than a copy: `password` in `random_password`.
pub fn is_ordinary(text: &str) -> bool {
    text.len() <= 12 && text.bytes().all(|b| b.is_ascii_lowercase() || b == b'_' || b == b'-')
        || text.len() < 8 && text.bytes().all(|b| b.is_ascii_digit() || b == b'.')
}

pub struct Scrubber<'a> {
    arena: &'a Arena,
    pub copies: Copies<'a>,
    /// Keys that a provider chose, rather than a user.
    pub names: HashSet<&'a str>,
    pub placeholders: Placeholders<'a>,
    /// A plan says most things several times. Each text is searched once, unless a later one takes its slot.
    clean: Vec<&'a str>,
}

impl<'a> Scrubber<'a> {
    pub fn new(arena: &'a Arena, copies: Copies<'a>, names: impl Iterator<Item = &'a str>) -> Self {
        let names = names.chain(GRAMMAR).collect();
        Self { arena, copies, names, placeholders: Placeholders::default(), clean: vec![""; 1 << 14] }
    }

    /// A key of the data. It is spelled the same wherever it stands.
    pub fn key(&mut self, key: &'a str) -> &'a str {
        if self.find(key).is_empty() {
            key
        } else if self.names.contains(key) {
            self.word(key)
        } else {
            self.scrub(key, KEYS, |_| true)
        }
    }

    pub fn word(&mut self, text: &'a str) -> &'a str {
        self.scrub(text, KEYS, |span| !is_ordinary(&text[span.clone()]))
    }

    pub fn address(&mut self, text: &'a str) -> &'a str {
        let mut quotes = Quotes::default();
        let mut quoted = |span: &Range<usize>| quotes.read_to(text, span.start);
        self.scrub(text, KEYS, |span| !is_ordinary(&text[span.clone()]) || quoted(span))
    }

    pub fn scrub(&mut self, text: &'a str, place: u64, counts: impl FnMut(&Range<usize>) -> bool) -> &'a str {
        let (mut out, mut done) = (String::new(), 0);
        let mut json = text.starts_with(['{', '[']).then(Quotes::default);
        for mut span in self.find(text).into_iter().filter(counts) {
            // A number in JSON text becomes a string, so that the text is still JSON.
            let number = json.as_mut().and_then(|json| json.number_around(text, &span));
            let quote = if number.is_some() { "\"" } else { "" };
            span = number.unwrap_or(span);
            if span.end > done {
                let hidden = self.placeholders.text(self.arena, place, &text[span.clone()]);
                out.extend([&text[done..span.start.max(done)], quote, hidden, quote]);
                done = span.end;
            }
        }
        if done == 0 { text } else { self.arena.alloc_str(&(out + &text[done..])) }
    }

    pub fn find(&mut self, text: &'a str) -> Vec<Range<usize>> {
        if text.len() < self.copies.shortest() {
            return Vec::new();
        }
        let slot = hash_of(text) as usize % self.clean.len();
        if self.clean[slot] == text {
            return Vec::new();
        }
        let spans = self.copies.find(text);
        if spans.is_empty() {
            self.clean[slot] = text;
        }
        spans
    }
}

/// How far an address or a JSON text has been read, and whether that is inside a string.
#[derive(Default)]
struct Quotes {
    read: usize,
    quoted: bool,
}

impl Quotes {
    /// Whether this offset is inside a string. Offsets must come in order.
    fn read_to(&mut self, text: &str, offset: usize) -> bool {
        while self.read < offset {
            let byte = text.as_bytes()[self.read];
            self.quoted ^= byte == b'"';
            self.read += if byte == b'\\' { 2 } else { 1 };
        }
        self.quoted
    }

    /// The whole number that a span is part of. Spans must come in order.
    fn number_around(&mut self, text: &str, span: &Range<usize>) -> Option<Range<usize>> {
        let (bytes, floor) = (text.as_bytes(), self.read);
        self.read_to(text, span.start);
        let numeric = |byte: &&u8| byte.is_ascii_digit() || b"+-.eE".contains(byte);
        if self.quoted || span.start < floor || !bytes[span.clone()].iter().all(|byte| numeric(&byte)) {
            return None;
        }
        let before = bytes[floor..span.start].iter().rev().take_while(numeric).count();
        self.read = span.end + bytes[span.end..].iter().take_while(numeric).count();
        Some(span.start - before..self.read)
    }
}
