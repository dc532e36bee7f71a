//! The character references of XML and HTML.

use super::escapes::{Escape, Meaning, number, one_character};

/// The length of HTML's longest name, with its `&` and `;`.
const LONGEST: usize = 33;

pub const XML: Escape = Escape { name: "XML", leads: b"&", needs: b"", read };

fn read(text: &[u8]) -> Option<(Meaning, usize)> {
    let name =
        text[1..].iter().take(LONGEST).take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'#');
    let reference = text.get(..name.count() + 2)?;
    match reference {
        // `html-escape` refuses the numbers of control characters, which encoders do write.
        [_, b'#', b'x' | b'X', digits @ .., b';'] => one_character(number(digits, 16)?, reference.len()),
        [_, b'#', digits @ .., b';'] => one_character(number(digits, 10)?, reference.len()),
        [.., b';'] => {
            let meaning = html_escape::decode_html_entities(std::str::from_utf8(reference).ok()?);
            (meaning.as_bytes() != reference)
                .then(|| (Meaning::from_slice(meaning.as_bytes()), reference.len()))
        }
        _ => None,
    }
}
