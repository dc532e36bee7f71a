//! Searches a text and all that it decodes to, and maps each match back to the bytes that spell it.

use std::ops::Range;

use smallvec::SmallVec;

use super::index::{Index, Spent, spend};

/// How many encodings may lie one inside another.
const LAYERS: usize = 4;
/// Work allowed for each byte of text. Ordinary text takes about five.
const WORK_PER_BYTE: usize = 200;

type Spans = Vec<Range<usize>>;
type Bytes = SmallVec<[u8; 128]>;

/// Matches in no order, which may overlap. Text that is too costly to clear counts as one whole match.
pub fn search(index: &Index, text: &[u8]) -> Spans {
    let mut search = Search { index, budget: text.len().saturating_mul(WORK_PER_BYTE).saturating_add(4096) };
    search.text(text, LAYERS).unwrap_or_else(|Spent| std::iter::once(0..text.len()).collect())
}

const NO_DIGIT: u8 = 0xFF;
const LINE_BREAK: u8 = 0xFE;

/// An encoding that spells a fixed number of bits with each character.
struct Radix {
    bits: usize,
    /// After this many characters, one starts on a byte boundary again.
    period: usize,
    digits: [u8; 256],
}

impl Radix {
    const fn new(bits: usize, period: usize, alphabets: [&[u8]; 2]) -> Self {
        let mut digits = [NO_DIGIT; 256];
        digits[b'\n' as usize] = LINE_BREAK;
        digits[b'\r' as usize] = LINE_BREAK;
        let mut digit = 0;
        while digit < alphabets[0].len() {
            digits[alphabets[0][digit] as usize] = digit as u8;
            digits[alphabets[1][digit] as usize] = digit as u8;
            digit += 1;
        }
        Self { bits, period, digits }
    }

    fn digit(&self, byte: u8) -> u8 {
        self.digits[usize::from(byte)]
    }

    fn decode(&self, digits: &[u8], out: &mut Bytes) {
        out.clear();
        out.resize(digits.len() * self.bits / 8, 0);
        let (mut held, mut bits, mut at) = (0u32, 0, 0);
        for &digit in digits {
            held = held << self.bits | u32::from(digit);
            bits += self.bits;
            if bits >= 8 {
                bits -= 8;
                out[at] = (held >> bits) as u8;
                at += 1;
            }
        }
    }
}

static BASE64: Radix = Radix::new(
    6,
    4,
    [
        b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
        b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_",
    ],
);
static HEX: Radix = Radix::new(4, 2, [b"0123456789abcdef", b"0123456789ABCDEF"]);

/// Reads the escape at the start of a text: what it stands for, and its length.
type Escape = fn(&[u8]) -> Option<(Bytes, usize)>;

struct Search<'i> {
    index: &'i Index,
    budget: usize,
}

impl Search<'_> {
    fn text(&mut self, text: &[u8], layers: usize) -> Result<Spans, Spent> {
        let mut spans = Spans::new();
        spend(&mut self.budget, text.len())?;
        self.index.search(text, &mut self.budget, &mut spans)?;
        if layers == 0 || text.len() <= self.index.shortest() && !text.contains(&b'+') {
            return Ok(spans);
        }
        if spans.first().is_some_and(|span| span.len() == text.len()) {
            return Ok(spans);
        }
        self.runs(&BASE64, text, layers - 1, &mut spans)?;
        self.runs(&HEX, text, layers - 1, &mut spans)?;
        let escapes: [(u8, Escape); 3] = [(b'\\', backslash), (b'%', percent), (b'+', form)];
        for (lead, escape) in escapes {
            let templated =
                || lead == b'\\' && text.contains(&b'{') && text.windows(3).any(is_template_escape);
            if (lead != b'+' || self.index.has_space()) && (text.contains(&lead) || templated()) {
                self.escaped(escape, text, layers - 1, &mut spans)?;
            }
        }
        Ok(spans)
    }

    /// Decodes each run of digits from every alignment, since the encoded part may start anywhere in it.
    fn runs(&mut self, radix: &Radix, text: &[u8], layers: usize, spans: &mut Spans) -> Result<(), Spent> {
        let shortest = (self.index.shortest() * 8).div_ceil(radix.bits);
        if text.len() < shortest {
            return Ok(());
        }
        let (mut next, mut decoded) = (0, Bytes::new());
        for run in text.split(|&byte| radix.digit(byte) == NO_DIGIT) {
            let run_start = next;
            next += run.len() + 1;
            if run.len() < shortest {
                continue;
            }
            let digits: Bytes = run.iter().map(|&b| radix.digit(b)).filter(|&d| d != LINE_BREAK).collect();
            for skip in (0..radix.period).take_while(|skip| skip + shortest <= digits.len()) {
                radix.decode(&digits[skip..], &mut decoded);
                let found = self.text(&decoded, if looks_like_text(&decoded) { layers } else { 0 })?;
                if found.is_empty() {
                    continue;
                }
                let offsets: Vec<_> =
                    (0..run.len()).filter(|&at| radix.digit(run[at]) != LINE_BREAK).collect();
                spans.extend(found.into_iter().map(|span| {
                    let first = offsets[skip + span.start * 8 / radix.bits];
                    let end = run_start + offsets[skip + (span.end * 8 - 1) / radix.bits] + 1;
                    let padding = text[end..].iter().take(2).take_while(|&&byte| byte == b'=').count();
                    run_start + first..end + padding
                }));
            }
        }
        Ok(())
    }

    fn escaped(
        &mut self,
        escape: Escape,
        text: &[u8],
        layers: usize,
        spans: &mut Spans,
    ) -> Result<(), Spent> {
        let mut decoded = Vec::with_capacity(text.len());
        unescape(escape, text, |byte, _| decoded.push(byte));
        if decoded == text {
            return Ok(());
        }
        let found = self.text(&decoded, layers)?;
        if !found.is_empty() {
            let mut starts = Vec::with_capacity(decoded.len() + 1);
            unescape(escape, text, |_, start| starts.push(start));
            starts.push(text.len());
            spans.extend(found.into_iter().map(|span| starts[span.start]..starts[span.end]));
        }
        Ok(())
    }
}

