//! What a site has only in context scope: a table of the fields, and a page of tuples for each.

mod field;

use ducat_coverage::scopes::context::{ContextReport, CreationGroup, Tuple};
use ducat_program::contexts::FieldIndex;
use ducat_text::printable;
use maud::{Markup, html};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::names::Names;
use super::navigation::query;
use super::page::Page;
use super::table::Row;
use super::{Error, Folder, Navigation, SiteScope};
use crate::relations::split_package;

struct ContextPages<'p> {
    site_scope: &'p SiteScope<'p>,
    navigation: &'p Navigation<'p>,
    contexts: &'p ContextReport,
    /// For each class of the analysis, the address of its source's page.
    source_pages: Vec<Option<String>>,
}

/// One field in the table of the front page.
#[derive(Serialize)]
pub(super) struct FieldRow {
    name: String,
    package: String,
    file: String,
    #[serde(flatten)]
    row: Row,
    /// How many of its pairs are tested only in some contexts, and how many creation sites it has.
    figures: [usize; 2],
}

pub(super) fn field_file(field: FieldIndex) -> String {
    format!("field-{field}.html")
}

/// Writes the page of each field, and gives their rows. Other scopes have none.
pub(super) fn write_fields(
    site_scope: &SiteScope,
    pages: &[Page],
    navigation: &Navigation,
    names: &mut Names,
    folder: &Folder,
) -> Result<Option<Vec<FieldRow>>, Error> {
    let report = site_scope.report;
    let Some(contexts) = report.contexts() else { return Ok(None) };
    let pages: FxHashMap<_, _> =
        pages.iter().flat_map(|page| page.classes.iter().map(move |class| (class.id, page))).collect();
    let source_pages =
        contexts.classes.iter().map(|class| Some(pages.get(&class.id)?.file() + &query(report.scope)));
    let writer = ContextPages { site_scope, navigation, contexts, source_pages: source_pages.collect() };
    let tuples = contexts.tuples(report);
    let fields: Vec<_> = Tuple::by_field(&tuples).collect();
    fields.par_iter().try_for_each(|tuples| {
        folder.write_part(&field_file(tuples[0].lines.field), &writer.field_page(tuples))
    })?;
    for field in fields.iter().map(|tuples| tuples[0].lines.field) {
        names.add_page("field", &contexts.full_field_name(field), field_file(field));
    }
    Ok(Some(fields.iter().map(|tuples| writer.field_row(tuples)).collect()))
}

/// What the front page says before its tables.
pub(super) fn introduction(contexts: &ContextReport) -> Markup {
    html! {
        p.key {
            "A tuple is a write and a read of one object's field, with the calls that lead to each and to the object's creation. "
            "The chains are those of level cdu-" (contexts.analysis.level.number()) ". "
            "A pair is partly tested if only some of its tuples are."
        }
        @if !contexts.lowered.is_empty() {
            details #lowered .remarks {
                summary { "Roots that stepped down " small { (contexts.lowered.len()) } }
                ul { @for (root, level) in &contexts.lowered { li { (printable(root)) span.tag { "cdu-" (level.number()) } } } }
            }
        }
    }
}

impl ContextPages<'_> {
    /// The binary name of the class that declares a field.
    fn class_of(&self, field: FieldIndex) -> &str {
        let analysis = &self.contexts.analysis;
        &analysis.class(analysis.field(field).class).name
    }

    fn field_row(&self, tuples: &[Tuple]) -> FieldRow {
        let field = tuples[0].lines.field;
        let partly_tested = CreationGroup::all(tuples).map(CreationGroup::partly_tested).sum();
        FieldRow {
            name: printable(&self.contexts.field_name(field)),
            package: printable(split_package(self.class_of(field)).0),
            file: field_file(field),
            row: Row::new(Tuple::totals(tuples), &[self.site_scope.report.rules().criterion]),
            figures: [partly_tested, CreationGroup::all(tuples).count()],
        }
    }
}
