//! All that a plan has to show, laid out and ready for a printer.

use foldhash::HashMap;

use super::compare::{Comparer, Guide, Side, Site};
use super::heading::{self, Verb};
use super::lines::{Line, Lines, Manner, assignment};
use super::tree::{Action, Body, Node};
use super::{Tool, quote};
use crate::error::Result;
use crate::formats::{Document, mask, pattern, text};
use crate::limits;
use crate::path::{Matcher, Pattern};
use crate::value::{Value, pair_members};

pub struct Report<'a> {
    pub tool: Tool,
    pub drift: Vec<Item<'a>>,
    pub changes: Vec<Item<'a>>,
    pub outputs: Vec<Line>,
    /// What the reader must know before trusting the rest.
    pub caveats: Vec<String>,
}

pub struct Item<'a> {
    /// The plan's own record.
    pub resource: Value<'a>,
    pub verb: Verb,
    /// An update in which no value changes.
    pub marks_only: bool,
    pub lines: Vec<Line>,
}

impl<'a> Report<'a> {
    /// The plan must be redacted.
    pub fn of(plan: &mut Document<'a>) -> Result<Self> {
        let (root, tool) = (plan.root, Tool::of(plan.root));
        let mut builder = Builder { plan, tool, lines: Lines::default() };
        let changes = root.at("resource_changes").items();

        // No field names the refresh-only mode, but only then is there drift to apply and no change at all.
        let refresh_only = changes.is_empty() && root.get("applyable").is_none_or(Value::is_true);
        let mut relevant: HashMap<&str, Vec<Pattern>> = HashMap::default();
        for one in root.at("relevant_attributes").items() {
            relevant.entry(text(*one, "resource")).or_default().push(pattern(one.at("attribute")));
        }
        let drift = root.at("resource_drift").items().iter().filter_map(|&resource| {
            let whole = [Pattern::default()];
            let paths = if refresh_only { &whole } else { &relevant.get(text(resource, "address"))?[..] };
            builder.item(resource, Some((&Matcher::new(paths.iter().map(|path| (path, 0))), refresh_only)))
        });
        let drift = drift.collect();
        let changes = changes.iter().filter_map(|&resource| builder.item(resource, None)).collect();
        let outputs = builder.outputs(root.at("output_changes"));
        limits::check_size(builder.lines.bytes)?;
        Ok(Self { tool, drift, changes, outputs, caveats: caveats(root) })
    }

    /// Terraform's line of totals, without `Plan: `. None if no resource changes.
    pub fn totals(&self) -> Option<String> {
        let count = |verbs: &[Verb]| self.changes.iter().filter(|item| verbs.contains(&item.verb)).count();
        let replaced = count(&[Verb::Replace, Verb::CreateThenDestroy]);
        let imported = self.changes.iter().filter(|item| heading::is_import(item.resource)).count();
        let forgotten = count(&[Verb::Forget, Verb::ForgetThenCreate]);
        let parts = [
            (imported > 0).then(|| format!("{imported} to import")),
            Some(format!("{} to add", count(&[Verb::Create, Verb::ForgetThenCreate]) + replaced)),
            Some(format!("{} to change", count(&[Verb::Update]))),
            Some(format!("{} to destroy", count(&[Verb::Destroy]) + replaced)),
            (forgotten > 0 && self.tool == Tool::OpenTofu).then(|| format!("{forgotten} to forget")),
        ];
        (!self.changes.is_empty()).then(|| parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }

    /// What stands in for the totals.
    pub fn no_totals(&self) -> &'static str {
        match (self.caveats.is_empty(), self.outputs.is_empty()) {
            (false, _) => "No resource changes were planned.",
            (true, false) => "No resource changes.",
            (true, true) => "No changes.",
        }
    }
}

fn caveats(plan: Value) -> Vec<String> {
    let counted = |key, what| {
        let count = plan.at(key).items().len();
        (count > 0).then(|| format!("{what}, which are not shown here: {count}."))
    };
    let failed = plan
        .at("errored")
        .is_true()
        .then(|| "Planning failed, so this plan is incomplete and cannot be applied.".to_owned());
    let all = [
        failed,
        counted("deferred_changes", "Deferred changes"),
        counted("action_invocations", "Actions to invoke"),
    ];
    all.into_iter().flatten().collect()
}

