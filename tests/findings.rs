//! Inputs that the fuzz targets found, cut down.

use propmark::formats;
use propmark::schema::Schema;

#[test]
fn marking_shown_state_without_a_mask_twice_changes_nothing() {
    let schema = r#"{"format_version":"1.0","provider_schemas":{"p":{"resource_schemas":{"t":{"block":{
        "attributes":{"key":{"type":"string","sensitive":true}}}}}}}}"#;
    let state = r#"{"format_version":"1.0","terraform_version":"1.9.0","values":{"root_module":{"resources":[
        {"address":"t.n","mode":"managed","type":"t","name":"n","provider_name":"p","values":{"z":{},"key":"k"}}]}}}"#;
    let schema = Schema::from_terraform(schema.as_bytes()).unwrap();
    let mark = |text: &str| formats::mark(text.as_bytes(), &schema).unwrap().result;
    let once = mark(state);
    assert!(once.contains(r#""sensitive_values":{"key":true,"z":{}}"#), "{once}");
    assert_eq!(mark(&once), once);
}
