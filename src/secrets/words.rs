//! Tells ordinary text from text that could only be a secret.

/// The longest word and number that a name may hold by chance.
const LONGEST_ORDINARY_WORD: usize = 12;
const LONGEST_ORDINARY_NUMBER: usize = 7;

/// Whether a match in a name is more likely chance than a copy: `password` in `random_password`.
pub fn is_ordinary_word(text: &str) -> bool {
    let all = |test: fn(u8) -> bool| text.bytes().all(test);
    (text.len() <= LONGEST_ORDINARY_WORD && all(|byte| matches!(byte, b'a'..=b'z' | b'_' | b'-')))
        || (text.len() <= LONGEST_ORDINARY_NUMBER && all(|byte| matches!(byte, b'0'..=b'9' | b'.')))
}
