//! The effects that the user states in the settings, which take the place of any that would be inferred.

use std::cmp::Reverse;

use ducat_classfile::{MemberRef, display};
use ducat_data::Override;
use ducat_method::Language;
use ducat_method::source_names::name_of_callee;
use ducat_project::Pattern;

use super::sets::{Binding, Parameters};
use super::summary::Summary;

pub(super) struct Overrides<'a> {
    /// The longest pattern comes first, so that a method can be an exception to its class.
    patterns: Vec<(Pattern, &'a Override)>,
}

impl<'a> Overrides<'a> {
    pub fn of(overrides: &'a [Override]) -> Self {
        let mut patterns: Vec<_> =
            overrides.iter().map(|stated| (Pattern::new(&stated.pattern), stated)).collect();
        patterns.sort_by_key(|(_, stated)| Reverse(stated.pattern.len()));
        Self { patterns }
    }

    pub fn find(&self, method: MemberRef) -> Option<&'a Override> {
        if self.patterns.is_empty() {
            return None;
        }
        let class = method.owner.dotted();
        let name = display(method.name);
        let mut names = vec![name.to_string()];
        // The stub for default arguments has other parameters than its function.
        if !name.ends_with("$default") {
            names.extend(
                [Language::Kotlin, Language::Scala].map(|language| name_of_callee(language, method.name)),
            );
        }
        let matches = |pattern: &Pattern| {
            (pattern.has_class(&class) && name != "<init>")
                || (pattern.has_methods_of(&class)
                    && names.iter().any(|name| pattern.has_method(name, method.descriptor)))
        };
        self.patterns.iter().find(|(pattern, _)| matches(pattern)).map(|&(_, stated)| stated)
    }
}

pub(super) fn stated_summary(stated: &Override, binding: Binding) -> Summary {
    let mut summary = Summary::READS;
    // A method that neither reads nor changes its receiver still counts as a use of it.
    if binding == Binding::Instance && !stated.reads && stated.changes.contains(&0) {
        summary.reads = Parameters::ALL - Parameters::RECEIVER;
    }
    for &number in &stated.changes {
        if let Some(parameter) = binding.parameter(number.into()) {
            summary = summary.writing_all_of(parameter);
        }
    }
    summary
}
