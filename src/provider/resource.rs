//! A resource's diff, and the marks on its properties.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::answer::{Advice, Answer, top_key};
use super::{Provider, TypeRules, properties, struct_at, users};
use crate::codec::protobuf;
use crate::codec::rpc;
use crate::diff::{self, Change, Rules};
use crate::error::Result;
use crate::limits;
use crate::path::{Pattern, Segment};
use crate::provider::messages::{DiffRequest, DiffResponse, type_of};
use crate::schema::Kind;
use crate::secrets::Copies;
use crate::secrets::input;
use crate::value::{Arena, Lookup, Value, arena_for};

/// A call to the provider, whose secrets may turn up in what it returns or throws.
pub struct Returned<'a> {
    /// A resource's URN, or a function's token.
    pub subject: &'a str,
    /// The properties that the provider was given, the newest first.
    pub given: &'a [Value<'a>],
}

/// `{ changes, replaces }`, from old outputs and new inputs. `outputs` names keys that are no inputs.
pub fn stock_diff<'a>(
    arena: &'a Arena,
    rules: &Rules,
    [olds, news]: [Value<'a>; 2],
    outputs: &[String],
) -> Result<Value<'a>> {
    let (olds, news) = (users(arena, properties(arena, olds)?), users(arena, properties(arena, news)?));
    let outputs: HashSet<_> =
        outputs.iter().map(String::as_str).filter(|key| news.at(key).is_null()).collect();
    let found = diff::diff(arena, rules, olds.retain(arena, |key| !outputs.contains(key)), news)?;
    let replacing = found.changes.iter().filter(|change| change.replace);
    let replaces: BTreeSet<_> = replacing.map(|change| top_key(&change.at)).collect();
    let replaces = Value::list(arena, replaces.into_iter().map(Value::from));
    Ok(Value::object(arena, [("changes", found.changed().into()), ("replaces", replaces)]))
}

impl Provider {
    /// Whether the author gave rules for the resource in a `DiffRequest`.
    pub fn has_rules(&self, request: &[u8]) -> Result<bool> {
        Ok(self.resources.contains_key(type_of(&rpc::decode::<DiffRequest>(request)?.urn)))
    }

    /// Compares the new inputs with the old ones, and then with the old outputs, where a refresh puts drift.
    pub fn diff(&self, request: &[u8], advice: &Advice) -> Result<DiffResponse> {
        let (arena, head) = (&arena_for(request.len()), rpc::decode::<DiffRequest>(request)?);
        let inputs = struct_at(arena, request, DiffRequest::OLD_INPUTS)?.map(|inputs| users(arena, inputs));
        let news = users(arena, struct_at(arena, request, DiffRequest::NEWS)?.unwrap_or(Value::NULL));

        // Without old inputs, which old engines do not send, a property that was added must still count.
        let olds = inputs.map_or_else(|| outputs_like(arena, request, news), Ok)?;
        let mut rules = self.exact_rules(type_of(&head.urn), [olds, news])?;
        if !head.ignore_changes.is_empty() {
            limits::check_patterns(head.ignore_changes.len())?;
            let all = [&rules.inputs, &rules.outputs, &rules.drift];
            let [inputs, outputs, drift] = all.map(|it| it.ignoring(ignored(&head)));
            rules = TypeRules { inputs, outputs, drift, recursive: false }.into();
        }
        let mut answer = Answer::default();
        let (mut changed, mut replaced) = (HashSet::default(), HashSet::default());
        let first = if inputs.is_some() { &rules.inputs } else { &rules.outputs };
        let mut changes = diff::diff(arena, first, olds, news)?.changes;
        if inputs.is_some() {
            spare_pinned(arena, request, &rules.outputs, news, &mut changes)?;
        }
        for change in changes {
            answer.add(&change, [olds, news], inputs.is_some());
            changed.insert(top_key(&change.at));
            replaced.extend(change.replace.then(|| top_key(&change.at)));
        }
        if inputs.is_some() {
            // Indices in old inputs and old outputs need not agree, so one property is told from one of them.
            let news = news.retain(arena, |key| {
                !changed.contains(key) || (rules.inputs.can_replace() && !replaced.contains(key))
            });
            let outputs = outputs_like(arena, request, news)?;
            let mut echoed = Lookup::new(outputs.members());
            let echoed =
                news.members().iter().filter(|member| echoed.get(member.0).is_some_and(|it| !it.is_null()));
            let news = Value::object(arena, echoed.copied());
            for change in diff::diff(arena, &rules.drift, outputs, news)?.changes {
                if change.replace || !changed.contains(top_key(&change.at)) {
                    answer.add(&change, [outputs, news], false);
                }
            }
        }
        Ok(answer.finish(advice))
    }

