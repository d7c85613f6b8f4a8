//! What all pages have in common.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use ducat_coverage::{Criterion, Scope, Totals};
use ducat_text::printable;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Serialize;

use super::assets::STYLE_FILE;
use super::navigation::{Location, in_plain_words};
use super::{Navigation, SiteScope};

/// What stands around the content of a page of a site.
pub(super) struct Frame<'f> {
    pub title: &'f str,
    pub navigation: &'f Navigation<'f>,
    /// A state machine belongs to none.
    pub scope: Option<Scope>,
    pub location: Location,
    /// Links to the pages above it.
    pub breadcrumbs: Markup,
    pub figures: Markup,
    pub scripts: &'f [&'f str],
}

impl Frame<'_> {
    pub fn around(&self, content: Markup) -> String {
        let style = html! { link rel="stylesheet" href={ (self.location.path_to_parts()) (STYLE_FILE) }; };
        self.with_style(style, content)
    }

    pub fn with_style(&self, style: Markup, content: Markup) -> String {
        let assets = html! {
            (style)
            @for script in self.scripts {
                script defer src={ (self.location.path_to_parts()) (script) } {}
            }
        };
        let body = html! {
            (self.navigation.bar(self.scope, self.location))
            (banner(self.title, &self.breadcrumbs, self.scope.map(in_plain_words), &self.figures))
            main { (content) }
        };
        match self.scope {
            Some(scope) => document(&format!("{} · {scope} scope", self.title), assets, body),
            None => document(self.title, assets, body),
        }
    }
}

pub(super) fn document(title: &str, assets: Markup, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (printable(title)) " · ducat" }
                link rel="icon" href="data:,";
                (assets)
            }
            body { (body) }
        }
    };
    page.into_string()
}

/// `about` says what the page measures.
pub(super) fn banner(title: &str, breadcrumbs: &Markup, about: Option<&str>, figures: &Markup) -> Markup {
    html! {
        header {
            div {
                nav aria-label="Breadcrumb" { b.brand { "ducat" } (breadcrumbs) }
                h1 { (printable(title)) }
                @if let Some(about) = about { p #about { (about) } }
            }
            div #totals { (figures) }
        }
    }
}

/// Figures that are shares, each with its bar.
pub(super) fn figures(totals: Totals, criteria: &[Criterion]) -> Markup {
    html! {
        dl.figures {
            @for &criterion in criteria {
                @let count = totals[criterion];
                div {
                    dt { (criterion.name()) }
                    dd {
                        @if let Some(percent) = count.percent() {
                            b { (percent) "%" } " " small { (count.covered) "/" (count.total) }
                            span.bar { span style={ "width:" (percent) "%" } {} }
                        } @else {
                            b { "–" }
                        }
                    }
                }
            }
        }
    }
}

/// Figures that are plain counts, each with its name.
pub(super) fn counts(counts: &[(&str, usize)]) -> Markup {
    html! { dl.figures { @for (name, count) in counts { div { dt { (name) } dd { b { (count) } } } } } }
}

pub(super) fn warnings(warnings: &[String]) -> Markup {
    html! {
        @if !warnings.is_empty() {
            ul.notice { @for warning in warnings { li { (printable(warning)) } } }
        }
    }
}

/// The element that `pageData()` reads. Its JSON has no `<`, so that nothing in it can end the element.
pub(super) fn data_element(data: &impl Serialize) -> Markup {
    html! { script #data type="application/json" { (PreEscaped(json(data).replace('<', "\\u003c"))) } }
}

/// The element that `packedPageData()` reads.
pub(super) fn packed_data_element(data: &impl Serialize) -> Markup {
    html! { script #data type="text/plain" { (packed(data)) } }
}

/// What a reader must know of how the report was made.
pub(super) fn caveats(site_scope: &SiteScope) -> Markup {
    html! {
        @if !site_scope.report.complete {
            p.notice { "The run is incomplete, so code that ran may show as missed." }
        }
        @if let Some(diff) = &site_scope.report.diff {
            p.notice { (printable(&diff.to_string())) " is counted." }
        }
    }
}

/// A script that sets a global. A page on disk may load a script, but not a JSON file.
pub(super) fn script(global: &str, value: &impl Serialize) -> String {
    format!("var {global} = {};\n", json(value))
}

/// A [script](script) whose value `loadPacked()` reads.
pub(super) fn packed_script(value: &impl Serialize) -> String {
    format!("var ducatPacked = \"{}\";\n", packed(value))
}

/// Pairs and graphs repeat themselves, and shrink to about a tenth.
fn packed(value: &impl Serialize) -> String {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    let packed = encoder.write_all(json(value).as_bytes()).and_then(|()| encoder.finish());
    BASE64_STANDARD.encode(packed.expect("memory takes every write"))
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the data has only strings for keys")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_ends_the_element_with_the_data() {
        let expected = r#"<script id="data" type="application/json">["\u003c/script>"]</script>"#;
        assert_eq!(data_element(&["</script>"]).into_string(), expected);
    }
}
