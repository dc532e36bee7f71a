//! Finds rules that contradict each other before any value meets them.

use foldhash::HashMap;

use super::rules::{Flags, Rule, SWITCHES, invalid};
use crate::error::Result;
use crate::limits;
use crate::path::Segment;
use crate::secrets::input;
use crate::value::Arena;

pub(super) fn check(rules: &[Rule]) -> Result<()> {
    let denied = rules.iter().fold(Flags::empty(), |all, rule| all | rule.denied);
    let settable = denied | Flags::UNORDERED | Flags::KEY | Flags::DEFAULT;
    let opinionated = rules.iter().filter(|rule| (rule.flags | rule.denied).intersects(settable));

    // Two patterns can overlap only if the steps before one's first wildcard begin the other's.
    let mut by_stem: HashMap<&[Segment], Vec<&Rule>> = HashMap::default();
    opinionated.clone().for_each(|rule| by_stem.entry(stem(rule)).or_default().push(rule));
    let mut work = 0;
    for rule in opinionated {
        let stem = stem(rule);
        for other in (0..=stem.len()).filter_map(|length| by_stem.get(&stem[..length])).flatten() {
            work += 1;
            if let Some(setting) = disagreement(other, rule) {
                work += (rule.pattern.0.len() + 1) * (other.pattern.0.len() + 1);
                if rule.pattern.overlaps(&other.pattern) {
                    return Err(invalid(contradiction(other, rule, &setting)));
                }
            }
            if work > limits::WORK {
                return Err(limits::exceeded("too many rules whose wildcards might overlap"));
            }
        }
    }

    // Where the patterns merely overlap, an ignored part of what forces replacement makes sense.
    let having = |flag| rules.iter().filter(move |rule| rule.flags.contains(flag));
    let ignored: HashMap<_, _> = having(Flags::IGNORE).map(|rule| (&rule.pattern, rule)).collect();
    match having(Flags::REPLACE).find_map(|rule| Some((ignored.get(&rule.pattern)?, rule))) {
        Some((one, other)) => Err(invalid(contradiction(one, other, "\"ignore\" against \"replace\""))),
        None => Ok(()),
    }
}

fn stem(rule: &Rule) -> &[Segment] {
    let segments = &rule.pattern.0;
    &segments[..segments.iter().take_while(|segment| segment.step().is_some()).count()]
}

fn disagreement(a: &Rule, b: &Rule) -> Option<String> {
    let both = a.flags & b.flags;
    let denied = (a.flags & b.denied) | (b.flags & a.denied);
    if let Some((name, _)) = SWITCHES.iter().find(|switch| denied.contains(switch.1)) {
        return Some(format!("{name:?} is both on and off"));
    }
    let why = if (a.flags | b.flags).contains(Flags::KEY) && (a.denied | b.denied).contains(Flags::UNORDERED)
    {
        "\"key\" against \"unordered\": false"
    } else if both.contains(Flags::UNORDERED) && (a.flags ^ b.flags).contains(Flags::SET) {
        "\"unordered\" is both true and \"set\""
    } else if both.contains(Flags::KEY) && a.key != b.key {
        "\"key\" has two values"
    } else if both.contains(Flags::DEFAULT) && !same_default(&a.default, &b.default) {
        "\"default\" has two values"
    } else {
        return None;
    };
    Some(why.to_owned())
}

fn same_default(a: &str, b: &str) -> bool {
    let arena = Arena::new();
    a == b
        || matches!((input::from_host(&arena, a), input::from_host(&arena, b)), (Ok(a), Ok(b)) if a.same_data(b))
}

fn contradiction(a: &Rule, b: &Rule, why: &str) -> String {
    if a.text == b.text {
        format!("the rule for {:?} contradicts itself: {why}", a.text)
    } else {
        format!("the rules for {:?} and {:?} contradict each other: {why}", a.text, b.text)
    }
}
