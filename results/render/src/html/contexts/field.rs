//! The page of one field: its tuples by creation site, then by write and read.

use std::cmp::Reverse;

use ducat_coverage::scopes::context::influence;
use ducat_coverage::scopes::context::{ContextReport, CreationGroup, LineGroup, Tuple};
use ducat_coverage::{Criterion, Status};
use ducat_program::contexts::{Chain, MethodLine};
use ducat_text::{plural, printable};
use maud::{Markup, html};

use super::ContextPages;
use crate::html::assets::PLAIN_SCRIPT_FILE;
use crate::html::frame::{Frame, caveats, figures};
use crate::html::navigation::Location;
use crate::mark_of;

// More would make a page that no browser opens quickly.
const SHOWN_GROUPS: usize = 40;
const SHOWN_PAIRS_OF_GROUP: usize = 25;
const SHOWN_TUPLES_OF_PAIR: usize = 6;

const CHAINS: [&str; 3] = ["Created", "Written", "Read"];

impl ContextPages<'_> {
    pub(super) fn field_page(&self, tuples: &[Tuple]) -> String {
        let contexts = self.contexts;
        let field = tuples[0].lines.field;
        let name = contexts.field_name(field);
        let mut groups: Vec<_> = CreationGroup::all(tuples).collect();
        groups.sort_by_cached_key(|group| Reverse(group.partly_tested()));
        let feedback: Vec<_> = contexts.analysis.feedback.iter().filter(|load| load.field == field).collect();
        let content = html! {
            @for (number, group) in groups.iter().take(SHOWN_GROUPS).enumerate() {
                @let count = group.count();
                @let pairs = group.pairs();
                section.origin {
                    h2 {
                        @match group.creation() {
                            Some(line) => { "Created at " (self.link(line)) }
                            None => "Created outside the component",
                        }
                        " " small { (count.covered) "/" (count.total) }
                    }
                    @for (at, &pair) in pairs.iter().take(SHOWN_PAIRS_OF_GROUP).enumerate() { (self.pair(pair, [number, at])) }
                    (more(pairs.len(), SHOWN_PAIRS_OF_GROUP, "pair", &name))
                }
            }
            (more(groups.len(), SHOWN_GROUPS, "creation site", &name))
            @for loads in feedback.chunk_by(|one, other| one.influence == other.influence) {
                p.notice {
                    (printable(&name)) " " (influence(loads[0].influence)) ", at "
                    @for (at, load) in loads.iter().enumerate() { @if at > 0 { ", " } (self.link(load.site)) } "."
                }
            }
        };
        let scope = self.site_scope.report.scope;
        let front_page = self.navigation.link_to_front_page(scope, Location::Parts);
        let frame = Frame {
            title: &name,
            navigation: self.navigation,
            scope: Some(scope),
            location: Location::Parts,
            breadcrumbs: html! {
                a href=(front_page) { (printable(self.navigation.title)) }
                span { "tuples at cdu-" (contexts.analysis.level.number()) }
            },
            figures: figures(Tuple::totals(tuples), &[Criterion::AllUses]),
            scripts: &[PLAIN_SCRIPT_FILE],
        };
        frame.around(html! { (caveats(self.site_scope)) div #place data-class=(printable(self.class_of(field))) { (content) } })
    }

    /// Only the first pair of the first group is open when the page loads.
    fn pair(&self, pair: LineGroup, [group, position]: [usize; 2]) -> Markup {
        let count = pair.count();
        let status = if count.total == 0 { Status::Ignored } else { Status::of(count.missed() == 0) };
        html! {
            details.pair.(status.name()) id={ "pair-" (group) "-" (position) } open[group + position == 0] {
                summary {
                    span.mark.(status.name()) { (if pair.is_partly_tested() { "◐" } else { mark_of(status) }) }
                    span {
                        "Written at " (self.link(pair.lines().write)) ", read at " (self.link(pair.lines().read)) ": "
                        (printable(&pair.verdict(self.contexts)))
                    }
                }
                div {
                    table.chains {
                        thead { tr { td {} @for title in CHAINS { th { (title) } } } }
                        tbody { @for tuple in &shown_tuples(pair, self.contexts) { (self.tuple(tuple)) } }
                    }
                    (more(pair.tuples.len(), SHOWN_TUPLES_OF_PAIR, "tuple", &self.contexts.field_name(pair.lines().field)))
                }
            }
        }
    }

    fn tuple(&self, tuple: &Tuple) -> Markup {
        html! {
            tr {
                th {
                    span.mark.(tuple.status.name()) { (mark_of(tuple.status)) } (tuple.status.name())
                    @if tuple.level < self.contexts.analysis.level { span.tag { "cdu-" (tuple.level.number()) } }
                    @if !tuple.is_predicted() { span.tag { "not predicted" } }
                }
                @for (chain, title) in tuple.chains.into_iter().zip(CHAINS) { td data-title=(title) { (self.chain(chain)) } }
            }
        }
    }

    fn chain(&self, chain: Chain) -> Markup {
        html! {
            @if chain.is_empty() { small { "outside" } }
            @else { ol { @for line in self.contexts.lines(chain) { li { (self.link(line)) } } } }
        }
    }

    fn link(&self, line: MethodLine) -> Markup {
        let name = printable(&self.contexts.line_name(line));
        html! {
            @match &self.source_pages[line.class as usize] {
                Some(file) => a href={ (file) "#L" (line.line) } { (name) },
                None => (name),
            }
        }
    }
}

/// Those that the verdict is about, a covered one to compare with, and then the first missed ones.
fn shown_tuples<'r>(pair: LineGroup<'r>, contexts: &ContextReport) -> Vec<Tuple<'r>> {
    let mut shown = pair.examples(contexts);
    let covered = pair.tuples.iter().find(|tuple| tuple.is_covered());
    let comparison = covered.filter(|_| !shown.iter().any(|tuple| tuple.is_covered()));
    let missed = pair.tuples.iter().filter(|tuple| tuple.is_missed());
    for tuple in comparison.into_iter().chain(missed).chain(pair.tuples) {
        if shown.len() < SHOWN_TUPLES_OF_PAIR && shown.iter().all(|other| other.id != tuple.id) {
            shown.push(*tuple);
        }
    }
    shown.sort_by_key(|tuple| !tuple.is_missed());
    shown
}

/// Says that a list is cut, if it is, and how to see the rest.
fn more(count: usize, shown: usize, noun: &str, field: &str) -> Markup {
    html! {
        @if count > shown {
            p.command { "And " (plural(count - shown, &format!("more {noun}"))) ": " code { "ducat explain --scope context '" (printable(field).replace('\'', r"'\''")) "'" } }
        }
    }
}
