//! The one way from stored data to a report.

mod builder;
mod cache;
mod hierarchy;
mod options;
mod sources;
mod warnings;

pub use builder::project_of;
pub(crate) use builder::{Builder, Extension, enum_sizes};
pub use options::{Options, SourceCheck, WholeProgram};

use ducat_data::{ExecutionData, Record};
use ducat_sources::changes::Changes;
use rustc_hash::FxHashSet;

use crate::baseline::Comparison;
use crate::{Report, Result, diff, ignore, scopes};
use sources::Sources;

impl Report {
    /// Lists and judges the scope's requirements, applies what the user ignores and accepts, compares the report with a
    /// baseline and narrows it to a diff if those are asked for, and counts.
    pub fn build(data: &ExecutionData, options: &Options) -> Result<Self> {
        // First, so that a wrong revision is refused before a long analysis.
        let changes = match options.diff {
            Some(revision) => Some((revision, Changes::since(revision, &options.project.folder)?)),
            None => None,
        };
        let mut report = (scopes::rules(options.scope).build)(&Builder::new(data, options))?;
        report.make_ids_unique();
        warnings::add_to(&mut report, data);

        let mut sources = Sources::read(&report);
        if options.source_check == SourceCheck::Verify {
            sources.verify(&mut report, data, &options.project.folder);
        }
        report.prepare_alignment(data);
        report.warnings.extend(sources.encoding_warning(options.project));
        report.warnings.extend(warnings::of_idle_globs(data, options));

        ignore::apply(&mut report, |class| sources.ignore_comments(class.id, data), data, options);
        if let Some(accepted) = options.accepted {
            accepted.apply(&mut report, data, options);
        }
        if let Some(baseline) = options.baseline {
            report.count();
            report.comparison = Some(Comparison::of(baseline, &report, data, options));
            warnings::add_of_baseline(&mut report, baseline, data, options);
        }
        if let Some((revision, changes)) = changes {
            diff::narrow(&mut report, revision, &changes, data, options)?;
        }
        report.count();
        report.source_stamps = sources.into_stamps();
        Ok(report)
    }

    /// A doubt is a warning that also fails a gate.
    pub(crate) fn add_doubt(&mut self, doubt: String) {
        self.warnings.push(format!("{doubt}."));
        self.doubts.push(doubt);
    }

    /// What a run should remember of its sources. A class that only earlier runs have keeps its stamp, since its
    /// source may have moved on.
    pub fn source_records(&self, data: &ExecutionData) -> Vec<Record> {
        let mut records = Vec::new();
        for (stamp, classes) in &self.source_stamps {
            let classes: Vec<_> =
                classes.iter().copied().filter(|id| data.classes[id].sources.is_empty()).collect();
            if !classes.is_empty() {
                records.push(Record::Source { classes, stamp: stamp.clone() });
            }
        }
        records
    }

    /// Among 100,000 requirements, two are likely to have the same 32-bit hash. Pairs choose first, so that they have
    /// the same ids with other requirements beside them.
    fn make_ids_unique(&mut self) {
        let mut taken = FxHashSet::default();
        taken.reserve(self.methods().map(|(_, method)| method.requirements.len()).sum());
        for is_turn_of_pairs in [true, false] {
            let methods = self.classes.iter_mut().flat_map(|class| &mut class.methods);
            for requirement in methods.flat_map(|method| &mut method.requirements) {
                if requirement.as_pair().is_some() == is_turn_of_pairs {
                    while !taken.insert(requirement.id) {
                        requirement.id.0 = requirement.id.0.wrapping_add(1);
                    }
                }
            }
        }
    }
}
