use std::rc::Rc;

use napi::bindgen_prelude::Uint8Array;
use napi_derive::napi;

use super::guard;
use crate::codec::{host, json};
use crate::error::{Code, Error, Result};
use crate::schema::{Kind, Schema, Shape};
use crate::secrets::input;
use crate::value::Arena;

#[napi]
pub struct NativeSchema {
    pub(super) schema: Rc<Schema>,
}

#[napi]
impl NativeSchema {
    #[napi(factory)]
    pub fn terraform(bytes: Uint8Array) -> napi::Result<Self> {
        guard(|| Ok(Self { schema: Schema::from_terraform(&bytes)?.into() }))
    }

    #[napi(factory)]
    pub fn pulumi(bytes: Uint8Array) -> napi::Result<Self> {
        guard(|| Ok(Self { schema: Schema::from_pulumi(&bytes)?.into() }))
    }

    #[napi(factory)]
    pub fn either(bytes: Uint8Array) -> napi::Result<Self> {
        guard(|| Ok(Self { schema: Schema::from_either(&bytes)?.into() }))
    }

    #[napi]
    pub fn has(&self, name: String, kind: Option<String>) -> napi::Result<bool> {
        guard(|| Ok(self.schema.has(parse_kind(kind)?, &name)))
    }

    #[napi]
    pub fn mark(&self, name: String, kind: Option<String>, value: String) -> napi::Result<String> {
        let arena = Arena::new();
        guard(|| {
            Ok(host::write(&arena, self.shape(&name, kind)?.mark(&arena, input::from_host(&arena, &value)?)))
        })
    }

    #[napi]
    pub fn rules(&self, name: String, kind: Option<String>) -> napi::Result<String> {
        guard(|| Ok(json::write(self.shape(&name, kind)?.rules(&Arena::new())?)))
    }

    fn shape(&self, name: &str, kind: Option<String>) -> Result<Shape<'_>> {
        self.schema.get(parse_kind(kind)?, name)
    }
}

fn parse_kind(kind: Option<String>) -> Result<Option<Kind>> {
    let why = r#"the kind must be "resource", "data", "ephemeral" or "provider""#;
    serde_json::from_value(kind.into()).map_err(|_| Error::new(Code::InvalidArgument, why))
}
