//! Narrows a report to the code that has changed.

use std::collections::BTreeSet;

use ducat_analysis::Depth;
use ducat_analysis::requirements::Definition;
use ducat_collector::{ClassId, Coverage};
use ducat_program::contexts::Site;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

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
        let changes: FxHashMap<_, _> = self
            .classes
            .iter()
            .filter_map(|class| {
                let change = change_of(class)?;
                Some((class.id, if class.has_lines() { change } else { &Change::Everything }))
            })
            .collect();
        self.classes.par_iter_mut().for_each(|class| {
            let written = class.changed_definitions(&changes);
            match changes.get(&class.id) {
                Some(Change::Everything) => {}
                Some(Change::Lines(lines)) => class.narrow(lines, &written, coverage, rule),
                None if written.contains(&true) => class.narrow(&BTreeSet::new(), &written, coverage, rule),
                None => class.methods.clear(),
            }
        });
        if let Some(contexts) = &mut self.contexts {
            let is_changed =
                |site: Site| match contexts.ids[site.class as usize].and_then(|id| changes.get(&id)) {
                    Some(Change::Lines(lines)) => lines.contains(&site.line),
                    change => change.is_some(),
                };
            contexts.tuples.retain(|tuple| is_changed(tuple.definition) || is_changed(tuple.read));
            contexts.analysis.feedback.retain(|it| is_changed(it.site));
        }
        self.classes.retain(|class| !class.methods.is_empty());
        self.diff = Some(diff);
        self.recount();
    }
}

impl ClassReport {
    fn has_lines(&self) -> bool {
        self.methods.iter().any(|method| method.line != 0)
    }

    /// In class scope a definition may be in another file. One on entry has no line of its own.
    fn changed_definitions(&self, changes: &FxHashMap<ClassId, &Change>) -> Vec<bool> {
        let is_changed = |(index, definition): (usize, &Definition)| match changes
            .get(&self.origin_of(index).map_or(self.id, |origin| origin.class_id))
        {
            Some(Change::Lines(lines)) => definition.at.is_some_and(|at| lines.contains(&at.line)),
            change => change.is_some(),
        };
        self.definitions.iter().enumerate().map(is_changed).collect()
    }

    fn narrow(&mut self, changed: &BTreeSet<u16>, written: &[bool], coverage: &Coverage, rule: PUseRule) {
        let pieces = PieceLines::of(self, coverage.bytes_of(self.id));
        let has = |line: u16| changed.contains(&line);

        let is_written = |definition: usize| written[definition];
        for method in &mut self.methods {
            let pairs = method.pairs.extract_if(.., |it| !has(it.read.line) && !is_written(it.definition));
            method.unchanged.pairs = pairs.collect();
            let branches = method.branches.extract_if(.., |(turn, _)| !has(turn.decision.line));
            method.unchanged.turns = branches.map(|(turn, _)| turn).collect();
            method.unused.retain(|&definition| is_written(definition));
            method.relations.iter_mut().for_each(|it| it.edges.retain(|edge| has(edge.site.line)));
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
