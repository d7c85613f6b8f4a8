//! The front page of a scope: its best gaps, and the tables from modules down to methods.

use std::collections::BTreeMap;

use ducat_coverage::machine::Machine;
use ducat_coverage::wording::{generated, scope_flag};
use ducat_coverage::{ClassReport, Quiet, RankedGap, Report, Scope};
use ducat_text::printable;
use maud::{Markup, html};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::assets::FRONT_SCRIPT_FILE;
use super::contexts::{self, FieldRow};
use super::frame::{Frame, caveats, data_element, figures, warnings};
use super::names::Names;
use super::navigation::query;
use super::page::Page;
use super::table::Row;
use super::{Navigation, SiteScope, baseline};
use crate::text::BEST_GAPS;

const SHOWN_GAPS: usize = 200;

/// The tables, as `assets/index.js` reads them. Each row follows its number in [`Names`].
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TableData {
    criteria: Vec<&'static str>,
    packages: Vec<(usize, Row)>,
    /// Each also has the number of its methods.
    classes: Vec<(usize, Row, usize)>,
    methods_file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    fields: Option<Vec<FieldRow>>,
}

/// The script with the [`method_rows`], which is loaded when they are first searched or shown.
pub(super) fn methods_file(scope: Scope) -> String {
    format!("methods.{scope}.js")
}

/// For each class of the tables, the name and the row of each method.
pub(super) fn method_rows<'n>(site_scope: &SiteScope, names: &'n Names) -> Vec<Vec<(&'n str, Row)>> {
    let criteria = site_scope.criteria();
    let rows_of = |class: &ClassReport| {
        let row = |method| (names.within_class(class, method), Row::of_method(method, &criteria));
        class.methods.iter().map(row).collect()
    };
    site_scope.report.classes.iter().map(rows_of).collect()
}

/// Only context scope has `fields`.
pub(super) fn render(
    site_scope: &SiteScope,
    pages: &[Page],
    machines: &[Machine],
    navigation: &Navigation,
    names: &Names,
    fields: Option<Vec<FieldRow>>,
) -> String {
    let report = site_scope.report;
    let location = navigation.location_of_front_page(report.scope);
    let parts = location.path_to_parts();
    let content = html! {
        (caveats(site_scope))
        div #overview {
            (warnings(&report.warnings))
            @if let Some(sentence) = generated(report) {
                p.notice { (sentence) "." }
            }
            (baseline::changes(site_scope, pages, &parts))
            @match report.contexts() {
                Some(contexts) => (contexts::introduction(contexts)),
                None => (leading_gaps(site_scope, pages, names, &parts)),
            }
            (super::machine::links(machines, &parts))
        }
        section #tables aria-label="Coverage" {}
        noscript {
            p { "The tables and the explanations need JavaScript." }
            @if report.scope == Scope::Method {
                p { "The sources do not:" }
                ul { @for page in pages { li { a href={ (parts) (page.file()) } { (printable(page.path)) } } } }
            }
        }
        (data_element(&table_data(site_scope, names, fields)))
    };
    let frame = Frame {
        title: navigation.title,
        navigation,
        scope: Some(report.scope),
        location,
        breadcrumbs: html! { span { "def-use coverage" } },
        figures: figures(report.totals, &site_scope.criteria()),
        scripts: &[Names::FILE, FRONT_SCRIPT_FILE],
    };
    frame.around(content)
}

/// `parts` is the path to the pages.
fn leading_gaps(site_scope: &SiteScope, pages: &[Page], names: &Names, parts: &str) -> Markup {
    let ranking = site_scope.report.ranked_gaps(site_scope.data);
    let files: FxHashMap<_, _> =
        pages.iter().flat_map(|page| page.classes.iter().map(move |class| (class.id, page))).collect();
    let list = |gaps: &[RankedGap]| {
        html! {
            ol {
                @for gap in gaps.iter().take(SHOWN_GAPS) {
                    @let file = files.get(&gap.class.id).map(|page| page.file()).unwrap_or_default();
                    li {
                        a href={ (parts) (file) (query(site_scope.report.scope)) "#pair-" (gap.lead.id) } { (names.of_method(gap.class, gap.method)) }
                        " " (baseline::sentence(&gap.message(site_scope.report)))
                        " " small { (gap.reason()) }
                    }
                }
            }
            @if gaps.len() > SHOWN_GAPS {
                p { "These are the first " (SHOWN_GAPS) ". " code { "ducat gaps --all" (scope_flag(site_scope.report.scope)) } " lists the others." }
            }
        }
    };
    let (best, quiet) = ranking.gaps.split_at(ranking.best().len());
    html! {
        @if ranking.gaps.iter().any(|gap| gap.lead.is_guest) {
            p.key { "The gaps that only flow scope can show are here too. The totals do not count them." }
        }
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

fn table_data(site_scope: &SiteScope, names: &Names, fields: Option<Vec<FieldRow>>) -> TableData {
    let criteria = site_scope.criteria();
    let mut packages = BTreeMap::<_, Vec<_>>::new();
    let mut classes = Vec::new();
    for class in &site_scope.report.classes {
        packages.entry(names.number_of_package(class)).or_default().push(class);
        classes.push((names.number_of_class(class), Row::of_class(class, &criteria), class.methods.len()));
    }
    let package_row =
        |(number, classes): (_, Vec<_>)| (number, Row::new(Report::totals_of(&classes), &criteria));
    TableData {
        criteria: criteria.iter().map(|criterion| criterion.name()).collect(),
        packages: packages.into_iter().map(package_row).collect(),
        classes,
        methods_file: methods_file(site_scope.report.scope),
        fields,
    }
}
