use napi::bindgen_prelude::Buffer;
use napi_derive::napi;
use prost::Message;

use super::diff::CompiledRules;
use super::guard;
use super::schema::NativeSchema;
use crate::codec::host;
use crate::provider::messages::DiffResponse;
use crate::provider::{self, Advice, Provider, Returned};
use crate::secrets::input;
use crate::value::Arena;

#[napi]
pub fn provider_diff(
    rules: &CompiledRules,
    olds: String,
    news: String,
    outputs: Vec<String>,
) -> napi::Result<String> {
    let arena = Arena::new();
    guard(|| {
        let sides = [input::from_host(&arena, &olds)?, input::from_host(&arena, &news)?];
        Ok(host::write(&arena, provider::stock_diff(&arena, &rules.0, sides, &outputs)?))
    })
}

#[napi(object)]
pub struct DiffAnswer {
    pub changed: bool,
    pub response: Buffer,
}

#[napi]
pub struct NativeProvider(Provider);

#[napi]
impl NativeProvider {
    #[napi(constructor)]
    pub fn new(config: String, resources: String, update_on_ignored: bool) -> napi::Result<Self> {
        let arena = Arena::new();
        guard(|| {
            Provider::new(
                input::from_host(&arena, &config)?,
                input::from_host(&arena, &resources)?,
                update_on_ignored,
            )
            .map(Self)
        })
    }

    #[napi]
    pub fn set_schema(&mut self, schema: &NativeSchema, complete: bool) -> napi::Result<()> {
        guard(|| self.0.set_schema(schema.schema.clone(), complete))
    }

    #[napi]
    pub fn check_config(&mut self, request: &[u8]) -> napi::Result<Buffer> {
        guard(|| Ok(self.0.check_config(request)?.encode_to_vec().into()))
    }

    #[napi]
    pub fn diff_config(&self, request: &[u8]) -> napi::Result<Buffer> {
        guard(|| Ok(self.0.diff_config(request)?.encode_to_vec().into()))
    }

    #[napi]
    pub fn configure(&mut self, request: &[u8]) -> napi::Result<String> {
        let arena = Arena::new();
        guard(|| Ok(host::write(&arena, self.0.configure(&arena, request)?)))
    }

    #[napi]
    pub fn has_rules(&self, request: &[u8]) -> napi::Result<bool> {
        guard(|| self.0.has_rules(request))
    }

    #[napi]
    pub fn diff(
        &self,
        request: &[u8],
        replaces: Vec<String>,
        delete_before_replace: bool,
    ) -> napi::Result<DiffAnswer> {
        let response = guard(|| self.0.diff(request, &Advice { replaces, delete_before_replace }))?;
        Ok(DiffAnswer {
            changed: response.changes == DiffResponse::SOME,
            response: response.encode_to_vec().into(),
        })
    }

    /// `given` is a list of properties.
    #[napi]
    pub fn mark(&self, subject: String, given: String, value: String) -> napi::Result<String> {
        let arena = Arena::new();
        guard(|| {
            let call = Returned { subject: &subject, given: input::from_host(&arena, &given)?.items() };
            Ok(host::write(&arena, self.0.mark(&arena, &call, input::from_host(&arena, &value)?)?))
        })
    }

    #[napi]
    pub fn scrub(
        &self,
        subject: String,
        given: String,
        made: String,
        texts: Vec<String>,
    ) -> napi::Result<Vec<String>> {
        let arena = Arena::new();
        guard(|| {
            let call = Returned { subject: &subject, given: input::from_host(&arena, &given)?.items() };
            let mut copies = self.0.secrets(&arena, &call, true)?;
            copies.learn(input::from_host(&arena, &made)?);
            Ok(texts.iter().map(|text| copies.scrub_pieces(text)).collect())
        })
    }
}
