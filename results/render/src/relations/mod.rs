//! A relation diagram as DOT, as a picture and as a page.

mod dot;
mod packages;
mod ranks;
mod svg;

pub(crate) use packages::{Packages, split_package};
pub use svg::{Picture, TooLarge};

use std::path::{Path, PathBuf};

use ducat_coverage::scopes::relation::describe;
use ducat_program::relations::{Diagram, EdgeStatement};

use crate::html;

pub struct View<'v> {
    pub diagram: &'v Diagram,
    /// Whether it shows the statements.
    pub is_extended: bool,
    /// The project's name.
    pub title: &'v str,
}

impl View<'_> {
    /// The diagram as a page that needs no other file.
    pub fn html(&self) -> String {
        html::relations::of_diagram(self)
    }

    /// Writes [`Self::html`] as a folder's front page, and gives its path. It replaces only what ducat wrote.
    pub fn write_site(&self, folder: &Path) -> Result<PathBuf, html::Error> {
        html::Folder::at(folder)?.finish(&self.html())
    }

    fn caption(&self) -> String {
        format!("{}: relations by {}", self.title, self.diagram.analysis.name())
    }
}

/// The label of an edge in the extended diagram, as in "total:14 call of price()".
fn statement_label(statement: &EdgeStatement) -> String {
    let place =
        if statement.line == 0 { format!("@{}", statement.offset) } else { format!(":{}", statement.line) };
    format!("{}{place} {}", statement.method, describe(statement))
}
