//! Resolves escapes, one kind at a time, and searches the text after each step.
//!
//! A script can hold every kind, and trying them in every order would take factorial time. So only the first
//! step tries each kind, and the later ones follow the order of [`ESCAPES`]. That may also resolve what only
//! looked like an escape in the secret itself, which is why a secret is sought fully [resolved](resolve) too.

use std::ops::Range;

use smallvec::SmallVec;

use super::ESCAPES;
use crate::secrets::search::{DEEPEST, Search};
use crate::secrets::spaced;
use crate::value::hash_of;

/// After a word of this many bytes, white space may be the wrapping of base64 or hex.
const WRAPPED_WORD: usize = 24;

/// What one escape stands for.
pub type Meaning = SmallVec<[u8; 8]>;

/// Searches a text whose escapes were resolved.
type Look<'s> = fn(&mut Search<'s>, &[u8]);

/// One kind of escape.
pub struct Escape {
    pub name: &'static str,
    /// The bytes that such an escape starts with.
    pub leads: &'static [u8],
    /// It can only spell a needle that has one of these bytes. Empty if it can spell any.
    pub needs: &'static [u8],
    /// Reads the escape at the start of a text: what it stands for, and its length.
    pub read: fn(&[u8]) -> Option<(Meaning, usize)>,
}

/// An escape of `length` bytes for one byte.
#[expect(clippy::unnecessary_wraps, reason = "it is the result of an `Escape::read`")]
pub fn one_byte(byte: u8, length: usize) -> Option<(Meaning, usize)> {
    Some((Meaning::from_slice(&[byte]), length))
}

/// An escape of `length` bytes for one character.
pub fn one_character(code: u32, length: usize) -> Option<(Meaning, usize)> {
    Some((Meaning::from_slice(char::from_u32(code)?.encode_utf8(&mut [0; 4]).as_bytes()), length))
}

/// Reads `PREFIX` and four hex digits, twice if they are a surrogate pair.
pub fn utf16_units(text: &[u8], prefix: &[u8]) -> Option<(Meaning, usize)> {
    let length = prefix.len() + 4;
    let unit = |at: usize| u16::try_from(number(text.get(at..at + length)?.strip_prefix(prefix)?, 16)?).ok();
    let character = char::decode_utf16([unit(0)?].into_iter().chain(unit(length))).next()?.ok()?;
    one_character(character.into(), length * character.len_utf16())
}

/// The number that some digits spell, with no sign.
pub fn number(digits: &[u8], radix: u32) -> Option<u32> {
    digits.first()?;
    let add = |sum: u32, &digit| sum.checked_mul(radix)?.checked_add(char::from(digit).to_digit(radix)?);
    digits.iter().try_fold(0, add)
}

/// Some of [`ESCAPES`], one bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EscapeSet(u16);

/// For each byte, the kinds that it leads and the kinds that a needle with it needs.
static BY_BYTE: ([u16; 256], [u16; 256]) = {
    let (mut led, mut needed, mut kind) = ([0; 256], [0; 256], 0);
    while kind < ESCAPES.len() {
        let Escape { leads, needs, .. } = ESCAPES[kind];
        let mut at = 0;
        while at < 256 {
            if at < leads.len() {
                led[leads[at] as usize] |= 1 << kind;
            }
            if needs.is_empty() {
                needed[at] |= 1 << kind;
            } else if at < needs.len() {
                needed[needs[at] as usize] |= 1 << kind;
            }
            at += 1;
        }
        kind += 1;
    }
    (led, needed)
};

