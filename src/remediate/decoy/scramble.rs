//! The decoy of text that is no document: letters stay letters, digits digits, and separators in their order.

use std::net::Ipv4Addr;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::value::hash_of;

const LOWER: &[u8] = b"abcdefghijklmnopqrstuvwxyz";
const UPPER: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const DIGITS: &[u8] = b"0123456789";
/// A number starts with one of these: never zero, and low, so that a port stays in range.
const FIRST_DIGITS: &[u8] = b"12345";
/// Punctuation that separates nothing in any usual format.
const SYMBOLS: &[u8] = b"!$*~^";
const HEX_LETTERS: usize = 6;
/// The characters of one group of base64, which are also whole bytes of hex.
const GROUP: usize = 4;
/// How many decoys are tried for one that differs everywhere. A long text gets few, as it has no such decoy
/// unless the first is one.
const TRIES: u64 = 48;
const LONG_TEXT: usize = 200;
const TRIES_IF_LONG: u64 = 2;

/// The most digits of a port.
const PORT_DIGITS: usize = 5;

/// What a parser looks for: the name of a setting, the heading of a section, the armour of a key.
static STRUCTURE: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?:^|[;&? ])(?:export )?[A-Za-z_][0-9A-Za-z_.-]* ?=";
    Regex::new(&format!(r"(?m){name}|^\[[0-9A-Za-z_ .-]+\]$|-----[A-Z0-9 ]+-----"))
        .expect("the pattern is valid")
});

/// The first of some tries that has no character where the text has it, or else the one with the fewest.
pub fn unlike(text: &str, make: impl Fn(u64) -> String) -> String {
    let mut best: Option<(usize, String)> = None;
    for salt in 0..if text.len() > LONG_TEXT { TRIES_IF_LONG } else { TRIES } {
        let decoy = make(salt);
        let (a, b) = (text.trim_end_matches('=').as_bytes(), decoy.trim_end_matches('=').as_bytes());
        let pairs = a.iter().zip(b).chain(a.iter().rev().zip(b.iter().rev()));
        let alike = pairs.filter(|(a, b)| a.is_ascii() && a.eq_ignore_ascii_case(b)).count();
        let faults = alike + if decoy.len() == text.len() { 2 * text.len() + 1 } else { 0 };
        if faults == 0 {
            return decoy;
        }
        if best.as_ref().is_none_or(|best| faults < best.0) {
            best = Some((faults, decoy));
        }
    }
    best.map(|best| best.1).unwrap_or_default()
}

