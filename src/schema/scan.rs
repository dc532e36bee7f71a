//! Steps through the outer objects of a schema's text without building them.

use std::ops::Range;

use jiter::{Jiter, JiterError, Peek};

use super::invalid;
use crate::codec::json;
use crate::error::{Error, Result};
use crate::value::Arena;

pub struct Scanner<'t> {
    text: &'t str,
    tokens: Jiter<'t>,
    /// How to get a right file, for the end of each error.
    advice: &'static str,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str, advice: &'static str) -> Self {
        Self { text, tokens: Jiter::new(text.as_bytes()), advice }
    }

    /// Calls back with each key of the object ahead. The callback must step over the key's value.
    pub fn members(&mut self, mut each: impl FnMut(&mut Self, &str) -> Result<()>) -> Result<()> {
        match self.tokens.peek().map_err(|error| self.broken(&error))? {
            Peek::Object => {}
            Peek::Null => return self.skip().map(drop),
            _ => return self.skip().and_then(|_| Err(self.refuse("the schema is laid out wrongly"))),
        }
        let mut next = self.tokens.known_object().map(|key| key.map(str::to_owned));
        while let Some(key) = next.map_err(|error| self.broken(&error))? {
            each(self, &key)?;
            next = self.tokens.next_key().map(|key| key.map(str::to_owned));
        }
        Ok(())
    }

    /// Steps over the value ahead, and says where it stands.
    pub fn skip(&mut self) -> Result<Range<usize>> {
        let start = self.tokens.current_index();
        self.tokens.next_skip().map_err(|error| self.broken(&error))?;
        Ok(start..self.tokens.current_index())
    }

    /// Steps over the value ahead, and gives it if it is a string.
    pub fn string(&mut self) -> Result<Option<String>> {
        Ok(serde_json::from_str(&self.text[self.skip()?]).ok())
    }

    pub fn finish(&mut self) -> Result<()> {
        self.tokens.finish().map_err(|error| self.broken(&error))
    }

    pub fn refuse(&self, why: &str) -> Error {
        invalid(format!("{why}; {}", self.advice))
    }

    /// The full reader words syntax errors without quoting the text. What it accepts is too deep to skip.
    fn broken(&self, _: &JiterError) -> Error {
        let why = match json::read(&Arena::new(), self.text) {
            _ if self.text.trim().is_empty() => "it is empty".to_owned(),
            Err(error) => error.to_string(),
            Ok(_) => "it is nested too deeply".to_owned(),
        };
        self.refuse(&format!("cannot read the schema: {why}"))
    }
}
