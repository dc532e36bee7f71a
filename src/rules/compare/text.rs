//! The comparers of plain text, names, times and addresses.

use std::borrow::Cow;
use std::net::IpAddr;

use base64::Engine;
use base64::alphabet::{STANDARD, URL_SAFE};
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD, PAD};
use ipnet::IpNet;

pub(super) fn trim(text: &str) -> Cow<'_, str> {
    text.trim().into()
}

pub(super) fn collapse_whitespace(text: &str) -> Cow<'_, str> {
    text.split_whitespace().collect::<Vec<_>>().join(" ").into()
}

/// Lowers a letter at a time, with one sigma for both, so that a letter's neighbours do not matter.
pub(crate) fn fold_case(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return ascii_lowercase(text);
    }
    text.chars().flat_map(char::to_lowercase).map(|c| if c == 'ς' { 'σ' } else { c }).collect()
}

pub(super) fn dns(text: &str) -> Cow<'_, str> {
    ascii_lowercase(text.strip_suffix('.').filter(|name| !name.is_empty()).unwrap_or(text))
}

fn ascii_lowercase(text: &str) -> Cow<'_, str> {
    if text.bytes().any(|b| b.is_ascii_uppercase()) { text.to_ascii_lowercase().into() } else { text.into() }
}

/// Spells base64 in the standard alphabet and without padding.
pub(super) fn base64(text: &str) -> Cow<'_, str> {
    static ENGINES: [GeneralPurpose; 4] = [
        GeneralPurpose::new(&STANDARD, PAD.with_decode_allow_trailing_bits(true)),
        GeneralPurpose::new(&STANDARD, NO_PAD.with_decode_allow_trailing_bits(true)),
        GeneralPurpose::new(&URL_SAFE, PAD.with_decode_allow_trailing_bits(true)),
        GeneralPurpose::new(&URL_SAFE, NO_PAD.with_decode_allow_trailing_bits(true)),
    ];
    if ENGINES.iter().any(|engine| engine.decode(text).is_ok()) {
        text.trim_end_matches('=').replace('-', "+").replace('_', "/").into()
    } else {
        text.into()
    }
}

pub(super) fn timestamp(text: &str) -> Option<String> {
    Some(text.parse::<jiff::Timestamp>().ok()?.as_nanosecond().to_string())
}

/// The standard library reads the address, since `ipnet` takes `010` for ten where others take it for eight.
pub(super) fn ip(text: &str) -> Option<String> {
    let Some((address, prefix)) = text.split_once('/') else {
        return Some(text.parse::<IpAddr>().ok()?.to_string());
    };
    let length = prefix.parse().ok().filter(|_| !prefix.starts_with('+'))?;
    Some(IpNet::new(address.parse().ok()?, length).ok()?.to_string())
}
