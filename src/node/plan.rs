use napi::bindgen_prelude::{Buffer, Uint8Array};
use napi_derive::napi;

use super::diff::CompiledRules;
use super::guard;
use super::schema::NativeSchema;
use crate::codec::{host, json, text, wire};
use crate::diff::{self, Rules};
use crate::document::{self, Outcome};
use crate::error::Result;
use crate::plan::{self, RenderOptions, Resource};
use crate::print::Format;
use crate::value::{Arena, Value};

#[napi]
pub const MAX_BYTES: u32 = crate::limits::BYTES as u32;

/// Bytes, so that the command writes a large document out without making a string of it.
#[napi(object)]
pub struct Written {
    pub bytes: Buffer,
    pub warnings: Vec<String>,
}

#[napi(object)]
pub struct Leaks {
    pub paths: Vec<String>,
    pub warnings: Vec<String>,
}

#[napi(object)]
pub struct Compared {
    pub changed: bool,
    pub text: String,
}

fn written(work: impl FnOnce() -> Result<Outcome<String>>) -> napi::Result<Written> {
    guard(work).map(|Outcome { result, warnings }| Written { bytes: result.into_bytes().into(), warnings })
}

fn format(markdown: bool) -> Format {
    if markdown { Format::Markdown } else { Format::Text }
}

#[napi]
pub fn redact_document(bytes: Uint8Array, schema: Option<&NativeSchema>) -> napi::Result<Written> {
    written(|| document::redact(&bytes, schema.map(|it| &*it.schema)))
}

#[napi]
pub fn mark_document(bytes: Uint8Array, schema: &NativeSchema) -> napi::Result<Written> {
    written(|| document::mark(&bytes, &schema.schema))
}

#[napi]
pub fn find_leaks(bytes: Uint8Array, schema: Option<&NativeSchema>) -> napi::Result<Leaks> {
    let Outcome { result, warnings } = guard(|| document::leaks(&bytes, schema.map(|it| &*it.schema)))?;
    Ok(Leaks { paths: result, warnings })
}

#[napi]
pub fn store_plan(bytes: Uint8Array, schema: Option<&NativeSchema>) -> napi::Result<Written> {
    written(|| plan::store(&bytes, schema.map(|it| &*it.schema)))
}

#[napi]
pub fn render_plan(
    bytes: Uint8Array,
    schema: Option<&NativeSchema>,
    markdown: bool,
    color: bool,
    max_length: Option<f64>,
) -> napi::Result<Written> {
    let options =
        RenderOptions { format: format(markdown), color, max_length: max_length.map(|max| max as usize) };
    written(|| plan::render(&bytes, schema.map(|it| &*it.schema), options))
}

#[napi]
pub fn plan_changes(bytes: Uint8Array) -> napi::Result<String> {
    guard(|| plan::changes(&bytes))
}

#[napi]
pub fn plan_schemas(bytes: Uint8Array) -> napi::Result<String> {
    guard(|| document::open(&bytes, None, |plan| Ok(document::schemas_in(plan.arena, plan.root))))
        .map(|it| it.result)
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
        let (before, after) = (host::read(&arena, &before)?, host::read(&arena, &after)?);
        let resource = Resource { address: &address, name_of_type: &name_of_type, before, after };
        plan::build(&arena, &resource, &rules.0, schema.map(|it| &*it.schema))
    })
}

#[napi]
pub fn join_plans(stored: Uint8Array, built: Vec<String>) -> napi::Result<Buffer> {
    guard(|| Ok(plan::join(&text::decode(&stored)?, &built)?.into_bytes().into()))
}

#[napi]
pub fn applied(change: String, result: String) -> napi::Result<String> {
    let arena = Arena::new();
    guard(|| {
        Ok(host::write(
            &arena,
            plan::applied(&arena, host::read(&arena, &change)?, host::read(&arena, &result)?),
        ))
    })
}

/// `propmark diff`, which reads its files here so that numbers keep their text.
#[napi]
pub fn diff_files(
    olds: Uint8Array,
    news: Uint8Array,
    rules: Option<Uint8Array>,
    markdown: bool,
    color: bool,
) -> napi::Result<Compared> {
    fn read<'a>(arena: &'a Arena, bytes: &[u8], what: &str) -> Result<Value<'a>> {
        let value = || wire::lift(arena, json::read(arena, arena.alloc_str(&text::decode(bytes)?))?);
        value().map_err(|error| error.context(what))
    }
    let arena = &Arena::new();
    guard(|| {
        let rules = Rules::parse(rules.map_or(Ok(Value::NULL), |bytes| read(arena, &bytes, "the rules"))?)?;
        let found = diff::diff(
            arena,
            &rules,
            read(arena, &olds, "the old file")?,
            read(arena, &news, "the new file")?,
        )?;
        let options = diff::RenderOptions { format: format(markdown), color, suppressed: false };
        Ok(Compared { changed: found.changed(), text: diff::render(arena, found.to_value(arena), options)? })
    })
}
