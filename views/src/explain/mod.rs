//! `ducat explain`: shows pairs on the source, with what a test must do to cover them.

mod json;
mod matrix;
mod snippet;
mod text;

use ducat_analysis::requirements::Turn;
use ducat_collector::Coverage;
use ducat_report::{ClassReport, MethodReport, PairReport, Report, Status, TestReport, TestSet};
use rustc_hash::FxHashMap;

use crate::paths::{self, DefUsePath, Finder, Step};
use crate::source::{Anchors, Source};
use crate::target::{Focus, Member, Target};
use snippet::Marks;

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
}

struct ExplainedPair<'r> {
    pair: &'r PairReport,
    /// The pair that it comes with, or those that come with it.
    leader: Option<&'r PairReport>,
    followers: Vec<&'r PairReport>,
    /// Only a missed or infeasible pair has these, or one that was asked for by its id.
    path: Option<DefUsePath>,
    marks: Option<Marks>,
}

impl<'r> Explanation<'r> {
    pub fn of(target: &Target<'r>, report: &'r Report, coverage: &Coverage) -> Self {
        let methods = target.members.iter().map(|&member| explain_method(target, member, coverage));
        Self { report, focus: target.focus, methods: methods.collect() }
    }

    fn tests(&self, set: &TestSet) -> Vec<&'r TestReport> {
        set.indexes().iter().map(|&index| &self.report.tests[index as usize]).collect()
    }
}

fn explain_method<'r>(
    target: &Target,
    (class, method): Member<'r>,
    coverage: &Coverage,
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
            ExplainedPair { pair, leader, followers, path: None, marks: None }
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
            let path = explained.path.insert(finder.path(explained.pair));
            let definition = &class.definitions[explained.pair.definition];
            explained.marks = anchors
                .as_ref()
                .and_then(|(source, it)| Marks::of(source, it, definition, explained.pair, path));
        }
        let is_shown = |turn: &Turn| [Focus::Method, Focus::Line(turn.decision.line)].contains(&target.focus);
        let missed =
            method.branches.iter().filter(|(turn, status)| *status == Status::Missed && is_shown(turn));
        missed_branches.extend(missed.filter_map(|&(turn, _)| Some((turn, finder.turn(turn)?))));
    }
    ExplainedMethod { class, method, source, pairs, missed_branches }
}
