//! Leaves code out of the totals at the user's wish. It stays in the report, as [`Status::Ignored`].

mod annotation;
mod comments;
mod lambdas;
mod members;
mod variables;

pub use members::IgnoreRules;

use std::ops::RangeInclusive;

use ducat_collector::{ClassId, Coverage};
use ducat_method::requirements::Definition;
use ducat_program::contexts::Site;
use ducat_project::IgnoreComment;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::variables::Mention;
use crate::contexts::ContextReport;
use crate::piece_lines::PieceLines;
use crate::{ClassReport, Options, PUseRule, Report, Status};

/// What to leave out of one class.
#[derive(Default)]
struct Marks {
    /// Positions in the class file.
    methods: FxHashSet<usize>,
    lines: Vec<RangeInclusive<u32>>,
    variables: FxHashSet<Mention>,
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
            let none = Marks::default();
            self.classes.par_iter_mut().for_each(|class| {
                let written = marked_definitions(class, &marks);
                let own = marks.get(&class.id).or(written.contains(&true).then_some(&none));
                if let Some(own) = own {
                    own.apply(class, &written, coverage, options.p_use);
                }
            });
            if let Some(contexts) = &mut self.contexts {
                ignore_tuples(contexts, &marks);
            }
            self.recount();
        }
    }
}

fn ignore_tuples(contexts: &mut ContextReport, marks: &FxHashMap<ClassId, Marks>) {
    let is_marked = |site: Site| {
        let marks = contexts.ids[site.class as usize].and_then(|id| marks.get(&id));
        marks.is_some_and(|marks| marks.has(site.line) || marks.methods.contains(&site.method.into()))
    };
    let marked =
        contexts.tuples.iter_mut().filter(|tuple| is_marked(tuple.definition) || is_marked(tuple.read));
    for tuple in marked {
        tuple.status = Status::Ignored;
    }
}

/// In class scope a definition may be in another method or file, and goes by the marks there.
fn marked_definitions(class: &ClassReport, marks: &FxHashMap<ClassId, Marks>) -> Vec<bool> {
    let is_marked = |(index, definition): (usize, &Definition)| {
        let origin = class.origin_of(index);
        let method = origin.filter(|origin| !origin.is_default).and_then(|origin| origin.method);
        marks.get(&origin.map_or(class.id, |origin| origin.class_id)).is_some_and(|marks| {
            marks.variables.contains(&origin.map_or(Mention::Definition(index), |it| Mention::Write(it.id)))
                || definition.at.is_some_and(|at| marks.has(at.line))
                || method.is_some_and(|method| marks.methods.contains(&method))
        })
    };
    class.definitions.iter().enumerate().map(is_marked).collect()
}

impl Marks {
    fn has(&self, line: u16) -> bool {
        self.lines.iter().any(|lines| lines.contains(&line.into()))
    }

    fn apply(&self, class: &mut ClassReport, written: &[bool], coverage: &Coverage, rule: PUseRule) {
        let pieces = (!self.lines.is_empty()).then(|| PieceLines::of(class, coverage.bytes_of(class.id)));
        let has = |line: u16| self.has(line);
        for method in &mut class.methods {
            method.ignored = self.methods.contains(&method.index);
            let leave_out = |status: &mut Status, is_marked: bool| {
                if is_marked || method.ignored {
                    *status = Status::Ignored;
                }
            };
            for pair in &mut method.pairs {
                let is_named = self
                    .variables
                    .contains(&Mention::Read { method: method.index, definition: pair.definition });
                leave_out(&mut pair.status, is_named || has(pair.read.line) || written[pair.definition]);
            }
            for (turn, status) in &mut method.branches {
                leave_out(status, has(turn.decision.line));
            }
            for (&number, line) in &mut method.lines {
                leave_out(&mut line.status, has(number));
            }
            for edge in method.relations.iter_mut().flat_map(|it| &mut it.edges) {
                leave_out(&mut edge.status, has(edge.site.line));
            }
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
