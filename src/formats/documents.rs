//! Documents that are read together, so that each one's secrets are sought in all.

use std::borrow::Cow;

use super::marker::Findings;
use super::placeholders::Placeholders;
use super::scrub::Scrubber;
use super::{Evidence, Format, Input, Leak, Marker, Options, Redactor, Types, detect, invalid, leaks};
use crate::codec::json::Writer;
use crate::codec::printable;
use crate::error::{Code, Error, Result};
use crate::model::Resource;
use crate::rules::config::Selector;
use crate::schema::Schema;
use crate::secrets::Copies;
use crate::value::{Arena, Value};

/// A result, with what its reader should be told about it.
#[derive(Debug, PartialEq, Eq)]
pub struct Outcome<T> {
    pub result: T,
    pub warnings: Vec<String>,
}

/// Owns what open documents borrow.
#[derive(Default)]
pub struct Storage {
    arena: Arena,
    /// The schemas that each document carries in itself.
    embedded: Vec<Option<Schema>>,
}

pub struct Document<'a> {
    pub arena: &'a Arena,
    /// The name of the file that it came from.
    pub name: &'a str,
    pub format: &'static dyn Format,
    /// As it was read.
    pub root: Value<'a>,
    /// The same values, with every secret marked. Copies are not.
    pub marked: Value<'a>,
    pub types: Types<'a>,
    pub warnings: Vec<String>,
    /// As `marked`, with what a later reader needs of the schema and the config.
    standalone: Value<'a>,
    /// Of the text that it came from, to size the output.
    length: usize,
}

impl<'a> Document<'a> {
    /// The resources that exist, or will once it is applied, with their real values and all their marks.
    pub fn resources(&self) -> Vec<Resource<'a>> {
        self.format.resources(self)
    }

    /// The document as it needs no schema or config to be read again. Its secrets are in the clear.
    pub fn standalone(&self) -> Value<'a> {
        self.standalone
    }

    /// A version of this document, spelled as the tool that makes it spells it, however the input was saved.
    pub fn write(&self, root: Value) -> String {
        let syntax = self.format.syntax();
        let out = String::with_capacity(self.length + self.length / 16);
        Writer { out, pretty: syntax.pretty, go_escapes: syntax.go_escapes, ..Writer::default() }.finish(root)
            + "\n"
    }

    fn mark(
        &self,
        evidence: Evidence,
        rules: &Selector<'a>,
        findings: &mut Findings<'a>,
    ) -> Outcome<Value<'a>> {
        let (arena, types) = (self.arena, &self.types);
        let mut marker =
            Marker { arena, types, evidence, rules, findings, warnings: Vec::new(), path: Vec::new() };
        Outcome { result: self.format.mark(&mut marker, self.root), warnings: marker.warnings }
    }
}

pub struct Documents<'a> {
    pub arena: &'a Arena,
    /// Those of the inputs, in order. The sources of further secrets are not among them.
    pub all: Vec<Document<'a>>,
    /// The config's rules, by resource.
    pub rules: Selector<'a>,
    /// What concerns no one document of [`Self::all`].
    pub warnings: Vec<String>,
    texts: Scrubber<'a>,
}

/// Why a file is read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Subject,
    Secrets,
}

impl<'a> Documents<'a> {
    /// Reads and marks every document of the inputs, and learns their secrets and those that the options name.
    pub fn open(storage: &'a mut Storage, inputs: &[Input<'a>], options: &Options<'a>) -> Result<Self> {
        let Storage { arena, embedded } = storage;
        let arena = &*arena;
        let subjects = inputs.iter().map(|input| (input, Purpose::Subject));
        let sources = options.secrets_from.iter().map(|input| (input, Purpose::Secrets));
        let mut found = Vec::new();
        for (input, purpose) in subjects.chain(sources) {
            let named = |error: Error| match purpose {
                Purpose::Subject if inputs.len() == 1 => error,
                _ => error.context(label(input.name, purpose)),
            };
            for read in read(arena, input.bytes, purpose).map_err(named)? {
                embedded.push(read.format.embedded_schema(arena, read.root).map_err(named)?);
                found.push((input.name, purpose, read));
            }
        }
        let count = found.iter().filter(|(_, purpose, _)| *purpose == Purpose::Subject).count();
        let fits = |format: &dyn Format| options.schema.filter(|schema| schema.dialect() == format.dialect());
        let described = if count == 0 { &found[..] } else { &found[..count] };
        if options.schema.is_some()
            && !described.is_empty()
            && described.iter().all(|one| fits(one.2.format).is_none())
        {
            let why = "a Pulumi schema goes with a stack export or a preview, and a Terraform schema with a plan or state";
            return Err(Error::new(Code::InvalidSchema, why));
        }

