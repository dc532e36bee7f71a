//! Properties of the codecs, the matcher and the finder of copies, each against a plainer way to do the job.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use propmark::path::{self, Matcher, Pattern, Segment, Step};
use propmark::secrets::Copies;
use propmark::value::{Arena, Value};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

fn segment() -> impl Strategy<Value = Segment> {
    prop_oneof![
        "[ab]".prop_map(Segment::Key),
        (0..2usize).prop_map(Segment::Index),
        Just(Segment::Any),
        Just(Segment::Deep)
    ]
}

fn matches(pattern: &[Segment], path: &[Step]) -> bool {
    match (pattern, path) {
        ([], _) => path.is_empty(),
        ([Segment::Deep, rest @ ..], _) => (0..=path.len()).any(|skip| matches(rest, &path[skip..])),
        ([first, rest @ ..], [step, after @ ..]) => {
            first.step().is_none_or(|s| s == *step) && matches(rest, after)
        }
        (_, []) => false,
    }
}

fn encoded(encoding: usize, text: &str) -> String {
    match encoding {
        0 => BASE64_STANDARD.encode(text),
        1 => BASE64_URL_SAFE_NO_PAD.encode(text),
        2 => text.bytes().map(|byte| format!("{byte:02x}")).collect(),
        3 => text.bytes().map(|byte| format!("%{byte:02X}")).collect(),
        _ => json!(text).to_string(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_printed_path_parses_to_its_keys(keys in prop::collection::vec(r#"[a0*."\\\[\] é]{0,5}"#, 0..4)) {
        let printed = path::print(keys.iter().map(|key| Step::Key(key)));
        prop_assert_eq!(Pattern::parse_path(&printed).unwrap(), Pattern(keys.into_iter().map(Segment::Key).collect()));
    }

    #[test]
    fn the_matcher_agrees_with_backtracking(
        patterns in prop::collection::vec(prop::collection::vec(segment(), 0..5).prop_map(Pattern), 1..6),
        path in prop::collection::vec(segment(), 0..6),
    ) {
        let path: Vec<_> = path.iter().filter_map(Segment::step).collect();
        let matcher = Matcher::new(patterns.iter().map(|pattern| (pattern, 0)));
        let end = path.iter().fold(matcher.root(), |at, step| matcher.step(&at, *step));
        let mut found: Vec<_> = matcher.matches(&end).collect();
        found.sort_unstable();
        let expected: Vec<_> = (0..patterns.len()).filter(|&id| matches(&patterns[id].0, &path)).collect();
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn a_copy_is_found_through_nested_encodings(
        secret in r"[!-~é]{6,40}",
        layers in prop::collection::vec((0..5usize, "[a-z:= ]{0,5}", "[a-z: ]{0,5}"), 0..4),
    ) {
        let wrap = |text: &str| layers.iter().fold(text.to_owned(), |text, (encoding, before, after)| {
            encoded(*encoding, &format!("{before}{text}{after}"))
        });
        let arena = &Arena::new();
        let copies = Copies::of(arena, [Value::from(secret.as_str()).marked()]);
        prop_assert!(copies.in_text(&wrap(&secret)));
        prop_assert!(!copies.in_text(&copies.scrub(&wrap(&secret))));
        prop_assert!(!copies.in_text(&wrap("nothing to see here")));
    }
}
