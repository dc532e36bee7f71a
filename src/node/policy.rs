use napi::Env;
use napi::bindgen_prelude::BufferSlice;
use napi_derive::napi;
use self_cell::self_cell;

use super::guard;
use crate::codec::host;
use crate::error::{Code, Error, Result};
use crate::remediate::analyzer;
use crate::remediate::{Mode, Session as Core};
use crate::secrets::input;
use crate::value::{Arena, arena_for};

self_cell!(
    struct Held {
        owner: Arena,
        #[not_covariant]
        dependent: Core,
    }
);

/// The decoded values of one request. `close` frees them without waiting for the collector.
#[napi]
pub struct Session {
    held: Option<Held>,
    resources: String,
}

#[napi]
impl Session {
    #[napi(factory)]
    pub fn of_request(request: &[u8], stack: bool) -> napi::Result<Self> {
        let mut resources = String::new();
        let held = guard(|| {
            Held::try_new(arena_for(request.len()), |arena| {
                let session;
                (resources, session) = analyzer::open(arena, arena.alloc_slice_copy(request), stack)?;
                Ok(session)
            })
        })?;
        Ok(Self { held: Some(held), resources })
    }

    #[napi(factory)]
    pub fn of_values(values: Vec<String>, properties: bool) -> napi::Result<Self> {
        let held = guard(|| {
            Held::try_new(Arena::new(), |arena| {
                let roots = values.iter().map(|text| {
                    let value = input::from_host(arena, arena.alloc_str(text))?;
                    if properties { analyzer::as_properties(value) } else { Ok(value) }
                });
                Ok(Core::new(arena, roots.collect::<Result<_>>()?))
            })
        })?;
        Ok(Self { held: Some(held), resources: String::new() })
    }

    fn with<T>(&mut self, work: impl for<'a> FnOnce(&mut Core<'a>) -> Result<T>) -> napi::Result<T> {
        guard(|| {
            let held = self.held.as_mut().ok_or_else(|| Error::new(Code::Internal, "the request is over"))?;
            held.with_dependent_mut(|_, session| work(session))
        })
    }

    #[napi]
    pub fn take_resources(&mut self) -> String {
        std::mem::take(&mut self.resources)
    }

    #[napi]
    pub fn part(&mut self, part: u32) -> napi::Result<String> {
        self.with(|session| session.write(part as usize))
    }

    #[napi]
    pub fn whole(&mut self, part: u32) -> napi::Result<String> {
        self.with(|session| Ok(host::write(session.arena(), session.get(part as usize)?)))
    }

    #[napi]
    pub fn settle(
        &mut self,
        part: u32,
        outcome: String,
        strict: bool,
        properties: bool,
    ) -> napi::Result<u32> {
        self.with(|session| Ok(session.settle(part as usize, &outcome, Mode { strict, properties })? as u32))
    }

    /// Seeks the secrets of this value too, from now on.
    #[napi]
    pub fn learn(&mut self, value: String) -> napi::Result<()> {
        self.with(|session| {
            let value = input::from_host(session.arena(), session.arena().alloc_str(&value))?;
            session.copies().learn(value);
            Ok(())
        })
    }

    #[napi]
    pub fn scrub(&mut self, text: String, pieces: bool) -> napi::Result<String> {
        self.with(|session| {
            let copies = session.copies();
            Ok(if pieces { copies.scrub_pieces(&text) } else { copies.scrub(&text).into_owned() })
        })
    }

    #[napi]
    pub fn remediate_response<'env>(
        &mut self,
        env: &'env Env,
        response: String,
        parts: Vec<u32>,
    ) -> napi::Result<BufferSlice<'env>> {
        BufferSlice::copy_from(
            env,
            self.with(|session| analyzer::encode_remediations(session, &response, &parts))?,
        )
    }

    #[napi]
    pub fn close(&mut self) {
        self.held = None;
    }
}

#[napi]
pub fn analyze_response(env: &Env, response: String) -> napi::Result<BufferSlice<'_>> {
    BufferSlice::copy_from(env, guard(|| analyzer::encode::<analyzer::AnalyzeResponse>(&response))?)
}

#[napi]
pub fn analyzer_info(env: &Env, info: String) -> napi::Result<BufferSlice<'_>> {
    BufferSlice::copy_from(env, guard(|| analyzer::encode::<analyzer::AnalyzerInfo>(&info))?)
}

#[napi]
pub fn plugin_info(env: &Env, info: String) -> napi::Result<BufferSlice<'_>> {
    BufferSlice::copy_from(env, guard(|| analyzer::encode::<analyzer::PluginInfo>(&info))?)
}

#[napi]
pub fn read_policy_config(request: &[u8]) -> napi::Result<String> {
    guard(|| analyzer::read_config(request))
}

#[napi]
pub fn read_stack_tags(request: &[u8]) -> napi::Result<String> {
    guard(|| analyzer::read_stack_tags(request))
}

/// The messages without the secrets of these values, nor pieces of them.
#[napi]
pub fn scrub_messages(values: Vec<String>, messages: Vec<String>) -> napi::Result<Vec<String>> {
    guard(|| {
        let arena = &Arena::new();
        let roots = values.iter().map(|text| input::from_host(arena, text)).collect::<Result<_>>()?;
        let mut session = Core::new(arena, roots);
        Ok(messages.iter().map(|message| session.copies().scrub_message(message).to_string()).collect())
    })
}
