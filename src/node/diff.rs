use std::rc::Rc;

use napi_derive::napi;

use super::guard;
use crate::codec::host;
use crate::diff::{self, RenderOptions, Rules};
use crate::print::Format;
use crate::value::{Arena, arena_for};

#[napi]
pub struct CompiledRules(pub(super) Rc<Rules>);

#[napi]
impl CompiledRules {
    #[napi(constructor)]
    pub fn new(rules: String) -> napi::Result<Self> {
        guard(|| Ok(Self(Rules::parse(host::read(&Arena::new(), &rules)?)?.into())))
    }

    #[napi]
    pub fn diff(&self, olds: String, news: String) -> napi::Result<String> {
        let arena = arena_for(olds.len() + news.len());
        guard(|| {
            let found = diff::diff(&arena, &self.0, host::read(&arena, &olds)?, host::read(&arena, &news)?)?;
            Ok(host::write(&arena, found.to_value(&arena)))
        })
    }

    #[napi]
    pub fn align(&self, actual: String, desired: String) -> napi::Result<String> {
        let arena = Arena::new();
        guard(|| {
            let (actual, desired) = (host::read(&arena, &actual)?, host::read(&arena, &desired)?);
            Ok(host::write(&arena, diff::align(&arena, &self.0, actual, desired)?))
        })
    }
}

#[napi]
pub fn render_diff(result: String, markdown: bool, color: bool, suppressed: bool) -> napi::Result<String> {
    let (arena, format) = (Arena::new(), if markdown { Format::Markdown } else { Format::Text });
    guard(|| diff::render(&arena, host::read(&arena, &result)?, RenderOptions { format, color, suppressed }))
}
