//! Any bytes are refused or read, and what is read is written back without loss.
#![no_main]

use propmark::secrets::input;
use propmark::codec::{host, wire};
use propmark::secrets::Copies;
use propmark::value::marks;
use propmark::remediate::analyzer;
use propmark::value::Arena;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let arena = &Arena::new();
    let _ = (analyzer::open(arena, bytes, false), analyzer::open(arena, bytes, true));
    let _ = (analyzer::read_config(bytes), analyzer::read_stack_tags(bytes));
    let Ok(value) = input::from_struct(arena, bytes).and_then(analyzer::as_properties) else { return };
    let written = wire::to_struct(arena, value);
    let again = input::from_struct(arena, &written).unwrap();
    assert!(again.same_data(value));
    assert_eq!(again.contains_secret(), value.contains_secret());
    host::write(arena, propmark::secrets::redact(arena, &Copies::of(arena, [value]), value));
});
