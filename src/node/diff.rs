use std::rc::Rc;

use napi_derive::napi;

use super::guard;
use crate::codec::host;
use crate::diff::{self, Rules};
use crate::secrets::input;
use crate::value::{Arena, arena_for};

#[napi]
pub struct CompiledRules(pub(super) Rc<Rules>);

#[napi]
impl CompiledRules {
    #[napi(constructor)]
    pub fn new(rules: String) -> napi::Result<Self> {
        guard(|| Ok(Self(Rules::parse(input::from_host(&Arena::new(), &rules)?)?.into())))
    }

    #[napi]
    pub fn diff(&self, olds: String, news: String) -> napi::Result<String> {
        let arena = arena_for(olds.len() + news.len());
        guard(|| {
            let found = diff::diff(
                &arena,
                &self.0,
                input::from_host(&arena, &olds)?,
                input::from_host(&arena, &news)?,
            )?;
            Ok(host::write(&arena, found.to_value(&arena)))
        })
    }

    #[napi]
    pub fn align(&self, actual: String, desired: String) -> napi::Result<String> {
        let arena = Arena::new();
        guard(|| {
            let (actual, desired) = (input::from_host(&arena, &actual)?, input::from_host(&arena, &desired)?);
            Ok(host::write(&arena, diff::align(&arena, &self.0, actual, desired)?))
        })
    }
}
