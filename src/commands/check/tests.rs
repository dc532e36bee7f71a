use serde_json::{Value as Json, json};

use super::*;
use crate::codec::wire::{SECRET, SIGNATURE, UNKNOWN};
use crate::report::print::{Color, Format};

const PASSWORD: &str = "slate-otter-9027";

fn secret(value: &str) -> Json {
    json!({ SIGNATURE: SECRET, "value": value })
}

fn plan(after: &Json) -> Json {
    let change = json!({ "actions": ["create"], "after": after, "after_sensitive": { "password": true } });
    let managed =
        json!({ "address": "db.main", "mode": "managed", "type": "db", "name": "main", "change": change });
    let read = json!({ "actions": ["read"], "after": {} });
    let data =
        json!({ "address": "data.db.other", "mode": "data", "type": "db", "name": "other", "change": read });
    json!({ "format_version": "1.2", "resource_changes": [managed, data] })
}

fn open(documents: &[Json]) -> (Check, Vec<Subject>) {
    let texts: Vec<_> = documents.iter().map(Json::to_string).collect();
    let names = ["one.json", "two.json"];
    let inputs: Vec<_> =
        texts.iter().zip(names).map(|(text, name)| Input { name, bytes: text.as_bytes() }).collect();
    Check::open(&inputs, &Options::default()).unwrap()
}

fn said(own: &Json) -> Json {
    let mut result = json!({ "document": 0, "policy": "rule", "address": "db.main" });
    result.as_object_mut().unwrap().extend(own.as_object().unwrap().clone());
    result
}

fn violation(level: &str, message: &str) -> Json {
    said(&json!({ "kind": "violation", "level": level, "message": message }))
}

fn undecided(level: &str, path: &str) -> Json {
    said(&json!({ "kind": "undecided", "level": level, "path": path }))
}

fn report_under(gate: Gate, results: &[Json]) -> Report {
    let (check, _) = open(&[plan(&json!({ "password": PASSWORD }))]);
    check.report(&json!(results).to_string(), gate).unwrap()
}

fn report(results: &[Json]) -> Report {
    report_under(Gate::ViolatedOrUndecided, results)
}

/// What a remediation from the one to the other is listed as.
fn edits(before: &Json, after: &Json) -> Json {
    let result = json!({ "kind": "remediation", "before": before.to_string(), "after": after.to_string() });
    let printed = report(&[said(&result)]).print(Format::Json, Color::Off);
    serde_json::from_str::<Json>(&printed).unwrap()["remediations"][0]["changes"].clone()
}

fn resources(after: &Json) -> Json {
    serde_json::from_str(&open(&[plan(after)]).1[0].resources).unwrap()
}

#[test]
fn a_pack_gets_real_values_with_their_marks_and_no_data_source() {
    let all = resources(&json!({ "password": PASSWORD, "port": 5432 }));
    assert_eq!(all.as_array().unwrap().len(), 1);
    assert_eq!(all[0]["props"], json!({ "password": secret(PASSWORD), "port": 5432 }));
}

#[test]
fn what_a_redaction_took_out_is_unknown() {
    let all = resources(&json!({ "cidr": "[secret 2]", "url": ["a:[secret]@b"], "note": "[secretary]" }));
    assert_eq!(
        all[0]["props"],
        json!({ "cidr": secret(UNKNOWN), "url": [secret(UNKNOWN)], "note": "[secretary]" })
    );
}

#[test]
fn only_what_is_mandatory_fails() {
    let fails = |result| report(&[result]).fails();
    assert!(
        fails(violation("mandatory", ""))
            && fails(violation("remediate", ""))
            && fails(undecided("mandatory", "a"))
    );
    assert!(!fails(violation("advisory", "")) && !fails(undecided("advisory", "a")));
    assert!(!fails(undecided("remediate", "a")));
}

#[test]
fn allowing_the_undecided_allows_no_violation() {
    assert!(!report_under(Gate::Violated, &[undecided("mandatory", "a")]).fails());
    assert!(report_under(Gate::Violated, &[violation("mandatory", "")]).fails());
}

