//! Builds the model: analyses each stored class and holds its requirements against the evidence.

use std::sync::atomic::{AtomicUsize, Ordering};

use ducat_classfile::access;
use ducat_collector::{ClassCoverage, ClassFile, ClassId, Coverage};
use ducat_method::requirements::EnumSizes;
use ducat_method::{Class, Language, Requirements};
use ducat_program::contexts::Contexts;
use ducat_program::relations::Diagram;
use ducat_project::Project;
use ducat_project::ProjectExt;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::class_scope::{Outlines, Predictions};
use crate::contexts::ContextReport;
use crate::method::Judge;
use crate::neighbours::Neighbours;
use crate::per_test::Roster;
use crate::relations::Forecast;
use crate::{ClassReport, PUseRule, Report, Scope, Skipped, Totals, scope};

/// Gives the path of a source file from its class file's path and its place in its package.
pub type FindSource<'s> = &'s (dyn Fn(&str, &str) -> Option<String> + Sync);

pub struct Options<'o> {
    /// Chooses classes by their dotted names.
    pub shows: &'o (dyn Fn(&str) -> bool + Sync),
    /// Whether classes count whose sources the build generated.
    pub shows_generated: bool,
    pub find_source: FindSource<'o>,
    /// In the folder in which its sources are now.
    pub project: &'o Project,
    pub p_use: PUseRule,
    pub scope: Scope,
}

impl Report {
    pub fn of(coverage: &Coverage, options: &Options) -> Self {
        Self::with_diagram(coverage, options, None)
    }

    /// Relation scope needs the diagram of the same classes.
    pub fn with_diagram(coverage: &Coverage, options: &Options, diagram: Option<Diagram>) -> Self {
        Self::build(coverage, options, diagram, false)
    }

    /// Each pair has the facts that would cover it, for a search that is to find them.
    pub fn with_proofs(coverage: &Coverage, options: &Options) -> Self {
        Self::build(coverage, options, None, true)
    }

    fn build(coverage: &Coverage, options: &Options, diagram: Option<Diagram>, keeps_proofs: bool) -> Self {
        let stored: Vec<_> =
            coverage.classes.values().filter_map(|it| Some((it.file.as_ref()?, it))).collect();
        let enums = enum_sizes(coverage);
        let enum_sizes = |name: &[u8]| enums.get(name).copied();
        let neighbours = Neighbours::of(&stored);
        let roster = Roster::of(&coverage.tests);
        let outlines = (options.scope == Scope::Class)
            .then(|| Outlines::with(coverage, &enum_sizes, options.find_source));
        let predictions = outlines.as_ref().map(Predictions::of);
        let forecast = diagram.as_ref().map(|diagram| Forecast::of(diagram, &stored));
        let generated = AtomicUsize::new(0);
        let is_shown = |id: &ClassId, file: &ClassFile| {
            let is_asked = file.inlined_from.is_empty() && (options.shows)(&file.name);
            let is_left_out = is_asked && !options.shows_generated && coverage.generated.contains(id);
            generated.fetch_add(is_left_out.into(), Ordering::Relaxed);
            is_asked && !is_left_out
        };
        let results: Vec<_> = coverage
            .classes
            .par_iter()
            .filter_map(|(id, known)| Some((known.file.as_ref().filter(|file| is_shown(id, file))?, known)))
            .map(|(file, known)| {
                let mut class = class_report(
                    coverage,
                    (file, known),
                    &enum_sizes,
                    &neighbours,
                    &roster,
                    forecast.as_ref(),
                    (options, keeps_proofs),
                )?;
                for it in predictions.iter() {
                    it.amend(&mut class, &roster, keeps_proofs);
                }
                Ok(class)
            })
            .collect();
        let scope = options.scope;
        let complete = coverage.is_complete();
        let mut report =
            Self { scope, p_use: options.p_use, complete, tests: roster.tests, ..Self::default() };
        for result in results {
            match result {
                Ok(class) if class.methods.is_empty() => {}
                Ok(class) => report.classes.push(class),
                Err(skipped) => report.skipped.push(skipped),
            }
        }
        report.classes.sort_by(|one, other| (&one.name, &one.origin).cmp(&(&other.name, &other.origin)));
        report.skipped.sort_by(|one, other| one.origin.cmp(&other.origin));
        report.sources.extend(outlines.iter().flat_map(Outlines::sources));
        report.clusters = predictions.iter().flat_map(Predictions::clusters).collect();
        report.diagram = diagram;
        report.generated = generated.into_inner();
        report.make_ids_unique();
        report.recount();
        report.warnings = report.warnings(coverage);
        report.doubts = report.doubts(coverage);
        report
    }

