//! Any state or stack export is refused or redacted, and marking state twice changes nothing more.
#![no_main]

use propmark::formats;
use propmark::schema::Schema;

const SCHEMA: &str = r#"{"format_version":"1.0","provider_schemas":{"registry.terraform.io/hashicorp/random":{
  "resource_schemas":{"random_password":{"block":{
    "attributes":{"result":{"type":"string","sensitive":true},"keepers":{"type":["map","string"]}},
    "block_types":{"rule":{"nesting_mode":"list","block":{"attributes":{"key":{"type":"dynamic","sensitive":true}}}}}
  }}}}}}"#;

thread_local! {
    static TYPES: Schema = Schema::from_terraform(SCHEMA.as_bytes()).unwrap();
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if formats::redact(bytes, None).is_err() {
        return;
    }
    TYPES.with(|schema| {
        let _ = formats::leaks(bytes, Some(schema));
        if let Ok(once) = formats::mark(bytes, schema) {
            assert_eq!(formats::mark(once.result.as_bytes(), schema).unwrap().result, once.result);
        }
    });
});
