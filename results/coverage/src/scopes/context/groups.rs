//! Groups tuples by field and creation site, and says what tells the tested contexts of a pair from the others.

use std::collections::BTreeSet;

use ducat_program::contexts::Site;

use super::{ContextReport, TupleReport, class_name, method_name};
use crate::{Count, Criterion, Status, Totals};

pub(super) const OUTSIDE: &str = "outside the component";

const SHOWN_NAMES: usize = 3;

/// The tuples of one field, for the objects of one creation site.
#[derive(Clone, Copy)]
pub struct Group<'r>(pub &'r [TupleReport]);

/// Those of them that have one write and one read.
#[derive(Clone, Copy)]
pub struct PairOfLines<'r>(pub &'r [TupleReport]);

impl TupleReport {
    pub fn totals(tuples: &[Self]) -> Totals {
        let mut totals = Totals::default();
        totals[Criterion::AllUses] = Self::count(tuples);
        totals
    }

    pub fn count(tuples: &[Self]) -> Count {
        Count::of(tuples.iter().filter(|it| it.status.counts()).map(|it| it.status == Status::Covered))
    }
}

impl<'r> Group<'r> {
    /// The tuples are in a report's order.
    pub fn all(tuples: &'r [TupleReport]) -> impl Iterator<Item = Self> {
        tuples.chunk_by(|one, other| (one.field, one.creation) == (other.field, other.creation)).map(Self)
    }

    /// Those that are tested in some contexts and not in others come first, and those without gaps last.
    pub fn pairs(self) -> Vec<PairOfLines<'r>> {
        let mut pairs: Vec<_> = self.unsorted_pairs().collect();
        pairs.sort_by_cached_key(|pair| (TupleReport::count(pair.0).missed() == 0, !pair.is_partly_tested()));
        pairs
    }

    /// How many of its pairs [are so](PairOfLines::is_partly_tested).
    pub fn partly_tested(self) -> usize {
        self.unsorted_pairs().filter(|pair| pair.is_partly_tested()).count()
    }

    fn unsorted_pairs(self) -> impl Iterator<Item = PairOfLines<'r>> {
        self.0
            .chunk_by(|one, other| (one.definition, one.read) == (other.definition, other.read))
            .map(PairOfLines)
    }

    pub fn title(self, report: &ContextReport) -> String {
        let place =
            self.0[0].creation.map_or(OUTSIDE.into(), |site| format!("at {}", report.site_name(site)));
        format!("{}, of objects created {place}", report.field_name(self.0[0].field))
    }
}

impl PairOfLines<'_> {
    /// Only this scope can show such a gap.
    pub fn is_partly_tested(self) -> bool {
        let count = TupleReport::count(self.0);
        count.covered > 0 && count.missed() > 0
    }

    /// As in "tested through Parser, never through Cache".
    pub fn verdict(self, report: &ContextReport) -> String {
        let Count { covered, total } = TupleReport::count(self.0);
        match (covered, total) {
            (_, 0) => return "ignored".into(),
            (0, 1) => return "never tested".into(),
            (1, 1) => return "tested".into(),
            (0, _) => return format!("tested in none of {total} contexts"),
            _ if covered == total => return format!("tested in all {total} contexts"),
            _ => {}
        }
        let [tested, untested] = [Status::Covered, Status::Missed].map(|status| {
            let chains = self.0.iter().filter(|it| it.status == status).flat_map(|it| it.chains);
            BTreeSet::from_iter(BTreeSet::from_iter(chains).into_iter().flat_map(|chain| report.sites(chain)))
        });
        let classes = &report.analysis.classes;
        let namers: [&dyn Fn(Site) -> String; 3] =
            [&|it| class_name(classes, it.class).into(), &|it| method_name(classes, it), &|it| {
                report.site_name(it)
            }];
        let contrast = namers.into_iter().find_map(|name| {
            let [tested, untested] =
                [&tested, &untested].map(|sites| BTreeSet::from_iter(sites.iter().map(|&it| name(it))));
            let never = listed(untested.difference(&tested))?;
            Some(match listed(tested.difference(&untested)) {
                Some(through) => format!("tested through {through}, never through {never}"),
                None => format!("tested, but never through {never}"),
            })
        });
        contrast.unwrap_or_else(|| format!("tested in {covered} of {total} contexts"))
    }
}

fn listed<'n>(mut names: impl Iterator<Item = &'n String>) -> Option<String> {
    let first: Vec<_> = names.by_ref().take(SHOWN_NAMES).map(String::as_str).collect();
    match (first.join(" or "), names.count()) {
        (first, _) if first.is_empty() => None,
        (first, 0) => Some(first),
        (first, more) => Some(format!("{first} or {more} more")),
    }
}
