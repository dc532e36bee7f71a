//! The names and values on one line of an env, INI or XML file, a script or a connection string.
//!
//! No one parser reads all of these, and nothing says which a secret is. Where they would disagree on the end of
//! a value, each reading is given.

use crate::secrets::is_credential_name;
use crate::secrets::names::split_words;

/// How far ahead the `=` of the next assignment may stand.
const LONGEST_NAME: usize = 64;

type Found<'f, 't> = &'f mut dyn FnMut(&'t str, &'t str);

fn in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-')
}

/// Whether a name is made of words, as the start of a random text before an equals sign is not.
pub fn is_worded(name: &str) -> bool {
    const SHORTEST_AVERAGE_WORD: usize = 3;
    let digits = name.bytes().filter(u8::is_ascii_digit).count();
    (1..=LONGEST_NAME).contains(&name.len())
        && name.chars().all(|c| in_name(c) || c == '/')
        && digits <= 2
        && split_words(name).count() * SHORTEST_AVERAGE_WORD <= name.len() + 1
}

/// Calls back with each name and value.
pub fn split<'t>(line: &'t str, found: Found<'_, 't>) {
    split_options(line, found);
    let mut done = 0;
    for (at, sign) in line.match_indices(['=', ':', '>']) {
        let Some(before) = line.get(done..at) else { continue };
        let after = &line[at + 1..];
        // Only as much is looked at as a name can take, so that a line of signs is read in linear time.
        let near = (before.len().saturating_sub(2 * LONGEST_NAME)..before.len())
            .find(|&at| before.is_char_boundary(at));
        let unspaced = before[near.unwrap_or(0)..].trim_end();
        let unquoted = unspaced.trim_end_matches(['"', '\'', ']']);
        let lead = unquoted.trim_end_matches(in_name);
        let name = &unquoted[lead.len()..];
        let is_quoted = unquoted.len() < unspaced.len();
        let length = match sign {
            _ if name.is_empty() => continue,
            ">" if lead.ends_with('<') => element(name, after, found),
            "=" if !after.trim_start_matches('=').is_empty() => value(name, after, found),
            ":" if is_quoted
                || (after.starts_with(' ') && (starts_line(lead) || is_credential_name(name)))
                || (lead.is_empty() && !after.contains([':', '/']) && is_credential_name(name)) =>
            {
                value(name, after, found)
            }
            _ => continue,
        };
        done = at + 1 + length;
    }
}

fn starts_line(lead: &str) -> bool {
    lead.chars().all(|c| matches!(c, ' ' | '-' | '#'))
}

/// Reads `--password VALUE`.
fn split_options<'t>(line: &'t str, found: Found<'_, 't>) {
    for (at, _) in line.match_indices(" --").chain(line.starts_with("--").then_some((0, ""))) {
        let option = line[at..].trim_start_matches([' ', '-']);
        let rest = option.trim_start_matches(in_name);
        let name = &option[..option.len() - rest.len()];
        let Some(rest) = rest.strip_prefix(' ').filter(|rest| !rest.starts_with(['-', '<', '|'])) else {
            continue;
        };
        if is_credential_name(name) && !name.ends_with("stdin") {
            found(name, quoted(rest).unwrap_or_else(|| rest.split(' ').next().unwrap_or_default()));
        }
    }
}

/// Reads the text of `<name>text</name>`, and gives its length.
fn element<'t>(name: &'t str, after: &'t str, found: Found<'_, 't>) -> usize {
    let Some(end) = after.find('<').filter(|&end| end > 0 && after[end..].starts_with("</")) else {
        return 0;
    };
    found(name, &after[..end]);
    end
}

/// Reads the value after a sign, and gives the length that it took.
fn value<'t>(name: &'t str, after: &'t str, found: Found<'_, 't>) -> usize {
    let rest = after.strip_prefix("> ").unwrap_or(after).trim_start();
    let skipped = after.len() - rest.len();
    if let Some(value) = quoted(rest) {
        found(name, value);
        return skipped + value.len() + 2;
    }
    let whole = &rest[..next_assignment(rest)];
    let value = whole.trim_end_matches([';', ',', '\\', ' ']);
    found(name, whole.trim_end_matches([';', ' ']));
    if super::is_stand_in(value) {
        return skipped + whole.len();
    }
    // ODBC quotes with braces.
    let braced = value.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    // A shell ends the value at a space, and other formats at a comment or at the quote around them.
    let word = value.split(' ').next().filter(|_| skipped == 0);
    let uncommented =
        [" #", " ;", "\"", "'"].iter().filter_map(|end| value.find(end)).min().map(|end| &value[..end]);
    let word = word.map(|word| word.trim_end_matches([';', '"', '\'']));
    for shorter in [Some(value), braced, word, uncommented]
        .into_iter()
        .flatten()
        .filter(|shorter| shorter.len() < whole.len())
    {
        found(name, shorter);
    }
    skipped + whole.len()
}

/// What stands between the quotes that a text starts with, with its escapes.
fn quoted(text: &str) -> Option<&str> {
    let (&quote, bytes) = text.as_bytes().split_first().filter(|(first, _)| matches!(first, b'"' | b'\''))?;
    let mut at = 0;
    loop {
        at += match bytes.get(at..).filter(|rest| !rest.is_empty())? {
            [b'\\', ..] if quote == b'"' => 2,
            [b'\'', b'\\', b'\'', b'\'', ..] if quote == b'\'' => 4,
            [b'\'', b'"', b'\'', b'"', b'\'', ..] if quote == b'\'' => 5,
            [first, second, ..] if *first == quote && *second == quote => 2,
            [first, ..] if *first == quote => return Some(&text[1..=at]),
            _ => 1,
        };
    }
}

/// The offset of the first `;`, `&`, `,` or space that another `name=` follows, or else the text's length.
fn next_assignment(text: &str) -> usize {
    let is_assignment = |&(at, separator): &(usize, &str)| {
        // The names in a connection string may have a space: `;User Id=`.
        let in_this_name = |byte: &u8| in_name(char::from(*byte)) || (separator == ";" && *byte == b' ');
        let rest = &text.as_bytes()[at + 1..];
        let length = rest.iter().take(LONGEST_NAME).take_while(|byte| in_this_name(byte)).count();
        rest.get(length) == Some(&b'=') && is_worded(&text[at + 1..=at + length].trim().replace(' ', "_"))
    };
    text.match_indices([';', '&', ',', ' ']).find(is_assignment).map_or(text.len(), |(at, _)| at)
}
