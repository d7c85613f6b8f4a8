//! Context scope as a site: a table of the fields, a page of tuples for each, and the sources that chains link to.

mod field;

use std::cmp::Reverse;
use std::path::PathBuf;

use ducat_classfile::package_of;
use ducat_coverage::Criterion;
use ducat_coverage::scopes::context::{ContextReport, CreationGroup, Tuple};
use ducat_program::contexts::FieldIndex;
use ducat_text::printable;
use maud::{Markup, html};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::folder::{FRONT_PAGE, PARTS};
use super::frame::{banner, caveats, document, figures, warnings};
use super::page::Page;
use super::{Error, Folder, STYLE, Site, listing};
use crate::source::Source;

struct Pages<'p> {
    site: &'p Site<'p>,
    contexts: &'p ContextReport,
    /// For each class of the analysis, the page of its source.
    sources: Vec<Option<String>>,
}

fn field_file(field: FieldIndex) -> String {
    format!("field-{field}.html")
}

pub(super) fn write(
    site: &Site,
    contexts: &ContextReport,
    pages: &[Page],
    folder: Folder,
) -> Result<PathBuf, Error> {
    folder.write_part("style.css", &[STYLE, include_str!("../assets/contexts.css")].concat())?;
    let mut all = Pages { site, contexts, sources: Vec::new() };
    let written = pages.par_iter().filter_map(|page| {
        let text = all.source(page, &Source::of(&page.classes)?);
        Some(folder.write_part(&page.file(), &text).map(|()| page))
    });
    let written: Vec<_> = written.collect::<Result<_, _>>()?;
    let files: FxHashMap<_, _> =
        written.iter().flat_map(|page| page.classes.iter().map(|it| (it.id, page.file()))).collect();
    all.sources = contexts.classes.iter().map(|class| files.get(&class.id).cloned()).collect();
    let tuples = contexts.tuples(site.report);
    let fields: Vec<_> = Tuple::by_field(&tuples).collect();
    fields
        .par_iter()
        .try_for_each(|tuples| folder.write_part(&field_file(tuples[0].lines.field), &all.field(tuples)))?;
    folder.finish(&all.front(&fields))
}

impl Pages<'_> {
    fn level(&self) -> String {
        format!("contexts at cdu-{}", self.contexts.analysis.level.number())
    }

    fn part(&self, title: &str, figures: Markup, content: Markup) -> String {
        let trail =
            html! { a href={ "../" (FRONT_PAGE) } { (printable(self.site.title)) ", " (self.level()) } };
        let body = html! { (banner(title, &trail, figures)) main { (caveats(self.site)) (content) } };
        document(title, html! { link rel="stylesheet" href="style.css"; }, body)
    }

    fn source(&self, page: &Page, source: &Source) -> String {
        let content = html! { div #code { (listing::plain(source)) } };
        self.part(&page.path, html! {}, content)
    }

    fn front(&self, fields: &[&[Tuple]]) -> String {
        let report = self.site.report;
        let analysis = &self.contexts.analysis;
        let partly = |tuples| CreationGroup::all(tuples).map(CreationGroup::partly_tested).sum::<usize>();
        let mut rows: Vec<_> = fields.iter().map(|&it| (partly(it), Tuple::count(it), it)).collect();
        rows.sort_by_key(|(partly, count, _)| Reverse((*partly, count.missed())));
        let body = html! {
            (banner(self.site.title, &html! { span { (self.level()) } }, figures(report.totals, &[Criterion::AllUses, Criterion::AllDefs])))
            main {
                (caveats(self.site)) (warnings(&report.warnings))
                p.key { "A tuple is a write and a read of one object's field, with the calls that lead to each and to the object's creation." }
                div.coverage { table {
                    thead { tr { th { "Field" } th { "Creation sites" } th { "Pairs tested only in some contexts" } th { "Missed" } th { "Tuples" } } }
                    tbody { @for (partly, count, tuples) in rows {
                        @let field = tuples[0].lines.field;
                        tr {
                            th {
                                a href={ (PARTS) "/" (field_file(field)) } { (printable(&self.contexts.field_name(field))) }
                                small { (printable(package_of(&analysis.class(analysis.field(field).class).name))) }
                            }
                            td { (CreationGroup::all(tuples).count()) }
                            td.gaps[partly > 0].none[partly == 0] { (partly) }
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
        document(self.site.title, html! { link rel="stylesheet" href={ (PARTS) "/style.css" }; }, body)
    }
}
