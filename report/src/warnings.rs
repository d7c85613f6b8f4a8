//! What a reader should know before trusting a report's figures.

use ducat_collector::{Coverage, Note};

use crate::text::first_of;
use crate::{ClassReport, Report};

impl Report {
    pub(crate) fn warnings(&self, coverage: &Coverage) -> Vec<String> {
        let notes = coverage
            .notes
            .iter()
            .filter(|note| !matches!(note, Note::LoadedElsewhere { .. } | Note::Differs { .. }));
        let mut warnings: Vec<_> = notes.map(Note::to_string).collect();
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
            "has an inline function whose tests the compiler folded away at a call. Some may show as missed although they ran.",
        );
        about(
            self.tests.iter().filter(|test| test.overlapped).map(|test| test.name.as_str()).collect(),
            "ran at the same time as another test, and is given what both covered. Run tests one at a time to tell them apart.",
        );
        for skipped in &self.skipped {
            warnings
                .push(format!("{} is not measured: {}. Compile it again.", skipped.origin, skipped.reason));
        }
        warnings
    }

    pub(crate) fn doubts(&self, coverage: &Coverage) -> Vec<String> {
        let incomplete = coverage.notes.iter().filter(|note| matches!(note, Note::Incomplete(_)));
        let skipped: Vec<_> = self.skipped.iter().map(|it| it.origin.as_str()).collect();
        let unreadable = first_of(&skipped).map(|files| format!("{files} is not a readable class"));
        incomplete.map(|note| note.to_string().trim_end_matches('.').into()).chain(unreadable).collect()
    }
}
