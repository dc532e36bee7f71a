//! What a `Plan` does with its stored text.

use crate::codec::host;
use crate::error::Result;
use crate::formats::terraform::{self, mask};
use crate::formats::{self, Documents, Input, Options, Outcome, Storage};
use crate::path::Step;
use crate::secrets::Finder;
use crate::value::{Arena, Value, marks};

/// The plan with the schemas of its types in it. Its secrets stay in the clear.
pub fn store(bytes: &[u8], options: &Options) -> Result<Outcome<String>> {
    open(bytes, options, |documents| Ok(documents.all[0].write(documents.all[0].standalone())))
}

/// The schemas that a stored plan carries, as the text of a schema.
pub fn schemas(bytes: &[u8]) -> Result<String> {
    let text = |documents: &mut Documents| {
        let schemas = documents.all[0].root.at("provider_schemas");
        Ok(crate::codec::json::write(Value::object(documents.arena, [("provider_schemas", schemas)])))
    };
    open(bytes, &Options::default(), text).map(|outcome| outcome.result)
}

fn open<T>(
    bytes: &[u8],
    options: &Options,
    work: impl FnOnce(&mut Documents) -> Result<T>,
) -> Result<Outcome<T>> {
    let mut storage = Storage::default();
    let mut documents = Documents::open(&mut storage, &[Input::unnamed(bytes)], options)?;
    terraform::expect_plan(documents.only()?)?;
    let result = work(&mut documents)?;
    Ok(documents.outcome(result))
}

/// Each resource's change, as JavaScript gets it. Copies of the plan's secrets are marked too.
pub fn changes(bytes: &[u8], options: &Options) -> Result<String> {
    let list = |documents: &mut Documents| {
        let (plan, copies) = (&documents.all[0], documents.finder());
        let arena = plan.arena;
        let changes = plan.root.at("resource_changes").items().iter().map(|&resource| {
            let change = resource.at("change");
            let sides = mask::sides(arena, change, plan.types.of_resource(resource));
            let [before, after] = sides.map(|side| mark_copies(arena, copies, side));
            let paths = change.at("replace_paths").items().iter().map(|path| {
                let path = path.map(arena, |at, step| {
                    if at == Step::Index(0) { step } else { crate::secrets::redact(arena, copies, step) }
                });
                Value::string(arena, &terraform::pattern(path).to_string())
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
    open(bytes, options, list).map(|outcome| outcome.result)
}

/// What applying a change gave, with the planned value's marks in their places, and on the copies of its own
/// secrets and of the change's.
pub fn applied<'a>(arena: &'a Arena, change: Value<'a>, result: Value<'a>) -> Value<'a> {
    let result = marks::overlay(arena, result, change.at("after"));
    mark_copies(arena, &Finder::of([change, result]), result)
}

/// A resource's own attribute names are no copies, even of a password such as `password`.
fn mark_copies<'a>(arena: &'a Arena, copies: &Finder, resource: Value<'a>) -> Value<'a> {
    resource.map(arena, |_, attribute| copies.mark(arena, attribute))
}
