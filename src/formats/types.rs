//! The types that a document uses, and their schemas.

use std::collections::BTreeMap;

use super::text;
use crate::codec::printable;
use crate::error::{Error, Result};
use crate::schema::{Dialect, Kind, Schema, Shape};
use crate::value::{Arena, Member, Value};

/// How many missing types a warning names.
const NAMED: usize = 50;

type Found<'a> = (&'a Schema, Shape<'a>);

pub struct Types<'a> {
    /// The first that has a type speaks for it.
    schemas: Vec<&'a Schema>,
    /// By name, kind and provider.
    used: BTreeMap<(&'a str, Kind, &'a str), Option<Found<'a>>>,
    fault: Option<Error>,
}

impl<'a> Types<'a> {
    pub fn new(schemas: Vec<&'a Schema>) -> Self {
        Self { schemas, used: BTreeMap::new(), fault: None }
    }

    /// A type whose schema is broken has no shape, and fails [`Self::check`].
    pub fn get(&mut self, kind: Kind, provider: &'a str, name: &'a str) -> Option<Shape<'a>> {
        let found = self.used.entry((name, kind, provider)).or_insert_with(|| {
            self.schemas.iter().find_map(|&schema| {
                let shape =
                    schema.find(Some(kind), Some(provider), name).map_err(|error| self.fault = Some(error));
                Some((schema, shape.ok()??))
            })
        });
        found.map(|found| found.1)
    }

    /// The type of a record with a `mode` and a `type`.
    pub fn of(&mut self, resource: Value<'a>, provider: &'a str) -> Option<Shape<'a>> {
        let kind = match text(resource, "mode") {
            "data" => Kind::Data,
            "ephemeral" => Kind::Ephemeral,
            _ => Kind::Resource,
        };
        self.get(kind, provider, text(resource, "type"))
    }

    /// The type of a resource in a plan or in shown state.
    pub fn of_resource(&mut self, resource: Value<'a>) -> Option<Shape<'a>> {
        self.of(resource, text(resource, "provider_name"))
    }

    pub fn check(&mut self) -> Result<()> {
        self.fault.take().map_or(Ok(()), Err)
    }

    /// Every attribute name that the schemas give these types.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.used.values().flatten().flat_map(|found| found.1.names())
    }

    /// `provider_schemas` for the types used, added to what the plan has. None if there are none.
    pub fn embed(&self, arena: &'a Arena, existing: Value<'a>) -> Result<Option<Value<'a>>> {
        let mut providers: BTreeMap<&str, BTreeMap<&str, BTreeMap<&str, Value>>> = BTreeMap::new();
        for (&(name, kind, provider), found) in &self.used {
            let Some((schema, _)) = found else { continue };
            let Some((home, definition)) = schema.definition(arena, kind, Some(provider), name)? else {
                continue;
            };
            let address = if provider.is_empty() { home } else { provider };
            let section = providers.entry(address).or_default().entry(kind.section()).or_default();
            match kind {
                Kind::Provider => section.extend(definition.members().iter().copied()),
                _ => drop(section.insert(name, definition)),
            }
        }
        let sections = |all: BTreeMap<_, _>| {
            Value::object(arena, all.into_iter().map(|(k, v)| (k, Value::object(arena, v))))
        };
        let found =
            Value::object(arena, providers.into_iter().map(|(address, all)| (address, sections(all))));
        Ok((!found.members().is_empty()).then(|| merge(arena, existing, found, 2)))
    }

    /// What to say of the types that no schema describes.
    pub fn warning(&self, mut scrub: impl FnMut(&'a str) -> &'a str) -> Option<String> {
        // What a provider built from its own values, or a Pulumi component, has no provider to describe it.
        let lacking = |key: &(&str, Kind, &str)| key.1 != Kind::Provider && !key.2.is_empty();
        let mut missing: Vec<_> =
            self.used.iter().filter(|(k, v)| v.is_none() && lacking(k)).map(|(k, _)| k.0).collect();
        missing.dedup();
        if missing.is_empty() {
            return None;
        }
        let Some(schema) = self.schemas.first() else {
            return Some("no schema was given, so secrets that only a schema marks may remain".to_owned());
        };
        let mut names: Vec<_> = missing.iter().take(NAMED).map(|name| printable::safe(scrub(name))).collect();
        if missing.len() > NAMED {
            names.push(format!("and {} more", missing.len() - NAMED).into());
        }
        let command = match schema.dialect() {
            Dialect::Terraform => "terraform providers schema -json",
            Dialect::Pulumi => "pulumi package get-schema",
        };
        let names = names.join(", ");
        Some(format!(
            "the schema lacks {names}, so secrets that only a schema marks may remain; see `{command}`"
        ))
    }
}

/// The members of both objects, this many levels down. Below that, the new one counts.
pub fn merge<'a>(arena: &'a Arena, old: Value<'a>, new: Value<'a>, levels: usize) -> Value<'a> {
    let mut members: BTreeMap<_, _> = old.members().iter().copied().collect();
    for &(key, value) in new.members() {
        let old = members.get(key).copied().filter(|_| levels > 0);
        members.insert(key, old.map_or(value, |old| merge(arena, old, value, levels - 1)));
    }
    Value::object(arena, members.into_iter().collect::<Vec<Member>>())
}
