//! Users' text as a line that a terminal only shows.

use std::borrow::Cow;
use std::fmt::Write as _;

/// Whether a character can move the cursor, break a line, reorder what is shown or hide itself.
pub fn is_unsafe(c: char) -> bool {
    (c.is_control() && c != '\t')
        || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line that a terminal only shows: unsafe characters, line breaks among them, become JSON escapes.
pub fn safe(text: &str) -> Cow<'_, str> {
    // A fold is vectorized, where `all` would stop early.
    if text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~')) || !text.contains(is_unsafe)
    {
        return text.into();
    }
    let mut out = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        match c {
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            _ if is_unsafe(c) => {
                let _ = write!(out, "\\u{:04x}", u32::from(c));
            }
            _ => out.push(c),
        }
    }
    out.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_and_bidi_characters_are_spelled_out() {
        assert_eq!(safe("a\x1b[2J\r\n\u{9b}\u{202e}\té"), "a\\u001b[2J\\r\\n\\u009b\\u202e\té");
    }
}