        let (rules, mut findings) = (Selector::new(options.config), Findings::new(arena));
        for secret in &options.secrets {
            findings.copies.learn(Value::from(secret.text).marked());
        }
        let mut all = Vec::new();
        for ((name, _, detect::Read { format, root, length }), embedded) in found.into_iter().zip(&*embedded)
        {
            let types = Types::new(fits(format).into_iter().chain(embedded).collect());
            let (marked, standalone, warnings) = (root, root, Vec::new());
            let mut document =
                Document { arena, name, format, root, marked, types, warnings, standalone, length };
            Outcome { result: document.marked, warnings: document.warnings } =
                document.mark(Evidence::All, &rules, &mut findings);
            findings.names.extend(document.types.names());
            all.push(document);
        }

        let mut texts = Scrubber::new(arena, findings.copies, findings.names.into_iter());
        for document in &mut all {
            let scrubbed =
                |error: Error| Error::new(error.code(), texts.word(arena.alloc_str(&error.to_string())));
            document.types.check().map_err(scrubbed)?;
            document.warnings.splice(..0, document.types.warning(|name| texts.word(name)));
        }
        let mut warnings = rules.warnings();
        for source in all.split_off(count) {
            let label = label(source.name, Purpose::Secrets);
            warnings.extend(source.warnings.iter().map(|warning| format!("{label}: {warning}")));
        }
        for document in &mut all {
            document.standalone = document.format.standalone(document)?;
        }
        Ok(Self { arena, all, rules, warnings, texts })
    }

    /// The document, for a job that takes exactly one.
    pub fn only(&self) -> Result<&Document<'a>> {
        match &self.all[..] {
            [document] => Ok(document),
            all => {
                Err(invalid(format!("the input holds {} documents in a row; give one at a time", all.len())))
            }
        }
    }

    /// The finder of copies of all the secrets.
    pub fn copies(&self) -> &Copies<'a> {
        &self.texts.copies
    }

    /// A document without any of the secrets or their copies, and with only the top-level members that are wanted.
    pub fn redacted(&mut self, index: usize, wanted: impl Fn(&str) -> bool) -> Value<'a> {
        self.redact(index, self.all[index].standalone.retain(self.arena, wanted))
    }

    /// The places in a document at which a secret stands under none of its own marks.
    pub fn leaks(&mut self, index: usize) -> Vec<Leak> {
        let redacted = self.redact(index, self.all[index].marked);
        let document = &self.all[index];
        let declared = document.mark(Evidence::Declared, &self.rules, &mut Findings::new(self.arena)).result;
        leaks::find(document, declared, redacted)
    }

    fn redact(&mut self, index: usize, marked: Value<'a>) -> Value<'a> {
        self.texts.placeholders = Placeholders::default();
        Redactor::new(self.arena, self.all[index].format, &mut self.texts).document(marked)
    }

    /// A result with all the warnings, each said once. Among several files, one that concerns a file names it.
    pub fn outcome<T>(&self, result: T) -> Outcome<T> {
        let several = self.all.iter().any(|document| document.name != self.all[0].name);
        let own = self.all.iter().flat_map(|document| {
            document.warnings.iter().map(move |warning| match several {
                true => format!("{}: {warning}", label(document.name, Purpose::Subject)),
                false => warning.clone(),
            })
        });
        let mut seen = foldhash::HashSet::default();
        let warnings =
            own.chain(self.warnings.iter().cloned()).filter(|warning| seen.insert(warning.clone()));
        Outcome { result, warnings: warnings.collect() }
    }
}

fn read<'a>(arena: &'a Arena, bytes: &'a [u8], purpose: Purpose) -> Result<Vec<detect::Read<'a>>> {
    let text = match detect::text(bytes)? {
        Cow::Borrowed(text) => text,
        Cow::Owned(text) => arena.alloc_str(&text),
    };
    let all = detect::read(arena, text)?;
    let refusal = all.iter().find_map(|one| one.format.refusal()).filter(|_| purpose == Purpose::Subject);
    refusal.map_or(Ok(all), Err)
}

/// What a message calls a file.
fn label(name: &str, purpose: Purpose) -> String {
    let name = if name == "-" { "standard input".into() } else { printable::safe(name) };
    match purpose {
        Purpose::Subject => name.into_owned(),
        Purpose::Secrets => format!("the secrets from {name}"),
    }
}
