//! A pattern prints as text that parses to the same pattern, and any key has a path that matches it.
#![no_main]

use propmark::path::{self, Matcher, Pattern, Segment, Step};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let printed = path::print([Step::Key(text)]);
    assert_eq!(Pattern::parse_path(&printed).unwrap().0, [Segment::Key(text.to_owned())]);

    let Ok(pattern) = Pattern::parse(text) else { return };
    assert_eq!(Pattern::parse(&pattern.to_string()).unwrap(), pattern);
    assert!(pattern.overlaps(&pattern, &mut 0));
    let matcher = Matcher::new([(&pattern, 0)]);
    let steps = pattern.0.iter().map(|segment| match segment {
        Segment::Prefix(start) => Step::Key(start),
        _ => segment.step().unwrap_or(Step::Index(0)),
    });
    let end = steps.fold(matcher.root(), |at, step| matcher.step(&at, step));
    assert_eq!(matcher.matches(&end).count(), 1);
});
