//! XML as data. An element with nothing but text is a string. Any other is an object of its attributes
//! (`@name`), its children by name (a list where a name repeats), its text (`#text`) and their order.
//!
//! A document with a DTD does not decode, so no entity of its own is ever expanded.

use std::collections::BTreeMap;

use foldhash::HashSet;
use roxmltree::{Document, Node};

use crate::limits;
use crate::value::{Arena, Member, Value};

pub(in crate::rules) const ATTRIBUTE: char = '@';
/// The member that lists an element's children in order, where they have several names.
pub(in crate::rules) const ORDER: &str = "#order";
const TEXT: &str = "#text";

/// The parser recurses, and compares each attribute and namespace of an element with each other one.
const LEVELS: usize = 100;
const ATTRIBUTES: usize = 500;
const NAMESPACES: usize = 500;

pub(super) fn decode<'a>(arena: &'a Arena, text: &'a str, depth: usize) -> Option<Value<'a>> {
    // An element takes a level, and a list of them another.
    limits::check_depth(depth + 2 * levels(text)? + 2).ok()?;
    let document = Document::parse(text).ok()?;
    Some(Value::object(arena, children(arena, document.root())))
}

/// How deep the elements nest, or none if the text is past one of the limits above.
fn levels(text: &str) -> Option<usize> {
    let (mut rest, mut open, mut most) = (text, 0_usize, 0);
    limits::check_values(text.matches('<').count()).ok()?;
    while let Some((_, tag)) = rest.split_once('<') {
        let skipped = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")];
        if let Some((inside, end)) = skipped.iter().find_map(|it| Some((tag.strip_prefix(it.0)?, it.1))) {
            rest = inside.split_once(end)?.1;
            continue;
        }
        rest = tag;
        let mut attributes = 0;
        let end = loop {
            let (before, from) = rest.split_at(rest.find(['>', '"', '\''])?);
            let (found, after) = from.split_at(1);
            rest = if found == ">" { after } else { after.split_once(found)?.1 };
            attributes += 1;
            if found == ">" {
                break before;
            }
        };
        open = if tag.starts_with('/') { open.checked_sub(1)? } else { open + 1 };
        most = most.max(open);
        open = open.checked_sub(usize::from(end.ends_with('/')))?;
        if most > LEVELS || attributes > ATTRIBUTES {
            return None;
        }
    }
    let prefixes: HashSet<_> = text.split("xmlns:").skip(1).filter_map(|it| it.split('=').next()).collect();
    (prefixes.len() <= NAMESPACES).then_some(most)
}

fn element<'a>(arena: &'a Arena, node: Node) -> Value<'a> {
    let member = |name: String, text: &str| (&*arena.alloc_str(&name), Value::string(arena, text));
    let mut members: Vec<_> = (node.attributes())
        .map(|it| member(format!("{ATTRIBUTE}{}", qualified(it.namespace(), it.name())), it.value()))
        .collect();
    let parent = node.parent_element();
    let namespace = node.tag_name().namespace();
    if namespace != parent.and_then(|parent| parent.tag_name().namespace()) {
        members.push(member(format!("{ATTRIBUTE}xmlns"), namespace.unwrap_or_default()));
    }
    // A value may name a prefix, as `xsi:type` does, so what each is bound to counts.
    let mut inherited = parent.into_iter().flat_map(|parent| parent.namespaces());
    if !node.namespaces().eq(&mut inherited) {
        for (prefix, uri) in node.namespaces().filter_map(|it| Some((it.name()?, it.uri()))) {
            if parent.and_then(|parent| parent.lookup_namespace_uri(Some(prefix))) != Some(uri) {
                members.push(member(format!("{ATTRIBUTE}xmlns:{prefix}"), uri));
            }
        }
    }
    members.extend(children(arena, node));
    match members[..] {
        [] => "".into(),
        [(TEXT, text)] => text,
        _ => Value::object(arena, members),
    }
}

fn qualified(namespace: Option<&str>, name: &str) -> String {
    namespace.map_or_else(|| name.to_owned(), |namespace| format!("{{{namespace}}}{name}"))
}

fn children<'a>(arena: &'a Arena, node: Node) -> Vec<Member<'a>> {
    let mut content: Vec<Member> = Vec::new();
    let mut text = String::new();
    let end_text = |text: &mut String, content: &mut Vec<Member<'a>>| {
        content.extend((!text.is_empty()).then(|| (TEXT, Value::string(arena, text))));
        text.clear();
    };
    for child in node.children() {
        if child.is_text() {
            text.push_str(child.text().unwrap_or_default());
        } else if let Some(instruction) = child.pi() {
            end_text(&mut text, &mut content);
            let name = arena.alloc_str(&format!("?{}", instruction.target));
            content.push((name, Value::string(arena, instruction.value.unwrap_or_default())));
        } else if child.is_element() {
            end_text(&mut text, &mut content);
            content.push((arena.alloc_str(child.tag_name().name()), element(arena, child)));
        }
    }
    end_text(&mut text, &mut content);

    // White space is layout where there is no other text, unless it is all that a one-line element holds.
    let texts = || content.iter().filter(|member| member.0 == TEXT).filter_map(|member| member.1.as_str());
    let is_layout = texts().all(|text| text.trim_ascii().is_empty())
        && (content.len() > 1 || texts().any(|text| text.contains('\n')));
    if is_layout {
        content.retain(|member| member.0 != TEXT);
    }
    by_name(arena, &content)
}

fn by_name<'a>(arena: &'a Arena, content: &[Member<'a>]) -> Vec<Member<'a>> {
    let mut groups: BTreeMap<&str, Vec<Value>> = BTreeMap::new();
    for &(name, value) in content {
        groups.entry(name).or_default().push(value);
    }
    let mut names: Vec<_> = content.iter().map(|member| member.0).collect();
    // Where each name has one run, the lists tell how long the runs are.
    if content.chunk_by(|a, b| a.0 == b.0).count() == groups.len() {
        names.dedup();
    }
    let order = (groups.len() > 1).then(|| (ORDER, Value::string(arena, &names.join(" "))));
    let value = |all: Vec<_>| if let [only] = all[..] { only } else { Value::list(arena, all) };
    groups.into_iter().map(|(name, all)| (name, value(all))).chain(order).collect()
}

/// An element that has only text, as members. So it can be compared with one that has an attribute too.
pub(crate) fn members<'a>(arena: &'a Arena, text: Value<'a>) -> &'a [Member<'a>] {
    if text.as_str() == Some("") { &[] } else { arena.alloc([(TEXT, text)]) }
}

/// Whether the children that two elements both have come in one order. The others are changes of their own.
pub(crate) fn same_order(a: &str, b: &str) -> bool {
    fn shared<'t>(own: &'t str, other: &str) -> Vec<&'t str> {
        let others: HashSet<_> = other.split(' ').collect();
        own.split(' ').filter(|name| others.contains(name)).collect()
    }
    shared(a, b) == shared(b, a)
}
