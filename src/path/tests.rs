use proptest::prelude::*;

use super::{Matcher, Pattern, Segment, Step, print};
use crate::error::Code;
use crate::testing::seeded;

fn segment() -> impl Strategy<Value = Segment> {
    prop_oneof![
        "ab?|b".prop_map(Segment::Key),
        "a?".prop_map(Segment::Prefix),
        (0..2_usize).prop_map(Segment::Index),
        Just(Segment::Any),
        Just(Segment::Deep),
    ]
}

fn pattern() -> impl Strategy<Value = Pattern> {
    prop::collection::vec(segment(), 0..5).prop_map(Pattern)
}

/// Matches by backtracking.
fn matches(pattern: &[Segment], path: &[Step]) -> bool {
    match (pattern, path) {
        ([], _) => path.is_empty(),
        ([Segment::Deep, rest @ ..], _) => (0..=path.len()).any(|skip| matches(rest, &path[skip..])),
        ([Segment::Prefix(start), rest @ ..], [step, after @ ..]) => {
            step.key().is_some_and(|key| key.starts_with(start)) && matches(rest, after)
        }
        ([first, rest @ ..], [step, after @ ..]) => {
            first.step().is_none_or(|own| own == *step) && matches(rest, after)
        }
        (_, []) => false,
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_printed_path_parses_to_its_keys(keys in prop::collection::vec(r#"[a0*."\\\[\] é]{0,5}"#, 0..4)) {
        let printed = print(keys.iter().map(|key| Step::Key(key)));
        let expected = Pattern(keys.into_iter().map(Segment::Key).collect());
        prop_assert_eq!(Pattern::parse_path(&printed).unwrap(), expected);
    }

    #[test]
    fn the_matcher_agrees_with_backtracking(patterns in prop::collection::vec(pattern(), 1..6), path in pattern()) {
        let path: Vec<_> = path.0.iter().filter_map(Segment::step).collect();
        let matcher = Matcher::new(patterns.iter().map(|pattern| (pattern, 0)));
        let end = path.iter().fold(matcher.root(), |at, step| matcher.step(&at, *step));
        let mut found: Vec<_> = matcher.matches(&end).collect();
        found.sort_unstable();
        let expected: Vec<_> = (0..patterns.len()).filter(|&id| matches(&patterns[id].0, &path)).collect();
        for &id in &expected {
            prop_assert!(patterns[id].overlaps(&patterns[expected[0]], &mut 0));
        }
        prop_assert_eq!(found, expected);
    }
}

#[test]
fn patterns_that_no_path_shares_do_not_overlap() {
    for (a, b) in [("a.*", "a"), ("**.a", "**.b"), ("ab*", "b*"), ("a*", "[0]"), ("a.**.c", "b.**")] {
        assert!(!Pattern::parse(a).unwrap().overlaps(&Pattern::parse(b).unwrap(), &mut 0), "{a} and {b}");
    }
}

#[test]
fn a_star_ends_a_key_unless_it_is_quoted() {
    let only = |text| Pattern::parse(text).unwrap().0;
    assert_eq!(only("aws:*"), [Segment::Prefix("aws:".to_owned())]);
    assert_eq!(only(r#"["a.io/"*]"#), [Segment::Prefix("a.io/".to_owned())]);
    assert_eq!(only(r#"["a*"]"#), [Segment::Key("a*".to_owned())]);
}

#[test]
fn a_broken_pattern_is_refused() {
    for text in ["a.", ".a", "a..b", "a[", "a[x]", "a[+1]", "a[0]b", "a]", "*_token", r#"["a"#] {
        assert_eq!(Pattern::parse(text).unwrap_err().code(), Code::InvalidPath, "{text}");
    }
    assert!(Pattern::parse_path("a.*").is_err());
}
