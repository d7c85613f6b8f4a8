//! Lays out the page of one source file, or of one class that has no source.

use ducat_coverage::Report;
use ducat_method::feasibility::Project;
use ducat_text::printable;
use maud::{Markup, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::details::Details;
use super::folder::FRONT_PAGE;
use super::frame::Frame;
use super::links::Links;
use super::page::Page;
use super::table::{module_of, package_of};
use super::{Website, listing};
use crate::source::SourceText;
use crate::witness::OutlinedReport;

/// With more methods than this, their table starts closed and leaves the screen to the source.
const FEW_METHODS: usize = 8;
const FEW_FIELDS: usize = 24;

pub(super) struct SourcePage {
    pub html: String,
    /// The picture of each method, which is empty if the method has none.
    pub graphs: Vec<String>,
}

pub(super) fn render(
    website: &Website,
    page: &Page,
    links: &Links,
    outlined: Option<&OutlinedReport>,
    project: &Project,
) -> SourcePage {
    let source = SourceText::of(&page.classes);
    let details = Details::of(website, page, source.as_ref(), links, outlined, project);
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
        title: &page.title(),
        path_to_parts: "",
        breadcrumbs: breadcrumbs(website, page),
        totals: Report::totals_of(&page.classes),
        scripts: &["tests.js", "source.js"],
    };
    SourcePage { html: frame.around(website, content, &details.data), graphs: details.graphs }
}

fn breadcrumbs(website: &Website, page: &Page) -> Markup {
    let class = page.classes[0];
    let encoded = |name: &str| utf8_percent_encode(name, NON_ALPHANUMERIC).to_string();
    let module = module_of(class);
    let package = package_of(class);
    let in_module = format!("../{FRONT_PAGE}#module={}", encoded(&module));
    html! {
        a href={ "../" (FRONT_PAGE) } { (printable(website.title)) }
        @if !class.module.is_empty() {
            a href=(in_module) { (module) }
        }
        a href={ (in_module) "&package=" (encoded(&package)) } { (package) }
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
