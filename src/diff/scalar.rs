//! The comparers of leaves. Together they reduce a leaf to its meaning.

use std::borrow::Cow;
use std::net::IpAddr;

use super::duration::{self, Duration};
use super::rules::Flags;
use crate::value::{Data, Number, Value, hash_of};

enum Meaning<'a> {
    Bool(bool),
    Number(Number<'a>),
    Text(Cow<'a, str>),
    Parsed(Parsed),
}

#[derive(PartialEq, Hash)]
enum Parsed {
    Duration(Duration),
    Instant(jiff::Timestamp),
    /// With its prefix length, if it has one.
    Address(IpAddr, Option<u8>),
}

/// Whether two booleans, numbers or strings are equal under the comparers.
pub(super) fn equal(a: Value, b: Value, flags: Flags) -> bool {
    let (Some(a), Some(b)) = (meaning(a, flags), meaning(b, flags)) else { return false };
    match (&a, &b) {
        (Meaning::Bool(a), Meaning::Bool(b)) => a == b,
        (Meaning::Number(a), Meaning::Number(b)) => a.equals(*b),
        (Meaning::Parsed(a), Meaning::Parsed(b)) => a == b,
        // Two strings stay text under `scalar`: the versions "1.10" and "1.1" differ.
        (Meaning::Text(a), Meaning::Text(b)) => {
            a == b || (flags.contains(Flags::LAST_SEGMENT) && (ends_in(a, b) || ends_in(b, a)))
        }
        (Meaning::Text(text), typed) | (typed, Meaning::Text(text)) if flags.contains(Flags::SCALAR) => {
            match typed {
                Meaning::Bool(flag) => text.parse() == Ok(*flag),
                Meaning::Number(number) => Number::parse(text).is_some_and(|parsed| parsed.equals(*number)),
                _ => false,
            }
        }
        _ => false,
    }
}

/// Hashes the leaf. Under `lastSegment` it hashes each of its endings, from the shortest to the whole.
pub(super) fn hashes(leaf: Value, flags: Flags, mut each: impl FnMut(u64)) {
    let of_text = |text: &str| match text {
        _ if !flags.contains(Flags::SCALAR) => hash_of(text),
        "true" | "false" => hash_of(text == "true"),
        _ => Number::parse(text).map_or_else(|| hash_of(text), Number::hash),
    };
    match meaning(leaf, flags) {
        None => each(0),
        Some(Meaning::Bool(flag)) => each(hash_of(flag)),
        Some(Meaning::Number(number)) => each(number.hash()),
        Some(Meaning::Parsed(parsed)) => each(hash_of(parsed)),
        Some(Meaning::Text(text)) if flags.contains(Flags::LAST_SEGMENT) => {
            let mut ending = None;
            for segment in text.trim_matches('/').rsplit('/').map(of_text) {
                each(*ending.insert(ending.map_or(segment, |rest: u64| hash_of((rest, segment)))));
            }
        }
        Some(Meaning::Text(text)) => each(of_text(&text)),
    }
}

fn ends_in(link: &str, name: &str) -> bool {
    name.contains(|c| c != '/')
        && link.strip_suffix(name).is_some_and(|rest| rest.ends_with('/') || name.starts_with('/'))
}

fn meaning(leaf: Value<'_>, flags: Flags) -> Option<Meaning<'_>> {
    Some(match leaf.data {
        Data::Bool(flag) => Meaning::Bool(flag),
        Data::Number(number) => {
            let seconds = flags.contains(Flags::DURATION).then(|| duration::parse(&number.positional()));
            seconds.flatten().map_or(Meaning::Number(number), |it| Meaning::Parsed(Parsed::Duration(it)))
        }
        Data::String(text) if !flags.intersects(Flags::SPELLING) => Meaning::Text(text.into()),
        Data::String(text) => {
            let text = if flags.contains(Flags::TRIM) { text.trim() } else { text };
            let folded = fold(text.into(), flags);
            match parse(&folded, flags) {
                Some(parsed) => Meaning::Parsed(parsed),
                None if flags.contains(Flags::BASE64) => {
                    Meaning::Text(base64(text).map_or(folded, |plain| fold(plain.into(), flags)))
                }
                None => Meaning::Text(folded),
            }
        }
        _ => return None,
    })
}

fn fold(mut text: Cow<'_, str>, flags: Flags) -> Cow<'_, str> {
    if flags.contains(Flags::CASE) && !text.is_ascii() {
        // A letter at a time, and one sigma for both, so that a letter's neighbours do not matter.
        text = text.chars().flat_map(char::to_lowercase).map(|c| if c == 'ς' { 'σ' } else { c }).collect();
    } else if flags.intersects(Flags::CASE | Flags::DNS) && text.bytes().any(|b| b.is_ascii_uppercase()) {
        text.to_mut().make_ascii_lowercase();
    }
    if flags.contains(Flags::DNS) && text.len() > 1 && text.ends_with('.') {
        text.to_mut().pop();
    }
    text
}

fn parse(text: &str, flags: Flags) -> Option<Parsed> {
    let asked = |flag| flags.contains(flag).then_some(text);
    (asked(Flags::DURATION).and_then(duration::parse).map(Parsed::Duration))
        .or_else(|| asked(Flags::TIMESTAMP)?.parse().ok().map(Parsed::Instant))
        .or_else(|| address(asked(Flags::IP)?))
}

fn address(text: &str) -> Option<Parsed> {
    let Some((address, prefix)) = text.split_once('/') else {
        return Some(Parsed::Address(text.parse().ok()?, None));
    };
    let (address, length): (IpAddr, u8) = (address.parse().ok()?, prefix.parse().ok()?);
    let valid = !prefix.starts_with('+') && length <= if address.is_ipv4() { 32 } else { 128 };
    valid.then_some(Parsed::Address(address, Some(length)))
}

/// Base64 text in the standard alphabet and without padding.
fn base64(text: &str) -> Option<String> {
    let body = text.trim_end_matches('=');
    let padding = text.len() - body.len();
    let within = |extra: &[u8]| body.bytes().all(|b| b.is_ascii_alphanumeric() || extra.contains(&b));
    let whole = body.len() % 4 != 1 && (padding == 0 || padding == (4 - body.len() % 4) % 4);
    (whole && (within(b"+/") || within(b"-_"))).then(|| body.replace('-', "+").replace('_', "/"))
}
