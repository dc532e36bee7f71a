//! The escapes of URLs, of any or all characters, and of web forms.

use percent_encoding::percent_decode;

use super::escapes::{Escape, Meaning, one_byte, utf16_units};

pub const URL: Escape = Escape { name: "URL", leads: b"%", needs: b"", read: percent };

/// A form also has a plus sign for a space.
pub const FORM: Escape = Escape {
    name: "URL",
    leads: b"%+",
    needs: b" ",
    read: |text| match text {
        [b'+', next, ..] if !next.is_ascii_whitespace() => one_byte(b' ', 1),
        _ => percent(text),
    },
};

/// The plus signs that a form makes of the spaces before a line of wrapped base64.
pub const INDENTATION: Escape = Escape {
    name: "URL",
    leads: b"\n",
    needs: b"",
    read: |text| {
        let signs = text[1..].iter().take_while(|&&byte| byte == b'+').count();
        one_byte(b'\n', 1 + signs).filter(|_| signs > 1)
    },
};

/// Reads `%2F`, or the `%u20AC` of JavaScript's `escape`.
fn percent(text: &[u8]) -> Option<(Meaning, usize)> {
    let mut decoded = percent_decode(text.get(..3)?);
    match (decoded.next(), decoded.next()) {
        (Some(byte), None) => one_byte(byte, 3),
        _ => utf16_units(text, b"%u"),
    }
}
