//! Groups tuples by field and creation site, and says what tells the tested contexts of a pair from the others.

use std::collections::{BTreeMap, BTreeSet};

use ducat_method::alignment::Alignment;
use ducat_program::contexts::MethodLine;

use super::words::{OUTSIDE, class_name, method_name};
use super::{ContextReport, LinePair, Tuple};
use crate::{Count, Criterion, Status, Totals};

const SHOWN_NAMES: usize = 3;

/// The tuples of one field, for the objects of one creation site.
#[derive(Clone, Copy)]
pub struct CreationGroup<'r> {
    pub tuples: &'r [Tuple<'r>],
}

/// The tuples of a [`CreationGroup`] that have one line for their write and one for their read.
#[derive(Clone, Copy)]
pub struct LineGroup<'r> {
    pub tuples: &'r [Tuple<'r>],
}

/// What only the tested chains of a pair pass through, and what only the untested ones do. Each name has its lines.
struct Contrast {
    through: Vec<(String, BTreeSet<MethodLine>)>,
    never: Vec<(String, BTreeSet<MethodLine>)>,
}

impl Tuple<'_> {
    pub fn count(tuples: &[Self]) -> Count {
        Count::of(tuples.iter().map(|tuple| tuple.status))
    }

    /// Why no input can cover it, if it is infeasible.
    pub fn reason(&self) -> Option<String> {
        Some(self.obstacle()?.words(&Alignment::default()))
    }

    /// Totals that have only `all-uses`.
    pub fn totals(tuples: &[Self]) -> Totals {
        let mut totals = Totals::default();
        totals[Criterion::AllUses] = Self::count(tuples);
        totals
    }

    /// Splits tuples that are in a report's order into those of each field.
    pub fn by_field(tuples: &[Self]) -> impl Iterator<Item = &[Self]> {
        tuples.chunk_by(|one, other| one.lines.field == other.lines.field)
    }
}

impl<'r> CreationGroup<'r> {
    /// Splits tuples that are in a report's order.
    pub fn all(tuples: &'r [Tuple<'r>]) -> impl Iterator<Item = Self> {
        let key = |tuple: &Tuple| (tuple.lines.field, tuple.lines.creation);
        tuples.chunk_by(move |one, other| key(one) == key(other)).map(|tuples| Self { tuples })
    }

    pub fn count(self) -> Count {
        Tuple::count(self.tuples)
    }

    pub fn creation(self) -> Option<MethodLine> {
        self.tuples[0].lines.creation
    }

    /// The pairs of lines that are tested in some contexts and not in others come first, and those without gaps last.
    pub fn pairs(self) -> Vec<LineGroup<'r>> {
        let mut pairs: Vec<_> = self.unsorted_pairs().collect();
        pairs.sort_by_cached_key(|pair| (pair.count().missed() == 0, !pair.is_partly_tested()));
        pairs
    }

    /// How many of its pairs of lines are tested in some contexts and not in others.
    pub fn partly_tested(self) -> usize {
        self.unsorted_pairs().filter(|pair| pair.is_partly_tested()).count()
    }

    fn unsorted_pairs(self) -> impl Iterator<Item = LineGroup<'r>> {
        self.tuples.chunk_by(|one, other| one.lines == other.lines).map(|tuples| LineGroup { tuples })
    }

    pub fn title(self, contexts: &ContextReport) -> String {
        let place = self.creation().map_or(OUTSIDE.into(), |line| format!("at {}", contexts.line_name(line)));
        format!("{}, of objects created {place}", contexts.field_name(self.tuples[0].lines.field))
    }
}

impl<'r> LineGroup<'r> {
    pub fn count(self) -> Count {
        Tuple::count(self.tuples)
    }

    pub fn lines(self) -> LinePair {
        *self.tuples[0].lines
    }

    /// Whether it is tested in some contexts and not in others. Only this scope can show such a gap.
    pub fn is_partly_tested(self) -> bool {
        let count = self.count();
        count.covered > 0 && count.missed() > 0
    }

    /// How well it is tested, as in "tested through Parser, never through Cache".
    pub fn verdict(self, contexts: &ContextReport) -> String {
        let Count { covered, total } = self.count();
        match (covered, total) {
            (_, 0) if let Some(reason) = self.tuples.iter().find_map(Tuple::reason) => {
                format!("infeasible: {reason}")
            }
            (_, 0) => "ignored".into(),
            (0, 1) => "never tested".into(),
            (1, 1) => "tested".into(),
            (0, _) => format!("tested in none of {total} contexts"),
            _ if covered == total => format!("tested in all {total} contexts"),
            _ => {
                let contrast = self.contrast(contexts).map(|contrast| contrast.words());
                contrast.unwrap_or_else(|| format!("tested in {covered} of {total} contexts"))
            }
        }
    }

