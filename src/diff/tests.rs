use proptest::prelude::*;
use serde_json::{Value as Json, json};

use super::carry::{by_position, by_value};
use super::{Alignment, Cause, Diff, Kind, Live, Rules, align_as, carry, diff, diff_live};
use crate::codec::{host, wire};
use crate::secrets::input;
use crate::testing::seeded;
use crate::value::{Arena, Value};

const PASSWORD: &str = "Zq81kdTy6VcE";

fn value<'a>(arena: &'a Arena, json: &Json) -> Value<'a> {
    input::from_host(arena, arena.alloc_str(&json.to_string())).unwrap()
}

fn to_json<'a>(arena: &'a Arena, value: Value<'a>) -> Json {
    serde_json::from_str(&host::write(arena, value)).unwrap()
}

fn secret(value: impl Into<Json>) -> Json {
    json!({ wire::SIGNATURE: wire::SECRET, "value": value.into() })
}

fn compile(rules: &Json) -> Rules {
    Rules::parse(value(&Arena::new(), rules)).unwrap()
}

/// Each change as its sign and its path, then `!` if it replaces, and `?` if it is drift.
fn summary(found: &Diff) -> String {
    let changes = found.changes.iter().map(|change| {
        let sign = match change.kind {
            Kind::Add => '+',
            Kind::Delete => '-',
            Kind::Update => '~',
        };
        let replace = if change.replace { "!" } else { "" };
        let drift = if change.cause == Some(Cause::Drift) { "?" } else { "" };
        format!("{sign}{}{replace}{drift}", change.at.path)
    });
    changes.collect::<Vec<_>>().join(" ")
}

/// The changes for `[rules, olds, news]`, or for those and what the service holds.
fn changes(case: impl Into<Json>) -> String {
    let arena = &Arena::new();
    let case = value(arena, &case.into()).items();
    let rules = Rules::parse(case[0]).unwrap();
    let found = match case.get(3) {
        Some(&live) => diff_live(arena, &rules, case[1], case[2], Live::new(live)),
        None => diff(arena, &rules, case[1], case[2]),
    };
    summary(&found.unwrap())
}

/// The changes for `[rules, written, live]`.
fn drift(case: impl Into<Json>) -> String {
    let case = case.into();
    changes(json!([case[0], case[1], case[1], case[2]]))
}

#[test]
fn computed_and_write_only_excuse_only_the_service() {
    let rules = json!({ "c": { "computed": true, "replace": true }, "w": { "writeOnly": true } });
    assert_eq!(drift(json!([rules, { "w": 1 }, { "c": 1, "w": 0 }])), "");
    assert_eq!(changes(json!([rules, { "c": 1, "w": 1 }, { "w": 2 }, { "c": 1, "w": 0 }])), "-c ~w");
    assert_eq!(changes(json!([rules, { "c": 1, "w": 1 }, { "w": 2 }])), "~w");
}

#[test]
fn an_edit_is_not_drift_too_where_the_service_makes_a_list_of_a_bare_value() {
    let rules = json!({ "v": { "compare": "oneOrMany", "replace": true } });
    let [olds, news] = [1, 2].map(|a| json!({ "v": { "a": a, "b": 1 } }));
    assert_eq!(changes(json!([rules, olds, news, { "v": [{ "a": 1, "b": 1 }] }])), "~v.a!");
    assert_eq!(changes(json!([rules, olds, news, { "v": [{ "a": 1, "b": 2 }] }])), "~v.a! ~v[0].b!?");
}

