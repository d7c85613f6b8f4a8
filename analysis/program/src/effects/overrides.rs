//! Effects that the user states.

use ducat_classfile::{MemberRef, display, dotted};
use ducat_project::Pattern;
use serde::{Deserialize, Serialize};

use super::summary::{Summary, parameter};

/// This type is stored, so it must not change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Override {
    pub pattern: String,
    reads: bool,
    /// 0 is the receiver, and 1 the first parameter.
    changes: Vec<u8>,
}

impl Override {
    /// `effect` lists `reads`, `changes` and `changes 1`, with commas or `and` between them.
    pub fn new(pattern: &str, effect: &str) -> Result<Self, String> {
        let mut stated = Self { pattern: pattern.into(), reads: false, changes: Vec::new() };
        for item in effect.to_lowercase().replace(" and ", ",").split(',') {
            match item.split_whitespace().collect::<Vec<_>>().as_slice() {
                ["reads"] => stated.reads = true,
                ["changes"] => stated.changes.push(0),
                ["changes", number] | ["changes", "parameter", number]
                    if let Ok(position @ 1..) = number.parse() =>
                {
                    stated.changes.push(position);
                }
                _ => {
                    return Err(format!(
                        "`{effect}` is no effect. Write `reads`, `changes`, `changes 1` for the first parameter, \
                         or several with commas"
                    ));
                }
            }
        }
        Ok(stated)
    }
}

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
