use napi::Env;
use napi::bindgen_prelude::BufferSlice;
use napi_derive::napi;
use self_cell::self_cell;

use super::guard;
use crate::codec::host;
use crate::error::{Code, Error, Result};
use crate::remediate::analyzer::{self, Subject};
use crate::remediate::{Mode, Session as Core, decoy};
use crate::secrets::{Finder, input};
use crate::value::{Arena, Value, arena_for};

self_cell!(
    struct Held {
        owner: Arena,
        #[not_covariant]
        dependent: Core,
    }
);

/// The decoded values of one request. `close` frees them without waiting for the collector.
#[napi(custom_finalize)]
pub struct Session {
    held: Option<Held>,
    resources: String,
    /// How many bytes the garbage collector was told of.
    reported: i64,
}

impl napi::bindgen_prelude::ObjectFinalize for Session {
    fn finalize(mut self, env: Env) -> napi::Result<()> {
        self.close(env)
    }
}

fn parse<'a>(arena: &'a Arena, text: &str) -> Result<Value<'a>> {
    input::from_host(arena, arena.alloc_str(text))
}

/// A part's index as JavaScript takes it. There are fewer parts than values, whose number is limited.
fn index(part: usize) -> u32 {
    u32::try_from(part).unwrap_or(u32::MAX)
}

#[napi]
impl Session {
    fn open(
        size: usize,
        make: impl for<'a> FnOnce(&'a Arena) -> Result<(String, Core<'a>)>,
    ) -> napi::Result<Self> {
        let mut resources = String::new();
        let held = guard(|| {
            Held::try_new(arena_for(size), |arena| {
                let session;
                (resources, session) = make(arena)?;
                Ok(session)
            })
        })?;
        Ok(Self { held: Some(held), resources, reported: 0 })
    }

    #[napi(factory)]
    pub fn of_request(request: &[u8]) -> napi::Result<Self> {
        Self::open(request.len(), |arena| {
            analyzer::open(arena, arena.alloc_slice_copy(request), Subject::Resource)
        })
    }

    #[napi(factory)]
    pub fn of_stack_request(request: &[u8]) -> napi::Result<Self> {
        Self::open(request.len(), |arena| {
            analyzer::open(arena, arena.alloc_slice_copy(request), Subject::Stack)
        })
    }

    #[napi(factory)]
    pub fn of_value(value: String) -> napi::Result<Self> {
        Self::open(value.len(), |arena| Ok((String::new(), Core::of_value(arena, parse(arena, &value)?))))
    }

    /// Takes each resource's properties, followed by its provider's. It keeps the reasons for its marks.
    #[napi(factory)]
    pub fn of_resources(values: Vec<String>) -> napi::Result<Self> {
        Self::open(0, |arena| {
            let roots = values.iter().map(|text| analyzer::as_sent(arena, parse(arena, text)?));
            let mut session = Core::of_resources(arena, roots.collect::<Result<_>>()?);
            session.keep_explanations();
            Ok((String::new(), session))
        })
    }

