//! One plan, redacted, for the printers that read its tree.

pub use super::terraform::{mask, pattern};
use super::{Document, Documents, Input, Options, Outcome, Storage, terraform};
use crate::error::Result;
use crate::schema::Schema;

pub fn open_plan<T>(
    bytes: &[u8],
    schema: Option<&Schema>,
    work: impl for<'a> FnOnce(&mut Document<'a>) -> Result<T>,
) -> Result<Outcome<T>> {
    let mut storage = Storage::default();
    let options = Options { schema, ..Options::default() };
    let mut documents = Documents::open(&mut storage, &[Input::unnamed(bytes)], &options)?;
    terraform::expect_plan(documents.only()?)?;
    documents.all[0].root = documents
        .redacted(0, |section| !matches!(section, "planned_values" | "prior_state" | "provider_schemas"));
    let result = work(&mut documents.all[0])?;
    Ok(documents.outcome(result))
}

impl Document<'_> {
    pub fn redact(&mut self, _: impl Fn(&str) -> bool) -> Result<()> {
        Ok(())
    }
}
