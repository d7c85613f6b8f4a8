//! The page of one field: its tuples by creation site, then by write and read.

use std::cmp::Reverse;

use ducat_coverage::scopes::context::influence;
use ducat_coverage::scopes::context::{CreationGroup, LineGroup, Tuple};
use ducat_coverage::{Criterion, Status};
use ducat_program::contexts::{Chain, MethodLine};
use ducat_text::{plural, printable};
use maud::{Markup, html};

use super::ContextPages;
use crate::html::frame::figures;
use crate::mark_of;

// More would make a page that no browser opens quickly.
const SHOWN_GROUPS: usize = 40;
const SHOWN_PAIRS_OF_GROUP: usize = 25;
const SHOWN_TUPLES_OF_PAIR: usize = 6;

/// Whether the tuples of a pair are shown when the page loads. Only those of the first pair are.
#[derive(PartialEq)]
enum Fold {
    Open,
    Closed,
}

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
                    @for (at, &pair) in pairs.iter().take(SHOWN_PAIRS_OF_GROUP).enumerate() { (self.pair(pair, if number + at == 0 { Fold::Open } else { Fold::Closed })) }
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
        self.inner_page(&name, figures(Tuple::totals(tuples), &[Criterion::AllUses]), content)
    }

    fn pair(&self, pair: LineGroup, fold: Fold) -> Markup {
        let count = pair.count();
        let mut tuples = pair.tuples.to_vec();
        let status = if count.total == 0 { Status::Ignored } else { Status::of(count.missed() == 0) };
        // The first missed ones and a covered one, to compare them.
        tuples.sort_by_key(|tuple| tuple.status != Status::Missed);
        let covered = tuples.iter().position(|tuple| tuple.status == Status::Covered);
        if let Some(at) = covered {
            tuples.swap(at, at.min(SHOWN_TUPLES_OF_PAIR - 1));
        }
        html! {
            details.pair.(status.name()) open[fold == Fold::Open] {
                summary {
                    span.mark.(status.name()) { (if pair.is_partly_tested() { "◐" } else { mark_of(status) }) }
                    span {
                        "Written at " (self.link(pair.lines().write)) ", read at " (self.link(pair.lines().read)) ": "
                        (printable(&pair.verdict(self.contexts)))
                    }
                }
                div {
                    table.chains {
                        thead { tr { td {} th { "Created" } th { "Written" } th { "Read" } } }
                        tbody { @for tuple in tuples.iter().take(SHOWN_TUPLES_OF_PAIR) { (self.tuple(tuple)) } }
                    }
                    (more(tuples.len(), SHOWN_TUPLES_OF_PAIR, "tuple", &self.contexts.field_name(pair.lines().field)))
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
                @for chain in tuple.chains { td { (self.chain(chain)) } }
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

/// Says that a list is cut, if it is, and how to see the rest.
fn more(count: usize, shown: usize, noun: &str, field: &str) -> Markup {
    html! {
        @if count > shown {
            p.command { "And " (plural(count - shown, &format!("more {noun}"))) ": " code { "ducat explain --scope context '" (printable(field).replace('\'', r"'\''")) "'" } }
        }
    }
}
