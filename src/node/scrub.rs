use napi::bindgen_prelude::{Buffer, Uint8Array};
use napi_derive::napi;

use super::guard;
use super::options::NativeOptions;
use crate::commands::scrub;
use crate::secrets::Scrubber;

#[napi]
pub struct NativeScrubber {
    scrubber: Scrubber,
    warnings: Vec<String>,
}

#[napi]
impl NativeScrubber {
    #[napi(factory)]
    pub fn open(options: &NativeOptions) -> napi::Result<Self> {
        let outcome = guard(|| scrub::scrubber(&options.get()))?;
        Ok(Self { scrubber: outcome.result, warnings: outcome.warnings })
    }

    #[napi(getter)]
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }

    #[napi]
    pub fn push(&mut self, chunk: Uint8Array) -> napi::Result<Buffer> {
        guard(|| Ok(self.scrubber.push(&chunk).into()))
    }

    #[napi]
    pub fn finish(&mut self) -> napi::Result<Buffer> {
        guard(|| Ok(self.scrubber.finish().into()))
    }
}
