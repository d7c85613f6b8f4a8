//! Leaves code out of the totals at the user's wish. It stays in the report, as [`Status::Ignored`].

mod annotation;
mod comments;
mod lambdas;
mod members;
mod variables;

pub use members::IgnoreRules;

use std::ops::RangeInclusive;

use ducat_collector::Coverage;
use ducat_project::IgnoreComment;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::piece_lines::PieceLines;
use crate::{ClassReport, Options, PUseRule, Report, Status};

/// What to leave out of one class.
#[derive(Default)]
struct Marks {
    /// Positions in the class file.
    methods: FxHashSet<usize>,
    lines: Vec<RangeInclusive<u32>>,
    /// Indexes into [`ClassReport::definitions`].
    definitions: FxHashSet<usize>,
}

impl Report {
    /// Applies the rules, and the comments that `comments_of` gives for the source of a class.
    pub fn ignore<'c>(
        &mut self,
        rules: &IgnoreRules,
        comments_of: impl Fn(&ClassReport) -> &'c [IgnoreComment],
        coverage: &Coverage,
        options: &Options,
    ) {
        let mut marks = FxHashMap::default();
        let mut warnings = rules.mark(self, coverage, &mut marks);
        warnings.extend(comments::mark(self, comments_of, coverage, options, &mut marks));
        self.warnings.extend(warnings);
        if !marks.is_empty() {
            let marked = self.classes.par_iter_mut().filter_map(|class| Some((marks.get(&class.id)?, class)));
            marked.for_each(|(marks, class)| marks.apply(class, coverage, options.p_use));
            self.recount();
        }
    }
}

impl Marks {
    fn apply(&self, class: &mut ClassReport, coverage: &Coverage, rule: PUseRule) {
        let pieces = (!self.lines.is_empty()).then(|| PieceLines::of(class, coverage.bytes_of(class.id)));
        let has = |line: u16| self.lines.iter().any(|lines| lines.contains(&line.into()));
        let is_written = |index| self.definitions.contains(&index) || class.line_of(index).is_some_and(has);
        let written: Vec<_> = (0..class.definitions.len()).map(is_written).collect();
        for method in &mut class.methods {
            method.ignored = self.methods.contains(&method.index);
            let leave_out = |status: &mut Status, is_marked: bool| {
                if is_marked || method.ignored {
                    *status = Status::Ignored;
                }
            };
            for pair in &mut method.pairs {
                leave_out(&mut pair.status, has(pair.read.line) || written[pair.definition]);
            }
            method.branches.iter_mut().for_each(|(turn, status)| leave_out(status, has(turn.decision.line)));
            method.lines.iter_mut().for_each(|(&number, line)| leave_out(&mut line.status, has(number)));
            for block in &mut method.blocks {
                let is_marked = pieces.as_ref().is_some_and(|pieces| pieces.lines(block).all(has));
                leave_out(&mut block.status, is_marked);
            }
            for edge in &mut method.plain_edges {
                let is_marked = pieces.as_ref().is_some_and(|pieces| has(pieces.first_line(edge)));
                leave_out(&mut edge.status, is_marked);
            }
        }
        class.recount(rule);
    }
}
