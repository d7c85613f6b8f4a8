//! What a reader should know before trusting a report's figures.

use ducat_collector::{Coverage, Note};
use ducat_text::first_of;

use crate::text::{missing_classes, signature};
use crate::{ClassReport, MethodReport, Report, Scope, Status};

impl Report {
    pub(crate) fn warnings(&self, coverage: &Coverage) -> Vec<String> {
        let notes = coverage.notes.iter().filter(|note| {
            !matches!(note, Note::LoadedElsewhere { .. } | Note::Differs { .. } | Note::MissingClass(_))
        });
        let mut warnings: Vec<_> = notes.map(Note::to_string).collect();
        warnings.extend(self.diagram.iter().flat_map(|diagram| &diagram.warnings).cloned());
        warnings.extend(self.contexts.iter().flat_map(|contexts| &contexts.warnings).cloned());
        let mut about = |names: Vec<&str>, problem: &str| {
            warnings.extend(first_of(&names).map(|names| format!("{names} {problem}")));
        };
        let differing = coverage.notes.iter().filter_map(|note| match note {
            Note::Differs { class } => Some(class.as_str()),
            _ => None,
        });
        about(
            differing.collect(),
            "differs between the merged runs. Each build that ran counts by itself. Measure the same build everywhere.",
        );
        let classes = |test: fn(&ClassReport) -> bool| {
            self.classes.iter().filter(|it| test(it)).map(|it| it.name.as_str()).collect()
        };
        about(
            classes(|class| class.methods.iter().any(|method| method.lacks_names)),
            "has no variable names, so slots stand for them, as in local2. Compile with -g.",
        );
        let is_partly_measured = |class: &&ClassReport| {
            coverage.classes.get(&class.id).is_some_and(|it| it.methods.is_some() && it.refusal.is_some())
        };
        about(
            self.classes.iter().filter(is_partly_measured).map(|it| it.name.as_str()).collect(),
            "ran without probes in one JVM, so only what the others covered counts for it.",
        );
        about(
            classes(|class| class.mismatch),
            "ran with other bytes than its class file has. It is reported as it ran.",
        );
        about(
            classes(|class| class.methods.iter().any(|method| !method.boxed.is_empty())),
            "has a variable that a closure shares. Such variables are not measured.",
        );
        about(
            classes(|class| class.methods.iter().any(|method| method.approximated)),
            "has inlined code whose copies do not show all that it did, as when a test was folded away. Some of it may show as missed although it ran.",
        );
        about(
            self.tests.iter().filter(|test| test.overlapped).map(|test| test.name.as_str()).collect(),
            "ran at the same time as another test, and is given what both covered. Run tests one at a time to tell them apart.",
        );
        about(
            classes(|class| class.has_other_changes),
            "had other effects in some of the merged runs, which do not count for the pairs that differ. Use one JDK and class path.",
        );
        warnings.extend(self.warnings_of_methods().chain(self.warnings_of_scope(coverage)));
        for skipped in &self.skipped {
            warnings
                .push(format!("{} is not measured: {}. Compile it again.", skipped.origin, skipped.reason));
        }
        warnings
    }

    fn warnings_of_methods(&self) -> impl Iterator<Item = String> {
        let about = |test: &dyn Fn(&MethodReport) -> bool, problem: &str| {
            let names: Vec<_> =
                self.methods().filter(|(_, it)| test(it)).map(|(class, it)| signature(class, it)).collect();
            first_of(&names).map(|names| format!("{names} {problem}"))
        };
        let is_refuted = |method: &MethodReport| {
            let mut covered = method.pairs.iter().filter(|pair| pair.status == Status::Covered);
            covered.any(|pair| pair.details.as_ref().is_some_and(|details| details.obstacle.is_some()))
        };
        let warnings = [
            about(
                &is_refuted,
                "covered a pair that was proved infeasible. It counts as covered. Unless threads race on a field there, please report it.",
            ),
            about(
                &|it| it.is_too_large_to_prove,
                "is too large to be searched in full for infeasible pairs.",
            ),
            about(
                &|it| matches!(it.paths, Some(Err(_))),
                "has no du-paths, and is outside all-du-paths. `ducat report --scope path` says why.",
            ),
            about(
                &|it| it.lacks_edges(),
                "ran without the probes for relation scope, so it is outside all-relations.",
            ),
        ];
        warnings.into_iter().flatten()
    }

    fn warnings_of_scope(&self, coverage: &Coverage) -> impl Iterator<Item = String> {
        let scope =
            if self.totals.has_paths && self.scope == Scope::Method { Scope::Path } else { self.scope };
        let is_partial = match scope {
            Scope::Class => coverage.class_scope.contains(&false),
            Scope::Relation => coverage.relation_scope.contains(&false),
            Scope::Context => coverage.context_scope.contains(&false),
            _ => coverage.scopes.iter().any(|&scopes| !scope.is_among(scopes)),
        };
        let partial = is_partial.then(|| {
            format!("some runs were made without{}, so it may show less than they covered.", scope.flag())
        });
        let missing = coverage.notes.iter().filter_map(|note| match note {
            Note::MissingClass(class) if self.scope == Scope::State => Some(class),
            _ => None,
        });
        partial.into_iter().chain(missing_classes(&missing.collect::<Vec<_>>()))
    }

    pub(crate) fn doubts(&self, coverage: &Coverage) -> Vec<String> {
        let incomplete = coverage.notes.iter().filter(|note| matches!(note, Note::Incomplete(_)));
        let skipped: Vec<_> = self.skipped.iter().map(|it| it.origin.as_str()).collect();
        let unreadable = first_of(&skipped).map(|files| format!("{files} is not a readable class"));
        incomplete.map(|note| note.to_string().trim_end_matches('.').into()).chain(unreadable).collect()
    }
}
