//! Puts requirements and methods into the terms of the source. Every renderer takes its sentences from here.

mod comparison;
mod names;
mod phrase;
mod summary;
mod unnamed;

use ducat_classfile::without_package;

pub use comparison::{change, new_gaps, old_gaps};
pub use names::{
    call_of, location, parameter_types, place, scope_flag, signature, written_call, written_signature,
};
pub(crate) use names::{line_or_offset, member_of, with_parameters};
pub use phrase::{Mood, Phrase};
pub use summary::{first_gap, generated, missing_classes, pathless, quiet_groups, shortfall, summary};

pub use crate::scopes::method::Phrases;
use crate::scopes::{context, flow, relation};
use crate::{Cause, ClassReport, Gap, MethodReport, Pair, RankedGap, Report, Requirement, Subject};

/// The words for the requirements of one method, in any scope.
pub struct Wording<'r> {
    report: &'r Report,
    class: &'r ClassReport,
    method: &'r MethodReport,
    pub pairs: Phrases<'r>,
}

/// One thing that a test must do on its way to a requirement.
pub struct Waypoint<'r> {
    pub role: Role,
    /// The path of its source file. `None` if that is the file of the requirement's use.
    pub source: Option<&'r str>,
    pub line: u16,
    /// An order without a full stop, such as "call add() at 12".
    pub order: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Something on the way, such as a call or the creation of an object.
    Call,
    Definition,
    /// A place at which flow scope's value is handed on.
    Copy,
    Use,
}

impl<'r> Wording<'r> {
    pub fn new(report: &'r Report, class: &'r ClassReport, method: &'r MethodReport) -> Self {
        Self { report, class, method, pairs: Phrases::new(class, method) }
    }

    /// What the scope calls a requirement.
    pub fn noun(&self) -> &'static str {
        self.report.rules().noun
    }

    /// What a requirement asks for, as in "no test uses `rate = 0` (line 10) in `cost += rate` (line 14)".
    pub fn sentence(&self, requirement: &Requirement, mood: Mood) -> Phrase {
        match requirement.subject {
            Subject::Pair { definition, turn, level, .. } => {
                self.pairs.pair(Pair { requirement, definition, turn, level }, mood)
            }
            Subject::Edge(ref edge) => relation::sentence(self.report, self.method, edge, mood),
            Subject::Tuple { .. } => context::sentence(self.report, requirement, mood),
        }
    }

    /// The sentence in the mood that the requirement's status calls for.
    pub fn finding(&self, requirement: &Requirement) -> Phrase {
        self.sentence(requirement, Mood::of(requirement.status))
    }

    /// What no test does, for a gap that this method leads.
    pub(crate) fn message(&self, gap: &RankedGap) -> Phrase {
        let start = Phrase::default();
        let class = self.class.name_in_source();
        match gap.cause {
            Cause::ClassNeverRan if let Some(words) = unnamed::of_class(&class, &self.method.name) => {
                start.name(&words).text(" never ran")
            }
            Cause::ClassNeverRan if unnamed::is_file_class(&class) && self.class.source.is_some() => {
                let file = self.class.path().rsplit('/').next().unwrap_or_default();
                start.text("the top-level functions of ").code(file).text(" never ran")
            }
            Cause::NeverRan if unnamed::of_method(&class, &self.method.name, "").is_some() => {
                start.name(&written_signature(self.class, self.method)).text(" never ran")
            }
            Cause::ClassNeverRan => start.code(&unnamed::dotted(without_package(&class))).text(" never ran"),
            Cause::NeverRan => {
                let place =
                    if self.has_twin() { format!(" (line {})", self.method.line) } else { String::new() };
                start.code(&written_call(self.class, self.method)).text(&place).text(" never ran")
            }
            Cause::Branch(turn) => self.pairs.outcome(turn, Mood::Never),
            Cause::Handler(0) => start.text("a handler never ran"),
            Cause::Handler(line) => start.text(&format!("the handler at line {line} never ran")),
            Cause::Value => self.sentence(gap.lead, Mood::Never),
        }
    }

    /// Whether another function is written the same. Kotlin's overloads may differ in their type arguments alone.
    fn has_twin(&self) -> bool {
        let is_top_level = unnamed::is_file_class(&self.class.name);
        let is_beside = |class: &&ClassReport| !is_top_level || unnamed::is_file_class(&class.name);
        let classes = if is_top_level { &self.report.classes[..] } else { std::slice::from_ref(self.class) };
        let methods = classes.iter().filter(is_beside).flat_map(|class| &class.methods);
        let mut namesakes = methods.filter(|other| other.name == self.method.name && other.line != 0);
        namesakes.any(|other| {
            !std::ptr::eq(other, self.method) && with_parameters(other) == with_parameters(self.method)
        })
    }

    /// A gap's leading requirement, and how many come with that.
    pub fn gap(&self, gap: &Gap) -> Phrase {
        let sentence = self.sentence(gap.lead, Mood::Never);
        match gap.followers.len() {
            0 => sentence,
            count => sentence.text(&format!(" (and {count} more with it)")),
        }
    }

    /// What a test must do, for a requirement that says so by itself. The way to a pair takes a search of the code,
    /// but one of flow scope knows all of it except its use.
    pub fn waypoints(&self, requirement: &'r Requirement) -> Vec<Waypoint<'r>> {
        match &requirement.subject {
            &Subject::Pair { definition, turn, level, .. } => {
                flow::waypoints(self.class, self.method, Pair { requirement, definition, turn, level })
            }
            Subject::Edge(edge) => relation::waypoints(self.report, edge),
            Subject::Tuple { .. } => context::waypoints(self.report, requirement),
        }
    }
}