    /// Puts on returned properties the marks of the schema, the rules and what was given, and marks copies.
    pub fn mark<'a>(&'a self, arena: &'a Arena, call: &Returned<'a>, value: Value<'a>) -> Result<Value<'a>> {
        let mut copies = self.secrets(arena, call, false)?;
        let mut value = self.declared(arena, call, properties(arena, value)?, &mut copies)?;
        let rules = self.rules_of(type_of(call.subject))?;
        let mut seen = HashSet::default();
        for &given in call.given {
            // What the user now gives in plain is not secret just because an older value was.
            let given = properties(arena, given)?.retain(arena, |key| !seen.contains(key));
            value = diff::carry(arena, &rules.outputs, value, given)?;
            seen.extend(given.members().iter().map(|member| member.0));
        }
        copies.learn(value);
        properties(arena, value.map(arena, |_, member| copies.mark(member)))
    }

    /// Every secret that a call could come across. `wary`: also what is only stored beside a secret.
    pub fn secrets<'a>(&'a self, arena: &'a Arena, call: &Returned<'a>, wary: bool) -> Result<Copies<'a>> {
        let mut copies = Copies::new(arena);
        self.learn_config(arena, &mut copies, wary)?;
        for &given in call.given {
            self.declared(arena, call, given, &mut copies)?;
        }
        Ok(copies)
    }

    fn declared<'a>(
        &self,
        arena: &'a Arena,
        call: &Returned,
        value: Value<'a>,
        copies: &mut Copies<'a>,
    ) -> Result<Value<'a>> {
        let is_resource = call.subject.starts_with("urn:");
        let (kind, name) =
            if is_resource { (Kind::Resource, type_of(call.subject)) } else { (Kind::Data, call.subject) };
        let value = self.shape(kind, name)?.map_or(value, |shape| shape.mark(arena, value));
        let none = Rules::default();
        Ok(self
            .resources
            .get(name)
            .filter(|_| is_resource)
            .unwrap_or(&none)
            .mark_and_learn(arena, value, copies))
    }
}

/// An input that is added with the value that the resource already has replaces nothing.
fn spare_pinned<'a>(
    arena: &'a Arena,
    request: &'a [u8],
    rules: &Rules,
    news: Value<'a>,
    changes: &mut [Change<'a>],
) -> Result<()> {
    let pins = |change: &Change| change.replace && change.kind == diff::Kind::Add;
    let keys: HashSet<_> =
        changes.iter().filter(|change| pins(change)).map(|change| top_key(&change.at)).collect();
    if keys.is_empty() {
        return Ok(());
    }
    // A secret that the service withholds may be any value.
    let news = news.retain(arena, |key| keys.contains(key));
    let secret = news.members().iter().filter(|member| member.1.contains_secret()).map(|member| member.0);
    let differing = diff::diff(arena, rules, outputs_like(arena, request, news)?, news)?.changes;
    let unsure: HashSet<_> = differing.iter().map(|change| top_key(&change.at)).chain(secret).collect();
    for change in changes.iter_mut().filter(|change| pins(change)) {
        change.replace = unsure.contains(top_key(&change.at));
    }
    Ok(())
}

/// The old outputs that are named like one of these inputs. The others, often the larger part, are not read.
fn outputs_like<'a>(arena: &'a Arena, request: &'a [u8], inputs: Value<'a>) -> Result<Value<'a>> {
    let bytes = protobuf::payloads(request, DiffRequest::OLD_OUTPUTS).last().transpose()?.unwrap_or_default();
    let mut names: HashSet<_> = inputs.members().iter().map(|member| member.0).collect();
    input::from_wire(arena, protobuf::read_some(arena, bytes, |key| names.remove(key))?)
}

/// The paths of `ignoreChanges` as the engine reads them. It skips those that it cannot parse.
pub(super) fn ignored(request: &DiffRequest) -> impl Iterator<Item = Pattern> {
    let parse =
        |text: &String| Pattern::parse(text).or_else(|_| Pattern::parse(&text.replace(".[", "["))).ok();
    let as_engine = |segment| match segment {
        Segment::Key(key) if key == "*" => Segment::Any,
        Segment::Deep => Segment::Key("**".to_owned()),
        other => other,
    };
    let patterns = request.ignore_changes.iter().filter_map(parse).filter(|pattern| !pattern.0.is_empty());
    patterns.map(move |pattern| Pattern(pattern.0.into_iter().map(as_engine).collect()))
}
