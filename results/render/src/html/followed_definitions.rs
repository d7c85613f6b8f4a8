//! Finds where on a page the definitions are that class scope follows. One of them serves the pairs of many methods.

use ducat_coverage::{DefinitionSite, SiteKey};
use ducat_data::ExecutionData;
use ducat_method::items::Position;
use ducat_text::printable;
use rustc_hash::FxHashMap;

use super::page::Page;
use super::spots::{ListingRow, Place};
use crate::source::SourceText;

pub(super) struct FollowedDefinitions<'p> {
    data: &'p ExecutionData,
    page: &'p Page<'p>,
    source: Option<&'p SourceText>,
    /// The token of each definition that was placed, if it has one.
    tokens: FxHashMap<SiteKey, Option<usize>>,
}

impl<'p> FollowedDefinitions<'p> {
    pub fn new(data: &'p ExecutionData, page: &'p Page<'p>, source: Option<&'p SourceText>) -> Self {
        Self { data, page, source, tokens: FxHashMap::default() }
    }

    /// The place of a definition on this page. Without a token or a line it stands by its method or, if the page does
    /// not have that, by the method with the number `otherwise`.
    pub fn place(&mut self, written: &DefinitionSite, at: Option<Position>, otherwise: usize) -> Place {
        let class = self.page.classes.iter().copied().find(|class| class.id == written.class_id);
        let find_token = || self.source?.followed_definition(self.data, class, written, at);
        if let Some(token) = *self.tokens.entry(written.key).or_insert_with(find_token) {
            return Place::Token(token);
        }
        let method = self.number_of_method(written).unwrap_or(otherwise);
        if written.is_at_declaration() {
            let kind = if written.is_default { "default" } else { "filled" };
            let label = printable(&format!("{kind} {}", written.variable));
            return Place::Chip { row: ListingRow::Header(method), offset: 0, label };
        }
        // Without a source, the listing has only the lines that the report has.
        let is_reported = |line| {
            class.is_some_and(|class| class.methods.iter().any(|method| method.lines.contains_key(line)))
        };
        let is_shown =
            at.as_ref().is_some_and(|at| self.source.is_some() || at.line == 0 || is_reported(&at.line));
        Place::chip(method, "set", &written.variable, if is_shown { at } else { None })
    }

    /// The line of a definition in its own file, or 0. A default value that was placed has the field's declaration.
    pub fn line(&self, written: &DefinitionSite, at: Option<Position>) -> u16 {
        let line_of_token = || {
            let token = (*self.tokens.get(&written.key)?)?;
            self.source?.line_of(token).try_into().ok()
        };
        at.map(|at| at.line).or_else(line_of_token).unwrap_or(written.line)
    }

    fn number_of_method(&self, written: &DefinitionSite) -> Option<usize> {
        let mut methods = self
            .page
            .classes
            .iter()
            .flat_map(|class| class.methods.iter().map(move |method| (class, method)));
        methods
            .position(|(class, method)| class.id == written.class_id && Some(method.index) == written.method)
    }
}
