//! Lays out the page of one source file, or of one class that has no source.

use ducat_text::printable;
use maud::{Markup, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::assets::SOURCE_SCRIPT_FILE;
use super::details::Details;
use super::frame::{Frame, packed_data_element};
use super::navigation::Location;
use super::page::Page;
use super::table::{module_of, package_of};
use super::{Navigation, listing, test_names};
use crate::source::SourceText;

pub(super) fn render(
    page: &Page,
    source: Option<&SourceText>,
    details: &Details,
    navigation: &Navigation,
) -> String {
    let data = &details.data;
    let content = html! {
        (details.caveats)
        a.skip href="#code" { "Skip to the source" }
        div #summaries {}
        @if source.is_none() {
            p.notice {
                "Only the outline of the code is shown: its source was not found, has changed since the run, "
                "or was compiled without line numbers. " code { "--sources" } " names the folders to search."
            }
        }
        div.workbench {
            section #code tabindex="-1" aria-label="Source" { (listing::render(source, data)) }
            aside #panel tabindex="-1" aria-label="Explanation" {}
        }
        dialog #method aria-labelledby="method-title" {}
        (packed_data_element(data))
    };
    let frame = Frame {
        title: &page.title(),
        navigation,
        scope: Some(data.scope),
        location: Location::Parts,
        breadcrumbs: breadcrumbs(
            page,
            navigation,
            &navigation.link_to_front_page(data.scope, Location::Parts),
        ),
        figures: html! {},
        scripts: &[test_names::FILE, SOURCE_SCRIPT_FILE],
    };
    frame.around(content)
}

fn breadcrumbs(page: &Page, navigation: &Navigation, front_page: &str) -> Markup {
    let class = page.classes[0];
    let encoded = |name: &str| utf8_percent_encode(name, NON_ALPHANUMERIC).to_string();
    let module = module_of(class);
    let package = package_of(class);
    let in_module = format!("{front_page}#module={}", encoded(&module));
    html! {
        a href=(front_page) { (printable(navigation.title)) }
        @if !class.module.is_empty() {
            a href=(in_module) { (module) }
        }
        a href={ (in_module) "&package=" (encoded(&package)) } { (package) }
    }
}
