//! A file's bytes as text.

use crate::error::{Code, Error, Result};
use crate::limits;

/// Decodes UTF-8, or UTF-16 where a byte order mark says so, as PowerShell's `>` writes it.
pub fn decode(bytes: &[u8]) -> Result<std::borrow::Cow<'_, str>> {
    limits::check_size(bytes.len())?;
    let (encoding, mark) = encoding_rs::Encoding::for_bom(bytes).unwrap_or((encoding_rs::UTF_8, 0));
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
    text.filter(|text| !text.bytes().take(2).any(|b| b == 0)).ok_or_else(|| {
        let why =
            "the input is cut off, or is neither UTF-8 nor UTF-16 with a byte order mark; save it as UTF-8";
        Error::new(Code::InvalidJson, why)
    })
}
