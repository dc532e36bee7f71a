//! What the rules say at one path.

use super::rules::{Flags, Rule, Rules};
use crate::path::{Cursor, Step};

#[derive(Clone)]
pub(super) struct Place<'r> {
    rules: &'r Rules,
    cursor: Cursor,
    pub flags: Flags,
    pub depth: usize,
    /// The rule of a one-or-many list whose comparers this element took over.
    lender: Option<usize>,
}

impl<'r> Place<'r> {
    pub fn root(rules: &'r Rules) -> Self {
        Self::at(rules, rules.matcher.root(), Flags::empty(), 0)
    }

    fn at(rules: &'r Rules, cursor: Cursor, inherited: Flags, depth: usize) -> Self {
        let own = rules.matcher.matches(&cursor).map(|id| rules.all[id].flags);
        let holds =
            |flags: &Flags| !(inherited.contains(Flags::IN_JSON) && flags.contains(Flags::WRITE_ONLY));
        let mut flags = own.filter(holds).fold(inherited, Flags::union);
        flags.set(Flags::IN_JSON, flags.intersects(Flags::JSON | Flags::IN_JSON));
        Self { rules, cursor, flags, depth, lender: None }
    }

    #[inline]
    pub fn child(&self, step: Step) -> Self {
        let (inherited, depth) = (self.flags & (Flags::REPLACE | Flags::IN_JSON), self.depth + 1);
        if self.cursor.is_dead() && !self.has(Flags::ONE_OR_MANY) {
            return Self { flags: inherited, depth, ..self.without_rules() };
        }
        let mut child = Self::at(self.rules, self.rules.matcher.step(&self.cursor, step), inherited, depth);
        if self.has(Flags::ONE_OR_MANY) && matches!(step, Step::Index(_)) {
            child.flags |= self.flags & Flags::SPELLING;
            child.lender = self.ids(Flags::SPELLING).min();
        }
        child
    }

    pub fn element(&self, index: usize) -> Self {
        self.child(Step::Index(index))
    }

    /// The place of a value that stands for a list of one. It is not wrapped again.
    pub fn bare(&self) -> Self {
        self.element(0).without(Flags::ONE_OR_MANY)
    }

    /// A place that has the rules of both.
    pub fn union(self, other: &Self) -> Self {
        Self { cursor: self.cursor.union(&other.cursor), flags: self.flags | other.flags, ..self }
    }

    /// Drops some of what holds here. The rules below stay.
    pub fn without(self, flags: Flags) -> Self {
        Self { flags: self.flags - flags, ..self }
    }

    pub fn without_rules(&self) -> Self {
        Self { cursor: Cursor::default(), flags: Flags::empty(), lender: None, ..*self }
    }

    /// Whether any of the flags holds here.
    pub fn has(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    /// Whether any of the flags, which must be among [`Flags::FORESEEN`], could hold further down.
    pub fn foresees(&self, flags: Flags) -> bool {
        debug_assert!(Flags::FORESEEN.contains(flags));
        self.rules.matcher.flags_below(&self.cursor) & flags.bits() as u8 != 0
    }

    /// Whether any of the flags holds here or could further down.
    pub fn reaches(&self, flags: Flags) -> bool {
        self.has(flags) || self.foresees(flags)
    }

    /// The first rule that asks for any of the flags here, with its position.
    pub fn rule(&self, flags: Flags) -> Option<(usize, &'r Rule)> {
        self.rule_where(flags, |_| true)
    }

    pub fn rule_where(&self, flags: Flags, test: impl Fn(&Rule) -> bool) -> Option<(usize, &'r Rule)> {
        let all = &self.rules.all;
        self.ids(flags).filter(|&id| test(&all[id])).min().map(|id| (id, &all[id]))
    }

    fn ids(&self, flags: Flags) -> impl Iterator<Item = usize> {
        let ids = self.rules.matcher.matches(&self.cursor).chain(self.lender);
        ids.filter(move |&id| self.rules.all[id].flags.intersects(flags))
    }
}
