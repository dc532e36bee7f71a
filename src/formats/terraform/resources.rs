//! The records of resources and outputs that plans and shown state share.

use super::{mask, schemas};
use crate::formats::{Marker, Types, text};
use crate::model::Resource;
use crate::value::Value;

/// The resource that a record is about, with these values.
pub fn resource<'a>(types: &Types<'a>, record: Value<'a>, values: Value<'a>) -> Resource<'a> {
    Resource {
        name: text(record, "name"),
        kind: schemas::kind_of(record),
        provider: text(record, "provider_name"),
        parent: text(record, "module_address"),
        shape: types.of_resource(record),
        ..Resource::new(text(record, "address"), text(record, "type"), values)
    }
}

/// The strings in a list.
pub fn strings(list: Value<'_>) -> Vec<&str> {
    list.items().iter().filter_map(|item| item.as_str()).collect()
}

/// Marks the `value` of an output or a variable, if the record says that it is `sensitive`.
pub fn mark_flagged<'a>(marker: &mut Marker<'_, 'a>, name: &'a str, record: Value<'a>) -> Value<'a> {
    let secret = record.at("sensitive").any(&mask::is_set);
    marker.member(record, "value", |marker, value| marker.learn_named(name, value.marked_if(secret)))
}

/// Marks each resource in a tree of modules.
pub fn mark_modules<'m, 'a>(
    marker: &mut Marker<'m, 'a>,
    mut module: Value<'a>,
    mark: &mut dyn FnMut(&mut Marker<'m, 'a>, Value<'a>) -> Value<'a>,
) -> Value<'a> {
    module = marker.member(module, "root_module", |marker, root| mark_modules(marker, root, mark));
    module = marker.each(module, "resources", &mut *mark);
    marker.each(module, "child_modules", |marker, child| mark_modules(marker, child, mark))
}

/// The resources in a marked tree of modules, but for deposed objects.
pub fn in_modules<'a>(types: &Types<'a>, values: Value<'a>) -> Vec<Resource<'a>> {
    let (mut all, mut pending) = (Vec::new(), vec![values.at("root_module")]);
    while let Some(module) = pending.pop() {
        let current =
            module.at("resources").items().iter().filter(|record| record.get("deposed_key").is_none());
        all.extend(current.map(|&record| Resource {
            parent: text(module, "address"),
            dependencies: strings(record.at("depends_on")),
            ..resource(types, record, record.at("values"))
        }));
        pending.extend(module.at("child_modules").items().iter().rev());
    }
    all
}

/// `module.a["x"].module.b[0]` as `module.a.module.b`.
pub fn without_keys(address: &str) -> String {
    let (mut bracketed, mut quoted, mut escaped) = (false, false, false);
    let outside = |&c: &char| {
        let was = bracketed;
        match c {
            _ if std::mem::take(&mut escaped) => {}
            '\\' => escaped = true,
            '"' => quoted = !quoted,
            '[' | ']' if !quoted => bracketed = c == '[',
            _ => {}
        }
        !was && !bracketed
    };
    address.chars().filter(outside).collect()
}
