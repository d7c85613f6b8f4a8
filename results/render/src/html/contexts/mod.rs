//! Context scope as a website: a table of the fields, a page of tuples for each, and the sources that chains link to.

mod field;

use std::cmp::Reverse;
use std::path::PathBuf;

use ducat_classfile::package_of;
use ducat_coverage::scopes::context::{ContextReport, CreationGroup, Tuple};
use ducat_coverage::{Count, Criterion};
use ducat_program::contexts::FieldIndex;
use ducat_text::printable;
use maud::{Markup, html};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::folder::{FRONT_PAGE, PARTS};
use super::frame::{banner, caveats, document, figures, warnings};
use super::page::Page;
use super::{Error, Folder, STYLE, Website, listing};
use crate::source::SourceText;

struct ContextPages<'p> {
    website: &'p Website<'p>,
    contexts: &'p ContextReport,
    /// For each class of the analysis, the page of its source.
    source_pages: Vec<Option<String>>,
}

/// One field in the table of the front page.
struct FieldRow<'t> {
    tuples: &'t [Tuple<'t>],
    count: Count,
    /// How many of its pairs are tested only in some contexts.
    partly_tested: usize,
}

impl<'t> FieldRow<'t> {
    fn of(tuples: &'t [Tuple<'t>]) -> Self {
        let partly_tested = CreationGroup::all(tuples).map(CreationGroup::partly_tested).sum();
        Self { tuples, count: Tuple::count(tuples), partly_tested }
    }
}

fn field_file(field: FieldIndex) -> String {
    format!("field-{field}.html")
}

pub(super) fn write(
    website: &Website,
    contexts: &ContextReport,
    pages: &[Page],
    folder: Folder,
) -> Result<PathBuf, Error> {
    folder.write_part("style.css", &[STYLE, include_str!("../assets/contexts.css")].concat())?;
    let mut writer = ContextPages { website, contexts, source_pages: Vec::new() };
    let written = pages.par_iter().filter_map(|page| {
        let text = writer.source_page(page, &SourceText::of(&page.classes)?);
        Some(folder.write_part(&page.file(), &text).map(|()| page))
    });
    let written: Vec<_> = written.collect::<Result<_, _>>()?;
    let files: FxHashMap<_, _> =
        written.iter().flat_map(|page| page.classes.iter().map(|class| (class.id, page.file()))).collect();
    writer.source_pages = contexts.classes.iter().map(|class| files.get(&class.id).cloned()).collect();
    let tuples = contexts.tuples(website.report);
    let fields: Vec<_> = Tuple::by_field(&tuples).collect();
    fields.par_iter().try_for_each(|tuples| {
        folder.write_part(&field_file(tuples[0].lines.field), &writer.field_page(tuples))
    })?;
    folder.finish(&writer.front_page(&fields))
}

impl ContextPages<'_> {
    fn level(&self) -> String {
        format!("contexts at cdu-{}", self.contexts.analysis.level.number())
    }

    fn inner_page(&self, title: &str, figures: Markup, content: Markup) -> String {
        let breadcrumbs =
            html! { a href={ "../" (FRONT_PAGE) } { (printable(self.website.title)) ", " (self.level()) } };
        let body =
            html! { (banner(title, &breadcrumbs, figures)) main { (caveats(self.website)) (content) } };
        document(title, html! { link rel="stylesheet" href="style.css"; }, body)
    }

    fn source_page(&self, page: &Page, source: &SourceText) -> String {
        let content = html! { div #code { (listing::plain(source)) } };
        self.inner_page(page.path, html! {}, content)
    }

    fn front_page(&self, fields: &[&[Tuple]]) -> String {
        let report = self.website.report;
        let analysis = &self.contexts.analysis;
        let mut rows: Vec<_> = fields.iter().map(|tuples| FieldRow::of(tuples)).collect();
        rows.sort_by_key(|row| Reverse((row.partly_tested, row.count.missed())));
        let body = html! {
            (banner(self.website.title, &html! { span { (self.level()) } }, figures(report.totals, &[Criterion::AllUses, Criterion::AllDefs])))
            main {
                (caveats(self.website)) (warnings(&report.warnings))
                p.key { "A tuple is a write and a read of one object's field, with the calls that lead to each and to the object's creation." }
                div.coverage { table {
                    thead { tr { th { "Field" } th { "Creation sites" } th { "Pairs tested only in some contexts" } th { "Missed" } th { "Tuples" } } }
                    tbody { @for FieldRow { tuples, count, partly_tested } in rows {
                        @let field = tuples[0].lines.field;
                        tr {
                            th {
                                a href={ (PARTS) "/" (field_file(field)) } { (printable(&self.contexts.field_name(field))) }
                                small { (printable(package_of(&analysis.class(analysis.field(field).class).name))) }
                            }
                            td { (CreationGroup::all(tuples).count()) }
                            td.gaps[partly_tested > 0].none[partly_tested == 0] { (partly_tested) }
                            td.gaps[count.missed() > 0].none[count.missed() == 0] { (count.missed()) }
                            td {
                                small { (count.covered) "/" (count.total) }
                                @if let Some(percent) = count.percent() {
                                    span.percent { (percent) "%" } span.bar { span style={ "width:" (percent) "%" } {} }
                                }
                            }
                        }
                    } }
                } }
                @if !self.contexts.lowered.is_empty() {
                    details.remarks {
                        summary { "Roots that stepped down " small { (self.contexts.lowered.len()) } }
                        ul { @for (root, level) in &self.contexts.lowered { li { (printable(root)) span.tag { "cdu-" (level.number()) } } } }
                    }
                }
            }
        };
        document(self.website.title, html! { link rel="stylesheet" href={ (PARTS) "/style.css" }; }, body)
    }
}
