//! Narrows a report to the code that has changed.

use std::collections::BTreeSet;

use ducat_collector::{ClassId, Coverage};
use ducat_method::Depth;
use ducat_method::requirements::Definition;
use ducat_program::contexts::Site;
use ducat_project::Surroundings;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::piece_lines::PieceLines;
use crate::{ClassReport, Diff, PUseRule, PairReport, Report};

/// What has changed in the source of a class.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    Edits(Edits),
    /// The file is new, or there is no telling which lines are.
    Everything,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Edits {
    /// The changed lines, and the other lines of their statements.
    pub lines: BTreeSet<u16>,
    pub deletions: Vec<Deletion>,
}

/// Code that is gone from a method, which may have ended a definition or led away from a use.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Deletion {
    pub before_line: u32,
    pub surroundings: Surroundings,
    /// If other code stands in its place: the variables that are no longer assigned there.
    pub variables: Option<BTreeSet<String>>,
}

impl Edits {
    /// Whether code was deleted between a definition and a use. Each has a line if it is in this file, and a
    /// definition on entry has none.
    fn has_deletion_between(&self, variable: &str, definition: Option<u16>, read: Option<u16>) -> bool {
        let name = variable.rsplit('.').next().unwrap_or(variable);
        self.deletions.iter().any(|Deletion { before_line: gap, surroundings, variables }| {
            let in_body = |line: Option<u16>| line.map(u32::from).filter(|it| surroundings.body.contains(it));
            let is_between = match (in_body(definition), in_body(read)) {
                (Some(definition), Some(read)) if definition < read => definition < *gap && *gap <= read,
                (Some(definition), Some(read)) => {
                    let mut loops = surroundings.outermost_loop.iter();
                    loops.any(|lines| lines.contains(&definition) && lines.contains(&read))
                        && (definition < *gap || *gap <= read)
                }
                (Some(definition), None) => definition < *gap,
                (None, Some(read)) => *gap <= read,
                (None, None) => false,
            };
            is_between && variables.as_ref().is_none_or(|names| names.contains(name))
        })
    }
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
                Some(Change::Edits(edits)) => class.narrow(edits, &written, coverage, rule),
                None if written.contains(&true) => class.narrow(&Edits::default(), &written, coverage, rule),
                None => class.methods.clear(),
            }
        });
        if let Some(contexts) = &mut self.contexts {
            let is_changed =
                |site: Site| match contexts.ids[site.class as usize].and_then(|id| changes.get(&id)) {
                    Some(Change::Edits(edits)) => edits.lines.contains(&site.line),
                    change => change.is_some(),
                };
            let spans_deletion = |definition: Site, read: Site| {
                [definition, read].iter().any(|end| {
                    let line_here = |site: Site| (site.class == end.class).then_some(site.line);
                    match contexts.ids[end.class as usize].and_then(|id| changes.get(&id)) {
                        Some(Change::Edits(edits)) => {
                            edits.has_deletion_between("", line_here(definition), line_here(read))
                        }
                        _ => false,
                    }
                })
            };
            contexts.tuples.retain(|it| {
                is_changed(it.definition) || is_changed(it.read) || spans_deletion(it.definition, it.read)
            });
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
        let is_changed = |(index, definition): (usize, &Definition)| {
            let line = definition.at.map(|at| at.line);
            match changes.get(&self.origin_of(index).map_or(self.id, |origin| origin.class_id)) {
                Some(Change::Edits(edits)) => {
                    let is_elsewhere = self.line_of(index).is_none();
                    line.is_some_and(|line| edits.lines.contains(&line))
                        || is_elsewhere && edits.has_deletion_between(&definition.variable, line, None)
                }
                change => change.is_some(),
            }
        };
        self.definitions.iter().enumerate().map(is_changed).collect()
    }

    fn narrow(&mut self, edits: &Edits, written: &[bool], coverage: &Coverage, rule: PUseRule) {
        let pieces = PieceLines::of(self, coverage.bytes_of(self.id));
        let has = |line: u16| edits.lines.contains(&line);
        let is_written = |definition: usize| written[definition];
        let definition_lines: Vec<_> = (0..written.len()).map(|index| self.line_of(index)).collect();
        let counts = |pair: &PairReport| {
            let variable = &self.definitions[pair.definition].variable;
            has(pair.read.line)
                || is_written(pair.definition)
                || edits.has_deletion_between(
                    variable,
                    definition_lines[pair.definition],
                    Some(pair.read.line),
                )
        };
        for method in &mut self.methods {
            let pairs = method.pairs.extract_if(.., |pair| !counts(pair));
            method.unchanged.pairs = pairs.collect();
            let branches = method.branches.extract_if(.., |(turn, _)| !has(turn.decision.line));
            method.unchanged.turns = branches.map(|(turn, _)| turn).collect();
            method.unused.retain(|&definition| is_written(definition));
            if let Some(it) = &mut method.relations {
                it.edges.retain(|edge| has(edge.site.line));
            }
            method.lines.retain(|&line, _| has(line));
            method.blocks.retain(|block| pieces.lines(block).any(has));
            method.plain_edges.retain(|edge| has(pieces.first_line(edge)));
        }
        self.recount(rule);
        let deletions = edits.deletions.iter().map(|it| it.before_line);
        let last_change = edits.lines.iter().map(|&line| u32::from(line)).chain(deletions).max();
        self.methods.retain(|method| {
            let may_have_changed =
                matches!(method.depth, Depth::Nothing(_)) && last_change >= Some(method.line.into());
            may_have_changed
                || !method.totals.is_empty()
                || !method.pairs.is_empty()
                || !method.lines.is_empty()
        });
    }
}
