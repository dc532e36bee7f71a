//! The percent escapes of URLs. A plus sign is not a space.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

/// The characters that give a URL its structure, so that they mean something else when escaped.
const RESERVED: &[u8] = b"%;/?:@&=+$,#";

pub(super) fn decode(text: &str) -> Option<Cow<'_, str>> {
    let is_whole = text.split('%').skip(1).all(|after| escaped(after).is_some());
    percent_decode_str(text).decode_utf8().ok().filter(|_| is_whole)
}

/// Decodes all but the escapes of reserved characters.
pub(super) fn decode_unreserved(text: &str) -> Option<Cow<'_, str>> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for after in pieces {
        let (byte, rest) = escaped(after)?;
        if RESERVED.contains(&byte) {
            bytes.extend(percent_encoding::percent_encode_byte(byte).bytes());
        } else {
            bytes.push(byte);
        }
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok().map(Cow::Owned)
}

/// The byte that the text after a percent sign starts with, and the rest.
fn escaped(after: &str) -> Option<(u8, &str)> {
    let (digits, rest) = after.split_at_checked(2).filter(|_| !after.starts_with('+'))?;
    Some((u8::from_str_radix(digits, 16).ok()?, rest))
}
