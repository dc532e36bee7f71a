//! Finds pieces of secrets in a message. Parsers quote the start of a bad argument, or the text around a fault.

use std::ops::Range;

use foldhash::HashMap;

use super::sought::Sought;

/// So many characters in a row of a sought text are an excerpt of it.
const EXCERPT: usize = 8;

/// The span of each [`EXCERPT`] characters in a row.
fn windows(text: &str) -> impl Iterator<Item = Range<usize>> {
    let boundaries = || text.char_indices().map(|(at, _)| at).chain([text.len()]);
    boundaries().zip(boundaries().skip(EXCERPT)).map(|(start, end)| start..end)
}

/// A URL without its scheme, which every other URL has too.
fn without_scheme(text: &str) -> &str {
    let is_scheme = |scheme: &str| scheme.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'+');
    text.split_once("://").filter(|(scheme, _)| is_scheme(scheme)).map_or(text, |(_, rest)| rest)
}

/// Where excerpts stand in a message, in no order.
pub fn find(sought: &Sought, message: &str) -> Vec<Range<usize>> {
    let needles = sought.exact.entries().filter(|(_, needle)| needle.has_excerpts);
    let mut texts =
        needles.filter_map(|(bytes, _)| std::str::from_utf8(bytes).ok()).map(without_scheme).peekable();
    if texts.peek().is_none() {
        return Vec::new();
    }
    let mut spans: HashMap<&str, Vec<Range<usize>>> = HashMap::default();
    windows(message).for_each(|span| spans.entry(&message[span.clone()]).or_default().push(span));
    let excerpts = texts.flat_map(|text| windows(text).map(move |span| &text[span]));
    excerpts.filter_map(|excerpt| spans.remove(excerpt)).flatten().collect()
}
