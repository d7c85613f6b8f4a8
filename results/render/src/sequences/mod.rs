//! Finds the calls that cover a pair of class scope, and the branches within them.
//!
//! The search runs on the outlines that predicted the pair. It follows one object: a write ends the value only
//! if it goes through a reference that is known to be that object. It knows nothing of values.

mod arguments;
mod calls;
mod directions;
mod ground;
mod guide;
mod journey;
mod names;
mod terrain;
mod walk;

use ducat_collector::{ClassId, Coverage};
use ducat_coverage::class_scope::Outlines;
use ducat_coverage::{ClassReport, MethodReport, Report, Scope};
use ducat_method::members::outline::Target;
use ducat_program::units::{MemberId, Program};
use rustc_hash::FxHashMap;

pub use calls::{Call, Sequence};
pub(crate) use guide::Guide;

use crate::target::Member;

/// The outlines of a project beside its report. Threads share it.
pub struct Atlas<'a> {
    report: &'a Report,
    pub(crate) coverage: &'a Coverage,
    outlines: &'a Outlines<'a>,
    pub(crate) program: Program<'a>,
    classes: FxHashMap<ClassId, &'a ClassReport>,
}

impl Atlas<'_> {
    /// `coverage` is what the report was made of.
    pub fn with<T>(report: &Report, coverage: &Coverage, work: impl FnOnce(&Atlas) -> T) -> T {
        let outlines = &Outlines::of(coverage);
        let classes = report.classes.iter().map(|class| (class.id, class)).collect();
        work(&Atlas { report, coverage, outlines, program: outlines.program(), classes })
    }

    /// The other scopes need none, and do not pay for one.
    pub fn if_needed<T>(report: &Report, coverage: &Coverage, work: impl FnOnce(Option<&Atlas>) -> T) -> T {
        match report.scope {
            Scope::Class => Self::with(report, coverage, |atlas| work(Some(atlas))),
            _ => work(None),
        }
    }
}

impl<'a> Atlas<'a> {
    pub(crate) fn position_of(&self, class: ClassId) -> Option<usize> {
        self.outlines.position_of(class)
    }

    pub(crate) fn id_of(&self, (class, method): Member) -> Option<MemberId> {
        Some(MemberId { class: self.position_of(class.id)?, index: method.index })
    }

    /// `None` for a method that is generated, or that the report does not show.
    pub(crate) fn member(&self, method: MemberId) -> Option<Member<'a>> {
        let class = *self.classes.get(&self.outlines.id_of(method.class))?;
        Some((class, class.methods.iter().find(|it| it.index == method.index)?))
    }

    /// The offset and the variable of each write to a field that class scope follows.
    pub(crate) fn writes_in(&self, class: &ClassReport, method: &MethodReport) -> Vec<(u16, String)> {
        let Some(class) = self.position_of(class.id) else { return Vec::new() };
        let writes = self.program.classes[class].writes.iter().filter(|write| write.method == method.index);
        writes.filter_map(|it| Some((it.at?.offset, self.variable(class, &it.target)?))).collect()
    }

    /// As in `other.total`. `None` for a local.
    fn variable(&self, class: usize, target: &Target) -> Option<String> {
        let (field, Target::Field(_, qualifier)) = (self.program.field_of(class, target)?, target) else {
            return None;
        };
        let owner = qualifier.as_ref().unwrap_or(&self.program.classes[field.class].simple_name);
        Some(format!("{owner}.{}", self.program.field(field).source_name.as_ref()?))
    }

    fn bytes_of(&self, class: usize) -> &'a [u8] {
        self.coverage.bytes_of(self.outlines.id_of(class))
    }

    /// The path of a class's source file, unless that is also the file of `beside`.
    fn other_source(&self, class: usize, beside: usize) -> Option<String> {
        let [source, usual] =
            [class, beside].map(|it| match self.report.sources.get(&self.outlines.id_of(it)) {
                Some(source) => source.clone(),
                None => {
                    format!("{}.java", self.program.classes[it].name.split('$').next().unwrap_or_default())
                }
            });
        (source != usual).then_some(source)
    }
}