struct Builder<'p, 'a> {
    plan: &'p mut Document<'a>,
    tool: Tool,
    lines: Lines,
}

impl<'a> Builder<'_, 'a> {
    /// `drift` holds the attributes that matter, and whether to show the resource even if none differs.
    fn item(&mut self, resource: Value<'a>, drift: Option<(&Matcher, bool)>) -> Option<Item<'a>> {
        let (arena, tool, change) = (self.plan.arena, self.tool, resource.at("change"));
        let verb = Verb::of(change);
        let idle =
            verb == Verb::Keep && heading::moved_from(resource).is_none() && !heading::is_import(resource);
        if idle || (drift.is_none() && verb == Verb::Destroy && text(resource, "mode") == "data") {
            return None;
        }
        let shape = self.plan.types.of_resource(resource);
        let [before, mut after] = mask::sides(arena, change, shape);
        let marks_only = verb == Verb::Update && before.same_data(after);
        if verb == Verb::Forget {
            after = before;
        }
        let guide = match (shape, text(resource, "provider_name")) {
            (Some(shape), _) => Guide::Schema(shape),
            (None, "" | "terraform.io/builtin/terraform") => Guide::Dynamic,
            (None, _) => Guide::Guess,
        };
        let paths: Vec<_> = change.at("replace_paths").items().iter().map(|path| pattern(*path)).collect();
        let replace_paths = &Matcher::new(paths.iter().map(|path| (path, 0)));
        let (old, new) = (Side::implicit(before), Side::implicit(after));
        let relevant = drift.map_or(replace_paths, |drift| drift.0);
        let partly = drift.map(|_| relevant.root()).filter(|at| relevant.matches(at).next().is_none());
        let site =
            Site { at: replace_paths.root(), relevant: partly, legacy: true, ..Site::new(old, new, guide) };
        let node = Comparer { arena, tool, replace_paths, relevant }.block(&site);
        if drift.is_some_and(|(_, always)| !always && node.action == Action::Keep) {
            return None;
        }

        let odd = (verb == Verb::Forget).then_some(tool);
        let margin = usize::from(odd == Some(Tool::Terraform));
        for comment in heading::comments(resource, verb, tool, drift.is_some()) {
            self.lines.start(2 - margin, "", format!("# {comment}"));
        }
        self.lines.start(4 - margin, verb.sign(), heading::declaration(resource));
        let manner = match odd {
            Some(Tool::OpenTofu) => Manner { column: 0, in_full: true, ..Manner::default() },
            _ => Manner { column: 4, in_full: heading::is_import(resource), ..Manner::default() },
        };
        self.lines.node(&node, manner);
        Some(Item { resource, verb, marks_only, lines: std::mem::take(&mut self.lines.all) })
    }

    fn outputs(&mut self, outputs: Value<'a>) -> Vec<Line> {
        let (arena, none) = (self.plan.arena, &Matcher::new([]));
        let comparer = Comparer { arena, tool: self.tool, replace_paths: none, relevant: none };
        let compare = |(name, _, change): (&'a str, _, Option<Value<'a>>)| {
            let [old, new] = mask::sides(arena, change?, None).map(Side::implicit);
            let mut node = comparer.value(&Site::new(old, new, Guide::Dynamic));
            if let Body::Secret { remarked, .. } = &mut node.body {
                *remarked = None;
            }
            Some((quote::name(name), node))
        };
        let nodes: Vec<(_, Node)> =
            pair_members(&[], outputs.members()).into_iter().filter_map(compare).collect();
        let width = nodes.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        for (name, node) in nodes.iter().filter(|(_, node)| node.action != Action::Keep) {
            self.lines.entry(node, Manner { column: 4, ..Manner::default() }, || assignment(name, width));
        }
        std::mem::take(&mut self.lines.all)
    }
}
