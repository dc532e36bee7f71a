//! Tells whether an offset of an address or of JSON text is inside a string.

use std::ops::Range;

/// How far an address or a JSON text has been read, and whether that is inside a string.
#[derive(Default)]
pub struct Quotes {
    read: usize,
    quoted: bool,
}

impl Quotes {
    /// Whether this offset is inside a string. Offsets must come in order.
    pub fn read_to(&mut self, text: &str, offset: usize) -> bool {
        while self.read < offset {
            let byte = text.as_bytes()[self.read];
            self.quoted ^= byte == b'"';
            self.read += if byte == b'\\' { 2 } else { 1 };
        }
        self.quoted
    }

    /// The whole number that a span is part of. Spans must come in order.
    pub fn number_around(&mut self, text: &str, span: &Range<usize>) -> Option<Range<usize>> {
        let (bytes, floor) = (text.as_bytes(), self.read);
        self.read_to(text, span.start);
        let numeric = |byte: &&u8| byte.is_ascii_digit() || b"+-.eE".contains(byte);
        if self.quoted || span.start < floor || !bytes[span.clone()].iter().all(|byte| numeric(&byte)) {
            return None;
        }
        let before = bytes[floor..span.start].iter().rev().take_while(numeric).count();
        self.read = span.end + bytes[span.end..].iter().take_while(numeric).count();
        Some(span.start - before..self.read)
    }
}
