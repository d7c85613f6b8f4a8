//! Class scope: the pairs of fields and arguments, in place of what each method knows of its fields.
//!
//! A definition may be in another method or class than its use. So the classes are first [outlined](Outlines) and
//! linked as one program, and then each class's report gets the pairs whose use it has.

mod clusters;
mod copies;
mod definition_sites;
mod outlines;
mod pairs;
mod predictions;
mod uses;

pub use clusters::{Cluster, ClusterKind};
pub use outlines::Outlines;

use ducat_method::Language;

use super::{ScopeRules, method};
use crate::build::{Builder, Extension};
use crate::judge::{Judge, SortedTests};
use crate::{ClassReport, Findings, Report, Result};
use predictions::Predictions;

pub(super) const RULES: ScopeRules = ScopeRules { has_method_pairs: false, build, ..method::RULES };

fn build(builder: &Builder) -> Result<Report> {
    let outlines = Outlines::with_sources(builder);
    let predictions = Predictions::of(&outlines);
    let mut report = builder.judge_classes(&ClassPairs { predictions: &predictions, tests: &builder.tests });
    report.findings =
        Findings::Class { clusters: predictions.clusters(), source_paths: outlines.source_paths() };
    Ok(report)
}

struct ClassPairs<'p> {
    predictions: &'p Predictions<'p>,
    tests: &'p SortedTests<'p>,
}

impl Extension for ClassPairs<'_> {
    fn amend(&self, class: &mut ClassReport, judge: &mut Judge) {
        if judge.class.language == Language::Kotlin {
            for method in &mut class.methods {
                // The copies of an inline function only end definitions.
                method.approximated |= judge.credits.has_method(method.index);
            }
        }
        pairs::replace(class, self.predictions, self.tests, judge);
    }
}
