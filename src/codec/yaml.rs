//! YAML text as a plain tree. `saphyr-parser` parses; this builds the tree, and bounds what aliases stand for.

use foldhash::{HashMap, HashSet};
use saphyr_parser::{Event, Parser, ScalarStyle, StrInput, Tag};

use crate::error::{Code, Error, Result};
use crate::limits;
use crate::value::{Arena, Data, Member, Number, Value};

/// The most levels that YAML may add. The parser's frames are large, and real files have a few dozen.
const LEVELS: usize = 128;

/// How scalars are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalars {
    /// As null, booleans, numbers and strings, for comparing. What JSON cannot say becomes an object of one
    /// member, so that it equals nothing else: `!Ref a` is `{"!Ref": "a"}`, and `0755` and `no`, on which
    /// versions of YAML disagree, are `{"?": "0755"}` and `{"?": "no"}`.
    Typed,
    /// All as the strings that were written, without their tags, for seeking.
    Text,
}

/// Reads text of one document that stands `depth` levels deep in another value.
pub fn read<'a>(arena: &'a Arena, text: &'a str, depth: usize, scalars: Scalars) -> Result<Value<'a>> {
    match read_all(arena, text, depth, scalars)?[..] {
        [document] => Ok(document),
        _ => Err(invalid("the YAML is not one document")),
    }
}

/// Reads each document of a stream.
pub fn read_all<'a>(
    arena: &'a Arena,
    text: &'a str,
    depth: usize,
    scalars: Scalars,
) -> Result<Vec<Value<'a>>> {
    limits::check_size(text.len())?;
    let events = Parser::new_from_str(text);
    let mut reader = Reader { arena, events, scalars, anchors: HashMap::default(), count: 0, aliased: 0 };
    let (mut documents, depth) = (Vec::new(), depth.max(limits::DEPTH - LEVELS));
    loop {
        match reader.next()? {
            Event::StreamEnd => return Ok(documents),
            Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd => {}
            first => documents.push(reader.node(first, depth)?.0),
        }
    }
}

fn invalid(why: impl Into<String>) -> Error {
    Error::new(Code::InvalidValue, why)
}

/// What a node would take with its aliases written out.
#[derive(Clone, Copy, Default)]
struct Extent {
    /// One for each value, and for each byte of its text.
    size: usize,
    levels: usize,
}

impl Extent {
    fn holding(self, child: Self) -> Self {
        Self { size: self.size + child.size, levels: self.levels.max(child.levels + 1) }
    }
}

struct Reader<'a> {
    arena: &'a Arena,
    events: Parser<'a, StrInput<'a>>,
    scalars: Scalars,
    anchors: HashMap<usize, (Value<'a>, Extent)>,
    count: usize,
    /// The size of all that aliases stood for.
    aliased: usize,
}