/// A wrong alignment decodes to noise, in which one byte in nine is a control character. Noise is searched,
/// but not decoded further.
fn looks_like_text(bytes: &[u8]) -> bool {
    bytes.iter().filter(|byte| **byte < b' ' && !byte.is_ascii_whitespace()).count() * 20 < bytes.len() + 60
}

/// Gives each decoded byte with the offset of what spells it.
fn unescape(escape: Escape, text: &[u8], mut emit: impl FnMut(u8, usize)) {
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        if let Some((bytes, length)) =
            matches!(byte, b'\\' | b'%' | b'+' | b'$').then(|| escape(&text[at..])).flatten()
        {
            bytes.into_iter().for_each(|byte| emit(byte, at));
            at += length;
        } else {
            emit(byte, at);
            at += 1;
        }
    }
}

fn hex(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |number, &digit| Some(number << 4 | char::from(digit).to_digit(16)?))
}

fn one(byte: u8, length: usize) -> Option<(Bytes, usize)> {
    Some((Bytes::from_slice(&[byte]), length))
}

fn percent(text: &[u8]) -> Option<(Bytes, usize)> {
    one(hex(text.strip_prefix(b"%")?.get(..2)?)? as u8, 3)
}

fn form(text: &[u8]) -> Option<(Bytes, usize)> {
    if text.starts_with(b"+") { one(b' ', 1) } else { percent(text) }
}

/// Terraform doubles the sign of `${` and `%{` in the keys of an address.
fn is_template_escape(text: &[u8]) -> bool {
    matches!(text, [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..])
}

/// JSON's escapes, and the few more that Go's, Terraform's and Node's quoting print.
fn backslash(text: &[u8]) -> Option<(Bytes, usize)> {
    if is_template_escape(text) {
        return one(text[0], 2);
    }
    let unit = |at: usize| hex(text.get(at..at + 6)?.strip_prefix(b"\\u")?).map(|unit| unit as u16);
    match *text.strip_prefix(b"\\")?.first()? {
        byte @ (b'"' | b'\\' | b'/' | b'\'') => one(byte, 2),
        b'n' => one(b'\n', 2),
        b'r' => one(b'\r', 2),
        b't' => one(b'\t', 2),
        b'a' => one(0x07, 2),
        b'b' => one(0x08, 2),
        b'v' => one(0x0B, 2),
        b'f' => one(0x0C, 2),
        b'x' => one(hex(text.get(2..4)?)? as u8, 4),
        b'u' => {
            let c = char::decode_utf16([unit(0)?].into_iter().chain(unit(6))).next()?.ok()?;
            Some((Bytes::from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()), 6 * c.len_utf16()))
        }
        _ => None,
    }
}

/// What a text decodes to, if all of it is base64 for printable text.
pub fn base64_text(text: &str) -> Option<String> {
    let digits = text.trim_end_matches('=').bytes().map(|byte| BASE64.digit(byte));
    let digits: Bytes = digits.filter(|digit| *digit != LINE_BREAK).collect();
    if digits.contains(&NO_DIGIT) {
        return None;
    }
    let mut bytes = Bytes::new();
    BASE64.decode(&digits, &mut bytes);
    let printable = |text: &&str| !text.contains(|c: char| c.is_control() && !c.is_whitespace());
    std::str::from_utf8(&bytes).ok().filter(printable).map(str::to_owned)
}
