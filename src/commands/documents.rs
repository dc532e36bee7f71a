//! `redact`, `leaks` and `mark`. Each takes every document in its input.

use crate::error::Result;
use crate::formats::{Documents, Input, Leak, Options, Outcome, Storage};

/// The documents without their secrets and the copies of those.
pub fn redact(input: Input, options: &Options) -> Result<Outcome<String>> {
    rewrite(input, options, |documents, index| {
        let redacted = documents.redacted(index, |_| true);
        Ok(documents.all[index].write(redacted))
    })
}

/// As [`redact`], but gives the text to a sink as it is written, which is after all that can fail.
pub fn redact_to(input: Input, options: &Options, sink: &mut dyn FnMut(&str)) -> Result<Outcome<()>> {
    let mut storage = Storage::default();
    let documents = Documents::open(&mut storage, &[input], options)?;
    for (index, document) in documents.all.iter().enumerate() {
        document.write_to(documents.redacted(index, |_| true), sink);
    }
    Ok(documents.outcome(()))
}

/// The documents with the marks of the schema and the config added to their own. The secrets stay in the clear.
pub fn mark(input: Input, options: &Options) -> Result<Outcome<String>> {
    rewrite(input, options, |documents, index| {
        let document = &documents.all[index];
        Ok(document.write(document.format.declare_marks(document, &documents.rules)?))
    })
}

/// The places at which a secret stands under none of its document's own marks, for each document.
pub fn leaks(input: Input, options: &Options) -> Result<Outcome<Vec<Vec<Leak>>>> {
    let mut storage = Storage::default();
    let documents = Documents::open(&mut storage, &[input], options)?;
    Ok(documents.outcome((0..documents.all.len()).map(|index| documents.leaks(index)).collect()))
}

/// Joins a new text for each document.
fn rewrite(
    input: Input,
    options: &Options,
    write: impl Fn(&Documents, usize) -> Result<String>,
) -> Result<Outcome<String>> {
    let mut storage = Storage::default();
    let documents = Documents::open(&mut storage, &[input], options)?;
    let mut text = write(&documents, 0)?;
    for index in 1..documents.all.len() {
        text += &write(&documents, index)?;
    }
    Ok(documents.outcome(text))
}
