//! Puts requirements and methods into the terms of the source. Every renderer takes its sentences from here.

mod comparison;
mod names;
mod phrase;
mod summary;
mod unnamed;

use ducat_classfile::without_package;

pub use comparison::{change, new_gaps, old_gaps};
pub use names::{call_of, location, parameter_types, place, scope_flag, signature};
pub(crate) use names::{line_or_offset, member_of, written_member, written_signature};
pub use phrase::{Mood, Phrase};
pub use summary::{first_gap, generated, missing_classes, pathless, quiet_groups, shortfall, summary};

use crate::ranking::Holder;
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
            Cause::ClassNeverRan | Cause::NeverRan if let Some(Holder::Constant(constant)) = &gap.holder => {
                let member = written_member(self.method, gap.kotlin.as_ref());
                start.code(&format!("{constant}.{member}")).text(" never ran")
            }
            Cause::ClassNeverRan if let Some(words) = unnamed::of_class(&class, &self.method.name) => {
                start.name(&words).text(&self.line_if_ambiguous(gap)).text(" never ran")
            }
            Cause::ClassNeverRan if unnamed::is_file_class(&class) && self.class.source.is_some() => {
                let file = self.class.path().rsplit('/').next().unwrap_or_default();
                start.text("the top-level functions of ").code(file).text(" never ran")
            }
            Cause::NeverRan if unnamed::of_method(&class, &self.method.name, "").is_some() => {
                start.name(&gap.signature()).text(&self.line_if_ambiguous(gap)).text(" never ran")
            }
            Cause::ClassNeverRan => start.code(&unnamed::dotted(without_package(&class))).text(" never ran"),
            Cause::NeverRan => {
                start.code(&gap.signature()).text(&self.line_if_ambiguous(gap)).text(" never ran")
            }
            Cause::Branch(turn) => self.pairs.outcome(turn, Mood::Never),
            Cause::Handler(0) => start.text("a handler never ran"),
            Cause::Handler(line) => start.text(&format!("the handler at line {line} never ran")),
            Cause::Value => self.sentence(gap.lead, Mood::Never),
        }
    }

    /// The method's line, if another may be written the same. That goes for lambdas, for the methods of anonymous
    /// classes, and for Kotlin's overloads, which are written without their types.
    fn line_if_ambiguous(&self, gap: &RankedGap) -> String {
        let is_top_level = gap.kotlin.as_ref().is_some_and(|call| call.is_top_level);
        let name = |class: &ClassReport, method: &MethodReport| {
            let class = class.name_in_source();
            match gap.cause {
                Cause::ClassNeverRan => unnamed::of_class(&class, &method.name),
                _ if gap.kotlin.is_some() && unnamed::of_method(&class, &method.name, "").is_none() => {
                    let class = if is_top_level { "" } else { &class };
                    Some(format!("{class}.{}/{}", method.name, parameter_types(method).len()))
                }
                _ => Some(written_signature(&class, method, None)),
            }
        };
        let own = name(self.class, self.method);
        let is_beside = |class: &&ClassReport| {
            let is_same_gap = gap.cause == Cause::ClassNeverRan && class.id == self.class.id;
            !is_same_gap
                && (class.path() == self.class.path()
                    || (is_top_level && unnamed::is_file_class(&class.name)))
        };
        let has_twin = self.report.classes.iter().filter(is_beside).any(|class| {
            let mut others = class.methods.iter().filter(|other| other.line != 0 && !other.is_for_defaults);
            others.any(|other| !std::ptr::eq(other, self.method) && name(class, other) == own)
        });
        if has_twin && self.method.line != 0 {
            format!(" (line {})", self.method.line)
        } else {
            String::new()
        }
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
