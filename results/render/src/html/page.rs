//! Which classes share a page, and what its file is called.

use std::collections::BTreeMap;

use ducat_coverage::{ClassReport, Report, Scope};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

const MAX_STEM_LETTERS: usize = 60;

/// The classes of one source file, or one class that has no source.
pub(super) struct Page<'r> {
    /// Its source file's path, or its class's name.
    pub path: &'r str,
    pub classes: Vec<&'r ClassReport>,
    pub stem: Stem,
}

/// How the names of a page's files start. It is safe in any file system and URL, and unlike any other page's even where
/// case does not count.
#[derive(Default, Clone, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Stem(String);

impl Stem {
    /// The script with a scope's data, unless the page itself has that.
    pub fn data_file(&self, scope: Scope) -> String {
        format!("{}.{scope}.js", self.0)
    }

    /// The script with a scope's graphs, which is loaded when the first is asked for: they are larger than the page.
    pub fn graphs_file(&self, scope: Scope) -> String {
        format!("{}.{scope}-graphs.js", self.0)
    }
}

impl<'r> Page<'r> {
    /// The pages of a report, in order of their paths.
    pub fn all(report: &'r Report) -> Vec<Self> {
        let mut pages = BTreeMap::<_, Vec<_>>::new();
        for class in &report.classes {
            // Classes of one name in two modules are told apart by their class files.
            let key = match found_source(class) {
                Some(path) => (path, ""),
                None => (class.name.as_str(), class.file.as_str()),
            };
            pages.entry(key).or_default().push(class);
        }
        let page = |((path, class_file), classes)| {
            let mut page = Self { path, classes, stem: Stem::default() };
            page.stem = Stem(stem(&page.title(), &format!("{path}\0{class_file}")));
            page
        };
        pages.into_iter().map(page).collect()
    }

    pub fn title(&self) -> String {
        match self.classes[0].source_file {
            Some(_) => crate::file_name(self.path).into(),
            None => crate::simple_name(self.classes[0]),
        }
    }

    pub fn file(&self) -> String {
        format!("{}.html", self.stem.0)
    }
}

/// The path of a class's source file, if that was found and is the text that was measured.
pub(super) fn found_source(class: &ClassReport) -> Option<&str> {
    class.source_file.as_ref().and(class.source.as_deref())
}

/// As much of a title as is safe in a file's name, and a hash of what makes its page unique.
fn stem(title: &str, identity: &str) -> String {
    let letters = title.chars().take(MAX_STEM_LETTERS);
    let readable: String =
        letters.map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect();
    format!("{readable}-{:016x}", xxh3_64(identity.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stem_is_safe_and_tells_apart_what_only_differs_in_case() {
        assert!(stem("../é <a>.java", "a").starts_with("______a__java-"));
        assert_eq!(stem(&"x".repeat(300), "a").len(), 60 + 17);
        assert_ne!(stem("Cart", "shop/Cart").to_lowercase(), stem("cart", "shop/cart").to_lowercase());
    }
}
