//! What a reader should know before trusting a report's figures.

use ducat_data::{ExecutionData, Note};
use ducat_project::matches_any;
use ducat_text::first_of;

use super::Options;
use crate::baseline::{AbsentSources, Baseline};
use crate::wording::{missing_classes, scope_flag, signature};
use crate::{ClassReport, MethodReport, Report, Requirement, Scope};

/// Warnings of the form "first name (and 2 more) has some problem".
#[derive(Default)]
struct Warnings(Vec<String>);

impl Warnings {
    fn about(&mut self, names: impl Iterator<Item = impl AsRef<str>>, problem: &str) {
        if let Some(names) = first_of(&names.collect::<Vec<_>>()) {
            self.0.push(format!("{names} {problem}"));
        }
    }
}

/// Gives a report its warnings and doubts. It has those of its scope's analysis already.
pub(super) fn add_to(report: &mut Report, data: &ExecutionData) {
    let is_told_alone = |note: &&Note| {
        !matches!(note, Note::LoadedElsewhere { .. } | Note::Differs { .. } | Note::MissingClass(_))
    };
    let mut warnings = Warnings(data.notes.iter().filter(is_told_alone).map(Note::to_string).collect());
    warnings.0.append(&mut report.warnings);
    add_of_classes(&mut warnings, report, data);
    add_of_methods(&mut warnings, report);
    add_of_scope(&mut warnings, report, data);
    for skipped in &report.skipped {
        warnings.0.push(format!("{} is not measured: {}. Compile it again.", skipped.file, skipped.reason));
    }
    report.warnings = warnings.0;
    report.doubts = doubts(report, data);
}

/// Adds why the comparison with a baseline may lack some new gaps.
pub(super) fn add_of_baseline(
    report: &mut Report,
    baseline: &Baseline,
    data: &ExecutionData,
    options: &Options,
) {
    for doubt in &baseline.doubts {
        report.add_doubt(format!("in the baseline {}, {doubt}", baseline.name));
    }
    let absent = AbsentSources::of(baseline, report, data, options);
    if let Some(files) = first_of(&Vec::from_iter(absent.unmeasured)) {
        report.add_doubt(format!(
            "{files} is in the baseline and is still there, but the run has no class of it"
        ));
    }
    if let Some(files) = first_of(&Vec::from_iter(absent.outside_build)) {
        report
            .warnings
            .push(format!("{files} is in the baseline and was no part of this build, so it is not checked."));
    }
}

fn add_of_classes(warnings: &mut Warnings, report: &Report, data: &ExecutionData) {
    let classes = |test: &dyn Fn(&ClassReport) -> bool| {
        report
            .classes
            .iter()
            .filter(|class| test(class))
            .map(|class| class.name_in_source())
            .collect::<Vec<_>>()
            .into_iter()
    };
    let has_flows = data.scopes().contains(Scope::Flow);
    let differing = data.notes.iter().filter_map(|note| match note {
        Note::Differs { class } => Some(class),
        _ => None,
    });
    warnings.about(
        differing,
        "differs between the merged runs. Each build that ran counts by itself. Measure the same build everywhere.",
    );
    warnings.about(
        classes(&|class| class.methods.iter().any(|method| method.lacks_names)),
        "has no variable names, so slots stand for them, as in local2. Compile with -g.",
    );
    warnings.about(
        classes(&|class| {
            data.classes
                .get(&class.id)
                .is_some_and(|stored| stored.methods.is_some() && stored.refusal.is_some())
        }),
        "ran without probes in one JVM, so only what the others covered counts for it.",
    );
    warnings.about(
        classes(&|class| class.mismatch),
        "ran with other bytes than its class file has. It is reported as it ran.",
    );
    warnings.about(
        classes(&|class| !has_flows && class.methods.iter().any(|method| !method.boxed.is_empty())),
        "has a variable that a closure shares. Only flow scope measures such variables.",
    );
    warnings.about(
        classes(&|class| class.methods.iter().any(|method| method.approximated)),
        "has inlined code whose copies do not show all that it did, as when a test was folded away. Some of it may show as missed although it ran.",
    );
    warnings.about(
        report.tests.iter().filter(|test| test.overlapped).map(|test| &test.name),
        "ran at the same time as another test, and is given what both covered. Run tests one at a time to tell them apart.",
    );
    warnings.about(
        classes(&|class| class.has_other_changes),
        "had other effects in some of the merged runs, which do not count for the pairs that differ. Use one JDK and class path.",
    );
}

