//! A relation diagram as one page, with its coverage or without.

mod data;

use ducat_coverage::Criterion;
use ducat_program::relations::Diagram;
use maud::{Markup, PreEscaped, html};

use super::Website;
use super::frame::{banner, caveats, counts, data_element, document, figures, warnings};
use crate::relations::View;
use data::DiagramData;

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
    let mut figures = vec![("classes", diagram.classes.len()), ("edges", diagram.plain_edges().count())];
    if view.is_extended {
        figures.push(("extended edges", diagram.edges.len()));
    }
    page(view.title, diagram, counts(&figures), warnings(&diagram.warnings), &DiagramData::of_diagram(view))
}

pub(super) fn of_report(website: &Website, diagram: &Diagram) -> String {
    let notices = html! { (caveats(website)) (warnings(&website.report.warnings)) };
    let figures = figures(website.report.totals, &[Criterion::AllRelations]);
    page(website.title, diagram, figures, notices, &DiagramData::of_report(website.report, diagram))
}

fn page(title: &str, diagram: &Diagram, figures: Markup, notices: Markup, data: &DiagramData) -> String {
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
