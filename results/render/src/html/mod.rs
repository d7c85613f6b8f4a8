//! The HTML report: a static site that opens from disk and asks no server for anything.
//!
//! A user's text reaches a page in two ways only: through a template, which escapes it, or as JSON, which
//! the scripts put into text nodes.

mod contexts;
mod crossings;
mod data;
mod details;
mod fields;
mod folder;
mod frame;
mod index;
mod listing;
pub(crate) mod machine;
mod page;
pub(crate) mod relations;
mod spots;
mod table;

use std::path::{Path, PathBuf};

use ducat_coverage::machine::Machine;
use ducat_coverage::{Criterion, Report};
use ducat_data::ExecutionData;
use rayon::prelude::*;

use crossings::Crossings;
pub use folder::Error;
pub(crate) use folder::Folder;
use page::Page;

use crate::witness::OutlinedReport;

const STYLE: &str = concat!(include_str!("assets/site.css"), include_str!("assets/source.css"));
const INDEX_SCRIPT: &str =
    concat!(include_str!("assets/dom.js"), include_str!("assets/table.js"), include_str!("assets/index.js"));
const SOURCE_SCRIPT: &str = concat!(
    include_str!("assets/dom.js"),
    include_str!("assets/table.js"),
    include_str!("assets/tests.js"),
    include_str!("assets/arrows.js"),
    include_str!("assets/panel.js"),
    include_str!("assets/method.js"),
    include_str!("assets/fields.js"),
    include_str!("assets/source.js"),
);

pub struct Site<'s> {
    pub report: &'s Report,
    /// What the report was made from.
    pub data: &'s ExecutionData,
    /// The project's name.
    pub title: &'s str,
    /// What the tables count gaps in.
    pub criterion: Criterion,
}

impl Site<'_> {
    /// Writes the site into `folder`, removes the pages that an earlier one left, and gives its front page.
    /// `on_class` is called once for each class, as it is done.
    pub fn write(&self, folder: &Path, on_class: impl Fn() + Sync) -> Result<PathBuf, Error> {
        self.write_with(&[], folder, on_class)
    }

    /// The same, with a page for each state machine. The sites of relation and context scope have none.
    pub fn write_with(
        &self,
        machines: &[Machine],
        folder: &Path,
        on_class: impl Fn() + Sync,
    ) -> Result<PathBuf, Error> {
        let folder = Folder::at(folder)?;
        if let Some(diagram) = self.report.diagram() {
            return folder.finish(&relations::of_report(self, diagram));
        }
        let pages = Page::all(self.report);
        if let Some(contexts) = self.report.contexts() {
            return contexts::write(self, contexts, &pages, folder);
        }
        let tests = self.report.tests.iter().map(|test| (&test.name, test.outcome.name(), test.overlapped));
        folder.write_part("style.css", &[STYLE, crate::drawing::STYLE].concat())?;
        folder.write_part("index.js", INDEX_SCRIPT)?;
        folder.write_part("source.js", SOURCE_SCRIPT)?;
        folder.write_part("tests.js", &frame::script("ducatTests", &tests.collect::<Vec<_>>()))?;
        let crossings = Crossings::of(&pages);
        let write_page = |page: &Page, outlined: Option<&OutlinedReport>| {
            let (html, graphs) = page.render(self, &crossings, outlined);
            page.classes.iter().for_each(|_| on_class());
            folder.write_part(&page.file(), &html)?;
            folder.write_part(&page.graphs_file(), &frame::script("ducatGraphs", &graphs))
        };
        OutlinedReport::if_needed(self.report, self.data, |outlined| {
            pages.par_iter().try_for_each(|page| write_page(page, outlined))
        })?;
        for (number, it) in machines.iter().enumerate() {
            folder.write_part(&machine::file(number), &machine::part(it, self.title))?;
        }
        folder.finish(&index::render(self, &pages, machines))
    }
}
