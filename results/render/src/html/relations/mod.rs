//! A relation diagram as one page, with its coverage or without.

mod data;

use ducat_program::relations::Diagram;
use maud::{Markup, PreEscaped, html};

use super::assets::{RELATIONS_SCRIPT, RELATIONS_STYLE};
use super::frame::{Frame, banner, caveats, counts, data_element, document, figures, warnings};
use super::{Navigation, SiteScope};
use crate::relations::View;
use data::DiagramData;

pub(crate) fn of_diagram(view: &View) -> String {
    let diagram = view.diagram;
    let mut figures = vec![("classes", diagram.classes.len()), ("edges", diagram.plain_edges().count())];
    if view.is_extended {
        figures.push(("extended edges", diagram.edges.len()));
    }
    let body = html! {
        div #bar {}
        (banner(view.title, &breadcrumbs(diagram), None, &counts(&figures)))
        main { (warnings(&diagram.warnings)) (content(&DiagramData::of_diagram(view))) }
    };
    document(view.title, style(), body)
}

/// The front page of relation scope.
pub(super) fn of_report(site_scope: &SiteScope, diagram: &Diagram, navigation: &Navigation) -> String {
    let report = site_scope.report;
    let frame = Frame {
        title: navigation.title,
        navigation,
        scope: Some(report.scope),
        location: navigation.location_of_front_page(report.scope),
        breadcrumbs: breadcrumbs(diagram),
        figures: figures(report.totals, &[report.rules().criterion]),
        scripts: &[],
    };
    let data = DiagramData::of_report(report, diagram);
    frame.with_style(style(), html! { (caveats(site_scope)) (warnings(&report.warnings)) (super::baseline::changes(site_scope, &[], "")) (content(&data)) })
}

fn breadcrumbs(diagram: &Diagram) -> Markup {
    html! { a href="#" { "relations by " (diagram.analysis.name()) } }
}

fn style() -> Markup {
    html! { style { (PreEscaped(RELATIONS_STYLE)) } }
}

fn content(data: &DiagramData) -> Markup {
    html! {
        section #relations aria-label="Relations" {}
        noscript { p { "This page needs JavaScript. " code { "--format text" } " has the same edges." } }
        (data_element(data))
        script { (PreEscaped(RELATIONS_SCRIPT)) }
    }
}
