//! `ducat explain`: shows pairs on the source, with what a test must do to cover them.

mod json;
mod matrix;
mod snippet;
mod text;

use std::collections::BTreeSet;

use ducat_collector::Coverage;
use ducat_coverage::{ClassReport, MethodReport, PairReport, Report, Status, TestReport, TestSet};
use ducat_method::requirements::Turn;
use rustc_hash::FxHashMap;

use crate::paths::{self, DefUsePath, Finder, Step};
use crate::sequences::{Atlas, Guide};
use crate::source::{Anchors, Source};
use crate::target::{Focus, Member, Target};
use snippet::{Abroad, Ends, Marks};

pub struct Explanation<'r> {
    report: &'r Report,
    focus: Focus,
    methods: Vec<ExplainedMethod<'r>>,
}

struct ExplainedMethod<'r> {
    class: &'r ClassReport,
    method: &'r MethodReport,
    source: Option<Source>,
    /// The missed ones that lead come first. Otherwise they are in the report's order.
    pairs: Vec<ExplainedPair<'r>>,
    missed_branches: Vec<(Turn, Step)>,
    /// The line in focus, if the method has code there.
    line: Option<u16>,
    /// The lines of its definitions that start missed pairs of other methods.
    writes: Vec<u16>,
}

struct ExplainedPair<'r> {
    pair: &'r PairReport,
    /// The pair that it comes with, or those that come with it.
    leader: Option<&'r PairReport>,
    followers: Vec<&'r PairReport>,
    /// Only a missed or infeasible pair has these, or one that was asked for by its id.
    path: Option<DefUsePath>,
    marks: Option<Marks>,
    abroad: Option<Abroad>,
}

impl<'r> Explanation<'r> {
    pub fn of(target: &Target<'r>, report: &'r Report, coverage: &Coverage) -> Self {
        let methods = Atlas::if_needed(report, coverage, |atlas| {
            let mut guide = atlas.map(Guide::new);
            target
                .members
                .iter()
                .map(|&member| explain_method(target, member, report, coverage, guide.as_mut()))
                .collect()
        });
        Self { report, focus: target.focus, methods }
    }

    fn tests(&self, set: &TestSet) -> Vec<&'r TestReport> {
        set.indexes().iter().map(|&index| &self.report.tests[index as usize]).collect()
    }
}

fn explain_method<'r>(
    target: &Target,
    (class, method): Member<'r>,
    report: &Report,
    coverage: &Coverage,
    mut guide: Option<&mut Guide>,
) -> ExplainedMethod<'r> {
    let source = Source::of(&[class]);
    let shown = method.pairs.iter().filter(|pair| target.has(class, pair));
    let gaps = method.gaps();
    let ranks: FxHashMap<_, _> = gaps
        .iter()
        .enumerate()
        .flat_map(|(rank, gap)| gap.followers.iter().chain([&gap.lead]).map(move |pair| (pair.id, rank)))
        .collect();
    let mut pairs: Vec<_> = shown
        .map(|pair| {
            let gap = ranks.get(&pair.id).map(|&rank| &gaps[rank]);
            let leader = gap.map(|gap| gap.lead).filter(|lead| lead.id != pair.id);
            let followers = gap.filter(|_| leader.is_none()).map_or(Vec::new(), |gap| gap.followers.clone());
            ExplainedPair { pair, leader, followers, path: None, marks: None, abroad: None }
        })
        .collect();
    pairs.sort_by_key(|it| {
        ranks.get(&it.pair.id).filter(|_| it.leader.is_none()).map_or(usize::MAX, |&rank| rank)
    });
    let mut missed_branches = Vec::new();
    let parsed = class.parse(crate::bytes_of(coverage, class));
    if let Some(flow) = parsed.as_ref().and_then(|parsed| paths::flow_of(parsed, method)) {
        let mut finder = Finder::new(&flow, class, method);
        let anchors = source.as_ref().map(|source| (source, Anchors::new(source, &flow, class, method)));
        let mut in_search_order: Vec<_> = pairs.iter_mut().filter(|it| target.needs_path(it.pair)).collect();
        in_search_order.sort_by_key(|it| it.pair.definition);
        for explained in in_search_order {
            let path = explained.path.insert(finder.path(explained.pair, guide.as_deref_mut()));
            let ends = Ends { report, coverage, class, pair: explained.pair, path };
            explained.marks = anchors.as_ref().and_then(|(source, it)| Marks::of(source, it, &ends));
            explained.abroad = Abroad::of(&ends);
        }
        let is_shown = |turn: &Turn| {
            target.is_in_file(class)
                && [Focus::Method, Focus::Line(turn.decision.line)].contains(&target.focus)
        };
        let missed =
            method.branches.iter().filter(|(turn, status)| *status == Status::Missed && is_shown(turn));
        missed_branches.extend(missed.filter_map(|&(turn, _)| Some((turn, finder.turn(turn)?))));
    }
    let line = match target.focus {
        Focus::Line(line) if target.is_in_file(class) && method.lines.contains_key(&line) => Some(line),
        _ => None,
    };
    let writes =
        if target.focus == Focus::Method { writes_for_others(report, (class, method)) } else { Vec::new() };
    ExplainedMethod { class, method, source, pairs, missed_branches, line, writes }
}

fn writes_for_others(report: &Report, (class, method): Member) -> Vec<u16> {
    let others =
        report.methods().filter(|(reader, it)| !reader.origins.is_empty() && !std::ptr::eq(*it, method));
    let lines = others.flat_map(|(reader, other)| {
        other.pairs.iter().filter(|pair| pair.status == Status::Missed).filter_map(move |pair| {
            let origin = reader.origin_of(pair.definition)?;
            let is_here = origin.class_id == class.id && origin.method == Some(method.index);
            Some(reader.definitions[pair.definition].at.filter(|at| is_here && at.line != 0)?.line)
        })
    });
    BTreeSet::from_iter(lines).into_iter().collect()
}
