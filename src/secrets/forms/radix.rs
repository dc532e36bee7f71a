//! What base64 and hex have in common: each character is a digit of a few bits, and runs of them are wrapped.

use std::ops::Range;

use smallvec::SmallVec;

use super::gzip;
use crate::secrets::search::{Content, Offsets, Search};

const NO_DIGIT: u8 = 0xFF;
/// The most bytes that the prefilter looks at together. They and a digit fill a word.
const WIDEST_WINDOW: usize = 7;

pub type Buffer = SmallVec<[u8; 128]>;

pub trait Radix {
    const NAME: &'static str;
    const BITS: usize;
    /// After this many digits, one starts on a byte boundary again.
    const PERIOD: usize;
    /// The digits in order, as [`Self::decode`] wants them.
    const ALPHABET: &'static [u8];
    /// The value of each byte; see [`values`].
    const VALUES: &'static [u8; 256];

    /// Whether this byte may stand between the digits of one run.
    fn is_gap(byte: u8) -> bool;

    /// Whether a run goes on after so many digits in a row and then this gap.
    fn goes_on(digits: usize, gap: &[u8]) -> bool;

    /// Decodes digits into a buffer of the length that their whole bytes have.
    fn decode(digits: &[u8], bytes: &mut [u8]);

    #[inline]
    fn is_digit(byte: u8) -> bool {
        Self::VALUES[usize::from(byte)] != NO_DIGIT
    }
}

/// The table of what each byte is worth in either of two alphabets.
#[expect(clippy::cast_possible_truncation, reason = "an alphabet has at most 64 digits")]
pub const fn values(alphabets: [&[u8]; 2]) -> [u8; 256] {
    let (mut values, mut digit) = ([NO_DIGIT; 256], 0);
    while digit < alphabets[0].len() {
        values[alphabets[0][digit] as usize] = digit as u8;
        values[alphabets[1][digit] as usize] = digit as u8;
        digit += 1;
    }
    values
}

fn digit_values<R: Radix>(text: &[u8]) -> impl Iterator<Item = u8> {
    text.iter().map(|&byte| R::VALUES[usize::from(byte)]).filter(|&value| value != NO_DIGIT)
}

/// The digits of a text, in the one alphabet and without gaps.
pub fn digits<R: Radix>(text: &[u8]) -> Buffer {
    digit_values::<R>(text).map(|value| R::ALPHABET[usize::from(value)]).collect()
}

/// The whole bytes that some [`digits`] stand for.
pub fn bytes<R: Radix>(digits: &[u8]) -> Buffer {
    let length = digits.len() * R::BITS / 8;
    let mut bytes = Buffer::from_elem(0, length);
    R::decode(&digits[..(length * 8).div_ceil(R::BITS)], &mut bytes);
    bytes
}

pub fn fewest_digits<R: Radix>(search: &Search) -> usize {
    (search.fewest_bytes() * 8).div_ceil(R::BITS)
}

/// Searches what each run of digits decodes to.
pub fn scan<R: Radix>(search: &mut Search, text: &[u8]) {
    let (fewest, mut at) = (fewest_digits::<R>(search), 0);
    let count =
        |from: usize, test: fn(u8) -> bool| text[from..].iter().take_while(|&&byte| test(byte)).count();
    while text.len() - at >= fewest {
        let start = at + count(at, |byte| !R::is_digit(byte));
        let mut digits = 0;
        at = start;
        let end = loop {
            let in_row = count(at, R::is_digit);
            let end = at + in_row;
            digits += in_row;
            at = end + count(end, R::is_gap);
            if !text.get(at).is_some_and(|&byte| R::is_digit(byte)) || !R::goes_on(in_row, &text[end..at]) {
                break end;
            }
        };
        if digits >= fewest {
            scan_run::<R>(search, text, start..end);
        }
    }
}

/// Decodes a run from each alignment that may hold something, since the encoded part can start anywhere in it.
fn scan_run<R: Radix>(search: &mut Search, text: &[u8], run: Range<usize>) {
    let phases = promising_phases::<R>(search, &text[run.clone()]);
    if phases == 0 {
        return;
    }
    let digits = digits::<R>(&text[run.clone()]);
    let mut offsets = Offsets::new(&text[run.clone()], R::is_digit);
    for skip in (0..R::PERIOD.min(digits.len())).filter(|skip| phases & 1 << (skip * R::BITS % 8) != 0) {
        search.decoded(R::NAME, &bytes::<R>(&digits[skip..]), Content::Binary, |span| {
            let spelled =
                offsets.span(skip + span.start * 8 / R::BITS..skip + (span.end * 8).div_ceil(R::BITS));
            let end = run.start + spelled.end;
            let padding = text[end..].iter().take(R::PERIOD - 2).take_while(|&&byte| byte == b'=').count();
            run.start + spelled.start..end + padding
        });
    }
}

/// Tells without decoding at which offsets in a byte a run's bits may start a needle, compressed data, or
/// enough ASCII to spell a needle in another encoding. Bit `n` of the result stands for the offset `n`.
///
/// Most runs are words of ordinary text, and this rejects nearly all of those.
#[expect(clippy::cast_possible_truncation, reason = "the low half of the window is what is looked up")]
fn promising_phases<R: Radix>(search: &Search, run: &[u8]) -> u8 {
    if search.sought.has_wide_text || search.seeks_unfinished() {
        return u8::MAX;
    }
    // Encoding makes a needle longer, unless it only changes white space.
    let growth = usize::from(search.sought.longest_spaced == 0);
    let text_bits = 8 * (search.fewest_bytes() + growth).min(WIDEST_WINDOW);
    let high_bits = u64::from_ne_bytes([0x80; 8]) >> (64 - text_bits);
    let step = 8 / R::PERIOD;
    let (mut held, mut read, mut phases) = (0_u64, 0, 0_u8);
    for value in digit_values::<R>(run) {
        held = held << R::BITS | u64::from(value);
        read += R::BITS;
        if read < 32 {
            continue;
        }
        for shift in (0..R::BITS / step).map(|count| count * step) {
            let (window, end) = (held >> shift, read - shift);
            let is_text = window & high_bits == 0 && end >= text_bits;
            if is_text || search.sought.exact.may_start(window as u32) || gzip::may_start(window as u32) {
                phases |= 1 << (end % 8);
                if phases.count_ones() as usize == R::PERIOD {
                    return phases;
                }
            }
        }
    }
    phases
}
