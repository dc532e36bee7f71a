//! Finds the passwords of URLs, wherever in a text they stand.

use std::ops::Range;

/// Where each `password` of a `scheme://user:password@host` stands, in order.
///
/// People paste passwords into URLs without escaping them, so the last `@` before the path ends it.
pub fn url_passwords(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    memchr::memmem::find_iter(text, b"://").filter_map(|at| {
        let start = at + "://".len();
        let ends = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b'/' | b'"');
        let authority = &text[start..start + text[start..].iter().take_while(|byte| !ends(byte)).count()];
        let user = &authority[..memchr::memrchr(b'@', authority)?];
        let password = start + memchr::memchr(b':', user)? + 1..start + user.len();
        (!password.is_empty()).then_some(password)
    })
}
