//! The options that every verb on documents takes.

use std::rc::Rc;

use napi::bindgen_prelude::Uint8Array;
use napi_derive::napi;

use super::guard;
use super::schema::NativeSchema;
use crate::formats::{Input, Options, SuppliedSecret};
use crate::rules::config::Config;
use crate::schema::Schema;
use crate::secrets::input;
use crate::value::Arena;

#[napi(object)]
pub struct File {
    pub name: String,
    pub bytes: Uint8Array,
}

impl File {
    pub(super) fn input(&self) -> Input<'_> {
        Input { name: &self.name, bytes: &self.bytes }
    }
}

pub(super) fn inputs(files: &[File]) -> Vec<Input<'_>> {
    files.iter().map(File::input).collect()
}

#[napi(object)]
pub struct NamedSecret {
    pub source: String,
    pub text: String,
}

#[napi]
pub struct NativeConfig(Rc<Config>);

#[napi]
impl NativeConfig {
    #[napi(factory)]
    pub fn from_file(bytes: Uint8Array) -> napi::Result<Self> {
        guard(|| Ok(Self(Config::read(&bytes)?.into())))
    }

    #[napi(factory)]
    pub fn from_value(encoded: String) -> napi::Result<Self> {
        guard(|| Ok(Self(Config::parse(input::from_host(&Arena::new(), &encoded)?)?.into())))
    }
}

#[napi]
pub struct NativeOptions {
    schema: Option<Rc<Schema>>,
    config: Option<Rc<Config>>,
    secrets: Vec<NamedSecret>,
    secrets_from: Vec<File>,
}

#[napi]
impl NativeOptions {
    #[napi(constructor)]
    pub fn new(
        schema: Option<&NativeSchema>,
        config: Option<&NativeConfig>,
        secrets: Vec<NamedSecret>,
        secrets_from: Vec<File>,
    ) -> Self {
        let (schema, config) = (schema.map(|it| Rc::clone(&it.schema)), config.map(|it| Rc::clone(&it.0)));
        Self { schema, config, secrets, secrets_from }
    }

    /// The same config, with this schema and no further secrets.
    #[napi]
    pub fn config_only(&self, schema: Option<&NativeSchema>) -> NativeOptions {
        let schema = schema.map(|it| Rc::clone(&it.schema));
        Self { schema, config: self.config.clone(), secrets: Vec::new(), secrets_from: Vec::new() }
    }
}

impl NativeOptions {
    pub(super) fn get(&self) -> Options<'_> {
        Options {
            schema: self.schema.as_deref(),
            config: self.config.as_deref(),
            secrets: self
                .secrets
                .iter()
                .map(|it| SuppliedSecret { source: &it.source, text: &it.text })
                .collect(),
            secrets_from: inputs(&self.secrets_from),
        }
    }
}
