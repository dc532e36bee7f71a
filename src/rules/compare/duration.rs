//! Durations as Go, ISO 8601 and bare seconds spell them, in exact arithmetic. A day is 24 hours.

use jiff::fmt::temporal::SpanParser;

/// The unit is a picosecond, which is fine enough to hold a fraction of a nanosecond.
const NANOSECOND: i128 = 1000;
const MICROSECOND: i128 = 1000 * NANOSECOND;
const MILLISECOND: i128 = 1000 * MICROSECOND;
const SECOND: i128 = 1000 * MILLISECOND;
const MINUTE: i128 = 60 * SECOND;
const HOUR: i128 = 60 * MINUTE;
const DAY: i128 = 24 * HOUR;
const WEEK: i128 = 7 * DAY;

/// Months have no fixed length, so they are counted apart.
pub(super) fn parse(text: &str) -> Option<String> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (months, length) = match unsigned.strip_prefix(['P', 'p']) {
        // ISO 8601 allows a fraction of a day or a week, and `jiff` does not.
        Some(days) if days.ends_with(['D', 'W', 'd', 'w']) && days.contains(['.', ',']) => {
            let unit = if days.ends_with(['D', 'd']) { DAY } else { WEEK };
            (0, scaled(&days[..days.len() - 1].replace(',', "."), unit)?)
        }
        Some(_) => iso(unsigned)?,
        None => (0, scaled(unsigned, SECOND).or_else(|| with_units(unsigned))?),
    };
    let sign = if text.starts_with('-') { -1 } else { 1 };
    Some(format!("{} {}", sign * months, sign * length))
}

fn iso(text: &str) -> Option<(i128, i128)> {
    let span = SpanParser::new().parse_span(text).ok()?;
    let parts = [
        (span.get_weeks().into(), WEEK),
        (span.get_days().into(), DAY),
        (span.get_hours().into(), HOUR),
        (span.get_minutes(), MINUTE),
        (span.get_seconds(), SECOND),
        (span.get_milliseconds(), MILLISECOND),
        (span.get_microseconds(), MICROSECOND),
        (span.get_nanoseconds(), NANOSECOND),
    ];
    let months = 12 * i128::from(span.get_years()) + i128::from(span.get_months());
    Some((months, parts.into_iter().map(|(count, unit)| i128::from(count) * unit).sum()))
}

/// Adds up a run of numbers, each followed by its unit. Go allows a fraction on any of them and any order,
/// which `jiff` does not.
fn with_units(mut text: &str) -> Option<i128> {
    let numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = 0_i128;
    loop {
        let (number, rest) = text.split_at(text.find(|c| !numeric(c))?);
        let (name, rest) = rest.split_at(rest.find(numeric).unwrap_or(rest.len()));
        let unit = match name {
            "ns" => NANOSECOND,
            "us" | "\u{b5}s" | "\u{3bc}s" => MICROSECOND,
            "ms" => MILLISECOND,
            "s" => SECOND,
            "m" => MINUTE,
            "h" => HOUR,
            "d" => DAY,
            _ => return None,
        };
        total = total.checked_add(scaled(number, unit)?)?;
        if rest.is_empty() {
            return Some(total);
        }
        text = rest;
    }
}

/// A decimal times a unit, unless that would overflow or round.
fn scaled(number: &str, unit: i128) -> Option<i128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let fraction = fraction.trim_end_matches('0');
    let mut digits = whole.chars().chain(fraction.chars());
    let value =
        digits.try_fold(0_i128, |value, c| value.checked_mul(10)?.checked_add(c.to_digit(10)?.into()))?;
    let (product, divisor) =
        (value.checked_mul(unit)?, 10_i128.checked_pow(fraction.len().try_into().ok()?)?);
    (product % divisor == 0).then_some(product / divisor)
}
