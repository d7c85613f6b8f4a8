//! Writes a site one scope after another, so that only one report is in memory at a time.
//!
//! The scopes share the text of each source, its lines and branches, the names of classes, methods and tests, and the
//! graphs. The first scope that has a source writes its page, with its own data inside. A later one adds a script with
//! only what differs.

use std::path::{Path, PathBuf};

use ducat_coverage::machine::Machine;
use ducat_data::{Scope, ScopeSet};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::details::{Details, Share};
use super::links::Links;
use super::names::Names;
use super::navigation::Location;
use super::page::{Page, Stem};
use super::{
    Error, Folder, Navigation, SiteScope, assets, code_data, contexts, frame, front_page, machine, relations,
    source_page, test_names,
};
use crate::source::SourceText;
use crate::witness::OutlinedReport;

pub struct Site<'s> {
    folder: Folder,
    navigation: Navigation<'s>,
    machines: Vec<Machine>,
    names: Names,
    sources: FxHashMap<Stem, WrittenSource>,
    has_tests: bool,
    /// It is written last, so that it leads to no page that is missing.
    front_page: String,
}

struct WrittenSource {
    /// The [fingerprint](code_data::fingerprint) of the code that its page describes.
    code: u64,
    /// Those that have its data. The changes that `--diff` counts may be of only some scopes.
    scopes: ScopeSet,
}

impl<'s> Site<'s> {
    /// Each state machine gets a page.
    pub fn create(folder: &Path, navigation: Navigation<'s>, machines: Vec<Machine>) -> Result<Self, Error> {
        let folder = Folder::at(folder)?;
        for (name, text) in assets::SHARED {
            folder.write_part(name, text)?;
        }
        Ok(Self {
            folder,
            navigation,
            machines,
            names: Names::default(),
            sources: FxHashMap::default(),
            has_tests: false,
            front_page: String::new(),
        })
    }

    /// Call it for each scope of the navigation, in their order. `on_class` is called once for each class, as it is done.
    pub fn add(&mut self, site_scope: &SiteScope, on_class: impl Fn() + Sync) -> Result<(), Error> {
        let report = site_scope.report;
        if !self.has_tests {
            self.folder.write_part(test_names::FILE, &test_names::script(&report.tests))?;
            self.has_tests = true;
        }
        let pages = Page::all(report);
        self.names.add(&pages);
        self.write_sources(site_scope, &pages, on_class)?;

        let front_page = if let Some(diagram) = report.diagram() {
            relations::of_report(site_scope, diagram, &self.navigation)
        } else {
            let fields =
                contexts::write_fields(site_scope, &pages, &self.navigation, &mut self.names, &self.folder)?;
            let methods = front_page::method_rows(site_scope, &self.names);
            self.folder
                .write_part(&front_page::methods_file(report.scope), &frame::packed_script(&methods))?;
            front_page::render(site_scope, &pages, &self.machines, &self.navigation, &self.names, fields)
        };
        if report.scope == self.navigation.opening {
            self.front_page = front_page;
            return Ok(());
        }
        self.folder
            .write_part(&self.navigation.link_to_front_page(report.scope, Location::Parts), &front_page)
    }

    /// Removes the pages that an earlier site left, and gives the front page.
    pub fn finish(mut self) -> Result<PathBuf, Error> {
        for (stem, source) in &self.sources {
            for scope in self.navigation.scopes - source.scopes {
                self.folder.write_part(&stem.data_file(scope), &frame::packed_script(&()))?;
            }
        }
        for (number, state_machine) in self.machines.iter().enumerate() {
            let file = machine::file(number);
            self.folder.write_part(&file, &machine::page_in_site(state_machine, &self.navigation))?;
            self.names.add_page("state machine", &state_machine.class, file);
        }
        self.folder.write_part(Names::FILE, &frame::script("ducatNames", &self.names))?;
        self.folder.write_part(Names::METHODS_FILE, &frame::packed_script(&self.names.methods()))?;
        self.folder.finish(&self.front_page)
    }

    fn write_sources(
        &mut self,
        site_scope: &SiteScope,
        pages: &[Page],
        on_class: impl Fn() + Sync,
    ) -> Result<(), Error> {
        let scope = site_scope.report.scope;
        let links = Links::of(pages, scope);
        let project = ducat_coverage::project_of(site_scope.data);
        let fingerprints: Vec<_> = pages.par_iter().map(code_data::fingerprint).collect();
        OutlinedReport::if_needed(site_scope.report, site_scope.data, |outlined| {
            pages.par_iter().zip(&fingerprints).try_for_each(|(page, &code)| {
                let share = self.share(site_scope, page, code);
                let source = if share.needs_source(site_scope, page, &links) {
                    SourceText::of(&page.classes)
                } else {
                    None
                };
                let details =
                    Details::of(site_scope, page, share, source.as_ref(), &links, outlined, &project);
                self.write_source(page, scope, source.as_ref(), &details)?;
                for _ in &page.classes {
                    on_class();
                }
                Ok(())
            })
        })?;
        for (page, code) in pages.iter().zip(fingerprints) {
            let first = WrittenSource { code, scopes: ScopeSet::empty() };
            self.sources.entry(page.stem.clone()).or_insert(first).scopes |= scope;
        }
        Ok(())
    }

    /// Graphs are the largest part of a site, so only the scope that it opens in draws them again.
    fn share(&self, site_scope: &SiteScope, page: &Page, code: u64) -> Share {
        let has_other_pairs = site_scope.shows_pairs() && !site_scope.report.rules().has_method_pairs;
        if self.sources.get(&page.stem).is_none_or(|written| written.code != code) {
            Share::Nothing
        } else if site_scope.report.scope == self.navigation.opening && has_other_pairs {
            Share::Code
        } else {
            Share::CodeAndGraphs
        }
    }

    fn write_source(
        &self,
        page: &Page,
        scope: Scope,
        source: Option<&SourceText>,
        details: &Details,
    ) -> Result<(), Error> {
        if let Some(file) = &details.data.graphs_file {
            self.folder.write_part(file, &frame::packed_script(&details.graphs))?;
        }
        if self.sources.contains_key(&page.stem) {
            return self.folder.write_part(&page.stem.data_file(scope), &frame::packed_script(&details.data));
        }
        self.folder.write_part(&page.file(), &source_page::render(page, source, details, &self.navigation))
    }
}
