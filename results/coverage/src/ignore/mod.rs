//! Leaves code out of the totals at the user's wish. It stays in the report, as [`Status::Ignored`].
//!
//! A requirement is ignored if its use is, or its definition is.

mod annotation;
mod asserts;
mod comments;
mod lambdas;
mod members;
mod variables;

use std::ops::RangeInclusive;
use std::sync::Arc;

use ducat_data::{ClassId, ExecutionData, IgnoreComment};
use index_vec::IndexVec;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::block_lines::BlockLines;
use crate::{ClassReport, DefinitionIndex, Options, Report, Status};
use members::IgnoreRules;
use variables::Mention;

/// What to leave out of one class.
#[derive(Default)]
struct Marks {
    /// Positions in the class file.
    methods: FxHashSet<usize>,
    lines: Vec<RangeInclusive<u32>>,
    variables: FxHashSet<Mention>,
}

type MarksByClass = FxHashMap<ClassId, Marks>;

/// Applies what the options ignore, and the comments that `comments_of` gives for the source of a
/// class.
pub(crate) fn apply<'c>(
    report: &mut Report,
    comments_of: impl Fn(&ClassReport) -> &'c [IgnoreComment],
    data: &ExecutionData,
    options: &Options,
) {
    let mut marks = MarksByClass::default();
    let mut warnings =
        IgnoreRules::new(options.ignore, options.ignore_annotations).mark(report, data, &mut marks);
    warnings.extend(comments::mark(report, comments_of, data, options, &mut marks));
    report.warnings.extend(warnings);
    if options.ignore_assert_failures {
        let of_class =
            |class: &mut ClassReport| (class.id, asserts::ignore_failures(class, data.bytes_of(class.id)));
        for (class, messages) in report.classes.par_iter_mut().map(of_class).collect::<Vec<_>>() {
            marks.entry(class).or_default().methods.extend(messages);
        }
    }
    if marks.is_empty() {
        return;
    }
    let none = Marks::default();
    report.classes.par_iter_mut().for_each(|class| {
        let definitions =
            class.definitions.indices().map(|definition| is_marked(class, definition, &marks)).collect();
        marks.get(&class.id).unwrap_or(&none).apply(class, &definitions, data);
    });
}

/// A definition that the scope follows may be in another method or file, and goes by the marks there.
fn is_marked(class: &ClassReport, definition: DefinitionIndex, marks: &MarksByClass) -> bool {
    let Some(marks) = marks.get(&class.class_of(definition)) else { return false };
    if class.definitions[definition].at.is_some_and(|at| marks.has_line(at.line)) {
        return true;
    }
    match class.site_of(definition) {
        Some(site) => {
            marks.variables.contains(&Mention::Write(site.key))
                || (!site.is_at_declaration()
                    && site.method.is_some_and(|method| marks.methods.contains(&method)))
        }
        None => marks.variables.contains(&Mention::Definition(definition)),
    }
}

impl Marks {
    fn has_line(&self, line: u16) -> bool {
        self.lines.iter().any(|lines| lines.contains(&line.into()))
    }

    /// `definitions` tells which of the class's definitions are marked.
    fn apply(
        &self,
        class: &mut ClassReport,
        definitions: &IndexVec<DefinitionIndex, bool>,
        data: &ExecutionData,
    ) {
        let block_lines =
            if self.lines.is_empty() { None } else { Some(BlockLines::of(class, data.bytes_of(class.id))) };
        let has_line = |line: u16| self.has_line(line);
        let alignment = if self.lines.is_empty() { Arc::default() } else { Arc::clone(class.alignment()) };
        for method in &mut class.methods {
            method.ignored = self.methods.contains(&method.index);
            let ignore_if = |status: &mut Status, is_marked: bool| {
                if is_marked || method.ignored {
                    *status = Status::Ignored;
                }
            };
            for requirement in &mut method.requirements {
                let has_marked_value = requirement.definition().is_some_and(|definition| {
                    definitions[definition]
                        || self.variables.contains(&Mention::Read { method: method.index, definition })
                });
                let is_on_marked_line = has_line(requirement.at.line)
                    || requirement
                        .as_pair()
                        .is_some_and(|pair| has_line(alignment.written(method.index, pair.at).line));
                ignore_if(&mut requirement.status, has_marked_value || is_on_marked_line);
            }
            for (turn, status) in &mut method.branches {
                ignore_if(status, has_line(turn.decision.line));
            }
            for (&number, line) in &mut method.lines {
                ignore_if(&mut line.status, has_line(number));
            }
            for block in &mut method.blocks {
                let is_marked = block_lines.as_ref().is_some_and(|lines| lines.lines(block).all(has_line));
                ignore_if(&mut block.status, is_marked);
            }
            for edge in &mut method.plain_edges {
                let is_marked = block_lines.as_ref().is_some_and(|lines| has_line(lines.first_line(edge)));
                ignore_if(&mut edge.status, is_marked);
            }
        }
    }
}
