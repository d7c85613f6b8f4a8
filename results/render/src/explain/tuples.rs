//! The tuples of a field, a line or a method, in groups.

use std::cell::OnceCell;
use std::io::{self, Write};

use ducat_coverage::Report;
use ducat_coverage::scopes::context::{ContextReport, Tuple};
use ducat_program::contexts::{FieldIndex, MethodLine};
use ducat_text::Palette;
use rustc_hash::FxHashSet;

use crate::source::{Excerpt, SourceText};
use crate::target::{Error, Focus, Target};
use crate::{json, text};

pub(super) struct TuplesAtPlace<'r> {
    report: &'r Report,
    contexts: &'r ContextReport,
    tuples: Vec<Tuple<'r>>,
}

impl<'r> TuplesAtPlace<'r> {
    /// The tuples of the field that `place` names, as in `Cart.total`, and those with a chain that passes the target.
    pub fn of(
        report: &'r Report,
        contexts: &'r ContextReport,
        place: &str,
        target: Result<Target, Error>,
    ) -> Result<Self, Error> {
        let fields = fields_named(contexts, place);
        let target = match target {
            Err(error) if fields.is_empty() => return Err(error),
            target => target.ok(),
        };
        let members = target.iter().flat_map(|target| &target.members);
        let methods: FxHashSet<_> = members.map(|(class, method)| (class.id, method.index)).collect();
        let focus = target.map(|target| target.focus);
        let is_there = |line: MethodLine| {
            methods.contains(&(contexts.file_of(line).id, line.method.into()))
                && (matches!(focus, Some(Focus::Method | Focus::Whole))
                    || focus == Some(Focus::Line(line.line)))
        };
        let mut tuples = contexts.tuples(report);
        tuples.retain(|tuple| {
            fields.contains(&tuple.lines.field)
                || tuple.chains.iter().any(|&chain| contexts.lines(chain).any(is_there))
        });
        Ok(Self { report, contexts, tuples })
    }

    pub fn write_text(&self, palette: Palette, out: &mut impl Write) -> io::Result<()> {
        // Each source is read when it is first needed.
        let sources: Vec<OnceCell<Option<SourceText>>> =
            self.contexts.classes.iter().map(|_| OnceCell::new()).collect();
        let code_at = |line: MethodLine| {
            let read = || SourceText::of(&[self.report.class(self.contexts.file_of(line).id)?]);
            let source = sources[line.class as usize].get_or_init(read).as_ref()?;
            let number = line.line.into();
            let start = source.code_on(number)?.start;
            Some(Excerpt::of(source, number..=number, [start].into_iter()).text.trim().into())
        };
        text::tuples::write_explained(self.contexts, &self.tuples, &code_at, palette, out)
    }

    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        json::tuples::write_explained(self.contexts, &self.tuples, out)
    }
}

/// `name` has a class and a field, and may leave out packages and outer classes.
fn fields_named(contexts: &ContextReport, name: &str) -> FxHashSet<FieldIndex> {
    if !name.contains('.') {
        return FxHashSet::default();
    }
    let is_named = |&field: &FieldIndex| {
        let full_name = contexts.full_field_name(field);
        full_name.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with(['.', '$']))
    };
    (0..contexts.analysis.fields.len() as FieldIndex).filter(is_named).collect()
}