    /// A tuple for each name in the [verdict](Self::verdict), the missed ones first. A list that is cut must keep these.
    pub fn examples(self, contexts: &ContextReport) -> Vec<Tuple<'r>> {
        let mut examples = Vec::new();
        let Some(contrast) = self.is_partly_tested().then(|| self.contrast(contexts)).flatten() else {
            return examples;
        };
        for (status, names) in [(Status::Missed, &contrast.never), (Status::Covered, &contrast.through)] {
            for (_, lines) in names.iter().take(SHOWN_NAMES) {
                let shows_it = |tuple: &&Tuple| {
                    let mut passed = tuple.chains.into_iter().flat_map(|chain| contexts.lines(chain));
                    tuple.status == status && passed.any(|line| lines.contains(&line))
                };
                if !examples.iter().any(|tuple| shows_it(&tuple)) {
                    examples.extend(self.tuples.iter().find(shows_it).copied());
                }
            }
        }
        examples
    }

    /// The missed tuples that each pass a line which no covered one and no earlier one does. The others only combine
    /// those lines anew, and if all do, the first stands for them.
    pub fn distinct_misses(self, contexts: &ContextReport) -> Vec<Tuple<'r>> {
        let mut seen = self.lines_of_chains(Status::Covered, contexts);
        let examples = self.examples(contexts);
        let mut missed = examples.iter().chain(self.tuples).copied().filter(|tuple| tuple.is_missed());
        let mut distinct = Vec::new();
        for tuple in missed.clone() {
            let count = seen.len();
            seen.extend(tuple.chains.into_iter().flat_map(|chain| contexts.lines(chain)));
            if seen.len() > count {
                distinct.push(tuple);
            }
        }
        if distinct.is_empty() { Vec::from_iter(missed.next()) } else { distinct }
    }

    /// Names what only the untested chains pass through: classes if those tell, or else methods, or else lines.
    fn contrast(self, contexts: &ContextReport) -> Option<Contrast> {
        let tested = self.lines_of_chains(Status::Covered, contexts);
        let untested = self.lines_of_chains(Status::Missed, contexts);
        let classes = &contexts.analysis.classes;
        let by = |name: &dyn Fn(MethodLine) -> String| {
            let only_in = |these: &BTreeSet<MethodLine>, others: &BTreeSet<MethodLine>| {
                let mut named = BTreeMap::<_, BTreeSet<_>>::new();
                for &line in these {
                    named.entry(name(line)).or_default().insert(line);
                }
                for &line in others {
                    named.remove(&name(line));
                }
                Vec::from_iter(named)
            };
            let never = only_in(&untested, &tested);
            (!never.is_empty()).then(|| Contrast { through: only_in(&tested, &untested), never })
        };
        by(&|line| class_name(classes, line.class).into())
            .or_else(|| by(&|line| method_name(classes, line)))
            .or_else(|| by(&|line| contexts.line_name(line)))
    }

    fn lines_of_chains(self, status: Status, contexts: &ContextReport) -> BTreeSet<MethodLine> {
        let tuples = self.tuples.iter().filter(|tuple| tuple.status == status);
        let chains: BTreeSet<_> = tuples.flat_map(|tuple| tuple.chains).collect();
        chains.into_iter().flat_map(|chain| contexts.lines(chain)).collect()
    }
}

impl Contrast {
    fn words(&self) -> String {
        let never = alternatives(&self.never);
        if self.through.is_empty() {
            format!("tested, but never through {never}")
        } else {
            format!("tested through {}, never through {never}", alternatives(&self.through))
        }
    }
}

/// Some names, as in "Parser or Cache or 2 more".
fn alternatives(names: &[(String, BTreeSet<MethodLine>)]) -> String {
    let mut shown: Vec<_> = names.iter().take(SHOWN_NAMES).map(|(name, _)| name.clone()).collect();
    if names.len() > SHOWN_NAMES {
        shown.push(format!("{} more", names.len() - SHOWN_NAMES));
    }
    shown.join(" or ")
}