fn add_of_methods(warnings: &mut Warnings, report: &Report) {
    let methods = |test: fn(&MethodReport) -> bool| {
        report
            .methods()
            .filter(move |(_, method)| test(method))
            .map(|(class, method)| signature(class, method))
    };
    warnings.about(
        methods(|method| method.requirements.iter().any(refutes_proof)),
        "covered a pair that was proved infeasible. It counts as covered. Unless reflection, a mock, deserialisation or a race explains that, please report it.",
    );
    warnings.about(
        methods(|method| method.has_unrecorded_pairs),
        "has pairs that an earlier ducat did not record, which count as missed. Measure again.",
    );
    warnings.about(
        methods(|method| method.is_too_large_to_prove),
        "is too large to be searched in full for infeasible pairs.",
    );
    warnings.about(
        methods(|method| matches!(method.paths, Some(Err(_)))),
        "has no du-paths, and is outside all-du-paths. `ducat report --scope path` says why.",
    );
    warnings.about(
        methods(|method| method.lacks_edges),
        "ran without the probes for relation scope, so it is outside all-relations.",
    );
}

fn refutes_proof(requirement: &Requirement) -> bool {
    requirement.is_covered() && requirement.details.as_ref().is_some_and(|details| details.obstacle.is_some())
}

fn add_of_scope(warnings: &mut Warnings, report: &Report, data: &ExecutionData) {
    let has_paths = report.methods().any(|(_, method)| method.paths.is_some());
    let scope = if has_paths && report.scope == Scope::Method { Scope::Path } else { report.scope };
    if data.partial_scopes().contains(scope) {
        let flag = scope_flag(scope);
        warnings.0.push(format!("some runs were made without{flag}, so it may show less than they covered."));
    }
    if report.scope == Scope::State {
        let missing = data.notes.iter().filter_map(|note| match note {
            Note::MissingClass(class) => Some(class),
            _ => None,
        });
        warnings.0.extend(missing_classes(&missing.collect::<Vec<_>>()));
    }
}

fn doubts(report: &Report, data: &ExecutionData) -> Vec<String> {
    let incomplete = data.notes.iter().filter(|note| matches!(note, Note::Incomplete(_)));
    let mut doubts: Vec<_> =
        incomplete.map(|note| note.to_string().trim_end_matches('.').to_owned()).collect();
    let unreadable: Vec<_> = report.skipped.iter().map(|skipped| &skipped.file).collect();
    if let Some(files) = first_of(&unreadable) {
        doubts.push(format!("{files} is not a readable class"));
    }
    doubts
}

/// Names the report's globs that match no class. The run has warned of its own, and has not stored the classes that
/// those exclude.
pub(super) fn of_idle_globs(data: &ExecutionData, options: &Options) -> Vec<String> {
    let names = data.classes.values().filter_map(|class| Some(class.file.as_ref()?.name.as_str()));
    let mut warnings = Vec::new();
    for (setting, globs, of_run) in [
        ("include", options.include, &data.project.include),
        ("exclude", options.exclude, &data.project.exclude),
    ] {
        for glob in globs {
            if !of_run.contains(glob) && !matches_any(glob, names.clone()) {
                warnings.push(Note::IdleGlob { setting: setting.into(), glob: glob.clone() }.to_string());
            }
        }
    }
    warnings
}
