//! The part of a front page that says what has changed since a baseline.

use ducat_coverage::baseline::Finding;
use ducat_coverage::wording::{Phrase, change, new_gaps, old_gaps};
use ducat_coverage::{ClassReport, RequirementId};
use ducat_text::printable;
use maud::{Markup, PreEscaped, html};

use super::SiteScope;
use super::navigation::query;
use super::page::Page;

const SHOWN_GAPS: usize = 200;

/// Empty without a baseline. `parts` is the path to the pages.
pub(super) fn changes(site_scope: &SiteScope, pages: &[Page], parts: &str) -> Markup {
    let report = site_scope.report;
    let Some(comparison) = &report.comparison else { return html! {} };
    let place = |finding: &Finding| {
        html! {
            @if let Some((page, id)) = page_with(finding, pages) {
                a href={ (parts) (page.file()) (query(report.scope)) "#pair-" (id) } { (printable(&finding.signature)) }
            } @else {
                (printable(&finding.place()))
            }
        }
    };
    let others =
        |count: usize| html! { @if count > SHOWN_GAPS { p { "These are the first " (SHOWN_GAPS) "." } } };
    let total_of = |criterion| comparison.totals.iter().find(|(counted, _)| *counted == criterion);
    html! {
        section #baseline aria-label="Baseline" {
            p.notice {
                "Since the baseline " code { (printable(&comparison.name)) } ", in percentage points:"
                @for &(criterion, counts) in site_scope.criteria().into_iter().filter_map(total_of) {
                    br; (criterion.name()) " " b { (change(counts)) } " " small { "from " (counts[0]) " to " (counts[1]) }
                }
            }
            details #new-gaps .gap-list open {
                summary { "New gaps " small { (new_gaps(report, comparison)) } }
                @if !comparison.new.is_empty() {
                    ol { @for gap in comparison.new.iter().take(SHOWN_GAPS) { li { (place(&gap.lead)) " " (sentence(&gap.lead.message)) } } }
                }
                (others(comparison.new.len()))
            }
            details #closed-gaps .gap-list {
                summary { "Closed gaps " small { (comparison.closed.len()) } }
                p { (old_gaps(report, comparison)) "." }
                @if !comparison.closed.is_empty() {
                    ol {
                        @for gap in comparison.closed.iter().take(SHOWN_GAPS) {
                            li {
                                @if let Some(now) = &gap.now { (place(now)) } @else { (printable(&gap.place())) }
                                " " (sentence(&gap.message())) " " small { (gap.closure.name()) }
                            }
                        }
                    }
                }
                (others(comparison.closed.len()))
            }
        }
    }
}

/// Only a pair has a place on a page, and a diff may have taken it out.
fn page_with<'p, 'r>(finding: &Finding, pages: &'p [Page<'r>]) -> Option<(&'p Page<'r>, RequirementId)> {
    let id = finding.id?;
    let has_it = |class: &&ClassReport| {
        class.name == finding.class
            && class.methods.iter().flat_map(|method| method.pairs()).any(|pair| pair.id == id)
    };
    Some((pages.iter().find(|page| page.classes.iter().any(has_it))?, id))
}

pub(super) fn sentence(phrase: &Phrase) -> Markup {
    PreEscaped(phrase.quoted(|name| html! { code { (printable(name)) } }.into_string()))
}
