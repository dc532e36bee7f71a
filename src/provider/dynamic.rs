//! For dynamic providers, and plugins on the stock server. Their `diff` gets old outputs but no old inputs.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::answer::top_key;
use super::marking::Marker;
use super::nulls::{self, Refresh};
use super::{properties, without_internal};
use crate::diff::{self, Live};
use crate::error::Result;
use crate::rules::Rules;
use crate::secrets::Finder;
use crate::value::{Arena, Value};

/// The output in which [`outputs`] keeps the inputs. It is secret as a whole, since a dynamic provider is not
/// told which inputs are.
const INPUTS: &str = "__inputs";

fn kept_inputs(outputs: Value<'_>) -> Option<Value<'_>> {
    outputs.get(INPUTS).filter(|inputs| inputs.is_object()).map(|inputs| inputs.data.into())
}

/// What the method that returns outputs was given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Given<'a> {
    /// To `create` or `update`.
    Inputs(Value<'a>),
    /// To `read`.
    OldOutputs(Value<'a>),
}

/// The outputs to return: marked, and with the inputs kept for the next [`diff`] if they are known.
pub fn outputs<'a>(
    arena: &'a Arena,
    rules: &Rules,
    returned: Value<'a>,
    given: Given<'a>,
) -> Result<Value<'a>> {
    let (before, inputs) = match given {
        Given::Inputs(inputs) => (Value::NULL, Some(without_internal(arena, properties(arena, inputs)?))),
        Given::OldOutputs(olds) => properties(arena, olds).map(|olds| (olds, kept_inputs(olds)))?,
    };
    let returned = properties(arena, returned)?.retain(arena, |key| key != INPUTS);
    let sources = [without_internal(arena, before), inputs.unwrap_or(Value::NULL)];
    let after = Marker { shape: None, rules }.returned(arena, returned, &sources, Finder::new())?;
    let Some(inputs) = inputs else { return Ok(after) };
    let noted = nulls::with_note(arena, Refresh { inputs, before, after }, &HashSet::default());
    Ok(noted.with(arena, INPUTS, inputs.marked()))
}

/// `{ changes, replaces }`, from old outputs and new inputs. `outputs` names keys that are no inputs, which
/// matters only where the old inputs were not kept.
pub fn diff<'a>(
    arena: &'a Arena,
    rules: &Rules,
    [olds, news]: [Value<'a>; 2],
    outputs: &[String],
) -> Result<Value<'a>> {
    let (stored, news) = (properties(arena, olds)?, without_internal(arena, properties(arena, news)?));
    let olds = without_internal(arena, stored);
    let found = if let Some(inputs) = kept_inputs(stored) {
        let live = nulls::for_diff(arena, olds, &nulls::noted(stored), inputs);
        diff::diff_live(arena, rules, inputs, news, Live::new(live))?
    } else {
        let outputs: HashSet<_> =
            outputs.iter().map(String::as_str).filter(|key| news.at(key).is_null()).collect();
        diff::diff(arena, rules, olds.retain(arena, |key| !outputs.contains(key)), news)?
    };
    let replacing = found.changes.iter().filter(|change| change.replace);
    let replaces: BTreeSet<_> = replacing.map(|change| top_key(&change.at)).collect();
    let replaces = Value::list(arena, replaces.into_iter().map(Value::from));
    Ok(Value::object(arena, [("changes", found.changed().into()), ("replaces", replaces)]))
}
