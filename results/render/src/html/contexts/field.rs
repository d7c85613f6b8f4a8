//! The page of one field: its tuples by creation site, then by write and read.

use std::cmp::Reverse;

use ducat_coverage::contexts::{Group, PairOfLines, TupleReport};
use ducat_coverage::text::influence;
use ducat_coverage::{Criterion, Status};
use ducat_program::contexts::{Chain, Site};
use ducat_text::{plural, printable};
use maud::{Markup, html};

use super::Pages;
use crate::html::frame::figures;
use crate::mark_of;

/// Groups, the pairs of each, and the tuples of each pair. More would make a page that no browser opens quickly.
const SHOWN: [usize; 3] = [40, 25, 6];

impl Pages<'_> {
    pub(super) fn field(&self, tuples: &[TupleReport]) -> String {
        let contexts = self.contexts;
        let field = tuples[0].field;
        let name = contexts.field_name(field);
        let mut groups: Vec<_> = Group::all(tuples).collect();
        groups.sort_by_cached_key(|group| Reverse(group.partly_tested()));
        let feedback: Vec<_> = contexts.analysis.feedback.iter().filter(|it| it.field == field).collect();
        let content = html! {
            @for (number, group) in groups.iter().take(SHOWN[0]).enumerate() {
                @let (count, pairs) = (TupleReport::count(group.0), group.pairs());
                section.origin {
                    h2 {
                        @match group.0[0].creation {
                            Some(site) => { "Created at " (self.link(site)) }
                            None => "Created outside the component",
                        }
                        " " small { (count.covered) "/" (count.total) }
                    }
                    @for (at, &pair) in pairs.iter().take(SHOWN[1]).enumerate() { (self.pair(pair, number + at == 0)) }
                    (more(pairs.len(), SHOWN[1], "pair", &name))
                }
            }
            (more(groups.len(), SHOWN[0], "creation site", &name))
            @for loads in feedback.chunk_by(|one, other| one.influence == other.influence) {
                p.notice {
                    (printable(&name)) " " (influence(loads[0].influence)) ", at "
                    @for (at, load) in loads.iter().enumerate() { @if at > 0 { ", " } (self.link(load.site)) } "."
                }
            }
        };
        self.part(&name, figures(TupleReport::totals(tuples), &[Criterion::AllUses]), content)
    }

    fn pair(&self, pair: PairOfLines, is_first: bool) -> Markup {
        let count = TupleReport::count(pair.0);
        let mut tuples = Vec::from_iter(pair.0);
        let status = if count.total == 0 { Status::Ignored } else { Status::of(count.missed() == 0) };
        // The first missed ones and a covered one, to compare them.
        tuples.sort_by_key(|tuple| tuple.status != Status::Missed);
        let covered = tuples.iter().position(|tuple| tuple.status == Status::Covered);
        if let Some(at) = covered {
            tuples.swap(at, at.min(SHOWN[2] - 1));
        }
        html! {
            details.pair.(status.name()) open[is_first] {
                summary {
                    span.mark.(status.name()) { (if pair.is_partly_tested() { "◐" } else { mark_of(status) }) }
                    span {
                        "Written at " (self.link(pair.0[0].definition)) ", read at " (self.link(pair.0[0].read)) ": "
                        (printable(&pair.verdict(self.contexts)))
                    }
                }
                div {
                    table.chains {
                        thead { tr { td {} th { "Created" } th { "Written" } th { "Read" } } }
                        tbody { @for tuple in tuples.iter().take(SHOWN[2]) { (self.tuple(tuple)) } }
                    }
                    (more(tuples.len(), SHOWN[2], "tuple", &self.contexts.field_name(pair.0[0].field)))
                }
            }
        }
    }

    fn tuple(&self, tuple: &TupleReport) -> Markup {
        html! {
            tr {
                th {
                    span.mark.(tuple.status.name()) { (mark_of(tuple.status)) } (tuple.status.name())
                    @if tuple.level < self.contexts.analysis.level { span.tag { "cdu-" (tuple.level.number()) } }
                    @if !tuple.predicted { span.tag { "not predicted" } }
                }
                @for chain in tuple.chains { td { (self.chain(chain)) } }
            }
        }
    }

    fn chain(&self, chain: Chain) -> Markup {
        html! {
            @if chain.is_empty() { small { "outside" } }
            @else { ol { @for site in self.contexts.sites(chain) { li { (self.link(site)) } } } }
        }
    }

    fn link(&self, site: Site) -> Markup {
        let name = printable(&self.contexts.site_name(site));
        html! {
            @match &self.sources[site.class as usize] {
                Some(file) => a href={ (file) "#L" (site.line) } { (name) },
                None => (name),
            }
        }
    }
}

fn more(count: usize, shown: usize, noun: &str, field: &str) -> Markup {
    html! {
        @if count > shown {
            p.command { "And " (plural(count - shown, &format!("more {noun}"))) ": " code { "ducat explain --scope context '" (printable(field).replace('\'', r"'\''")) "'" } }
        }
    }
}
