//! The links between pages, for the pairs whose two ends are in different files.

use ducat_coverage::{ClassReport, DefinitionSite, MethodReport, Pair, Scope};
use ducat_data::ClassId;
use rustc_hash::FxHashMap;

use super::navigation::query;
use super::page::{Page, found_source};

/// A pair that its scope follows from its definition to another method.
#[derive(Clone, Copy)]
pub(super) struct FollowedPair<'r> {
    pub written: &'r DefinitionSite,
    /// The class of the use.
    pub class: &'r ClassReport,
    /// The method of the use.
    pub method: &'r MethodReport,
    pub pair: Pair<'r>,
}

/// A page goes by its position among all.
pub(super) struct Links<'r> {
    /// Each page's address in the scope.
    files: Vec<String>,
    pages_by_class: FxHashMap<ClassId, usize>,
    pages_by_source: FxHashMap<&'r str, usize>,
    /// For each page, the pairs that start there and end on another.
    leaving: Vec<Vec<FollowedPair<'r>>>,
}

impl<'r> FollowedPair<'r> {
    /// The followed pairs whose uses are on a page, method by method.
    pub fn ending_on(page: &Page<'r>) -> Vec<Self> {
        let mut pairs = Vec::new();
        for &class in page.classes.iter().filter(|class| !class.definition_sites.is_empty()) {
            for method in &class.methods {
                let followed = |pair: Pair<'r>| {
                    Some(Self { written: class.site_of(pair.definition)?, class, method, pair })
                };
                pairs.extend(method.pairs().filter_map(followed));
            }
        }
        pairs
    }

    pub fn ends_in_same_method(&self, other: &Self) -> bool {
        std::ptr::eq(self.method, other.method)
    }
}

impl<'r> Links<'r> {
    pub fn of(pages: &[Page<'r>], scope: Scope) -> Self {
        let mut links = Self {
            files: pages.iter().map(|page| page.file() + &query(scope)).collect(),
            pages_by_class: FxHashMap::default(),
            pages_by_source: FxHashMap::default(),
            leaving: vec![Vec::new(); pages.len()],
        };
        for (number, page) in pages.iter().enumerate() {
            for &class in &page.classes {
                links.pages_by_class.insert(class.id, number);
                if let Some(source) = found_source(class) {
                    links.pages_by_source.insert(source, number);
                }
            }
        }
        for (end, page) in pages.iter().enumerate() {
            for pair in FollowedPair::ending_on(page) {
                if let Some(start) = links.page_with(pair.written)
                    && start != end
                {
                    links.leaving[start].push(pair);
                }
            }
        }
        links
    }

    pub fn is_on(&self, page: &Page, written: &DefinitionSite) -> bool {
        self.page_with(written) == Some(self.number_of(page))
    }

    /// The pairs that start on a page and end on another.
    pub fn leaving(&self, page: &Page) -> &[FollowedPair<'r>] {
        &self.leaving[self.number_of(page)]
    }

    /// The link to the line of a definition, if the site has a page with it.
    pub fn to_definition(&self, from: &Page, written: &DefinitionSite, line: u16) -> Option<String> {
        Some(format!("{}#L{line}", self.file(from, self.page_with(written)?)))
    }

    /// The link to a line of another source, or without one of the same page.
    pub fn to_line(&self, from: &Page, source: Option<&str>, line: u16) -> Option<String> {
        let file = match source {
            Some(source) => self.file(from, *self.pages_by_source.get(source)?),
            None => "",
        };
        (line != 0).then(|| format!("{file}#L{line}"))
    }

    pub fn has_class(&self, page: &Page, class: ClassId) -> bool {
        self.pages_by_class.get(&class) == Some(&self.number_of(page))
    }

    pub fn to_use(&self, from: &Page, FollowedPair { class, pair, .. }: FollowedPair) -> String {
        format!("{}#L{}", self.file(from, self.pages_by_class[&class.id]), pair.at.line)
    }

    pub fn to_pair(&self, from: &Page, FollowedPair { class, pair, .. }: FollowedPair) -> String {
        format!("{}#pair-{}", self.file(from, self.pages_by_class[&class.id]), pair.id)
    }

    fn number_of(&self, page: &Page) -> usize {
        self.pages_by_class[&page.classes[0].id]
    }

    /// The page that has a definition. A diff may have taken its class out, and left another of its file.
    fn page_with(&self, written: &DefinitionSite) -> Option<usize> {
        let by_source = || self.pages_by_source.get(written.source.as_deref()?);
        self.pages_by_class.get(&written.class_id).or_else(by_source).copied()
    }

    /// The part of a link before its `#`, which is empty within one page.
    fn file(&self, from: &Page, to: usize) -> &str {
        if self.number_of(from) == to { "" } else { &self.files[to] }
    }
}
