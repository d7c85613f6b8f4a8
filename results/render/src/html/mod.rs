//! The HTML report: a static website that opens from disk and asks no server for anything.
//!
//! It has a front page with tables (`front_page`), and a page for each source file (`source_page`). On that, `details`
//! works out what there is to show, `listing` lays out the code, and `page_data` tells the scripts the rest. Relation
//! scope, context scope and state machines have pages of their own.
//!
//! A user's text reaches a page in two ways only: through a template, which escapes it, or as JSON, which
//! the scripts put into text nodes.

mod contexts;
mod details;
mod fields;
mod folder;
mod followed_definitions;
mod frame;
mod front_page;
mod links;
mod listing;
pub(crate) mod machine;
mod notes;
mod page;
mod page_data;
pub(crate) mod relations;
mod source_page;
mod spots;
mod table;

use std::path::{Path, PathBuf};

use ducat_coverage::machine::Machine;
use ducat_coverage::{Criterion, Report};
use ducat_data::ExecutionData;
use rayon::prelude::*;

pub use folder::Error;
pub(crate) use folder::Folder;
use links::Links;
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

/// The criteria whose figures head every page.
const HEADLINE: [Criterion; 4] = [Criterion::AllUses, Criterion::AllDefs, Criterion::Branch, Criterion::Line];

pub struct Website<'s> {
    pub report: &'s Report,
    /// What the report was made from.
    pub data: &'s ExecutionData,
    /// The project's name.
    pub title: &'s str,
    /// What the tables count gaps in.
    pub criterion: Criterion,
}

impl Website<'_> {
    /// Writes the website into `folder`, removes the pages that an earlier one left, and gives its front page.
    /// Each state machine gets a page, but not in relation or context scope. `on_class` is called once for each class,
    /// as it is done.
    pub fn write(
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
        self.write_assets(&folder)?;
        self.write_source_pages(&pages, &folder, on_class)?;
        for (number, state_machine) in machines.iter().enumerate() {
            folder
                .write_part(&machine::file(number), &machine::page_in_website(state_machine, self.title))?;
        }
        folder.finish(&front_page::render(self, &pages, machines))
    }

    fn write_assets(&self, folder: &Folder) -> Result<(), Error> {
        let tests = self.report.tests.iter().map(|test| (&test.name, test.outcome.name(), test.overlapped));
        folder.write_part("style.css", &[STYLE, crate::drawing::STYLE].concat())?;
        folder.write_part("index.js", INDEX_SCRIPT)?;
        folder.write_part("source.js", SOURCE_SCRIPT)?;
        folder.write_part("tests.js", &frame::script("ducatTests", &tests.collect::<Vec<_>>()))
    }

    fn write_source_pages(
        &self,
        pages: &[Page],
        folder: &Folder,
        on_class: impl Fn() + Sync,
    ) -> Result<(), Error> {
        let links = Links::of(pages);
        let project = ducat_coverage::project_of(self.data);
        OutlinedReport::if_needed(self.report, self.data, |outlined| {
            pages.par_iter().try_for_each(|page| {
                let rendered = source_page::render(self, page, &links, outlined, &project);
                for _ in &page.classes {
                    on_class();
                }
                folder.write_part(&page.file(), &rendered.html)?;
                folder.write_part(&page.graphs_file(), &frame::script("ducatGraphs", &rendered.graphs))
            })
        })
    }

    /// The criteria that the tables show. The one that gaps are counted in comes first.
    fn criteria(&self) -> Vec<Criterion> {
        let others = HEADLINE.into_iter().filter(|&other| other != self.criterion);
        [self.criterion].into_iter().chain(others).collect()
    }
}
