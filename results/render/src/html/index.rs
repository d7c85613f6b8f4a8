//! The front page: the tables from modules down to methods.

use std::collections::BTreeMap;

use crate::text::BEYOND_BRANCHES;
use ducat_coverage::machine::Machine;
use ducat_coverage::wording::{Wording, signature};
use ducat_coverage::{ClassReport, Report};
use ducat_text::printable;
use maud::{Markup, html};
use serde::Serialize;

use super::Site;
use super::folder::PARTS;
use super::frame::{Frame, warnings};
use super::page::Page;
use super::table::Row;

const SHOWN_GAPS: usize = 200;

/// As `assets/index.js` reads it.
#[derive(Serialize)]
struct Data {
    criteria: Vec<&'static str>,
    modules: Vec<Group>,
    packages: Vec<Group>,
    classes: Vec<Group>,
}

#[derive(Serialize)]
struct Group {
    #[serde(flatten)]
    row: Row,
    module: String,
    package: String,
    /// Their links start from their class's page.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    methods: Vec<Row>,
}

pub(super) fn render(site: &Site, pages: &[Page], machines: &[Machine]) -> String {
    let content = html! {
        (warnings(&site.report.warnings))
        @if let Some(sentence) = ducat_coverage::wording::generated(site.report) {
            p.notice { (sentence) "." }
        }
        (leading_gaps(site, pages))
        (super::machine::links(machines))
        section #tables aria-label="Coverage" {}
        noscript {
            p { "The tables and the explanations need JavaScript. The sources do not:" }
            ul { @for page in pages { li { a href={ (PARTS) "/" (page.file()) } { (printable(&page.path)) } } } }
        }
    };
    let parts = format!("{PARTS}/");
    let trail = html! { span { "def-use coverage" } };
    let frame =
        Frame { title: site.title, parts: &parts, trail, totals: site.report.totals, scripts: &["index.js"] };
    frame.around(site, content, &data(site, pages))
}

fn leading_gaps(site: &Site, pages: &[Page]) -> Markup {
    let gaps = site.report.gaps_beyond_branches();
    let page_of =
        |class: &ClassReport| pages.iter().find(|page| page.classes.iter().any(|it| it.id == class.id));
    html! {
        @if !gaps.is_empty() {
            details #gaps open {
                summary { (BEYOND_BRANCHES) " " small { (gaps.len()) } }
                ol {
                    @for (class, method, gap) in gaps.iter().take(SHOWN_GAPS) {
                        @let file = page_of(class).map(Page::file).unwrap_or_default();
                        li {
                            a href={ (PARTS) "/" (file) "#pair-" (gap.lead.id) } { (printable(&signature(class, method))) }
                            " " (printable(Wording::new(site.report, class, method).gap(gap).as_str()))
                        }
                    }
                }
                @if gaps.len() > SHOWN_GAPS {
                    p { "These are the first " (SHOWN_GAPS) ". " code { "ducat report --all" } " lists the others." }
                }
            }
        }
    }
}

fn data(site: &Site, pages: &[Page]) -> Data {
    let criteria = site.criteria();
    let groups = |package_of: fn(&ClassReport) -> String| {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for class in &site.report.classes {
            groups.entry((module_of(class), package_of(class))).or_default().push(class);
        }
        let group = |((module, package), classes): ((String, String), Vec<_>)| {
            let row = Row::new(
                if package.is_empty() { &module } else { &package },
                Report::totals_of(&classes),
                &criteria,
            );
            Group { row, module, package, methods: Vec::new() }
        };
        groups.into_iter().map(group).collect()
    };
    let mut classes = Vec::new();
    for page in pages {
        let mut numbers = 0..;
        for class in &page.classes {
            let methods = class.methods.iter().zip(&mut numbers);
            classes.push(Group {
                row: Row::of_class(class, &criteria, format!("{PARTS}/{}", page.file())),
                module: module_of(class),
                package: package_of(class),
                methods: methods
                    .map(|(it, number)| Row::of_method(class, it, &criteria, format!("#m{number}")))
                    .collect(),
            });
        }
    }
    let names = criteria.iter().map(|criterion| criterion.name()).collect();
    Data { criteria: names, modules: groups(|_| String::new()), packages: groups(package_of), classes }
}

pub(super) fn module_of(class: &ClassReport) -> String {
    printable(if class.module.is_empty() { "(top module)" } else { &class.module })
}

pub(super) fn package_of(class: &ClassReport) -> String {
    printable(class.name.rsplit_once('.').map_or("(default package)", |(package, _)| package))
}