impl<'a> Reader<'a> {
    /// The next event. An error gives a position only, as the parser's own words may quote a secret.
    fn next(&mut self) -> Result<Event<'a>> {
        match self.events.next_event() {
            Some(Ok((event, _))) => Ok(event),
            Some(Err(error)) => {
                Err(invalid(format!("the YAML is not valid at line {}", error.marker().line())))
            }
            None => Err(invalid("the YAML is cut off")),
        }
    }

    fn node(&mut self, first: Event<'a>, depth: usize) -> Result<(Value<'a>, Extent)> {
        self.count += 1;
        limits::check_values(self.count)?;
        // A tag takes a level too.
        limits::check_depth(depth + 1)?;
        let ((mut value, mut extent), anchor, tag) = match first {
            Event::Alias(anchor) => return self.alias(anchor, depth),
            Event::Scalar(text, style, anchor, tag) => {
                let text = &*self.arena.alloc_str(&text);
                let tag = tag.filter(|_| self.scalars == Scalars::Typed);
                let is_typed = style == ScalarStyle::Plain && tag.is_none() && self.scalars == Scalars::Typed;
                let value = if is_typed { typed(self.arena, text) } else { text.into() };
                ((value, Extent { size: 1 + text.len(), levels: 1 }), anchor, tag)
            }
            Event::SequenceStart(anchor, tag) => {
                (self.sequence(depth + usize::from(tag.is_some()))?, anchor, tag)
            }
            Event::MappingStart(anchor, tag) => {
                (self.mapping(depth + usize::from(tag.is_some()))?, anchor, tag)
            }
            _ => return Err(invalid("the YAML is not valid")),
        };
        if let Some(tag) = tag.filter(|tag| self.scalars == Scalars::Typed && !is_redundant(tag)) {
            value = Value::object(self.arena, [(&*self.arena.alloc_str(&tag.to_string()), value)]);
            extent.levels += 1;
        }
        if anchor != 0 {
            self.anchors.insert(anchor, (value, extent));
        }
        Ok((value, extent))
    }

    fn alias(&mut self, anchor: usize, depth: usize) -> Result<(Value<'a>, Extent)> {
        let (value, extent) =
            *self.anchors.get(&anchor).ok_or_else(|| invalid("a YAML alias holds itself"))?;
        self.aliased += extent.size;
        limits::check_aliased(self.aliased)?;
        limits::check_depth(depth + extent.levels)?;
        Ok((value, extent))
    }

    fn sequence(&mut self, depth: usize) -> Result<(Value<'a>, Extent)> {
        let (mut items, mut extent) = (Vec::new(), Extent { size: 1, levels: 1 });
        loop {
            let (item, inner) = match self.next()? {
                Event::SequenceEnd => return Ok((Value::list(self.arena, items), extent)),
                first => self.node(first, depth + 1)?,
            };
            items.push(item);
            extent = extent.holding(inner);
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<(Value<'a>, Extent)> {
        let (mut members, mut merged) = (Vec::new(), Vec::new());
        let (mut keys, mut extent) = (HashSet::default(), Extent { size: 1, levels: 1 });
        loop {
            let (key, style) = match self.next()? {
                Event::MappingEnd => break,
                Event::Scalar(key, style, 0, None) => (&*self.arena.alloc_str(&key), style),
                _ => return Err(invalid("a YAML key is no plain scalar")),
            };
            let first = self.next()?;
            let (value, inner) = self.node(first, depth + 1)?;
            extent = extent.holding(Extent { size: inner.size + key.len(), ..inner });
            match merge_sources(value).filter(|_| key == "<<" && style == ScalarStyle::Plain) {
                Some(sources) => merged.extend(sources),
                None if keys.insert(key) => members.push((key, value)),
                None => return Err(invalid("a YAML key is repeated")),
            }
        }
        members.extend(merged.into_iter().filter(|member| keys.insert(member.0)));
        Ok((Value::object(self.arena, members), extent))
    }
}

/// The members that a merge key brings in, if its value is a map or a list of maps.
fn merge_sources(value: Value<'_>) -> Option<Vec<Member<'_>>> {
    let is_maps = value.is_object() || (value.is_list() && value.items().iter().all(|item| item.is_object()));
    let listed = value.items().iter().flat_map(|item| item.members());
    is_maps.then(|| value.members().iter().chain(listed).copied().collect())
}

fn is_redundant(tag: &Tag) -> bool {
    tag.is_yaml_core_schema() && matches!(tag.suffix.as_str(), "str" | "map" | "seq")
}

fn typed<'a>(arena: &'a Arena, text: &'a str) -> Value<'a> {
    match (text, Number::parse(text)) {
        ("" | "~" | "null" | "Null" | "NULL", _) => Value::NULL,
        ("true" | "True" | "TRUE", _) => true.into(),
        ("false" | "False" | "FALSE", _) => false.into(),
        (_, Some(number)) => Data::Number(number).into(),
        _ if is_disputed(text) => Value::object(arena, [("?", text.into())]),
        _ => text.into(),
    }
}

/// Whether some readers take this plain scalar for a boolean or a number, though JSON would not.
fn is_disputed(text: &str) -> bool {
    let bare = text.trim_start_matches(['+', '-']).to_ascii_lowercase().replace('_', "");
    let in_radix = |prefix, radix| {
        bare.strip_prefix(prefix).is_some_and(|digits| u128::from_str_radix(digits, radix).is_ok())
    };
    matches!(bare.as_str(), "yes" | "no" | "on" | "off" | ".inf" | ".nan")
        || (bare.starts_with(|c: char| c.is_ascii_digit() || c == '.') && bare.parse::<f64>().is_ok())
        || in_radix("0x", 16)
        || in_radix("0o", 8)
        || in_radix("0b", 2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codec::json;

    fn as_json(text: &str, scalars: Scalars) -> Result<String> {
        read(&Arena::new(), text, 0, scalars).map(json::write)
    }

    #[test]
    fn scalars_get_their_types_or_keep_their_text() {
        let text = "a: 1.50\nb: '1'\nc: ~\nd: [true, x y]\ne: |\n  two\n  lines\n";
        let typed = r#"{"a":1.50,"b":"1","c":null,"d":[true,"x y"],"e":"two\nlines\n"}"#;
        assert_eq!(as_json(text, Scalars::Typed).unwrap(), typed);
        assert_eq!(as_json("pin: 0123\nk: !vault x", Scalars::Text).unwrap(), r#"{"pin":"0123","k":"x"}"#);
    }

    #[test]
    fn a_tag_or_a_disputed_scalar_equals_no_string() {
        let read = as_json("[!Ref a, !!str 1, 0755, no, '0755', 1.2.3]", Scalars::Typed).unwrap();
        assert_eq!(read, r#"[{"!Ref":"a"},"1",{"?":"0755"},{"?":"no"},"0755","1.2.3"]"#);
    }

    #[test]
    fn a_maps_own_members_beat_merged_ones() {
        let read = as_json("a: &a {x: 1, y: 2}\nb: {<<: *a, x: 3}", Scalars::Typed).unwrap();
        assert_eq!(read, r#"{"a":{"x":1,"y":2},"b":{"x":3,"y":2}}"#);
    }

    #[test]
    fn aliases_cannot_blow_up() {
        let levels = (1..40).map(|n| format!("a{n}: &a{n} [*a{m}, *a{m}, *a{m}]\n", m = n - 1));
        let bomb = ["a0: &a0 x\n".to_owned()].into_iter().chain(levels).collect::<String>();
        assert_eq!(as_json(&bomb, Scalars::Typed).unwrap_err().code(), Code::LimitExceeded);
        assert!(as_json("&a [*a]", Scalars::Typed).is_err());
    }

    #[test]
    fn nesting_is_bounded() {
        assert_eq!(as_json(&"- ".repeat(5000), Scalars::Text).unwrap_err().code(), Code::LimitExceeded);
    }

    #[test]
    fn an_error_quotes_nothing() {
        let error = as_json("a: 1\nb: \"hunter2\\q\"", Scalars::Typed).unwrap_err();
        assert_eq!(error.to_string(), "the YAML is not valid at line 2");
        assert!(as_json("a: 1\na: 2", Scalars::Typed).is_err());
    }

    #[test]
    fn a_stream_has_several_documents() {
        let arena = Arena::new();
        assert_eq!(read_all(&arena, "a: 1\n---\n- b\n", 0, Scalars::Text).unwrap().len(), 2);
        assert!(read(&arena, "a: 1\n---\n- b\n", 0, Scalars::Text).is_err());
    }
}
