//! Any rules are refused or compiled, any text goes through each decoding and comparer, and the diff keeps its laws.
//!
//! The input is rules and three values, with a byte 0xFF between them. A value that is no JSON is a string.
#![no_main]

use propmark::codec::json;
use propmark::diff::{Cause, Live, align, diff, diff_live};
use propmark::error::Result;
use propmark::rules::{Comparer, Decoding, Rule, Rules};
use propmark::secrets::input;
use propmark::value::{Arena, Data, Value};

fn read<'a>(arena: &'a Arena, text: &'a str) -> Value<'a> {
    json::read(arena, text).and_then(|tree| input::from_wire(arena, tree)).unwrap_or(text.into())
}

/// Whether a value is sure to equal itself. Text can spell an unknown in too many ways to look for them.
fn is_known<'a>(arena: &'a Arena, rules: &Rules, value: Value<'a>) -> Result<bool> {
    let is_pending = |node: Value| matches!(node.data, Data::Unknown(_) | Data::Opaque(..));
    let changes = diff(arena, rules, value, value)?.changes;
    let shows_why = |side: Value| side.any(&|node| is_pending(node) || node.as_str().is_some());
    assert!(changes.iter().all(|change| change.before.into_iter().chain(change.after).any(shows_why)));
    Ok(changes.is_empty() && !value.any(&is_pending))
}

fn check_laws<'a>(arena: &'a Arena, rules: &Rules, [olds, news, live]: [Value<'a>; 3]) -> Result<()> {
    let three_way = diff_live(arena, rules, olds, news, Live::new(live))?;
    let aligned = align(arena, rules, olds, news)?;
    if !is_known(arena, rules, olds)? || !is_known(arena, rules, news)? {
        return Ok(());
    }
    assert!(!diff(arena, rules, news.marked(), news)?.changed(), "a mark is no change");
    assert!(!diff_live(arena, rules, news, news, Live::new(news.marked()))?.changed(), "nor is it drift");
    let changed = diff(arena, rules, olds, news)?.changed();
    assert!(diff(arena, rules, aligned, news)?.changed() || !changed, "aligning hides nothing");
    let edited = three_way.changes.iter().any(|change| change.cause == Some(Cause::Edit));
    assert!(edited || !changed, "an edit is at least as strict as a two-way diff");
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let arena = &Arena::new();
    let mut parts =
        bytes.split(|&byte| byte == 0xFF).map(|part| std::str::from_utf8(part).unwrap_or_default());
    let [rules, values @ ..] = [(); 4].map(|()| read(arena, parts.next().unwrap_or("null")));

    if let Ok(rules) = Rules::parse(rules) {
        assert_eq!(Rules::parse(rules.to_value(arena)).unwrap(), rules);
        let _ = check_laws(arena, &rules, values);
    } else {
        let comparers = Comparer::all().map(|it| Rule { compare: vec![it], ..Rule::default() });
        let decodings = Decoding::all().map(|it| Rule { decode: vec![it], ..Rule::default() });
        for rule in comparers.chain(decodings) {
            let _ = check_laws(arena, &Rules::new([(String::new(), rule)]).unwrap(), values);
        }
    }
});
