//! `ducat explain`: shows pairs on the source, with what a test must do to cover them.

mod json;
mod matrix;
mod snippet;
mod text;

use ducat_analysis::Class;
use ducat_analysis::requirements::Turn;
use ducat_collector::Coverage;
use ducat_report::{ClassReport, MethodReport, PairReport, Report, Status, TestReport, TestSet};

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
    /// In the report's order.
    pairs: Vec<ExplainedPair<'r>>,
    missed_branches: Vec<(Turn, Step)>,
}

struct ExplainedPair<'r> {
    pair: &'r PairReport,
    /// Only a missed pair has these, or one that was asked for by its id.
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
    let mut pairs: Vec<_> = shown.map(|pair| ExplainedPair { pair, path: None, marks: None }).collect();
    let mut missed_branches = Vec::new();
    let parsed = Class::parse(crate::bytes_of(coverage, class)).ok();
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
