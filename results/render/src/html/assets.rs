//! The style sheets and the scripts, joined for each kind of page.

macro_rules! joined {
    ($($file:literal),*) => { concat!($(include_str!(concat!("assets/", $file))),*) };
}

/// Every script starts with what all pages have.
macro_rules! script {
    ($($file:literal),*) => { joined!("dom.js", "address.js", "navigation.js", "search.js", $($file),*) };
}

pub(super) const STYLE_FILE: &str = "style.css";
pub(super) const FRONT_SCRIPT_FILE: &str = "index.js";
pub(super) const SOURCE_SCRIPT_FILE: &str = "source.js";
/// For a page whose content needs no script.
pub(super) const PLAIN_SCRIPT_FILE: &str = "plain.js";

/// The name and the text of each file that the pages of a site share.
pub(super) const SHARED: [(&str, &str); 4] = [
    (STYLE_FILE, joined!("site.css", "source.css", "contexts.css", "machine.css", "../../drawing/style.css")),
    (FRONT_SCRIPT_FILE, script!("table.js", "index.js")),
    (
        SOURCE_SCRIPT_FILE,
        script!(
            "table.js",
            "tests.js",
            "listing.js",
            "arrows.js",
            "panel.js",
            "method.js",
            "fields.js",
            "selection.js",
            "source.js"
        ),
    ),
    (PLAIN_SCRIPT_FILE, script!("plain.js")),
];

// A diagram and a machine can each be one file that needs no other.
pub(super) const RELATIONS_STYLE: &str = joined!("site.css", "relations.css");
pub(super) const RELATIONS_SCRIPT: &str =
    script!("table.js", "neighbours.js", "matrix.js", "statements.js", "relations.js");
pub(super) const MACHINE_STYLE: &str = joined!("site.css", "machine.css", "../../drawing/style.css");
