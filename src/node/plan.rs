use napi::bindgen_prelude::{Buffer, Uint8Array};
use napi_derive::napi;

use super::diff::CompiledRules;
use super::guard;
use super::options::NativeOptions;
use super::schema::NativeSchema;
use crate::codec::{host, text};
use crate::commands::stored_plan as plan;
use crate::error::Result;
use crate::formats::Outcome;
use crate::formats::terraform::build::{self, Resource};
use crate::secrets::input;
use crate::value::Arena;

#[napi]
pub const MAX_BYTES: u32 = crate::limits::BYTES as u32;

/// Bytes, so that the command writes a large document out without making a string of it.
#[napi(object)]
pub struct Written {
    pub bytes: Buffer,
    pub warnings: Vec<String>,
}

pub(super) fn written(work: impl FnOnce() -> Result<Outcome<String>>) -> napi::Result<Written> {
    guard(work).map(|Outcome { result, warnings }| Written { bytes: result.into_bytes().into(), warnings })
}

#[napi]
pub fn store_plan(bytes: Uint8Array, options: &NativeOptions) -> napi::Result<Written> {
    written(|| plan::store(&bytes, &options.get()))
}

#[napi]
pub fn plan_changes(bytes: Uint8Array, options: &NativeOptions) -> napi::Result<String> {
    guard(|| plan::changes(&bytes, &options.get()))
}

#[napi]
pub fn plan_schemas(bytes: Uint8Array) -> napi::Result<String> {
    guard(|| plan::schemas(&bytes))
}

#[napi]
pub fn build_plan(
    address: String,
    name_of_type: String,
    before: String,
    after: String,
    rules: &CompiledRules,
    schema: Option<&NativeSchema>,
) -> napi::Result<String> {
    let arena = Arena::new();
    guard(|| {
        let (before, after) = (input::from_host(&arena, &before)?, input::from_host(&arena, &after)?);
        let resource = Resource { address: &address, name_of_type: &name_of_type, before, after };
        build::build(&arena, &resource, &rules.0, schema.map(|it| &*it.schema))
    })
}

#[napi]
pub fn join_plans(stored: Uint8Array, built: Vec<String>) -> napi::Result<Buffer> {
    guard(|| Ok(build::join(&text::decode(&stored)?, &built)?.into_bytes().into()))
}

#[napi]
pub fn applied(change: String, result: String) -> napi::Result<String> {
    let arena = Arena::new();
    guard(|| {
        Ok(host::write(
            &arena,
            plan::applied(&arena, input::from_host(&arena, &change)?, input::from_host(&arena, &result)?),
        ))
    })
}
