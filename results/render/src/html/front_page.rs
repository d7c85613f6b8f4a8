//! The front page: the tables from modules down to methods.

use std::collections::BTreeMap;

use ducat_coverage::machine::Machine;
use ducat_coverage::wording::{generated, signature};
use ducat_coverage::{ClassReport, Criterion, Quiet, RankedGap, Report};
use ducat_text::printable;
use maud::{Markup, PreEscaped, html};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Website;
use super::folder::PARTS;
use super::frame::{Frame, warnings};
use super::page::{Page, method_link};
use super::table::{Row, module_of, package_of};
use crate::text::BEST_GAPS;

const SHOWN_GAPS: usize = 200;

/// The tables, as `assets/index.js` reads them.
#[derive(Serialize)]
struct TableData {
    criteria: Vec<&'static str>,
    modules: Vec<Group>,
    packages: Vec<Group>,
    classes: Vec<Group>,
}

/// The row of a module, a package or a class.
#[derive(Serialize)]
struct Group {
    #[serde(flatten)]
    row: Row,
    module: String,
    package: String,
    /// The rows of a class's methods, whose links start from the class's page.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    methods: Vec<Row>,
}

pub(super) fn render(website: &Website, pages: &[Page], machines: &[Machine]) -> String {
    let content = html! {
        (warnings(&website.report.warnings))
        @if let Some(sentence) = generated(website.report) {
            p.notice { (sentence) "." }
        }
        (leading_gaps(website, pages))
        (super::machine::links(machines))
        section #tables aria-label="Coverage" {}
        noscript {
            p { "The tables and the explanations need JavaScript. The sources do not:" }
            ul { @for page in pages { li { a href={ (PARTS) "/" (page.file()) } { (printable(page.path)) } } } }
        }
    };
    let parts = format!("{PARTS}/");
    let breadcrumbs = html! { span { "def-use coverage" } };
    let frame = Frame {
        title: website.title,
        path_to_parts: &parts,
        breadcrumbs,
        totals: website.report.totals,
        scripts: &["index.js"],
    };
    frame.around(website, content, &table_data(website, pages))
}

fn leading_gaps(website: &Website, pages: &[Page]) -> Markup {
    let ranking = website.report.ranked_gaps(website.data);
    let files: FxHashMap<_, _> =
        pages.iter().flat_map(|page| page.classes.iter().map(move |class| (class.id, page))).collect();
    let list = |gaps: &[RankedGap]| {
        html! {
            ol {
                @for gap in gaps.iter().take(SHOWN_GAPS) {
                    @let file = files.get(&gap.class.id).map(|page| page.file()).unwrap_or_default();
                    li {
                        a href={ (PARTS) "/" (file) "#pair-" (gap.lead.id) } { (printable(&signature(gap.class, gap.method))) }
                        " " (PreEscaped(gap.message(website.report).quoted(|name| html! { code { (printable(name)) } }.into_string())))
                        " " small { (gap.reason()) }
                    }
                }
            }
            @if gaps.len() > SHOWN_GAPS {
                p { "These are the first " (SHOWN_GAPS) ". " code { "ducat gaps --all" } " lists the others." }
            }
        }
    };
    let (best, quiet) = ranking.gaps.split_at(ranking.best().len());
    html! {
        @if !best.is_empty() {
            details #gaps .gap-list open { summary { (BEST_GAPS) " " small { (best.len()) } } (list(best)) }
        }
        @if !quiet.is_empty() {
            details #quiet .gap-list {
                summary { "Quiet gaps " small { (quiet.len()) } }
                @for group in quiet.chunk_by(|one, other| one.quiet() == other.quiet()) {
                    h3 { (group.len()) " " (group[0].quiet().map_or("", Quiet::words)) }
                    (list(group))
                }
            }
        }
    }
}

fn table_data(website: &Website, pages: &[Page]) -> TableData {
    let criteria = website.criteria();
    TableData {
        criteria: criteria.iter().map(|criterion| criterion.name()).collect(),
        modules: groups(website.report, &criteria, |_| String::new()),
        packages: groups(website.report, &criteria, package_of),
        classes: pages.iter().flat_map(|page| classes_on(page, &criteria)).collect(),
    }
}

/// One group for each package of each module. A package with an empty name stands for its whole module.
fn groups(report: &Report, criteria: &[Criterion], package_of: fn(&ClassReport) -> String) -> Vec<Group> {
    let mut classes = BTreeMap::<_, Vec<_>>::new();
    for class in &report.classes {
        classes.entry((module_of(class), package_of(class))).or_default().push(class);
    }
    let mut groups = Vec::new();
    for ((module, package), classes) in classes {
        let name = if package.is_empty() { &module } else { &package };
        let row = Row::new(name, Report::totals_of(&classes), criteria);
        groups.push(Group { row, module, package, methods: Vec::new() });
    }
    groups
}

fn classes_on(page: &Page, criteria: &[Criterion]) -> Vec<Group> {
    let mut groups = Vec::new();
    let mut methods_before = 0;
    for class in &page.classes {
        let method_row = |(number, method)| Row::of_method(class, method, criteria, method_link(number));
        groups.push(Group {
            row: Row::of_class(class, criteria, format!("{PARTS}/{}", page.file())),
            module: module_of(class),
            package: package_of(class),
            methods: (methods_before..).zip(&class.methods).map(method_row).collect(),
        });
        methods_before += class.methods.len();
    }
    groups
}