#[test]
fn an_added_member_is_drift_in_text_or_against_a_default() {
    let rules = json!({ "j": { "json": true }, "t.p": { "default": 0, "replace": true } });
    let live = json!({ "id": 1, "j": r#"{"a":1}"#, "t": { "a": 1, "p": 1 } });
    assert_eq!(drift(json!([rules, { "j": "{}", "t": {} }, live])), "-j.a? -t.p?");
}

#[test]
fn an_element_that_appears_in_an_empty_list_is_drift_and_replaces_nothing() {
    let rules = json!({ "**": { "emptyIsAbsent": true, "replace": true }, "c": { "computed": true } });
    let written = json!({ "c": [], "l": [], "n": [], "t": { "l": [] }, "u": {} });
    let live = json!({ "c": [1], "l": [1], "n": null, "t": { "l": [1] }, "u": { "l": [1] } });
    assert_eq!(drift(json!([rules, written, live])), "-l[0]? -t.l[0]?");
}

#[test]
fn a_secret_may_be_left_out_but_not_read_as_null() {
    let written = json!({ "top": 1, "t": { "a": secret(1), "b": secret(2), "c": 3 } });
    assert_eq!(drift(json!([null, written, { "t": { "b": null } }])), "+t.b? +t.c?");
}

#[test]
fn a_secret_that_is_gone_from_a_policy_is_drift() {
    let policy = |condition| json!({ "Statement": { "Action": "a", "Condition": condition } });
    let written = policy(json!({ "StringEquals": { "a": "1", "sts:ExternalId": secret(PASSWORD) } }));
    let rules = json!({ "t.p": { "preset": "iamPolicy" } });
    let live = json!({ "t": { "p": policy(json!({ "StringEquals": { "a": "1" } })) } });
    let expected = r#"+t.p.Statement.Condition.StringEquals["sts:ExternalId"]?"#;
    assert_eq!(drift(json!([rules, { "t": { "p": written } }, live])), expected);
    assert_eq!(drift(json!([rules, { "t": { "p": secret(written) } }, { "t": {} }])), "");
}

#[test]
fn only_a_numeric_condition_reads_its_text_as_a_number() {
    let changed = |operator: &str, text: &str| {
        let policy = |value| json!({ "Statement": { "Condition": { operator: { "k": value } } } });
        !changes(json!([{ "": { "preset": "iamPolicy" } }, policy(json!([text])), policy(json!(1.1))]))
            .is_empty()
    };
    assert!(changed("StringEquals", "1.10") && !changed("StringEquals", "1.1"));
    assert!(!changed("NumericLessThan", "1.10") && !changed("ForAnyValue:NumericEquals", "1.10"));
}

#[test]
fn an_edit_of_an_escape_replaces_whatever_other_rules_there_are() {
    let rules = json!({ "u": { "decode": "url", "replace": true }, "other": { "computed": true } });
    assert_eq!(changes(json!([rules, { "u": "a%26b" }, { "u": "a&b" }, {}])), "~u!");
    let list = json!({ "u": { "decode": ["url", "csv"] } });
    assert_eq!(changes(json!([list, { "u": "a%2Cb" }, { "u": "a,b" }, {}])), "~u");
}

#[test]
fn a_document_that_is_not_encoded_keeps_its_escapes() {
    let rules = json!({ "v": { "decode": ["url", "json"] } });
    assert_eq!(drift(json!([rules, { "v": r#"["a%20b"]"# }, { "v": "%5B%22a%2520b%22%5D" }])), "");
    assert_eq!(changes(json!([rules, { "v": r#"["a%20b"]"# }, { "v": r#"["a b"]"# }])), "~v[0]");
}

#[test]
fn strip_is_for_the_decoded_text_unless_that_needs_it_to_decode() {
    let rules = |decode: &str, strip: &str| json!({ "": { "decode": decode, "strip": strip } });
    assert_eq!(changes(json!([rules("url", r"\d+"), "a%20b", "a%21b"])), "~");
    assert_eq!(changes(json!([rules("base64", "/$"), "Pz8/", "???"])), "");
    assert_eq!(changes(json!([rules("base64", r"\n"), "Pz8/\nPz8/", "??????"])), "");
}

#[test]
fn a_rule_for_every_path_reads_csv_once() {
    let rules = json!({ "**": { "decode": "csv" } });
    assert_eq!(changes(json!([{ "**": { "decode": "csv", "compare": "oneOrMany" } }, "a", "b"])), "~[0]");
    assert_eq!(changes(json!([rules, { "t": { "v": "a, b" } }, { "t": { "v": "a,c" } }])), "~t.v[1]");
}

#[test]
fn an_xml_attribute_can_be_a_key_or_be_added_to_a_text() {
    let rules = json!({ "": { "decode": "xml" }, "a.b": { "key": "n" }, "a.c.id": { "computed": true } });
    let [old, new] = ["<a><b n='1'>x</b><b n='2'>y</b></a>", "<a><b n='2'>z</b><b n='1'>w</b></a>"];
    assert_eq!(changes(json!([rules, old, new])), r##"~a.b[0]["#text"] ~a.b[1]["#text"]"##);
    assert_eq!(changes(json!([rules, "<a><c id='1'>x</c></a>", "<a><c>x</c></a>"])), "");
    assert_eq!(changes(json!([rules, "<a><c id='1'>x</c></a>", "<a><c/></a>"])), r##"-a.c["#text"]"##);
}

#[test]
fn a_secret_rule_does_not_hang_on_how_a_text_is_spelled() {
    let (always, secure) = (json!({ "secret": true }), json!({ "secretIf": { "secure": true } }));
    for (decode, pattern, rule, text) in [
        ("xml", "a.u.pw", &always, "<a><u><pw>PW</pw></u><u/></a>"),
        ("xml", "a.u[*].pw", &always, "<a><u><pw>PW</pw></u></a>"),
        ("xml", "a.u.pw", &secure, "<a><u secure='true' pw='PW'/><u/></a>"),
        ("yaml", "db.pw", &always, "db: !Tag {pw: PW}"),
        ("yaml", "pw", &secure, "{Secure: true, Pw: PW}"),
    ] {
        let rules = compile(&json!({ "": { "decode": decode, "compare": "keyCase" }, pattern: rule }));
        let (arena, text) = (&Arena::new(), text.replace("PW", PASSWORD));
        assert!(rules.mark(arena, text.as_str().into()).is_secret(), "{text}");
    }
}

#[test]
fn an_early_pair_gives_way_so_that_all_are_paired() {
    let rules = json!({ "": { "unordered": true }, "[*]": { "compare": "version" } });
    assert_eq!(changes(json!([rules, ["1", "1.2.3"], ["1", "1.3"]])), "");
}

#[test]
fn a_path_stops_at_a_secret_and_replace_does_not() {
    let rules = json!({ "s.a": { "replace": true } });
    assert_eq!(changes(json!([rules, { "s": secret(json!({ "a": 1 })) }, { "s": { "a": 2 } }])), "~s!");
}

#[test]
fn inputs_are_aligned_without_computed_values_and_with_withheld_ones() {
    let arena = &Arena::new();
    let rules = compile(&json!({ "c": { "computed": true }, "w": { "writeOnly": true } }));
    let actual = value(arena, &json!({ "c": 1, "w": "***" }));
    let desired = json!({ "s": secret(PASSWORD), "w": "a" });
    let aligned = |to| to_json(arena, align_as(arena, &rules, actual, value(arena, &desired), to).unwrap());
    assert_eq!(aligned(Alignment::Inputs), desired);
    assert_eq!(aligned(Alignment::Outputs), json!({ "c": 1, "w": "a" }));
}

#[test]
fn each_way_to_carry_marks_follows_what_it_knows() {
    let arena = &Arena::new();
    let marked = value(arena, &json!(["a", secret("b")]));
    let [moved, respelled] = [json!(["b", "a"]), json!(["B", "A"])].map(|it| value(arena, &it));
    let rules = compile(&json!({ "": { "unordered": true }, "[*]": { "compare": "case" } }));
    assert_eq!(to_json(arena, by_position(arena, moved, marked)), json!(["b", secret("a")]));
    assert_eq!(to_json(arena, carry(arena, &rules, respelled, marked).unwrap()), json!([secret("B"), "A"]));
    assert_eq!(to_json(arena, by_value(arena, moved, marked)), json!([secret("b"), "a"]));
    assert!(by_value(arena, respelled, marked).is_secret());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn unordered_lists_are_equal_when_their_sorted_spellings_are(
        olds in prop::collection::vec("[abAB]", 0..4),
        news in prop::collection::vec("[abAB]", 0..4),
        is_set: bool,
    ) {
        let plain = |items: &[String]| {
            let mut items: Vec<_> = items.iter().map(|item| item.to_lowercase()).collect();
            items.sort();
            items.dedup_by(|a, b| is_set && a == b);
            items
        };
        let unordered = if is_set { json!("set") } else { json!(true) };
        let rules = json!({ "": { "unordered": unordered }, "[*]": { "compare": "case" } });
        prop_assert_eq!(changes(json!([rules, olds, news])).is_empty(), plain(&olds) == plain(&news));
    }
}
