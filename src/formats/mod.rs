//! Plans, state and stack exports: finding their secrets, and taking them out.
//!
//! A document is a plain JSON tree. [`secrets`] marks what is secret in it and learns those texts, and
//! [`redact`] rebuilds it without them or their copies, guided by the [`layout`] of its kind.

pub mod build;
mod config;
mod detect;
mod layout;
mod leaks;
pub mod mask;
mod placeholders;
mod redact;
mod scrub;
mod secrets;
mod stack;
mod state;
mod types;

pub use state::pattern;
pub use types::{Types, merge};

use crate::codec::json::{self, Writer};
use crate::error::{Code, Error, Result};
use crate::schema::{Dialect, Schema};
use crate::secrets::Copies;
use crate::value::{Arena, Value};
use redact::Redactor;
use scrub::Scrubber;
use secrets::{Evidence, Secrets};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plan,
    /// A state file, as `state pull` prints it.
    State,
    /// State as `show -json` prints it.
    ShownState,
    /// A Pulumi stack export.
    Stack,
}

/// A result, with what its reader should be told about it.
pub struct Outcome<T> {
    pub result: T,
    pub warnings: Vec<String>,
}

pub struct Document<'a> {
    pub arena: &'a Arena,
    pub kind: Kind,
    pub root: Value<'a>,
    pub types: Types<'a>,
    warnings: Vec<String>,
    /// Of the text that it came from, to size the output.
    length: usize,
}

/// The document without its secrets and their copies.
pub fn redact(bytes: &[u8], schema: Option<&Schema>) -> Result<Outcome<String>> {
    open(bytes, schema, |document| document.redact(|_| true).map(|()| document.write()))
}

/// The paths at which a secret stands under none of the document's own marks.
pub fn leaks(bytes: &[u8], schema: Option<&Schema>) -> Result<Outcome<Vec<String>>> {
    open(bytes, schema, |document| {
        let declared = Secrets::new(document, Evidence::Declared).mark();
        let (marked, texts) = document.survey()?;
        Ok(leaks::find(
            declared,
            marked,
            Redactor::new(document.arena, document.kind, texts).document(marked),
        ))
    })
}

/// The document with the schema's marks added to its own. Its secrets stay in the clear.
pub fn mark(bytes: &[u8], schema: &Schema) -> Result<Outcome<String>> {
    open(bytes, Some(schema), |document| {
        document.survey()?;
        let (arena, root, types) = (document.arena, document.root, &mut document.types);
        document.root = match document.kind {
            Kind::State => state::complete(arena, types, root),
            Kind::Plan | Kind::ShownState => mask::complete(arena, types, root),
            Kind::Stack => {
                return Err(invalid("this is a Pulumi stack export; only a plan or state can be marked"));
            }
        };
        Ok(document.write())
    })
}

/// Reads a document, and lends it to some work.
pub fn open<T>(
    bytes: &[u8],
    schema: Option<&Schema>,
    work: impl for<'a> FnOnce(&mut Document<'a>) -> Result<T>,
) -> Result<Outcome<T>> {
    let text = detect::text(bytes)?;
    let arena = &Arena::new();
    let (kind, root) = detect::read(arena, &text)?;
    if schema.is_some_and(|schema| (schema.dialect() == Dialect::Pulumi) != (kind == Kind::Stack)) {
        let why = "a Pulumi schema goes with a stack export, and a Terraform schema with a plan or state";
        return Err(Error::new(Code::InvalidSchema, why));
    }
    let embedded =
        root.get("provider_schemas").map(|_| Schema::from_terraform(schemas_in(arena, root).as_bytes()));
    let embedded = embedded.transpose()?;
    let types = Types::new(schema.into_iter().chain(&embedded).collect());
    let mut document = Document { arena, kind, root, types, warnings: Vec::new(), length: text.len() };
    Ok(Outcome { result: work(&mut document)?, warnings: document.warnings })
}

/// The schemas that a stored plan carries, as the text of a schema.
pub fn schemas_in<'a>(arena: &'a Arena, plan: Value<'a>) -> String {
    json::write(Value::object(arena, [("provider_schemas", plan.at("provider_schemas"))]))
}

