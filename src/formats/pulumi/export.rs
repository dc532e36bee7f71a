//! Stack exports, whose secrets stand in envelopes.

use super::layout;
use crate::codec::json;
use crate::codec::wire::{self, SIGNATURE};
use crate::error::Result;
use crate::formats::placeholders::Place;
use crate::formats::redact::Secrecy;
use crate::formats::terraform::credentials;
use crate::formats::{Document, Evidence, Format, Marker, Redactor, Syntax, edit, invalid, text, too_new};
use crate::model::Resource;
use crate::path::Step;
use crate::schema::{Dialect, Kind};
use crate::value::marks::overlay;
use crate::value::{Arena, Value};

pub struct Export;

impl Format for Export {
    fn description(&self) -> &'static str {
        "a Pulumi stack export"
    }

    fn dialect(&self) -> Dialect {
        Dialect::Pulumi
    }

    fn syntax(&self) -> &'static Syntax {
        &layout::EXPORT_SYNTAX
    }

    fn recognize(&self, root: Value) -> Result<bool> {
        if root.get("deployment").or(root.get("checkpoint")).is_none() {
            return Ok(false);
        }
        match root.at("version").as_index() {
            Some(5..) => Err(too_new("stack export")),
            Some(3..) => Ok(true),
            _ => Err(invalid(
                "this stack export is too old or has no version; save it again with `pulumi stack export`",
            )),
        }
    }

    fn mark<'a>(&self, marker: &mut Marker<'_, 'a>, root: Value<'a>) -> Value<'a> {
        let export = mark_envelopes(marker, root, 0);
        if marker.evidence == Evidence::Declared {
            return export;
        }
        let deployment = |marker: &mut Marker<'_, 'a>, deployment| {
            let deployment = marker.each(deployment, "resources", mark_resource);
            marker.each(deployment, "pending_operations", |marker, pending| {
                marker.member(pending, "resource", mark_resource)
            })
        };
        let export = marker.member(export, "deployment", deployment);
        marker.member(export, "checkpoint", |marker, checkpoint| {
            marker.member(checkpoint, "latest", deployment)
        })
    }

    fn resources<'a>(&self, document: &Document<'a>) -> Vec<Resource<'a>> {
        let root = document.marked;
        let deployment = root.get("deployment").unwrap_or_else(|| root.at("checkpoint").at("latest"));
        let resource =
            |&record| Resource::new(text(record, "urn"), text(record, "type"), record.at("inputs"));
        deployment.at("resources").items().iter().map(resource).collect()
    }

    fn redact_wrapper<'a>(
        &self,
        redactor: &mut Redactor<'_, 'a>,
        object: Value<'a>,
        place: Place,
        secrecy: Secrecy,
    ) -> Option<Value<'a>> {
        object.get(SIGNATURE).map(|_| redact_envelope(redactor, object, place, secrecy))
    }
}

/// Marks and learns each secret envelope, wherever it stands.
fn mark_envelopes<'a>(marker: &mut Marker<'_, 'a>, value: Value<'a>, depth: usize) -> Value<'a> {
    if !wire::hides(value.members()) {
        return marker.children(value, |marker, _, child| mark_envelopes(marker, child, depth + 1));
    }
    if value.get("ciphertext").is_some() {
        marker.warn("copies of encrypted secrets cannot be found; export the stack with --show-secrets");
    }
    let plain = value
        .at("plaintext")
        .as_str()
        .map(|text| json::read_nested(marker.arena, text, depth + 1).unwrap_or(text.into()));
    if let Some(content) = plain.or(value.get("value")) {
        let content = mark_envelopes(marker, content, depth + 1);
        if !wire::hides(content.members()) {
            marker.learn(without_envelopes(marker.arena, content).marked());
        }
    }
    value.marked()
}

fn mark_resource<'a>(marker: &mut Marker<'_, 'a>, record: Value<'a>) -> Value<'a> {
    let arena = marker.arena;
    let name = text(record, "type");
    let is_provider = name.starts_with("pulumi:providers:");
    let provider = if name.starts_with("pulumi-") { "" } else { text(record, "provider") };
    let shape = marker.types.get(if is_provider { Kind::Provider } else { Kind::Resource }, provider, name);
    let also = record.at("additionalSecretOutputs").items().iter().filter_map(|name| name.as_str());
    let also: foldhash::HashSet<_> = also.collect();
    let [inputs, outputs] = ["inputs", "outputs"].map(|side| {
        // The envelopes are learnt already, and their own fields are no secrets.
        let mut plain = without_envelopes(arena, record.at(side));
        if is_provider {
            plain = credentials(arena, plain);
        }
        if side == "outputs" {
            plain = plain.map(arena, |step, value| {
                value.marked_if(matches!(step, Step::Key(key) if also.contains(key)))
            });
        }
        let resource = Resource { shape, ..Resource::new(text(record, "urn"), name, plain) };
        overlay(arena, record.at(side), marker.below(Step::Key(side), |marker| marker.resource(&resource)))
    });
    // The engine keeps an output secret if the input of that name is.
    let record = edit(arena, record, "outputs", |_| overlay(arena, outputs, inputs));
    edit(arena, record, "inputs", |_| inputs)
}

/// Keeps an envelope one that the engine can read.
fn redact_envelope<'a>(
    redactor: &mut Redactor<'_, 'a>,
    envelope: Value<'a>,
    place: Place,
    secrecy: Secrecy,
) -> Value<'a> {
    let hides = wire::hides(envelope.members());
    let is_signature =
        |text: &str| text.len() == SIGNATURE.len() && text.bytes().all(|b| b.is_ascii_hexdigit());
    let signed = is_signature(text(envelope, SIGNATURE));
    redactor.members(envelope, |this, key, field| match (key, field.as_str()) {
        (SIGNATURE | "ciphertext", Some(_)) if signed => (key, field.data.into()),
        ("secret", None) if field.is_true() => (key, field.data.into()),
        ("plaintext", Some(text)) if hides => {
            let content =
                json::read_nested(this.arena, text, crate::limits::DEPTH - 32).unwrap_or(text.into());
            let content =
                if content.any(&|inner| inner.get("plaintext").is_some()) { text.into() } else { content };
            (key, Value::string(this.arena, &json::write(this.data(content, place, Secrecy::Secret))))
        }
        _ => this.unlisted(key, field, place, if hides { Secrecy::Secret } else { secrecy }),
    })
}

/// The value with null for each secret envelope.
fn without_envelopes<'a>(arena: &'a Arena, value: Value<'a>) -> Value<'a> {
    if wire::hides(value.members()) {
        Value::NULL
    } else {
        value.map(arena, |_, child| without_envelopes(arena, child))
    }
}
