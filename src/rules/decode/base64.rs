//! Base64 of UTF-8 text, in either alphabet, with its padding.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};

pub(super) fn decode(text: &str) -> Option<Cow<'_, str>> {
    let bytes = STANDARD.decode(text).or_else(|_| URL_SAFE.decode(text)).ok()?;
    String::from_utf8(bytes).ok().map(Cow::Owned)
}
