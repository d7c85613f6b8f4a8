//! The links between pages, for the pairs of class scope whose two ends are in different files.

use ducat_coverage::{ClassReport, DefinitionSite, MethodReport, Pair};
use ducat_data::ClassId;
use rustc_hash::FxHashMap;

use super::page::Page;

/// A pair, with the class and the method of its use.
pub(super) type Reading<'r> = (&'r ClassReport, &'r MethodReport, Pair<'r>);

pub(super) struct Crossings<'r> {
    files: Vec<String>,
    /// Indexes into `files`, by class and by source file.
    classes: FxHashMap<ClassId, usize>,
    sources: FxHashMap<&'r str, usize>,
    /// For each page, the pairs that start there and end on another.
    leaving: Vec<Vec<Reading<'r>>>,
}

impl<'r> Crossings<'r> {
    pub fn of(pages: &[Page<'r>]) -> Self {
        let classes = || {
            pages.iter().enumerate().flat_map(|(page, it)| it.classes.iter().map(move |&class| (class, page)))
        };
        let source = |class: &'r ClassReport| class.source.as_deref().filter(|_| class.source_file.is_some());
        let mut all = Self {
            files: pages.iter().map(Page::file).collect(),
            classes: classes().map(|(class, page)| (class.id, page)).collect(),
            sources: classes().filter_map(|(class, page)| Some((source(class)?, page))).collect(),
            leaving: vec![Vec::new(); pages.len()],
        };
        for (class, page) in classes().filter(|(class, _)| !class.definition_sites.is_empty()) {
            for (method, pair) in class.methods.iter().flat_map(|it| it.pairs().map(move |pair| (it, pair))) {
                if let Some(start) =
                    class.site_of(pair.definition).and_then(|it| all.page_of(it)).filter(|&it| it != page)
                {
                    all.leaving[start].push((class, method, pair));
                }
            }
        }
        all
    }

    /// A diff may have taken the class out, and left another of its file.
    fn page_of(&self, written: &DefinitionSite) -> Option<usize> {
        self.classes.get(&written.class_id).or_else(|| self.sources.get(written.source.as_deref()?)).copied()
    }

    pub fn is_on(&self, page: &Page, written: &DefinitionSite) -> bool {
        self.page_of(written) == Some(self.classes[&page.classes[0].id])
    }

    pub fn leaving(&self, page: &Page) -> &[Reading<'r>] {
        &self.leaving[self.classes[&page.classes[0].id]]
    }

    /// `None` if the site has no page with the definition.
    pub fn to_definition(&self, from: &Page, written: &DefinitionSite, line: u16) -> Option<String> {
        Some(format!("{}#L{line}", self.file(from, self.page_of(written)?)))
    }

    pub fn to_use(&self, from: &Page, (class, _, pair): Reading) -> String {
        format!("{}#L{}", self.file(from, self.classes[&class.id]), pair.at.line)
    }

    pub fn to_pair(&self, from: &Page, (class, _, pair): Reading) -> String {
        format!("{}#pair-{}", self.file(from, self.classes[&class.id]), pair.id.to_string())
    }

    fn file(&self, from: &Page, page: usize) -> &str {
        if self.classes[&from.classes[0].id] == page { "" } else { &self.files[page] }
    }
}
