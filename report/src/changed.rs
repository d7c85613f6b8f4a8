//! Narrows a report to the code that has changed.

use std::collections::BTreeSet;

use ducat_analysis::Depth;
use ducat_collector::Coverage;
use rayon::prelude::*;

use crate::piece_lines::PieceLines;
use crate::{ClassReport, Diff, PUseRule, Report};

/// What has changed in the source of a class.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    Lines(BTreeSet<u16>),
    /// The file is new, or there is no telling which lines are.
    Everything,
}

impl Report {
    pub fn narrow<'c>(
        &mut self,
        diff: Diff,
        coverage: &Coverage,
        rule: PUseRule,
        change_of: impl Fn(&ClassReport) -> Option<&'c Change> + Sync,
    ) {
        self.classes.par_iter_mut().for_each(|class| match change_of(class) {
            None => class.methods.clear(),
            Some(Change::Lines(lines)) if class.has_lines() => class.narrow(lines, coverage, rule),
            Some(_) => {}
        });
        self.classes.retain(|class| !class.methods.is_empty());
        self.diff = Some(diff);
        self.recount();
    }
}

impl ClassReport {
    fn has_lines(&self) -> bool {
        self.methods.iter().any(|method| method.line != 0)
    }

    fn narrow(&mut self, changed: &BTreeSet<u16>, coverage: &Coverage, rule: PUseRule) {
        let pieces = PieceLines::of(self, coverage.bytes_of(self.id));
        let has = |line: u16| changed.contains(&line);
        // A definition on entry has no line of its own.
        let written: Vec<_> =
            (0..self.definitions.len()).map(|it| self.line_of(it).is_some_and(has)).collect();
        let is_written = |definition: usize| written[definition];
        for method in &mut self.methods {
            let pairs = method.pairs.extract_if(.., |it| !has(it.read.line) && !is_written(it.definition));
            method.unchanged.pairs = pairs.collect();
            let branches = method.branches.extract_if(.., |(turn, _)| !has(turn.decision.line));
            method.unchanged.turns = branches.map(|(turn, _)| turn).collect();
            method.unused.retain(|&definition| is_written(definition));
            method.lines.retain(|&line, _| has(line));
            method.blocks.retain(|block| pieces.lines(block).any(has));
            method.plain_edges.retain(|edge| has(pieces.first_line(edge)));
        }
        self.recount(rule);
        self.methods.retain(|method| {
            let may_have_changed =
                matches!(method.depth, Depth::Nothing(_)) && changed.last() >= Some(&method.line);
            may_have_changed
                || !method.totals.is_empty()
                || !method.pairs.is_empty()
                || !method.lines.is_empty()
        });
    }
}
