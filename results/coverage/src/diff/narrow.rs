//! Takes out of a report what no change touches.
//!
//! A requirement stays if its use has changed, or its definition has, or code between the two was deleted.

use ducat_data::{ClassId, ExecutionData};
use ducat_sources::changes::{Change, Edits};
use index_vec::IndexVec;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::block_lines::BlockLines;
use crate::{ClassReport, DefinitionIndex, Findings, PUseRule, Report, Requirement};

/// What has changed in the source of each class that has changed at all.
type SourceChanges<'c> = FxHashMap<ClassId, &'c Change>;

/// What narrowing needs to know of a definition.
struct DefinitionChange {
    has_changed: bool,
    /// Its line, if it is in the file of the class that uses it.
    line: Option<u16>,
}

pub(crate) fn to_changes(report: &mut Report, changes: &SourceChanges, data: &ExecutionData) {
    let rule = report.p_use;
    report.classes.par_iter_mut().for_each(|class| {
        let definitions: IndexVec<_, _> =
            class.definitions.indices().map(|definition| change_of(class, definition, changes)).collect();
        match changes.get(&class.id) {
            Some(Change::Everything) => {}
            Some(Change::Edits(edits)) => narrow_class(class, edits, &definitions, data, rule),
            None if definitions.iter().any(|definition| definition.has_changed) => {
                narrow_class(class, &Edits::default(), &definitions, data, rule);
            }
            None => class.methods.clear(),
        }
    });
    report.classes.retain(|class| !class.methods.is_empty());
    report.index_classes();
    if let Findings::Contexts(contexts) = &mut report.findings {
        contexts.retain_feedback(|class, line| match changes.get(&class) {
            Some(Change::Edits(edits)) => edits.lines.contains(&line),
            Some(Change::Everything) => true,
            None => false,
        });
    }
}

/// A definition that the scope follows may be in another file. One on entry has no line of its own.
fn change_of(class: &ClassReport, index: DefinitionIndex, changes: &SourceChanges) -> DefinitionChange {
    let definition = &class.definitions[index];
    let line_here = class.line_of(index);
    let has_changed = match changes.get(&class.class_of(index)) {
        Some(Change::Edits(edits)) => {
            let line = definition.at.map(|at| at.line);
            line.is_some_and(|line| edits.lines.contains(&line))
                || (line_here.is_none() && edits.has_deletion_between(&definition.variable, line, None))
        }
        Some(Change::Everything) => true,
        None => false,
    };
    DefinitionChange { has_changed, line: line_here }
}

fn narrow_class(
    class: &mut ClassReport,
    edits: &Edits,
    definitions: &IndexVec<DefinitionIndex, DefinitionChange>,
    data: &ExecutionData,
    rule: PUseRule,
) {
    let block_lines = BlockLines::of(class, data.bytes_of(class.id));
    let has_changed = |line: u16| edits.lines.contains(&line);
    let is_touched = |requirement: &Requirement| {
        let line = requirement.at.line;
        has_changed(line)
            || requirement.definition().is_some_and(|index| {
                let definition = &definitions[index];
                definition.has_changed
                    || edits.has_deletion_between(
                        &class.definitions[index].variable,
                        definition.line,
                        Some(line),
                    )
            })
    };
    for method in &mut class.methods {
        let untouched = method.requirements.extract_if(.., |requirement| !is_touched(requirement));
        method.unchanged.pairs = untouched.filter(|requirement| requirement.as_pair().is_some()).collect();
        let branches = method.branches.extract_if(.., |(turn, _)| !has_changed(turn.decision.line));
        method.unchanged.turns = branches.collect();
        method.unused.retain(|&definition| definitions[definition].has_changed);
        method.lines.retain(|&line, _| has_changed(line));
        method.blocks.retain(|block| block_lines.lines(block).any(has_changed));
        method.plain_edges.retain(|edge| has_changed(block_lines.first_line(edge)));
    }
    // A method may have nothing left but a definition, which only its totals show.
    class.count(rule);
    let deletions = edits.deletions.iter().map(|deletion| deletion.before_line);
    let last_change = edits.lines.iter().map(|&line| u32::from(line)).chain(deletions).max();
    class.methods.retain(|method| {
        // Of a method without probes, only the first line is known.
        let may_have_changed = !method.has_probes() && last_change >= Some(method.line.into());
        may_have_changed
            || !method.totals.is_empty()
            || !method.requirements.is_empty()
            || !method.lines.is_empty()
    });
}
