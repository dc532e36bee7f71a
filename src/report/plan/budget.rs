//! Fitting a report into a length.

use super::heading::Verb;
use crate::error::{Code, Error, Result};

/// In UTF-16 units, as JavaScript counts. No other count of characters is higher.
pub fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// The room that is left.
pub struct Budget(pub usize);

impl Budget {
    /// What a limit leaves once the parts that must be there are paid for.
    pub fn after(limit: usize, fixed: &[&str]) -> Result<Self> {
        let needed: usize = fixed.iter().map(|part| length(part)).sum();
        let why =
            || format!("the maximum length leaves no room for the totals; it must be at least {needed}");
        limit.checked_sub(needed).map(Self).ok_or_else(|| Error::new(Code::InvalidArgument, why()))
    }

    /// Pays for a text, if there is room for it.
    pub fn take(&mut self, text: &str) -> bool {
        self.0.checked_sub(length(text)).map(|left| self.0 = left).is_some()
    }
}

/// What was left out.
#[derive(Clone, Copy, Default)]
pub struct Omitted {
    resources: usize,
    destroyed: usize,
    drifted: usize,
    outputs: bool,
}

/// Something that can be left out.
#[derive(Clone, Copy)]
pub enum Part {
    Change(Verb),
    Drift,
    Outputs,
}

impl Omitted {
    pub fn of(parts: impl IntoIterator<Item = Part>) -> Self {
        let mut omitted = Self::default();
        for part in parts {
            match part {
                Part::Change(verb) => {
                    omitted.resources += 1;
                    omitted.destroyed += usize::from(verb == Verb::Destroy || verb.replaces());
                }
                Part::Drift => omitted.drifted += 1,
                Part::Outputs => omitted.outputs = true,
            }
        }
        omitted
    }

    /// It is never longer for less, so the note for everything bounds them all.
    pub fn note(self) -> String {
        let counted = |count: usize, what| format!("{count} {what}{}", if count == 1 { "" } else { "s" });
        let destroyed =
            if self.destroyed > 0 { format!(" ({} to destroy)", self.destroyed) } else { String::new() };
        let parts = [
            (self.resources > 0).then(|| counted(self.resources, "resource") + &destroyed),
            (self.drifted > 0).then(|| counted(self.drifted, "outside change")),
            self.outputs.then(|| "the outputs".to_owned()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}
