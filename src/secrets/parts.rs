//! The parts that code takes out of a secret string: it splits a key into lines, parses JSON, decodes base64.

use super::{Copies, SHORTEST_MEMBER, decode};
use crate::codec::json;
use crate::limits;
use crate::value::Value;

/// A shorter line, or one with a space in it, is more likely prose or syntax than key material.
const SHORTEST_LINE: usize = 16;

impl<'a> Copies<'a> {
    /// Also seeks the parts of each secret string, as it seeks the members of a secret collection. That suits
    /// a policy, which runs code on secrets. In a plan it would hide a public key that shares a line with its
    /// private one.
    pub fn learn_with_parts(&mut self, value: Value<'a>) {
        self.learn_within(value, None, true);
    }

    pub(super) fn learn_parts(&mut self, text: &'a str) {
        // The parts have no parts, but for JSON in base64.
        let decoded = decode::base64_text(text).map(|text| &*self.arena.alloc_str(&text));
        decoded.into_iter().for_each(|text| self.learn_text(text.trim(), SHORTEST_MEMBER));
        let text = decoded.unwrap_or(text);
        if text.starts_with(['{', '[']) {
            if let Ok(value) = json::read_nested(self.arena, text, limits::DEPTH - 32) {
                self.learn_within(value, Some(SHORTEST_MEMBER), false);
            }
        } else if text.contains('\n') {
            let lines = text.lines().map(str::trim).filter(|line| !line.contains(' '));
            lines.for_each(|line| self.learn_text(line, SHORTEST_LINE));
        }
    }
}
