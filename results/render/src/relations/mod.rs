//! A relation diagram as DOT, as a picture and as a page.

mod dot;
mod ranks;
mod svg;

pub use svg::{Picture, TooLarge};

use std::path::{Path, PathBuf};

use ducat_coverage::scopes::relation::describe;
use ducat_program::relations::{Diagram, Site};

use crate::html;

pub struct View<'v> {
    pub diagram: &'v Diagram,
    /// Whether it shows the statements.
    pub is_extended: bool,
    /// The project's name.
    pub title: &'v str,
}

impl View<'_> {
    /// One file that needs no other.
    pub fn html(&self) -> String {
        html::relations::of_diagram(self)
    }

    /// The same as a folder's front page, which replaces only what ducat wrote. Gives its path.
    pub fn write_site(&self, folder: &Path) -> Result<PathBuf, html::Error> {
        html::Folder::at(folder)?.finish(&self.html())
    }

    fn caption(&self) -> String {
        format!("{}: relations by {}", self.title, self.diagram.analysis.name())
    }
}

/// Its package and the rest.
pub(crate) fn split(class: &str) -> (&str, &str) {
    class.rsplit_once('.').unwrap_or(("(default package)", class))
}

/// The start that all of these packages share, up to a dot.
pub(crate) fn common_prefix<'p>(packages: &[&'p str]) -> &'p str {
    let first = packages.first().copied().unwrap_or_default();
    let mut prefixes = first.rmatch_indices('.').map(|(dot, _)| &first[..=dot]);
    prefixes.find(|prefix| packages.iter().all(|it| it.starts_with(prefix))).unwrap_or_default()
}

/// The packages in order, and for each class the position of its own.
pub(crate) fn packages_of(diagram: &Diagram) -> (Vec<&str>, Vec<usize>) {
    let homes = || diagram.classes.iter().map(|class| split(class).0);
    let packages = Vec::from_iter(std::collections::BTreeSet::from_iter(homes()));
    let positions = homes().map(|home| packages.partition_point(|&it| it < home)).collect();
    (packages, positions)
}

/// As in "total:14 call of price()".
fn label(site: &Site) -> String {
    let place = if site.line == 0 { format!("@{}", site.offset) } else { format!(":{}", site.line) };
    format!("{}{place} {}", site.method, describe(site))
}
