//! Two versions of a program, with comments that say what the tests miss.
//!
//! The pairs whose use is on a line with `//-` or `//+` are missed, and all others are covered. Those with `//+` must
//! be new.

mod accepting;
mod edits;
mod files;

use std::collections::BTreeSet;

use ducat_data::{ExecutionData, Record};
use ducat_testing::compile_with;

use super::{Baseline, Comparison, GapScope};
use crate::tests::stored_class;
use crate::{Options, Report, Scope, Status};

struct Version {
    source: String,
    data: ExecutionData,
}

/// One call of javac serves all. Each has a package of its own there, which then becomes `p000`.
fn versions(release: &str, sources: &[String]) -> Vec<Version> {
    let file =
        |(number, source)| (format!("p{number:03}/All.java"), format!("package p{number:03}; {source}"));
    let files = Vec::from_iter(sources.iter().enumerate().map(file));
    let files = Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text)));
    let compiled = compile_with(&["-g", "--release", release], &files);
    let version = |(number, source): (usize, &String)| {
        let package = format!("p{number:03}");
        let mut data = ExecutionData::default();
        data.add(Record::RunScopes(Scope::Flow.into()));
        for (name, bytes) in compiled.classes.iter().filter(|(name, _)| name.starts_with(&package)) {
            let (name, mut bytes) = (name.replace(&package, "p000"), bytes.clone());
            for at in 0..bytes.len() {
                if bytes[at..].starts_with(package.as_bytes()) {
                    bytes[at..at + 4].copy_from_slice(b"p000");
                }
            }
            data.add(stored_class(name, bytes));
        }
        Version { source: source.clone(), data }
    };
    sources.iter().enumerate().map(version).collect()
}

impl Version {
    fn options(&self, scope: Scope) -> Options<'_> {
        Options::new(&self.data.project, scope)
    }

    fn lines_with(&self, mark: &str) -> BTreeSet<u16> {
        (1..)
            .zip(self.source.lines())
            .filter(|(_, line)| line.ends_with(mark))
            .map(|(number, _)| number)
            .collect()
    }

    fn report(&self, scope: Scope) -> Report {
        let missed = &self.lines_with("//-") | &self.lines_with("//+");
        let mut report = Report::build(&self.data, &self.options(scope)).unwrap();
        for method in report.classes.iter_mut().flat_map(|class| &mut class.methods) {
            for requirement in method.requirements.iter_mut().filter(|requirement| requirement.is_missed()) {
                requirement.status = Status::of(!missed.contains(&requirement.at.line));
            }
        }
        assert_eq!(
            lines_where(&report, |requirement| requirement.is_missed()),
            missed,
            "a mark has no pair in {}",
            self.source
        );
        report.count();
        report
    }

    fn baseline(&self, scope: Scope) -> String {
        Baseline::of(&self.report(scope), &self.data, GapScope::of(&self.options(scope)), "").to_string()
    }

    /// Also gives the lines of the new pairs.
    fn against(&self, baseline: &str, scope: Scope) -> (Comparison, BTreeSet<u16>) {
        let report = self.report(scope);
        let baseline = Baseline::parse(baseline, "").unwrap();
        let comparison = Comparison::of(&baseline, &report, &self.data, &self.options(scope));
        let lines = lines_where(&report, |requirement| comparison.is_new(requirement.id));
        (comparison, lines)
    }
}

fn lines_where(report: &Report, test: impl Fn(&crate::Requirement) -> bool) -> BTreeSet<u16> {
    report
        .requirements()
        .filter(|requirement| test(requirement))
        .map(|requirement| requirement.at.line)
        .collect()
}

/// A text after some replacements, each of which must apply.
#[track_caller]
fn edited(text: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(text.into(), |text: String, (old, new)| {
        assert!(text.contains(old), "{old:?} is not in {text}");
        text.replace(old, new)
    })
}
