//! The page of one source file, or of one class that has no source.

use std::collections::BTreeMap;

use ducat_coverage::{ClassReport, Report};
use ducat_text::printable;
use maud::{Markup, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use xxhash_rust::xxh3::xxh3_64;

use super::crossings::Crossings;
use super::details::{Details, Setting};
use super::folder::FRONT_PAGE;
use super::frame::Frame;
use super::index::{module_of, package_of};
use super::{Site, listing};
use crate::source::Source;
use crate::witness::OutlinedReport;

const MAX_STEM_LETTERS: usize = 60;
/// With more methods than this, their table starts closed and leaves the screen to the source.
const FEW_METHODS: usize = 8;
const FEW_FIELDS: usize = 24;

pub(super) struct Page<'r> {
    /// Its source file's path, or its class's name.
    pub path: String,
    pub classes: Vec<&'r ClassReport>,
    /// Safe in any file system and URL, and unlike any other page's even where case does not count.
    stem: String,
}

impl<'r> Page<'r> {
    pub fn all(report: &'r Report) -> Vec<Self> {
        let mut pages = BTreeMap::<_, Vec<_>>::new();
        for class in &report.classes {
            let source = class.source.as_deref().filter(|_| class.source_file.is_some());
            pages
                .entry(source.map_or((&*class.name, &*class.file), |path| (path, "")))
                .or_default()
                .push(class);
        }
        let page = |((path, file), classes): ((&str, &str), Vec<_>)| {
            let letters = title(path, &classes).chars().take(MAX_STEM_LETTERS);
            let readable: String =
                letters.map(|it| if it.is_ascii_alphanumeric() { it } else { '_' }).collect();
            let stem = format!("{readable}-{:016x}", xxh3_64(format!("{path}\0{file}").as_bytes()));
            Self { path: path.into(), classes, stem }
        };
        pages.into_iter().map(page).collect()
    }

    pub fn file(&self) -> String {
        format!("{}.html", self.stem)
    }

    /// Its graphs are loaded when the first is asked for, since they are larger than the page.
    pub fn graphs_file(&self) -> String {
        format!("{}.js", self.stem)
    }

    /// The page, and the picture of each of its methods.
    pub fn render(
        &self,
        site: &Site,
        crossings: &Crossings,
        outlined: Option<&OutlinedReport>,
    ) -> (String, Vec<String>) {
        let source = Source::of(&self.classes);
        let details = Details::of(Setting { site, page: self, source: source.as_ref(), crossings, outlined });
        let content = html! {
            a.skip href="#code" { "Skip to the source" }
            details #methods open[details.data.methods.len() <= FEW_METHODS] {
                summary { "Methods " small { (details.data.methods.len()) } }
            }
            @if !details.data.fields.is_empty() {
                details #fields open[details.data.fields.len() <= FEW_FIELDS] {
                    summary { "Fields " small { (details.data.fields.len()) " · writers against readers" } }
                }
            }
            @if source.is_none() {
                p.notice {
                    "Only the outline of the code is shown: its source was not found, has changed since the run, "
                    "or was compiled without line numbers. " code { "--sources" } " names the folders to search."
                }
            }
            div.workbench {
                section #code tabindex="-1" aria-label="Source" { (listing::render(source.as_ref(), &details)) }
                aside #panel tabindex="-1" aria-label="Explanation" {
                    div.tools {
                        button #previous aria-label="Previous gap" aria-keyshortcuts="p" { "Previous " kbd { "p" } }
                        button #next aria-keyshortcuts="n" { "Next gap " kbd { "n" } }
                        output #position {}
                    }
                    div #explanation { (legend()) }
                }
            }
            dialog #method aria-labelledby="method-title" {}
        };
        let frame = Frame {
            title: title(&self.path, &self.classes),
            parts: "",
            trail: self.trail(site),
            totals: Report::totals_of(&self.classes),
            scripts: &["tests.js", "source.js"],
        };
        (frame.around(site, content, &details.data), details.graphs)
    }

    fn trail(&self, site: &Site) -> Markup {
        let class = self.classes[0];
        let encoded = |name: &str| utf8_percent_encode(name, NON_ALPHANUMERIC).to_string();
        let module = module_of(class);
        let package = package_of(class);
        let in_module = format!("../{FRONT_PAGE}#module={}", encoded(&module));
        html! {
            a href={ "../" (FRONT_PAGE) } { (printable(site.title)) }
            @if !class.module.is_empty() {
                a href=(in_module) { (module) }
            }
            a href={ (in_module) "&package=" (encoded(&package)) } { (package) }
        }
    }
}

fn title<'t>(path: &'t str, classes: &[&'t ClassReport]) -> &'t str {
    match classes[0].source_file {
        Some(_) => crate::file_name(path),
        None => crate::simple_name(classes[0]),
    }
}

fn legend() -> Markup {
    html! {
        h2 { "Point at a variable" }
        p { "Arrows show where its value comes from and where it goes. A click keeps them there." }
        dl.legend {
            dt { span.spot.missed { "rate" } } dd { "has a missed pair" }
            dt { span.spot.covered { "rate" } } dd { "all its pairs are covered" }
            dt { span.stroke.missed {} } dd { "a flow that no test exercises" }
            dt { span.stroke.covered {} } dd { "a covered flow" }
            dt.covered { "✓" } dd { "the line ran" }
            dt.missed { "◐" } dd { "it ran, but misses a pair or a branch" }
            dt.missed { "✗" } dd { "it never ran" }
            dt.ignored { "–" } dd { "it is ignored" }
            dt { kbd { "Tab" } } dd { "the next variable" }
            dt { kbd { "Enter" } } dd { "into this panel" }
            dt { kbd { "Esc" } } dd { "back, then let go" }
        }
    }
}
