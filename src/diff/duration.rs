//! Durations as Go, ISO 8601 and bare seconds spell them, in exact arithmetic.

/// Fine enough to hold a fraction of a nanosecond.
const SECOND: i128 = 1_000_000_000_000;
const MINUTE: i128 = 60 * SECOND;
const HOUR: i128 = 60 * MINUTE;
const MICROSECOND: i128 = SECOND / 1_000_000;

/// Months have no fixed length, so they are counted apart. A day is 24 hours.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Duration {
    months: i128,
    picoseconds: i128,
}

pub(super) fn parse(text: &str) -> Option<Duration> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (months, picoseconds) = match unsigned.strip_prefix(['P', 'p']) {
        Some(rest) => iso(&rest.to_ascii_uppercase().replace(',', "."))?,
        None => (0, scaled(unsigned, SECOND).or_else(|| go(unsigned))?),
    };
    let sign = if text.starts_with('-') { -1 } else { 1 };
    Some(Duration { months: sign * months, picoseconds: sign * picoseconds })
}

fn go(text: &str) -> Option<i128> {
    let unit = |name: &str| match name {
        "ns" => Some(MICROSECOND / 1000),
        "us" | "\u{b5}s" | "\u{3bc}s" => Some(MICROSECOND),
        "ms" => Some(SECOND / 1000),
        "s" => Some(SECOND),
        "m" => Some(MINUTE),
        "h" => Some(HOUR),
        _ => None,
    };
    sum(text, unit).filter(|_| !text.is_empty())
}

fn iso(text: &str) -> Option<(i128, i128)> {
    if text.is_empty() || text.ends_with('T') {
        return None;
    }
    let (date, time) = text.split_once('T').unwrap_or((text, ""));
    let (calendar, days) = date.split_at(date.rfind(['Y', 'M']).map_or(0, |last| last + 1));
    let among = |text, units: &[(&str, i128)]| {
        // Each unit may come once, and in this order.
        let mut rest = units.iter();
        sum(text, |name| rest.find(|unit| unit.0 == name).map(|unit| unit.1))
    };
    let days = among(days, &[("W", 7 * 24 * HOUR), ("D", 24 * HOUR)])?;
    let time = among(time, &[("H", HOUR), ("M", MINUTE), ("S", SECOND)])?;
    Some((among(calendar, &[("Y", 12), ("M", 1)])?, days.checked_add(time)?))
}

/// Adds up a run of numbers, each followed by its unit.
fn sum(mut text: &str, mut unit: impl FnMut(&str) -> Option<i128>) -> Option<i128> {
    let numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = 0_i128;
    while !text.is_empty() {
        let (number, rest) = text.split_at(text.find(|c| !numeric(c))?);
        let (name, rest) = rest.split_at(rest.find(numeric).unwrap_or(rest.len()));
        total = total.checked_add(scaled(number, unit(name)?)?)?;
        text = rest;
    }
    Some(total)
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
