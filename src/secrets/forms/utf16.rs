//! UTF-16 in either byte order, as far as it is Latin-1 with a zero beside each byte.
//!
//! A secret with other characters is sought in UTF-16 as a spelling of its own.

use super::radix::Buffer;
use crate::secrets::search::{Content, Search};

pub fn scan(search: &mut Search, bytes: &[u8]) {
    let mut at = 1;
    while let Some(zero) = bytes.get(at..).and_then(|rest| memchr::memchr(0, rest)) {
        let start = at + zero - 1;
        let mut narrow = Buffer::new();
        for unit in bytes[start..].chunks(2).take_while(|unit| unit[0] != 0) {
            narrow.push(unit[0]);
            if unit.get(1) != Some(&0) {
                break;
            }
        }
        if narrow.len() >= search.fewest_bytes() {
            let locate =
                |span: std::ops::Range<usize>| start + 2 * span.start..bytes.len().min(start + 2 * span.end);
            search.decoded("UTF-16", &narrow, Content::Binary, locate);
        }
        at = start + 2 * narrow.len().max(1);
        at += bytes.get(at - 1..).map_or(0, |rest| rest.iter().take_while(|&&byte| byte == 0).count());
    }
}