/// One character of a decoy.
#[derive(Clone, Copy)]
enum Cell {
    Kept(char),
    /// Any of an alphabet but the character that it replaces.
    Drawn(&'static [u8], char),
}

/// One of the text's decoys, by its number.
pub fn of(text: &str, salt: u64) -> String {
    let seed = hash_of((text, salt));
    if text.parse::<Ipv4Addr>().is_ok() {
        let [a, b, c, d, ..] = seed.to_le_bytes();
        return Ipv4Addr::new(a, b, c, d).to_string();
    }
    let (original, cells) = (text.as_bytes(), cells(text, salt));
    let chars = cells.iter().enumerate().map(|(at, cell)| match *cell {
        Cell::Kept(kept) => kept,
        Cell::Drawn(alphabet, replaced) => {
            let from_end = (at + original.len()).checked_sub(cells.len());
            let taken =
                [original.get(at), from_end.and_then(|at| original.get(at))].map(|b| b.map(|b| *b as char));
            let is_free =
                |c: &char| !taken.iter().flatten().chain([&replaced]).any(|t| t.eq_ignore_ascii_case(c));
            let start = usize::from(hash_of((seed, at)).to_le_bytes()[0]) % alphabet.len();
            alphabet[start..].iter().chain(alphabet).map(|b| *b as char).find(is_free).unwrap_or('x')
        }
    });
    chars.collect()
}

/// Lays a decoy out. Each word changes its length, so that the length of any part differs too.
fn cells(text: &str, salt: u64) -> Vec<Cell> {
    let all = |test: fn(u8) -> bool| text.bytes().all(test);
    let is_hex = all(|b| b.is_ascii_hexdigit() || b == b'-');
    let letters = |alphabet: &'static [u8]| if is_hex { &alphabet[..HEX_LETTERS] } else { alphabet };
    let drawn = |c: char| match c {
        '0'..='9' => Cell::Drawn(DIGITS, c),
        'A'..='Z' => Cell::Drawn(letters(UPPER), c),
        _ => Cell::Drawn(letters(LOWER), c),
    };
    let first = text.chars().next().unwrap_or('a');
    if first.is_ascii_digit() && all(|b| b.is_ascii_digit() || b == b'.') {
        let rest = text.chars().map(|c| if c == '.' { Cell::Kept(c) } else { drawn(c) });
        return [Cell::Drawn(FIRST_DIGITS, first)].into_iter().chain(rest).collect();
    }
    let body = text.trim_end_matches('=');
    let is_base64 = text.len().is_multiple_of(GROUP)
        && body.bytes().all(|b| b.is_ascii_alphanumeric() || b"+/".contains(&b));
    if is_base64 || all(|b| b.is_ascii_hexdigit()) || all(|b| b.is_ascii_punctuation()) {
        let (body, padding) = if is_base64 { text.split_at(body.len()) } else { (text, "") };
        let grown = std::iter::repeat_n(first, GROUP).chain(body.chars()).map(drawn);
        return grown.chain(padding.chars().map(Cell::Kept)).collect();
    }

    let mut structure: Vec<_> = if text.contains('=') || text.contains("-----") {
        // The padding at the end of a line of base64 makes no name of that line.
        let is_padding = |span: &Range<usize>| {
            let rest = &text[span.end..];
            text[..span.end].ends_with('=') && (rest.is_empty() || rest.starts_with(['=', '\r', '\n']))
        };
        STRUCTURE.find_iter(text).map(|found| found.range()).filter(|span| !is_padding(span)).collect()
    } else {
        Vec::new()
    };
    // One name before an equals sign may be the start of a password.
    if structure.len() < 2 {
        structure.clear();
    }
    let mut structure = structure.into_iter().peekable();
    let shift =
        |amount: u64| std::iter::repeat_n(drawn(first), usize::try_from(amount % 6).unwrap_or_default());
    let mut cells = Vec::with_capacity(2 * text.len());
    if structure.peek().is_none_or(|span| span.start > 0) {
        cells.extend(shift(salt + 2));
    }
    let (mut at, mut ends_in_structure) = (0, false);
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        let kept = structure.next_if(|span| span.start <= at).map(|span| &text[at..span.end.max(at)]);
        let word = &rest[..rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len())];
        ends_in_structure = kept.is_some();
        let growth = 1 + usize::from(hash_of((salt, at)).to_le_bytes()[0]) % 3;
        at += if let Some(kept) = kept {
            cells.extend(kept.chars().map(Cell::Kept));
            kept.len()
        } else if c == '%' && rest.get(1..3).is_some_and(|code| code.bytes().all(|b| b.is_ascii_hexdigit())) {
            cells.extend(if rest.starts_with("%2") { "%7E" } else { "%2A" }.chars().map(Cell::Kept));
            "%2A".len()
        } else if word.is_empty() {
            cells.push(match c {
                _ if c.is_ascii() && SYMBOLS.contains(&(c as u8)) => Cell::Drawn(SYMBOLS, c),
                _ if c.is_ascii() => Cell::Kept(c),
                // Its neighbour is as wide in every encoding.
                _ => Cell::Kept(char::from_u32(u32::from(c) ^ 1).unwrap_or(c)),
            });
            c.len_utf8()
        } else if word.bytes().all(|b| b.is_ascii_digit()) {
            let after = &rest[word.len()..];
            let in_address = after.starts_with('.') || (text[..at].ends_with('.') && !after.is_empty());
            let length = if in_address { word.len() } else { other_digits(word.len(), growth) };
            cells.push(Cell::Drawn(FIRST_DIGITS, c));
            cells.extend(word.chars().cycle().take(length).skip(1).map(drawn));
            word.len()
        } else {
            cells.extend(std::iter::repeat_n(c, growth).chain(word.chars()).map(drawn));
            word.len()
        };
    }
    if !ends_in_structure && !text.ends_with(|c: char| c.is_ascii_digit() || c.is_whitespace()) {
        cells.extend(shift(salt / 6));
    }
    cells
}

/// Another count of digits, with which a number that may be a port still is one.
fn other_digits(digits: usize, growth: usize) -> usize {
    match digits {
        PORT_DIGITS => digits - growth,
        ..PORT_DIGITS => (digits + growth).min(PORT_DIGITS),
        _ => digits + growth,
    }
}
