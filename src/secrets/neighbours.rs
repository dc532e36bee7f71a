//! Keeps a short word or number from matching inside a longer one.

use std::ops::Range;

use super::search::{Content, is_printable};

/// Words and numbers up to this length mind their neighbours.
const LONGEST: usize = 8;
/// Amid binary data, a letter is a neighbour only if text goes on for this many bytes. It may be noise.
const TEXT_AMID_NOISE: usize = 4;

/// The bytes that would make this part of a longer word or number, if it is a short one.
fn continuation(needle: &[u8]) -> Option<fn(&u8) -> bool> {
    match needle {
        _ if needle.len() > LONGEST => None,
        _ if needle.iter().all(u8::is_ascii_alphabetic) => Some(u8::is_ascii_lowercase),
        _ if needle.iter().all(u8::is_ascii_digit) => Some(u8::is_ascii_digit),
        _ => None,
    }
}

pub fn is_short_word_or_number(text: &[u8]) -> bool {
    continuation(text).is_some()
}

/// Whether a match counts where it stands: `main` does in `git push main`, but not in `maintenance`.
///
/// An escape is no neighbour either. That needs no rule here, since the text is searched again without it.
pub fn stands_apart(text: &[u8], span: Range<usize>, content: Content) -> bool {
    let (before, found, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
    let Some(continues) = continuation(found) else { return true };
    let is_text = |side: &[u8]| content == Content::Text || side.iter().copied().all(is_printable);
    let joins_before = before.last().is_some_and(continues)
        && is_text(&before[before.len().saturating_sub(TEXT_AMID_NOISE)..])
        && !ends_in_option(before)
        && !ends_in_colour(before);
    let joins_after =
        after.first().is_some_and(continues) && is_text(&after[..after.len().min(TEXT_AMID_NOISE)]);
    let is_placeholder = before.ends_with(b"[") && found == b"secret" && ends_placeholder(after);
    !(joins_before || joins_after || is_placeholder)
}

/// `mysql -p`, but not `top-p`.
fn ends_in_option(text: &[u8]) -> bool {
    match text {
        [rest @ .., b'-', letter] if letter.is_ascii_alphabetic() => {
            !rest.last().is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'-')
        }
        _ => false,
    }
}

/// `ESC[1;31m`, however the escape character is spelled.
fn ends_in_colour(text: &[u8]) -> bool {
    let Some(rest) = text.strip_suffix(b"m") else { return false };
    let mut back = rest.iter().rev();
    back.find(|byte| !matches!(byte, b'0'..=b'9' | b';' | b':')) == Some(&b'[')
        && (back.next() == Some(&0x1B) || !rest.ends_with(b"["))
}

/// The rest of `[secret]` or `[secret 2]`.
fn ends_placeholder(text: &[u8]) -> bool {
    text.iter().find(|byte| !matches!(byte, b' ' | b'0'..=b'9')) == Some(&b']')
}
