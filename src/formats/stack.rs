//! Pulumi stack exports, whose secrets stand in envelopes.

use super::config::credentials;
use super::secrets::{Evidence, Secrets};
use super::{edit, edit_each, text};
use crate::codec::json;
use crate::codec::wire;
use crate::path::Step;
use crate::schema::Kind;
use crate::value::marks::overlay;
use crate::value::{Arena, Value};

impl<'a> Secrets<'_, 'a> {
    pub fn stack(&mut self, export: Value<'a>) -> Value<'a> {
        let arena = self.arena;
        let export = self.envelopes(export, 0);
        if self.evidence == Evidence::Declared {
            return export;
        }
        let mut deployment = |deployment| {
            let deployment = edit_each(arena, deployment, "resources", |resource| self.resource(resource));
            edit_each(arena, deployment, "pending_operations", |pending| {
                edit(arena, pending, "resource", |resource| self.resource(resource))
            })
        };
        let export = edit(arena, export, "deployment", &mut deployment);
        edit(arena, export, "checkpoint", |checkpoint| edit(arena, checkpoint, "latest", deployment))
    }

    /// Marks and learns each secret envelope, wherever it stands.
    fn envelopes(&mut self, value: Value<'a>, depth: usize) -> Value<'a> {
        if !wire::hides(value.members()) {
            return value.map(self.arena, |_, child| self.envelopes(child, depth + 1));
        }
        self.sealed |= value.get("ciphertext").is_some();
        let plain = value
            .at("plaintext")
            .as_str()
            .map(|text| json::read_nested(self.arena, text, depth + 1).unwrap_or(text.into()));
        if let Some(content) = plain.or(value.get("value")) {
            let content = self.envelopes(content, depth + 1);
            if !wire::hides(content.members()) {
                self.learn(without_envelopes(self.arena, content).marked());
            }
        }
        value.marked()
    }

    fn resource(&mut self, resource: Value<'a>) -> Value<'a> {
        let arena = self.arena;
        let name = text(resource, "type");
        let is_provider = name.starts_with("pulumi:providers:");
        let provider = if name.starts_with("pulumi-") { "" } else { text(resource, "provider") };
        let shape = self.types.get(if is_provider { Kind::Provider } else { Kind::Resource }, provider, name);
        let also = resource.at("additionalSecretOutputs").items().iter().filter_map(|name| name.as_str());
        let also: foldhash::HashSet<_> = also.collect();
        let [inputs, outputs] = ["inputs", "outputs"].map(|side| {
            // The envelopes are learnt already, and their own fields are no secrets.
            let mut plain = without_envelopes(self.arena, resource.at(side));
            if is_provider {
                plain = credentials(arena, plain, false);
            }
            if side == "outputs" {
                plain = plain.map(arena, |step, value| {
                    value.marked_if(matches!(step, Step::Key(key) if also.contains(key)))
                });
            }
            overlay(arena, resource.at(side), self.attributes(resource, plain, shape))
        });
        // The engine keeps an output secret if the input of that name is.
        let resource = edit(arena, resource, "outputs", |_| overlay(arena, outputs, inputs));
        edit(arena, resource, "inputs", |_| inputs)
    }
}

/// The value with null for each secret envelope.
fn without_envelopes<'a>(arena: &'a Arena, value: Value<'a>) -> Value<'a> {
    if wire::hides(value.members()) {
        Value::NULL
    } else {
        value.map(arena, |_, child| without_envelopes(arena, child))
    }
}
