use napi::Either;
use napi_derive::napi;

use super::guard;
use super::options::NativeOptions;
use crate::codec::host;
use crate::commands::scrub;
use crate::error::Result;
use crate::limits;
use crate::path::{Pattern, Segment, Step};
use crate::secrets::input;
use crate::value::marks;
use crate::value::{Arena, Value};

#[napi]
#[expect(clippy::cast_possible_truncation, reason = "the limit is far smaller")]
pub const MAX_DEPTH: u32 = limits::DEPTH as u32;
#[napi]
#[expect(clippy::cast_possible_truncation, reason = "the limit is far smaller")]
pub const MAX_VALUES: u32 = limits::VALUES as u32;

fn transform(
    text: &str,
    change: impl for<'a> FnOnce(&'a Arena, Value<'a>) -> Result<Value<'a>>,
) -> napi::Result<String> {
    let arena = Arena::new();
    guard(|| Ok(host::write(&arena, change(&arena, input::from_host(&arena, text)?)?)))
}

#[napi]
pub fn normalize(value: String) -> napi::Result<String> {
    transform(&value, |_, value| Ok(value))
}

#[napi]
pub fn mark(value: String, patterns: Vec<String>) -> napi::Result<String> {
    transform(&value, |arena, value| marks::mark(arena, value, &patterns))
}

#[napi]
pub fn unmark(value: String) -> napi::Result<String> {
    transform(&value, |arena, value| Ok(marks::unmark(arena, value)))
}

#[napi]
pub fn redact(value: String, options: Option<&NativeOptions>) -> napi::Result<String> {
    let options = options.map(NativeOptions::get).unwrap_or_default();
    transform(&value, |arena, value| scrub::redact(arena, value, &options))
}

#[napi]
pub fn contains_secret(value: String) -> napi::Result<bool> {
    guard(|| Ok(input::from_host(&Arena::new(), &value)?.contains_secret()))
}

#[napi]
pub fn parse_path(path: String) -> napi::Result<Vec<Either<String, f64>>> {
    let convert = |step| match step {
        Step::Key(key) => Either::A(key.to_owned()),
        #[expect(clippy::cast_precision_loss, reason = "JavaScript has no other number")]
        Step::Index(index) => Either::B(index as f64),
    };
    let pattern = guard(|| Pattern::parse_path(&path))?;
    Ok(pattern.0.iter().filter_map(Segment::step).map(convert).collect())
}

#[napi]
pub fn print_path(steps: Vec<Either<String, u32>>) -> String {
    crate::path::print(steps.iter().map(|step| match step {
        Either::A(key) => Step::Key(key),
        Either::B(index) => Step::Index(*index as usize),
    }))
}
