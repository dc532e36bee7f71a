//! The comparers of amounts.

use crate::value::Number;

/// Each suffix of a Kubernetes quantity, with the powers of ten and of two that it multiplies by.
const SUFFIXES: [(&str, i32, u32); 16] = [
    ("", 0, 0),
    ("n", -9, 0),
    ("u", -6, 0),
    ("m", -3, 0),
    ("k", 3, 0),
    ("M", 6, 0),
    ("G", 9, 0),
    ("T", 12, 0),
    ("P", 15, 0),
    ("E", 18, 0),
    ("Ki", 0, 10),
    ("Mi", 0, 20),
    ("Gi", 0, 30),
    ("Ti", 0, 40),
    ("Pi", 0, 50),
    ("Ei", 0, 60),
];

/// Reads a Kubernetes quantity, exactly.
pub(super) fn quantity(text: &str) -> Option<String> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let end = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len());
    let (number, suffix) = unsigned.split_at(end);
    let (tens, twos) = match SUFFIXES.iter().find(|known| known.0 == suffix) {
        Some(&(_, tens, twos)) => (tens, twos),
        None => (suffix.strip_prefix(['e', 'E'])?.parse().ok()?, 0),
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = [whole, fraction].concat().parse::<u128>().ok()?.checked_mul(1 << twos)?.to_string();
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Some("0".to_owned());
    }
    let zeros = i64::try_from(digits.len() - significant.len()).ok()?;
    let exponent = i64::from(tens) + zeros - i64::try_from(fraction.len()).ok()?;
    Some(format!("{}{significant}e{exponent}", if text.starts_with('-') { "-" } else { "" }))
}

/// Rounds a number to 32 bits, unless it is too large or too small for them.
pub(super) fn float32(text: &str) -> Option<String> {
    let double = Number::parse(text)?.to_f64();
    #[expect(clippy::cast_possible_truncation, reason = "the rounding is what is compared")]
    let single = double as f32;
    // Adding zero turns negative zero into zero.
    (single.is_finite() && (single != 0.0 || double == 0.0)).then(|| (single + 0.0).to_string())
}
