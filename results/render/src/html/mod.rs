//! The HTML report: a static site that opens from disk and asks no server for anything.
//!
//! Each scope has a front page with tables (`front_page`). Each source file has one page for all scopes (`source_page`),
//! with its highlighted text (`listing`). The scripts mark that text from a scope's data (`page_data`), which `details`
//! works out. Relation scope, context scope and state machines also have pages of their own. `site` says what is shared.
//!
//! A user's text reaches a page in two ways only: through a template, which escapes it, or as JSON, which
//! the scripts put into text nodes.

mod assets;
mod baseline;
mod code_data;
mod contexts;
mod details;
mod fields;
mod findings;
mod folder;
mod followed_definitions;
mod frame;
mod front_page;
mod links;
mod listing;
pub(crate) mod machine;
mod names;
mod navigation;
mod notes;
mod page;
mod page_data;
pub(crate) mod relations;
mod site;
mod source_page;
mod spots;
mod table;
mod test_names;

use ducat_coverage::{Criterion, Report};
use ducat_data::ExecutionData;

pub use folder::Error;
pub(crate) use folder::Folder;
pub use navigation::Navigation;
pub use site::Site;

/// What a [`Site`] shows of one scope.
pub struct SiteScope<'s> {
    pub report: &'s Report,
    /// What the report was made from.
    pub data: &'s ExecutionData,
    /// What the tables count gaps in.
    pub criterion: Criterion,
}

impl SiteScope<'_> {
    /// The criteria that the pages show. The one that gaps are counted in comes first.
    fn criteria(&self) -> Vec<Criterion> {
        let of_scope: &[_] = match self.report.rules().criterion {
            Criterion::AllUses => &[Criterion::AllUses, Criterion::AllDefs],
            own => &[own],
        };
        let usual = of_scope.iter().copied().chain([Criterion::Branch, Criterion::Line]);
        [self.criterion].into_iter().chain(usual.filter(|&other| other != self.criterion)).collect()
    }

    /// Whether the scope is about pairs, and not about edges or tuples.
    fn shows_pairs(&self) -> bool {
        self.report.diagram().is_none() && self.report.contexts().is_none()
    }
}
