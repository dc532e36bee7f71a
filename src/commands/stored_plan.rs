//! What a `Plan` does with its stored text.

use crate::codec::host;
use crate::error::Result;
use crate::formats::{self, Document, Outcome, mask, open_plan as open};
use crate::path::Step;
use crate::schema::Schema;
use crate::secrets::Copies;
use crate::value::{Arena, Value, marks};

/// The plan with the schemas of its types in it. Its secrets stay in the clear.
pub fn store(bytes: &[u8], schema: Option<&Schema>) -> Result<Outcome<String>> {
    open(bytes, schema, |plan| plan.store().map(|()| plan.write()))
}

/// Each resource's change, as JavaScript gets it. Copies of the plan's secrets are marked too.
pub fn changes(bytes: &[u8]) -> Result<String> {
    let list = |plan: &mut Document| {
        let copies = plan.copies()?;
        let arena = plan.arena;
        let changes = plan.root.at("resource_changes").items().iter().map(|&resource| {
            let change = resource.at("change");
            let sides = mask::sides(arena, change, plan.types.of_resource(resource));
            let [before, after] = sides.map(|side| mark_copies(arena, &copies, side));
            let paths = change.at("replace_paths").items().iter().map(|path| {
                let path = path.map(arena, |at, step| {
                    if at == Step::Index(0) { step } else { crate::secrets::redact(arena, &copies, step) }
                });
                Value::string(arena, &formats::pattern(path).to_string())
            });
            let (paths, address) = (Value::list(arena, paths), formats::text(resource, "address"));
            let members = [
                ("address", Some(address.into())),
                ("type", Some(formats::text(resource, "type").into())),
                ("deposed", resource.get("deposed")),
                ("actions", Some(Value::list(arena, change.at("actions").items().iter().copied()))),
                ("before", Some(before)),
                ("after", Some(after)),
                ("replacePaths", Some(paths)),
            ];
            Value::object(arena, members.into_iter().filter_map(|(key, value)| Some((key, value?))))
        });
        Ok(host::write(arena, Value::list(arena, changes)))
    };
    open(bytes, None, list).map(|outcome| outcome.result)
}

/// What applying a change gave, with the planned value's marks in their places, and on the copies of its own
/// secrets and of the change's.
pub fn applied<'a>(arena: &'a Arena, change: Value<'a>, result: Value<'a>) -> Value<'a> {
    let result = marks::overlay(arena, result, change.at("after"));
    mark_copies(arena, &Copies::of(arena, [change, result]), result)
}

/// A resource's own attribute names are no copies, even of a password such as `password`.
fn mark_copies<'a>(arena: &'a Arena, copies: &Copies<'a>, resource: Value<'a>) -> Value<'a> {
    resource.map(arena, |_, attribute| copies.mark(attribute))
}
