//! Effects that the user states.

use ducat_classfile::{MemberRef, display, dotted};
pub use ducat_data::Override;
use ducat_project::Pattern; // TEMPORARY

use super::summary::{Summary, parameter};

pub(super) struct Overrides<'a>(Vec<(Pattern, &'a Override)>);

impl<'a> Overrides<'a> {
    /// The longest pattern wins, so that a method can be an exception to its class.
    pub fn of(overrides: &'a [Override]) -> Self {
        let mut patterns: Vec<_> = overrides.iter().map(|it| (Pattern::new(&it.pattern), it)).collect();
        patterns.sort_by_key(|(_, stated)| std::cmp::Reverse(stated.pattern.len()));
        Self(patterns)
    }

    pub fn find(&self, method: MemberRef, is_static: bool) -> Option<(&'a Override, Summary)> {
        let class = (!self.0.is_empty()).then(|| dotted(method.owner))?;
        let name = display(method.name);
        let matches = |pattern: &Pattern| {
            (pattern.has_class(&class) && name != "<init>")
                || (pattern.has_methods_of(&class) && pattern.has_method(&name, method.descriptor))
        };
        let &(_, stated) = self.0.iter().find(|(pattern, _)| matches(pattern))?;
        let positions = stated.changes.iter().filter_map(|&it| usize::from(it).checked_sub(is_static.into()));
        let is_blind = !stated.reads && !is_static && stated.changes.contains(&0);
        let reads = Summary { reads: Summary::READS.reads & !u16::from(is_blind), ..Summary::READS };
        Some((stated, positions.fold(reads, |summary, position| summary.writing_all_of(parameter(position)))))
    }
}