    /// Context scope needs the analysis of [`analysed_classes`](crate::contexts::analysed_classes).
    pub fn with_contexts(coverage: &Coverage, options: &Options, analysis: Contexts) -> Self {
        let source = |file: &ClassFile| {
            let [found, in_package] =
                source_of(&Class::parse(&file.bytes).ok()?, &file.origin, options.find_source);
            found.or(in_package)
        };
        let mut report = Self::of(coverage, options);
        report.take_contexts(ContextReport::of(analysis, coverage, source));
        report.recount();
        report.warnings = report.warnings(coverage);
        report
    }

    /// Among 100,000 pairs, two are likely to have the same 32-bit hash.
    fn make_ids_unique(&mut self) {
        let mut taken = FxHashSet::default();
        taken.reserve(self.methods().map(|(_, method)| method.pairs.len()).sum());
        for pair in self.classes.iter_mut().flat_map(|class| &mut class.methods).flat_map(|it| &mut it.pairs)
        {
            while !taken.insert(pair.id) {
                pair.id = pair.id.wrapping_add(1);
            }
        }
    }
}

/// By internal name.
pub(crate) fn enum_sizes(coverage: &Coverage) -> FxHashMap<&[u8], usize> {
    coverage.classes.par_iter().filter_map(|(_, class)| enum_size(&class.file.as_ref()?.bytes)).collect()
}

/// The path of a class's source file if it is found, and its place in its package.
pub(crate) fn source_of(class: &Class, origin: &str, find_source: FindSource) -> [Option<String>; 2] {
    let in_package = class.source_in_package();
    [in_package.as_ref().and_then(|place| find_source(origin, place)), in_package]
}

fn enum_size(bytes: &[u8]) -> Option<(&[u8], usize)> {
    let class =
        ducat_classfile::ClassFile::parse(bytes).ok().filter(|it| it.super_name == b"java/lang/Enum")?;
    Some((class.name, class.fields.iter().filter(|field| field.is(access::ENUM)).count()))
}

fn class_report(
    coverage: &Coverage,
    (file, known): (&ClassFile, &ClassCoverage),
    enum_sizes: EnumSizes,
    neighbours: &Neighbours,
    roster: &Roster,
    forecast: Option<&Forecast>,
    (options, keeps_proofs): (&Options, bool),
) -> Result<ClassReport, Skipped> {
    let mut class = Class::parse(&file.bytes)
        .map_err(|error| Skipped { origin: file.origin.clone(), reason: error.to_string() })?;
    let id = ClassId::of(&file.bytes);
    let credits = neighbours.credits(&class);
    let mut has_other_changes = false;
    if options.scope == Scope::State {
        (class.changes, has_other_changes) = scope::changes_of(coverage, id, known);
    }
    let (mut requirements, flows) = Requirements::with_flows(&class, enum_sizes);
    requirements.rule_out_nulls(&class, |callee| neighbours.is_never_null(callee));
    let has_paths = options.scope.has_pairs_of_methods() && coverage.recorded().path;
    if has_paths {
        requirements.add_paths(&flows, enum_sizes);
    }
    let Requirements { methods, definitions } = requirements;
    let witnesses = roster.witnesses(id);
    let proofs_of = keeps_proofs.then_some(id);
    let mut judge = Judge { file, known, flows: &flows, credits: &credits, witnesses, has_paths, proofs_of };
    let mut methods: Vec<_> = methods.into_iter().filter_map(|method| judge.method(method)).collect();
    if let Some(forecast) = forecast {
        forecast.add_edges(&class, &mut judge, &mut methods);
    }

    let [found, in_package] = source_of(&class, &file.origin, options.find_source);
    let mut report = ClassReport {
        name: file.name.clone(),
        source_file: found.as_ref().map(|path| options.project.source_file(&options.project.resolve(path))),
        source: found.or(in_package),
        id,
        module: coverage.project.module_of(&file.origin).into(),
        origin: file.origin.clone(),
        loaded: known.methods.is_some() || known.refusal.is_some(),
        mismatch: file.mismatch,
        methods,
        definitions,
        origins: Default::default(),
        changes: class.changes.clone(),
        has_other_changes,
        totals: Totals::default(),
    };
    if options.scope == Scope::Class && class.language == Language::Kotlin {
        // The copies of an inline function only end definitions.
        for method in &mut report.methods {
            method.approximated |= credits.has_method(method.index);
        }
    }
    report.methods.shrink_to_fit();
    report.definitions.shrink_to_fit();
    report.recount(options.p_use);
    Ok(report)
}
