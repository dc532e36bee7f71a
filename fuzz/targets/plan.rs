//! Any plan is refused or printed, and a redacted plan is still JSON.
#![no_main]

use propmark::codec::json;
use propmark::formats;
use propmark::report::plan::{self, RenderOptions};
use propmark::report::print::Format;
use propmark::value::Arena;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(redacted) = formats::redact(bytes, None) else { return };
    assert!(json::read(&Arena::new(), &redacted.result).is_ok());
    let _ = (formats::leaks(bytes, None), plan::changes(bytes));
    let _ = plan::render(bytes, None, RenderOptions::default());
    let short = RenderOptions { format: Format::Markdown, color: false, max_length: Some(1500) };
    if let Ok(markdown) = plan::render(bytes, None, short) {
        assert!(markdown.result.chars().count() <= 1500);
    }
});
