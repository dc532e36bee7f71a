//! Compares scalars, and the strings that are shown as lines or as JSON.

use super::compare::{Comparer, Guide, Side, Site};
use super::tree::{Action, Body, Node};
use crate::codec::json;
use crate::diff::pairing::display::{self, Edit};
use crate::path::Cursor;
use crate::value::Value;

impl<'a> Comparer<'_, 'a> {
    pub fn leaf(&self, site: &Site<'a>) -> Node<'a> {
        let (old, new) = (site.old, site.new);
        let action = match (old.present, new.present) {
            (false, true) => Action::Create,
            (true, false) => Action::Delete,
            _ if old.value.same_data(new.value) => Action::Keep,
            _ => Action::Update,
        };
        let body = match [old, new].map(|side| self.embedded(side.value, site.depth)) {
            [None, None] => text(action, old.value, new.value),
            [Some(_), None] | [None, Some(_)] if action == Action::Update => {
                return self.retyped(&Site { at: Cursor::default(), ..site.clone() });
            }
            [old, new] => {
                let (old, new) = (Side::explicit(old), Side::explicit(new));
                let inner = Site { depth: site.depth + 1, ..Site::new(old, new, Guide::Dynamic) };
                Body::Json(Box::new(self.value(&inner)))
            }
        };
        self.node(site, action, body)
    }

    fn embedded(&self, value: Value<'a>, depth: usize) -> Option<Value<'a>> {
        json::read_nested(self.arena, value.as_str().filter(|text| text.starts_with(['{', '[']))?, depth + 1)
            .ok()
    }
}

fn text<'a>(action: Action, old: Value<'a>, new: Value<'a>) -> Body<'a> {
    if ![old, new].iter().any(|side| side.as_str().is_some_and(|text| text.contains('\n'))) {
        return Body::Scalar(old, new);
    }
    let lines = |side: Value<'a>| match side.as_str() {
        Some(text) if text.contains('\n') => text.trim().split('\n').collect(),
        Some(text) => vec![text],
        None => vec!["null"],
    };
    let (old, new): (Vec<_>, Vec<_>) = (lines(old), lines(new));
    if action != Action::Update {
        let shown = if action == Action::Delete { old } else { new };
        return Body::Lines(shown.into_iter().map(|line| (Action::Keep, line)).collect());
    }
    let line = |edit| match edit {
        Edit::Keep(line) => (Action::Keep, line),
        Edit::Delete(line) => (Action::Delete, line),
        Edit::Add(line) => (Action::Create, line),
    };
    Body::Lines(display::lines(&old, &new).into_iter().map(line).collect())
}
