//! Putting the marks back on what a policy returned.
//!
//! A policy works on plain values. [`edit`] reads its result, in which all that it left alone is a reference
//! to the original, and [`settle`] decides each mark. A [`Session`] holds the originals meanwhile.

pub mod analyzer;
mod edit;
mod follow;
mod reads;
mod settle;

use crate::codec::{host, json};
use crate::error::{Code, Error, Result};
use crate::secrets::Copies;
use crate::value::{Arena, Value};

/// The values of one request, decoded once for all of its policies.
pub struct Session<'a> {
    arena: &'a Arena,
    /// All that JavaScript can ask for by index: the roots, then their large containers and each result.
    parts: Vec<Value<'a>>,
    roots: usize,
    /// Built on first need: most requests change nothing and report nothing.
    copies: Option<Copies<'a>>,
}

#[derive(Clone, Copy, Default)]
pub struct Mode {
    /// Whatever changed after a secret was read is secret.
    pub strict: bool,
    /// The result must be a resource's properties: an object, with no mark on itself.
    pub properties: bool,
}

impl<'a> Session<'a> {
    pub fn new(arena: &'a Arena, roots: Vec<Value<'a>>) -> Self {
        Self { arena, roots: roots.len(), parts: roots, copies: None }
    }

    pub fn arena(&self) -> &'a Arena {
        self.arena
    }

    pub fn get(&self, part: usize) -> Result<Value<'a>> {
        self.parts.get(part).copied().ok_or_else(edit::broken)
    }

    /// A part as JSON text, with its large containers as further parts.
    pub fn write(&mut self, part: usize) -> Result<String> {
        Ok(host::write_part(self.arena, self.get(part)?, &mut self.parts))
    }

    /// The secrets of the roots and of every result so far.
    pub fn copies(&mut self) -> &mut Copies<'a> {
        self.copies.get_or_insert_with(|| {
            let mut copies = Copies::new(self.arena);
            self.parts[..self.roots].iter().for_each(|root| copies.learn_with_parts(*root));
            copies
        })
    }

    /// Marks what a policy made of a part, and keeps it as a new part.
    pub fn settle(&mut self, part: usize, outcome: &str, mode: Mode) -> Result<usize> {
        let (arena, before) = (self.arena, self.get(part)?);
        let outcome = json::read_trusted(arena, arena.alloc_str(outcome))?;
        let edit = edit::read(arena, &self.parts, outcome);
        let copies = self.copies();
        let after = edit.and_then(|edit| {
            if mode.properties && !edit.result.value.is_object() {
                let why = format!("the properties must be an object, not {}", edit.result.value.kind());
                return Err(Error::new(Code::InvalidValue, why));
            }
            settle::settle(arena, copies, &edit, before, mode)
        });
        let after = after.map_err(|error| {
            copies.learn(crate::codec::wire::mark_roughly(arena, outcome));
            copies.scrub_error(error)
        })?;
        self.parts.push(after);
        Ok(self.parts.len() - 1)
    }
}