impl EscapeSet {
    /// The kinds that could spell this needle.
    pub fn needed_for(needle: &[u8]) -> Self {
        Self(needle.iter().fold(0, |set, &byte| set | BY_BYTE.1[usize::from(byte)]))
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    fn led_by(self, byte: u8) -> Self {
        Self(self.0 & BY_BYTE.0[usize::from(byte)])
    }

    /// Those of the kinds whose leading bytes a text has.
    #[inline]
    fn possible_in(self, text: &[u8]) -> Self {
        Self(self.0 & text.iter().fold(0, |set, &byte| set | BY_BYTE.0[usize::from(byte)]))
    }

    /// Each of the kinds alone, in order.
    fn each(self) -> impl Iterator<Item = Self> {
        let rest = std::iter::successors(Some(self.0), |bits| Some(bits & bits.wrapping_sub(1)));
        rest.take_while(|&bits| bits != 0).map(|bits| Self(1 << bits.trailing_zeros()))
    }

    fn first(self) -> &'static Escape {
        &ESCAPES[self.0.trailing_zeros() as usize]
    }

    /// The offset of the first byte that leads one of these kinds.
    #[inline]
    fn first_lead(self, text: &[u8]) -> Option<usize> {
        let without = |block: &&[u8; 8]| self.possible_in(*block).0 == 0;
        let skipped = 8 * text.as_chunks().0.iter().take_while(without).count();
        text[skipped..].iter().position(|&byte| self.led_by(byte).0 != 0).map(|at| skipped + at)
    }

    /// The first escape of these kinds that starts in a span of a text.
    fn next_in(self, text: &[u8], mut span: Range<usize>) -> Option<(Range<usize>, Meaning)> {
        loop {
            let at = span.start + self.first_lead(text.get(span.clone())?)?;
            let read = self.led_by(text[at]).each().find_map(|kind| (kind.first().read)(&text[at..]));
            if let Some((meaning, length)) = read {
                return Some((at..at + length, meaning));
            }
            span.start = at + 1;
        }
    }
}

/// A text with one kind of escape resolved.
struct Resolved {
    name: &'static str,
    text: Vec<u8>,
    /// Where each escape's meaning stands now, and where the escape stood.
    edits: Vec<(Range<usize>, Range<usize>)>,
}

impl Resolved {
    /// None if the text has no such escape.
    fn new(kind: EscapeSet, escaped: &[u8]) -> Option<Self> {
        let (mut text, mut edits, mut done) = (Vec::new(), Vec::new(), 0);
        while let Some((span, meaning)) = kind.next_in(escaped, done..escaped.len()) {
            text.reserve(escaped.len() - done);
            text.extend_from_slice(&escaped[done..span.start]);
            done = span.end;
            edits.push((text.len()..text.len() + meaning.len(), span));
            text.extend_from_slice(&meaning);
        }
        edits.first()?;
        text.extend_from_slice(&escaped[done..]);
        Some(Self { name: kind.first().name, text, edits })
    }

    /// Resolves the first of the kinds that the text has.
    fn first(kinds: EscapeSet, escaped: &[u8]) -> Option<Self> {
        kinds.possible_in(escaped).each().find_map(|kind| Self::new(kind, escaped))
    }

    /// The bytes that spelled the byte at this offset.
    fn spelling(&self, offset: usize) -> Range<usize> {
        let at = match self.edits[..self.edits.partition_point(|edit| edit.0.start <= offset)].last() {
            Some((now, was)) if now.contains(&offset) => return was.clone(),
            Some((now, was)) => was.end + offset - now.end,
            None => offset,
        };
        at..at + 1
    }
}

/// A needle with all that looks like an escape in it resolved, if it has any.
pub fn resolve(needle: &[u8]) -> Option<Vec<u8>> {
    let step = |text: &[u8]| Resolved::first(EscapeSet::needed_for(text), text).map(|step| step.text);
    let resolved = std::iter::successors(step(needle), |text| step(text)).take(DEEPEST).last();
    // A backslash at the end would escape whatever follows the copy, such as a closing quote.
    let open_ended = resolved.as_deref().unwrap_or(needle).strip_suffix(b"\\").map(<[u8]>::to_vec);
    open_ended.or(resolved)
}

