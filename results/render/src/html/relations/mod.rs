//! A relation diagram as one page, with its coverage or without.

mod data;

use ducat_coverage::Criterion;
use ducat_program::relations::Diagram;
use maud::{Markup, PreEscaped, html};

use super::Site;
use super::frame::{banner, caveats, data_element, document, figures, warnings};
use crate::relations::View;
use data::Data;

const STYLE: &str = concat!(include_str!("../assets/site.css"), include_str!("../assets/relations.css"));
const SCRIPT: &str = concat!(
    include_str!("../assets/dom.js"),
    include_str!("../assets/table.js"),
    include_str!("../assets/neighbours.js"),
    include_str!("../assets/matrix.js"),
    include_str!("../assets/statements.js"),
    include_str!("../assets/relations.js"),
);

pub(crate) fn of_diagram(view: &View) -> String {
    let diagram = view.diagram;
    let extended = view.is_extended.then_some(("extended edges", diagram.edges.len()));
    let counts = [("classes", diagram.classes.len()), ("edges", diagram.plain_edges().count())];
    let figures = html! {
        dl.figures { @for (name, count) in counts.into_iter().chain(extended) { div { dt { (name) } dd { b { (count) } } } } }
    };
    page(view.title, diagram, figures, warnings(&diagram.warnings), &Data::of_diagram(view))
}

pub(super) fn of_report(site: &Site, diagram: &Diagram) -> String {
    let notices = html! { (caveats(site)) (warnings(&site.report.warnings)) };
    let figures = figures(site.report.totals, &[Criterion::AllRelations]);
    page(site.title, diagram, figures, notices, &Data::of_report(site.report, diagram))
}

fn page(title: &str, diagram: &Diagram, figures: Markup, notices: Markup, data: &Data) -> String {
    let body = html! {
        (banner(title, &html! { a href="#" { "relations by " (diagram.analysis.name()) } }, figures))
        main {
            (notices)
            section #relations aria-label="Relations" {}
            noscript { p { "This page needs JavaScript. " code { "--format text" } " has the same edges." } }
        }
        (data_element(data))
        script { (PreEscaped(SCRIPT)) }
    };
    document(title, html! { style { (PreEscaped(STYLE)) } }, body)
}