#[test]
fn an_errored_plan_fails_with_nothing_to_report() {
    let (check, _) = open(&[json!({ "format_version": "1.2", "errored": true })]);
    assert!(check.report("[]", Gate::Violated).unwrap().fails());
}

#[test]
fn a_value_that_was_needed_twice_is_listed_once_at_its_strictest() {
    let all = report(&[undecided("remediate", "a"), undecided("mandatory", "a")]).undecided;
    assert_eq!(all.iter().map(|it| it.level).collect::<Vec<_>>(), [Level::Mandatory]);
}

#[test]
fn no_field_of_a_result_keeps_a_secret() {
    let mut named = violation("advisory", &format!("{} is short", &PASSWORD[..10]));
    (named["policy"], named["address"]) = (json!(PASSWORD), json!(PASSWORD));
    let report = report(&[named, undecided("advisory", &format!(r#"tags["{PASSWORD}"]"#))]);
    for format in [Format::Text, Format::Markdown, Format::Json] {
        let printed = report.print(format, Color::Off);
        assert!(!printed.contains("slate") && printed.contains("is short"), "{printed}");
    }
}

#[test]
fn each_documents_secrets_are_sought_in_all_and_its_file_is_named() {
    let (check, _) = open(&[plan(&json!({})), plan(&json!({ "password": PASSWORD }))]);
    let report = check.report(&json!([violation("advisory", PASSWORD)]).to_string(), Gate::Violated).unwrap();
    let Violation { about, message, .. } = &report.violations[0];
    assert_eq!((about.file.as_deref(), message.as_str()), (Some("one.json"), "[secret]"));
}

#[test]
fn a_message_stays_text() {
    let report = report(&[violation("advisory", "a\n::error::b\u{1b}[2J\n```\n@team")]);
    let text = report.print(Format::Text, Color::Off);
    assert!(
        !text.contains('\u{1b}') && !text.lines().any(|line| line.trim_start().starts_with("::")),
        "{text}"
    );
    assert!(report.print(Format::Markdown, Color::Off).ends_with("```\n@team\n````\n"));
}

#[test]
fn an_unknown_level_is_refused_without_being_quoted() {
    let (check, _) = open(&[plan(&json!({}))]);
    let error = check.report(&json!([violation(PASSWORD, "")]).to_string(), Gate::Violated).unwrap_err();
    assert!(!error.to_string().contains(PASSWORD));
}

#[test]
fn a_remediation_lists_what_it_adds_changes_and_drops() {
    let listed =
        edits(&json!({ "a": 1, "b": [1], "id": UNKNOWN }), &json!({ "b": [2], "c": true, "id": UNKNOWN }));
    let expected = json!([
        { "path": "a", "before": 1 },
        { "path": "b[0]", "before": 1, "after": 2 },
        { "path": "c", "after": true },
    ]);
    assert_eq!(listed, expected);
}

#[test]
fn a_remediation_that_changes_nothing_is_not_listed() {
    assert_eq!(edits(&json!({ "a": secret("x") }), &json!({ "a": secret("x") })), Json::Null);
}

#[test]
fn a_new_mark_is_an_edit_that_shows_neither_side() {
    let listed = edits(&json!({ "a": "on" }), &json!({ "a": secret("on") }));
    assert_eq!(listed, json!([{ "path": "a", "before": "[secret]", "after": "[secret]" }]));
}

#[test]
fn a_remediation_shows_no_copy_of_the_documents_secrets_or_its_own() {
    let after =
        json!({ "a": format!("is {PASSWORD}"), "b": secret("ember-finch-4410"), "c": "is ember-finch-4410" });
    let listed = edits(&json!({}), &after);
    assert_eq!([&listed[0]["after"], &listed[2]["after"]], ["is [secret]"; 2]);
}

#[test]
fn a_packs_config_is_read_however_it_was_saved() {
    assert_eq!(
        read_pack_config(b"\xEF\xBB\xBF{ \"all\": \"advisory\" }\r\n").unwrap(),
        r#"{"all":"advisory"}"#
    );
    assert!(read_pack_config(b"all: advisory").unwrap_err().to_string().contains("--policy-config"));
}