/// The next escape with `reach` bytes and whole words on each side. The rest of the text is the same unescaped.
pub fn around_next_escape(kinds: EscapeSet, text: &[u8], from: usize, reach: usize) -> Option<Range<usize>> {
    let next = |from| Some(kinds.next_in(text, from..text.len())?.0);
    // JSON in JSON is full of escaped quotes, which matter only to a needle that has a quote.
    let matters = |escape: &Range<usize>| kinds.led_by(b'"').0 != 0 || &text[escape.clone()] != b"\\\"";
    let escape = std::iter::successors(next(from), |escape| next(escape.end)).find(matters)?;
    let start = word_start(text, spaced::before(text, escape.start, reach));
    Some(start..end_of_escapes(kinds, text, escape.end, reach))
}

/// The end of a word that is at least `reach` bytes past an offset, and past each escape on the way.
pub fn end_of_escapes(kinds: EscapeSet, text: &[u8], mut from: usize, reach: usize) -> usize {
    let mut end = word_end(text, spaced::after(text, from, reach));
    while end < text.len() {
        let ends = std::iter::successors(Some(from), |&at| Some(kinds.next_in(text, at..end)?.0.end));
        let Some(last) = ends.skip(1).last() else { break };
        from = last;
        let needed = spaced::after(text, last, reach);
        if needed <= end {
            break;
        }
        // Growing by the whole reach keeps this linear.
        end = word_end(text, spaced::after(text, end.max(last), reach));
    }
    end
}

/// Hands a text to `look` after each step of resolving its escapes.
pub fn scan<'s>(search: &mut Search<'s>, text: &[u8], look: Look<'s>) {
    let mut seen = SmallVec::new();
    for step in search.sought.escapes.possible_in(text).each().filter_map(|kind| Resolved::new(kind, text)) {
        follow(search, &step, &mut seen, look);
    }
}

/// Searches after one step, and takes the next, unless another order of steps has led to the same text.
fn follow<'s>(search: &mut Search<'s>, step: &Resolved, seen: &mut SmallVec<[u64; 8]>, look: Look<'s>) {
    let hash = hash_of(&step.text);
    if seen.contains(&hash) {
        return;
    }
    seen.push(hash);
    let look = |search: &mut Search<'s>| {
        look(search, &step.text);
        if let Some(next) = Resolved::first(search.sought.escapes, &step.text) {
            follow(search, &next, seen, look);
        }
    };
    search.nested(step.name, &step.text, look, |span| {
        step.spelling(span.start).start..step.spelling(span.end - 1).end
    });
}

#[expect(clippy::trivially_copy_pass_by_ref, reason = "it is a predicate of `take_while`")]
fn in_word(byte: &&u8) -> bool {
    !byte.is_ascii_whitespace()
}

#[expect(clippy::trivially_copy_pass_by_ref, reason = "it is a predicate of `take_while`")]
fn in_gap(byte: &&u8) -> bool {
    byte.is_ascii_whitespace()
}

/// The start of the word at an offset, or of the long words before it that may be wrapped lines.
fn word_start(text: &[u8], at: usize) -> usize {
    let mut start = at - text[..at].iter().rev().take_while(in_word).count();
    loop {
        let gap = start - text[..start].iter().rev().take_while(in_gap).count();
        let word = text[..gap].iter().rev().take_while(in_word).count();
        if word < WRAPPED_WORD {
            return start;
        }
        start = gap - word;
    }
}

/// The end of the word at an offset, or of the first short one if it is long.
fn word_end(text: &[u8], at: usize) -> usize {
    let mut start = at - text[..at].iter().rev().take(WRAPPED_WORD).take_while(in_word).count();
    let mut end = at;
    loop {
        end += text[end..].iter().take_while(in_word).count();
        if end - start < WRAPPED_WORD {
            return end;
        }
        end += text[end..].iter().take_while(in_gap).count();
        start = end;
    }
}