    fn with<T>(&mut self, work: impl for<'a> FnOnce(&mut Core<'a>) -> Result<T>) -> napi::Result<T> {
        guard(|| {
            let held = self.held.as_mut().ok_or_else(|| Error::new(Code::Internal, "the request is over"))?;
            held.with_dependent_mut(|_, session| work(session))
        })
    }

    /// Tells the garbage collector what the session holds, for one that nothing will close.
    #[napi]
    pub fn report_memory(&mut self, env: Env) -> napi::Result<()> {
        let held = self.held.as_ref().map_or(0, |held| held.borrow_owner().allocated_bytes());
        let held = i64::try_from(held).unwrap_or(i64::MAX);
        if held != self.reported {
            env.adjust_external_memory(held - self.reported)?;
            self.reported = held;
        }
        Ok(())
    }

    #[napi]
    pub fn close(&mut self, env: Env) -> napi::Result<()> {
        self.held = None;
        self.report_memory(env)
    }

    #[napi]
    pub fn take_resources(&mut self) -> String {
        std::mem::take(&mut self.resources)
    }

    #[napi]
    pub fn set_config(&mut self, config: String) -> napi::Result<()> {
        self.with(|session| parse(session.arena(), &config).map(|config| session.set_config(config)))
    }

    #[napi]
    pub fn part(&mut self, part: u32) -> napi::Result<String> {
        self.with(|session| session.write(part as usize))
    }

    #[napi]
    pub fn whole(&mut self, part: u32) -> napi::Result<String> {
        self.with(|session| Ok(host::write(session.arena(), session.get(part as usize)?)))
    }

    /// The secrets of a part, or else of all the roots, as a list.
    #[napi]
    pub fn secrets(&mut self, part: Option<u32>) -> napi::Result<String> {
        self.with(|session| {
            let secrets =
                part.map_or_else(|| session.root_secrets(), |part| session.secrets(part as usize))?;
            Ok(host::write(session.arena(), secrets))
        })
    }

    #[napi]
    pub fn add_decoy(&mut self, part: u32) -> napi::Result<u32> {
        self.with(|session| session.add_decoy(part as usize).map(index))
    }

    #[napi]
    pub fn mark(&mut self, part: u32, outcome: String) -> napi::Result<u32> {
        self.with(|session| session.mark(part as usize, &outcome, Mode::Copies).map(index))
    }

    #[napi]
    pub fn mark_derived(&mut self, part: u32, outcome: String, on_decoys: String) -> napi::Result<u32> {
        self.with(|session| session.mark(part as usize, &outcome, Mode::Derived(&on_decoys)).map(index))
    }

    #[napi]
    pub fn mark_strictly(&mut self, part: u32, outcome: String) -> napi::Result<u32> {
        self.with(|session| session.mark(part as usize, &outcome, Mode::Strict).map(index))
    }

    #[napi]
    pub fn mark_copies(&mut self, part: u32) -> napi::Result<Option<u32>> {
        self.with(|session| Ok(session.mark_copies(part as usize)?.map(index)))
    }

    #[napi]
    pub fn unmarked_copies(&mut self) -> napi::Result<String> {
        self.with(|session| Ok(analyzer::to_json(&session.unmarked_copies()?)))
    }

    #[napi]
    pub fn explanations(&mut self) -> napi::Result<String> {
        self.with(|session| Ok(analyzer::to_json(&session.explanations())))
    }

    #[napi]
    pub fn find_written(&mut self, outcome: String, text: String) -> napi::Result<Option<String>> {
        self.with(|session| session.find_written(&outcome, &text))
    }

    /// Seeks the secrets of this value too, from now on.
    #[napi]
    pub fn learn(&mut self, value: String) -> napi::Result<()> {
        self.with(|session| parse(session.arena(), &value).map(|value| session.finder().learn(value)))
    }

    #[napi]
    pub fn scrub(&mut self, text: String) -> napi::Result<String> {
        self.with(|session| Ok(session.finder().scrub(&text).into_owned()))
    }

    #[napi]
    pub fn scrub_message(&mut self, text: String) -> napi::Result<String> {
        self.with(|session| Ok(session.finder().scrub_message(&text)))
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
}

/// The value with a decoy for each secret.
#[napi]
pub fn decoy_of(value: String) -> napi::Result<String> {
    guard(|| {
        let arena = &Arena::new();
        Ok(host::write(arena, decoy::of(arena, input::from_host(arena, &value)?)))
    })
}

/// The messages without the secrets of these values, nor pieces of them.
#[napi]
pub fn scrub_messages(values: Vec<String>, messages: Vec<String>) -> napi::Result<Vec<String>> {
    guard(|| {
        let mut finder = Finder::new();
        for text in &values {
            finder.learn(input::from_host(&Arena::new(), text)?);
        }
        Ok(messages.iter().map(|message| finder.scrub_message(message)).collect())
    })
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
pub fn read_stack(request: &[u8]) -> napi::Result<String> {
    guard(|| analyzer::read_stack(request))
}
