//! Numbers that keep their text, because a double cannot tell 2^53 from 2^53 + 1.

use std::borrow::Cow;

use super::hash_of;

/// A double holds any decimal of this many digits.
const SAFE_DIGITS: usize = 15;

#[derive(Clone, Copy)]
pub enum Number<'a> {
    Float(f64),
    /// In JSON's grammar.
    Text(&'a str),
}

/// `0.digits × 10^exponent`, with no zero at either end of the digits.
#[derive(PartialEq, Hash)]
struct Decimal {
    negative: bool,
    digits: String,
    exponent: i128,
}

impl<'a> Number<'a> {
    /// The number that a string spells in JSON's grammar, with no space around it.
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut reader = jiter::Jiter::new(text.as_bytes());
        let whole = reader.next_number_bytes().is_ok_and(|bytes| bytes.len() == text.len());
        whole.then_some(Self::Text(text))
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Self::Float(float) => float,
            Self::Text(text) => text.parse().unwrap_or(f64::NAN),
        }
    }

    pub fn text(self) -> Cow<'a, str> {
        match self {
            Self::Float(float) => ryu_js::Buffer::new().format(float).to_owned().into(),
            Self::Text(text) => text.into(),
        }
    }

    /// Whether JavaScript can hold the number without rounding it.
    pub fn fits_f64(self) -> bool {
        match self {
            Self::Text(text) if text.len() > SAFE_DIGITS || text.contains(['e', 'E']) => {
                self.equals(Number::Float(self.to_f64()))
            }
            _ => true,
        }
    }

    /// The number in full, without an exponent, unless that would take over a thousand zeros.
    pub fn positional(self) -> String {
        let Some(Decimal { negative, digits, exponent }) = self.decimal().filter(|d| d.exponent.abs() < 1000)
        else {
            return self.text().into_owned();
        };
        let (sign, places) = (if negative { "-" } else { "" }, exponent.unsigned_abs() as usize);
        match exponent {
            _ if digits.is_empty() => "0".to_owned(),
            ..=0 => format!("{sign}0.{}{digits}", "0".repeat(places)),
            _ if places >= digits.len() => format!("{sign}{digits:0<places$}"),
            _ => format!("{sign}{}.{}", &digits[..places], &digits[places..]),
        }
    }

    pub(super) fn is(self, other: Number) -> bool {
        match (self, other) {
            (Self::Float(a), Number::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Text(a), Number::Text(b)) => a == b,
            _ => false,
        }
    }

    /// Equality of value: `1.0` is `1`, `-0` is `0`, and NaN is itself.
    #[expect(clippy::float_cmp, reason = "any difference is a change")]
    pub fn equals(self, other: Number) -> bool {
        if self.is(other) {
            return true;
        }
        let (a, b) = (self.to_f64(), other.to_f64());
        match (self, other) {
            (Self::Float(_), Number::Float(_)) => a == b || (a.is_nan() && b.is_nan()),
            _ => a == b && self.decimal().is_some_and(|decimal| Some(decimal) == other.decimal()),
        }
    }

    pub fn hash(self) -> u64 {
        let float = self.to_f64();
        if !self.fits_f64() {
            hash_of(self.decimal())
        } else if float == 0.0 || float.is_nan() {
            0
        } else {
            hash_of(float.to_bits())
        }
    }

    fn decimal(self) -> Option<Decimal> {
        if matches!(self, Self::Float(float) if !float.is_finite()) {
            return None;
        }
        let text = self.text();
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
        let unsigned = mantissa.trim_start_matches('-');
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let all = [whole, fraction].concat();
        let significant = all.trim_start_matches('0');
        if significant.is_empty() {
            return Some(Decimal { negative: false, digits: String::new(), exponent: 0 });
        }
        let shift = significant.len() as i128 - fraction.len() as i128;
        Some(Decimal {
            negative: mantissa.starts_with('-'),
            digits: significant.trim_end_matches('0').to_owned(),
            exponent: i128::from(exponent.parse::<i64>().ok()?) + shift,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Number::{self, Float, Text};

    #[test]
    fn equal_values_are_equal_in_any_spelling() {
        for (a, b) in [(Text("1.0"), Float(1.0)), (Text("-0"), Text("0e5")), (Text("12e-1"), Text("1.20"))] {
            assert!(a.equals(b) && a.hash() == b.hash(), "{}", a.text());
        }
        assert!(Float(f64::NAN).equals(Float(-f64::NAN)));
    }

    #[test]
    fn digits_beyond_a_double_count() {
        assert!(!Text("9007199254740993").equals(Text("9007199254740992")));
        assert!(!Text("1e999").equals(Float(f64::INFINITY)));
        assert!(!Text("9007199254740993").fits_f64() && Text("9007199254740992").fits_f64());
    }

    #[test]
    fn prints_without_an_exponent() {
        let printed = ["1e3", "-1.50e-3", "12.5", "0.0", "1e9999"].map(|text| Text(text).positional());
        assert_eq!(printed, ["1000", "-0.0015", "12.5", "0", "1e9999"]);
    }

    #[test]
    fn parses_only_json_numbers() {
        assert!(Number::parse("-1.5e3").is_some());
        assert!(["", "01", " 1", "1 ", "0x1", "NaN", "1."].iter().all(|text| Number::parse(text).is_none()));
    }
}