impl<'a> Document<'a> {
    /// Finds the secrets and the types. A plan takes in the schemas of its types, so that it stands alone.
    /// Gives the tree with every secret marked, and what takes them out.
    fn survey(&mut self) -> Result<(Value<'a>, Scrubber<'a>)> {
        let mut secrets = Secrets::new(self, Evidence::All);
        let mut marked = secrets.mark();
        let Secrets { copies, names, sealed, .. } = secrets;
        let mut texts = Scrubber::new(self.arena, copies, names.into_iter().chain(self.types.names()));
        self.types.check().map_err(|error| {
            Error::new(error.code(), texts.word(self.arena.alloc_str(&error.to_string())))
        })?;
        if self.kind == Kind::Plan
            && let Some(schemas) = self.types.embed(self.arena, self.root.at("provider_schemas"))?
        {
            self.root = self.root.with(self.arena, "provider_schemas", schemas);
            marked = marked.with(self.arena, "provider_schemas", schemas);
        }
        self.warnings = self.types.warning(|name| texts.word(name)).into_iter().collect();
        if sealed {
            let why = "copies of encrypted secrets cannot be found; export the stack with --show-secrets";
            self.warnings.push(why.to_owned());
        }
        Ok((marked, texts))
    }

    /// Checks the document against its schemas, and makes a plan stand alone.
    pub fn store(&mut self) -> Result<()> {
        self.survey().map(drop)
    }

    /// The finder of copies of all the document's secrets.
    pub fn copies(&mut self) -> Result<Copies<'a>> {
        self.survey().map(|(_, texts)| texts.copies)
    }

    /// Takes the secrets out, and drops the sections that are not wanted once their secrets are learnt.
    pub fn redact(&mut self, wanted: impl Fn(&str) -> bool) -> Result<()> {
        let (marked, texts) = self.survey()?;
        let marked = marked.retain(self.arena, wanted);
        self.root = Redactor::new(self.arena, self.kind, texts).document(marked);
        Ok(())
    }

    /// Spelled as the tool that makes this kind spells it, however the input was saved.
    pub fn write(&self) -> String {
        let pretty = matches!(self.kind, Kind::State | Kind::Stack);
        let out = String::with_capacity(self.length + self.length / 16);
        Writer { out, pretty, go_escapes: self.kind != Kind::Stack, ..Writer::default() }.finish(self.root)
            + "\n"
    }
}

pub fn invalid(why: impl Into<String>) -> Error {
    Error::new(Code::InvalidDocument, why)
}

/// The object with one member rebuilt. Unlike [`Value::update`], it allocates only if that member changes.
fn edit<'a>(
    arena: &'a Arena,
    object: Value<'a>,
    key: &'a str,
    rebuild: impl FnOnce(Value<'a>) -> Value<'a>,
) -> Value<'a> {
    let Some(old) = object.get(key) else { return object };
    let new = rebuild(old);
    if new.is(old) { object } else { object.with(arena, key, new) }
}

/// The object with each child of one member rebuilt.
fn edit_each<'a>(
    arena: &'a Arena,
    object: Value<'a>,
    key: &'a str,
    mut rebuild: impl FnMut(Value<'a>) -> Value<'a>,
) -> Value<'a> {
    edit(arena, object, key, |all| all.map(arena, |_, one| rebuild(one)))
}

/// A member that is a string, or else the empty string.
pub fn text<'a>(object: Value<'a>, key: &str) -> &'a str {
    object.at(key).as_str().unwrap_or_default()
}

pub fn open_plan<T>(
    bytes: &[u8],
    schema: Option<&Schema>,
    work: impl for<'a> FnOnce(&mut Document<'a>) -> Result<T>,
) -> Result<Outcome<T>> {
    open(bytes, schema, |plan| {
        let what = match plan.kind {
            Kind::Plan => return work(plan),
            Kind::Stack => "a Pulumi stack export",
            Kind::State | Kind::ShownState => "state",
        };
        Err(invalid(format!(
            "this is {what}, not a plan; name the saved plan, as in `terraform show -json tfplan`"
        )))
    })
}
