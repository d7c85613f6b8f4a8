//! What all pages have in common.

use ducat_coverage::{Criterion, Totals};
use ducat_text::printable;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Serialize;

use super::Site;

const HEADLINE: [Criterion; 4] = [Criterion::AllUses, Criterion::AllDefs, Criterion::Branch, Criterion::Line];

pub(super) struct Frame<'f> {
    pub title: &'f str,
    /// The way from the page to the site's parts.
    pub parts: &'f str,
    /// The pages above it.
    pub trail: Markup,
    pub totals: Totals,
    pub scripts: &'f [&'f str],
}

impl Site<'_> {
    /// The one that gaps are counted in comes first.
    pub(super) fn criteria(&self) -> Vec<Criterion> {
        [self.criterion].into_iter().chain(HEADLINE.into_iter().filter(|&it| it != self.criterion)).collect()
    }
}

impl Frame<'_> {
    pub fn around(&self, site: &Site, content: Markup, data: &impl Serialize) -> String {
        let assets = html! {
            link rel="stylesheet" href={ (self.parts) "style.css" };
            @for script in self.scripts {
                script defer src={ (self.parts) (script) } {}
            }
        };
        let body = html! {
            (banner(self.title, &self.trail, figures(self.totals, &site.criteria())))
            main { (caveats(site)) (content) }
            (data_element(data))
        };
        document(self.title, assets, body)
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

pub(super) fn banner(title: &str, trail: &Markup, figures: Markup) -> Markup {
    html! {
        header {
            div {
                nav aria-label="Breadcrumb" { b.brand { "ducat" } (trail) }
                h1 { (printable(title)) }
            }
            (figures)
        }
    }
}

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

pub(super) fn warnings(warnings: &[String]) -> Markup {
    html! {
        @if !warnings.is_empty() {
            ul.notice { @for warning in warnings { li { (printable(warning)) } } }
        }
    }
}

/// What `pageData()` reads.
pub(super) fn data_element(data: &impl Serialize) -> Markup {
    html! { script #data type="application/json" { (PreEscaped(json(data))) } }
}

pub(super) fn caveats(site: &Site) -> Markup {
    html! {
        @if !site.report.complete {
            p.notice { "The run is incomplete, so code that ran may show as missed." }
        }
        @if site.report.scope == ducat_coverage::Scope::State {
            p.notice { "State scope: a call or a write that changes an object defines the variable that holds it." }
        }
        @if site.report.scope == ducat_coverage::Scope::Class {
            p.notice { "Class scope: fields and arguments are followed from one method of a class to another." }
        }
        @if let Some(diff) = &site.report.diff {
            p.notice { (printable(&diff.to_string())) " is counted." }
        }
    }
}

/// A script that sets a global. A page on disk may load a script, but not a JSON file.
pub(super) fn script(global: &str, value: &impl Serialize) -> String {
    format!("var {global} = {};\n", serde_json::to_string(value).expect("the data has only strings for keys"))
}

/// With no `<`, so that nothing in it can end its element.
fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the data has only strings for keys").replace('<', "\\u003c")
}
