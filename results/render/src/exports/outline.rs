//! A report's lines and branches, arranged by source file. Ignored and unmeasured code is left out.

use std::collections::BTreeMap;

use ducat_classfile::package_of;
use ducat_coverage::{ClassReport, Count, Criterion, MethodReport, Report, Status};
use ducat_data::ExecutionData;
use ducat_method::{Class, Flow};
use rayon::prelude::*;

use crate::exports::counters::{Counters, Figures, Line, Lines};
use crate::exports::instructions;

pub struct Outline<'r> {
    /// In order of module, package and path.
    pub(crate) files: Vec<FileOutline<'r>>,
}

pub(crate) struct FileOutline<'r> {
    pub module: &'r str,
    /// Dotted.
    pub package: &'r str,
    /// From the project's folder.
    pub path: String,
    pub classes: Vec<ClassOutline<'r>>,
    pub figures: Figures,
}

pub(crate) struct ClassOutline<'r> {
    pub report: &'r ClassReport,
    pub methods: Vec<(&'r MethodReport, Figures)>,
    pub figures: Figures,
}

impl<'r> Outline<'r> {
    /// `coverage` is what the report was made of.
    pub fn of(report: &'r Report, data: &ExecutionData) -> Self {
        let classes: Vec<_> =
            report.classes.par_iter().filter_map(|class| class_outline(class, data)).collect();
        let mut by_file = BTreeMap::<_, Vec<ClassOutline>>::new();
        for class in classes {
            let report = class.report;
            let package = package_of(&report.name);
            by_file
                .entry((report.module.as_str(), package, report.source_or_default()))
                .or_default()
                .push(class);
        }
        let files = by_file.into_iter().map(|((module, package, path), mut classes)| {
            // Readers refuse a class twice, as when one source was compiled to two folders.
            classes.sort_by_key(|class| (&class.report.name, !class.report.loaded));
            classes.dedup_by_key(|class| &class.report.name);
            let figures = Figures::union(classes.iter().map(|class| &class.figures));
            FileOutline { module, package, path, classes, figures }
        });
        Self { files: files.collect() }
    }
}

pub(crate) fn total(files: &[&FileOutline]) -> Counters {
    Counters::sum(files.iter().map(|file| file.figures.counters))
}

fn class_outline<'r>(report: &'r ClassReport, data: &ExecutionData) -> Option<ClassOutline<'r>> {
    let stored = data.classes.get(&report.id)?;
    let class = Class::parse(data.bytes_of(report.id)).ok()?;
    let methods = report.methods.iter().filter_map(|method| {
        let flow = Flow::of(&class, &class.file.methods[method.index]).ok()?;
        let evidence = stored.methods.as_ref().and_then(|methods| methods.get(&(method.index as u16)));
        let mut instructions = instructions::by_line(&flow, evidence);
        // AspectJ may have left a constructor's first line in another method.
        for &line in method.lines.keys() {
            instructions.entry(line).or_insert(Count::of_flags([false]));
        }
        let lines = lines_of(method, instructions);
        (!lines.is_empty()).then(|| (method, Figures::of_method(lines)))
    });
    let methods: Vec<_> = methods.collect();
    let mut figures = Figures::union(methods.iter().map(|(_, figures)| figures));
    figures.counters.classes = Count::of_flags([figures.ran()]);
    (!methods.is_empty()).then_some(ClassOutline { report, methods, figures })
}

/// The report has the last word on which lines count, and on whether they ran.
fn lines_of(method: &MethodReport, instructions: BTreeMap<u16, Count>) -> Lines {
    let counted = instructions.into_iter().filter_map(|(number, mut instructions)| {
        match method.lines.get(&number).map(|line| line.status) {
            // Only the copies of an inline function ran, and their instructions are others.
            Some(Status::Covered) if instructions.covered == 0 => instructions.covered = instructions.total,
            Some(Status::Covered) => {}
            Some(Status::Missed) => instructions.covered = 0,
            None if number == 0 && method.totals[Criterion::AllNodes].total > 0 => {}
            Some(Status::Ignored | Status::Infeasible) | None => return None,
        }
        Some((number, Line { instructions, decisions: Vec::new() }))
    });
    let mut lines: Lines = counted.collect();
    let branches: Vec<_> = method.branches.iter().filter(|(_, status)| *status != Status::Ignored).collect();
    for decision in branches.chunk_by(|(one, _), (other, _)| one.decision == other.decision) {
        if let Some(line) = lines.get_mut(&decision[0].0.decision.line) {
            line.decisions.push(decision.iter().map(|(_, status)| *status == Status::Covered).collect());
        }
    }
    lines
}
