//! A file's bytes as text.

use std::borrow::Cow;

use crate::error::{Code, Error, Result};
use crate::limits;

/// Decodes UTF-8, or UTF-16 where a byte order mark says so, as PowerShell's `>` writes it.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    limits::check_size(bytes.len())?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let why =
            "the input is cut off, or is neither UTF-8 nor UTF-16 with a byte order mark; save it as UTF-8";
        return Err(Error::new(Code::InvalidJson, why));
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn a_byte_order_mark_picks_the_encoding() {
        for bytes in [&b"\xC3\xA9"[..], b"\xEF\xBB\xBF\xC3\xA9", b"\xFF\xFE\xE9\x00", b"\xFE\xFF\x00\xE9"] {
            assert_eq!(decode(bytes).unwrap(), "é");
        }
    }

    #[test]
    fn malformed_bytes_are_refused_rather_than_replaced() {
        for bytes in [&b"caf\xE9"[..], b"\xFF\xFE{\x00}"] {
            assert!(decode(bytes).unwrap_err().to_string().contains("save it as UTF-8"));
        }
    }
}
