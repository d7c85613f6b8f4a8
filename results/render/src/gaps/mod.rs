//! `ducat gaps`: the gaps most worth a test, each with all that it takes to write one.

mod condition;
mod json;
mod markdown;
mod steps;
mod text;

use std::collections::{BTreeMap, BTreeSet};

use ducat_coverage::wording::{Phrase, quiet_groups};
use ducat_coverage::{Cause, RankedGap, Ranking, Report, project_of};
use ducat_data::{ExecutionData, Test};
use ducat_method::feasibility::Project;
use ducat_method::items::Outcome;
use ducat_text::plural;
use ducat_witness::{Step, StepKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::{Excerpt, SourceText};
use crate::target::{Error, Target};
use crate::witness::{OutlinedReport, PathFinder, SequenceFinder, flow_of, steps_to_origin};

/// How many lines of a long method that never ran are shown.
const MOST_LINES: usize = 15;
/// A method of up to so many lines is shown whole.
const LONGEST_WHOLE: usize = 30;
const MOST_TESTS: usize = 3;

/// Which gaps a user has asked for.
#[derive(Clone, Copy)]
pub struct Query<'q> {
    /// With none, the whole project.
    pub places: &'q [String],
    pub limit: usize,
    pub has_quiet: bool,
}

pub struct GapList<'r> {
    report: &'r Report,
    ranking: Ranking<'r>,
    /// For the first gaps of `ranking`.
    advice: Vec<Advice<'r>>,
    has_quiet: bool,
}

/// What it takes to write the test for one gap.
struct Advice<'r> {
    message: Phrase,
    /// From the entry of the method, or from the first call.
    steps: Vec<Step>,
    /// In class scope, what a test must call.
    calls: Option<String>,
    /// By file, the one of the use first.
    source: Vec<(String, BTreeMap<u16, String>)>,
    nearest_tests: Vec<&'r Test>,
}

impl<'r> GapList<'r> {
    pub fn of(report: &'r Report, data: &ExecutionData, query: Query) -> Result<Self, Error> {
        let targets = query.places.iter().map(|place| Target::find(report, place));
        let ranking = ranking_in(&targets.collect::<Result<Vec<_>, _>>()?, report, data);
        // Whoever names a gap wants to see it, and a quiet one that is new fails the gate too.
        let has_quiet = query.has_quiet
            || report.comparison.is_some()
            || query.places.iter().any(|place| Target::is_id(place));
        let listed = if has_quiet { &ranking.gaps[..] } else { ranking.best() };
        let advice = Advice::for_each(listed.iter().take(query.limit), report, data);
        Ok(Self { report, ranking, advice, has_quiet })
    }

    fn entries(&self) -> impl Iterator<Item = (&RankedGap<'r>, &Advice<'r>)> {
        self.ranking.gaps.iter().zip(&self.advice)
    }

    /// Says what the list leaves out.
    fn closing(&self) -> Vec<String> {
        let listable = if self.has_quiet { self.ranking.gaps.len() } else { self.ranking.best().len() };
        let mut sentences = Vec::new();
        let new = self.report.comparison.iter().flat_map(|comparison| &comparison.new);
        let without_pairs = new.filter(|gap| gap.lead.id.is_none()).count();
        if without_pairs > 0 {
            let count = plural(without_pairs, "method");
            sentences
                .push(format!("Code without pairs has lost its test in {count}. `ducat check` says where."));
        }
        if self.ranking.gaps.is_empty() && self.report.comparison.is_some() {
            sentences.push(format!("No missed {} is new.", self.report.rules().noun));
        } else if self.ranking.gaps.is_empty() {
            sentences.push(format!("No {} is missed.", self.report.rules().noun));
        } else if listable == 0 {
            sentences.push("No gap stands out as worth a test.".into());
        } else if listable > self.advice.len() {
            sentences.push(format!(
                "{}. Raise --limit to see them.",
                plural(listable - self.advice.len(), "more gap")
            ));
        }
        if let Some(groups) = quiet_groups(&self.ranking).filter(|_| !self.has_quiet) {
            sentences.push(format!("{groups}. Add --all to see them."));
        }
        sentences
    }
}

/// For each of some gaps, the steps that the list gives.
pub(crate) fn steps_of<'r>(
    gaps: &[&RankedGap<'r>],
    report: &'r Report,
    data: &ExecutionData,
) -> Vec<Vec<Step>> {
    Advice::for_each(gaps.iter().copied(), report, data).into_iter().map(|advice| advice.steps).collect()
}

/// The gaps in some places, or with none in the whole report. If that has a baseline, only the new ones.
pub(crate) fn ranking_in<'r>(targets: &[Target], report: &'r Report, data: &ExecutionData) -> Ranking<'r> {
    let mut ids = FxHashSet::default();
    for target in targets {
        for &member @ (_, method) in &target.members {
            let requirements =
                method.own_requirements().filter(|requirement| target.has(member, requirement));
            ids.extend(requirements.map(|requirement| requirement.id));
        }
    }
    let is_new = |id| report.comparison.as_ref().is_none_or(|comparison| comparison.is_new(id));
    report.ranked_gaps_among(data, |requirement| {
        is_new(requirement.id) && (targets.is_empty() || ids.contains(&requirement.id))
    })
}

impl<'r> Advice<'r> {
    fn for_each<'g>(
        gaps: impl Iterator<Item = &'g RankedGap<'r>>,
        report: &'r Report,
        data: &ExecutionData,
    ) -> Vec<Self>
    where
        'r: 'g,
    {
        let mut sources = Sources { report, texts: FxHashMap::default() };
        let project = project_of(data);
        OutlinedReport::if_needed(report, data, |outlined| {
            gaps.map(|gap| Self::of(gap, data, outlined, &project, &mut sources)).collect()
        })
    }

    fn of(
        gap: &RankedGap<'r>,
        data: &ExecutionData,
        outlined: Option<&OutlinedReport>,
        project: &Project,
        sources: &mut Sources<'r>,
    ) -> Self {
        let &RankedGap { class, method, lead, .. } = gap;
        let report = sources.report;
        let header = sources.text(class.path()).and_then(|text| text.line_of_header(method));
        let mut lines =
            vec![(class.path().to_owned(), BTreeSet::from([header.unwrap_or(method.line), gap.line()]))];
        let mut steps = Vec::new();
        let mut calls = None;
        if matches!(gap.cause, Cause::NeverRan | Cause::ClassNeverRan) {
            let last = gap.lambdas.iter().chain([&method]).filter_map(|part| part.last_line()).max();
            let body = method.line..=last.unwrap_or(0);
            let count = if body.len() <= LONGEST_WHOLE { body.len() } else { MOST_LINES };
            lines[0].1.extend(body.take(count));
        } else {
            let parsed = class.parse_aligned(data.bytes_of(class.id));
            if let Some(flow) = parsed.as_ref().and_then(|parsed| flow_of(parsed, method)) {
                let mut finder =
                    PathFinder::new(&flow, report, (class, method), project).without_needless_steps();
                let path = finder.path(lead, outlined.map(SequenceFinder::new).as_mut());
                let to_origin = steps_to_origin(report, data, project, (class, method), lead);
                steps = [to_origin.unwrap_or_default(), path.approach, path.steps].concat();
                calls = path.calls.map(|calls| calls.to_string());
                if let Cause::Branch(turn) = gap.cause
                    && let Some(last) = finder.turn(turn)
                {
                    steps = steps::to_branch(steps, last);
                    lines[0].1.extend(condition::lines_of_operands(class, &flow, turn));
                } else if let Cause::Handler(_) = gap.cause
                    && let Some(throw) = steps.iter().position(|step| step.kind == StepKind::Throw)
                {
                    let last = steps[throw].clone();
                    steps = steps::to_branch(steps, last);
                }
                steps = steps::Demands::of(class, method, &finder).shortened(steps);
            }
        }
        if let Cause::Branch(turn) = gap.cause {
            lines[0].1.insert(turn.target.line);
            let code = class.alignment().test(method.index, turn).and_then(|test| test.text());
            if let Some((text, code)) = sources.text(class.path()).zip(code) {
                lines[0].1.extend(condition::line_of_subject(text, code, turn.decision.line, method.line));
            }
            if let Some(text) = sources.text(class.path()).filter(|_| turn.outcome == Outcome::Case) {
                let is_label = |&line: &u16| {
                    text.line(line.into())
                        .is_some_and(|span| text.text[span].trim_start().starts_with("case "))
                };
                lines[0].1.extend((1..turn.target.line).rev().take_while(is_label).take(MOST_LINES));
            }
        }
        lines[0].1.extend(&gap.lines_at_stake);
        steps.splice(..0, gap.orders.iter().map(|order| call(order.line, order.text.clone())));

        for step in &steps {
            let file = step.source.as_deref().unwrap_or(class.path());
            match lines.iter_mut().find(|(known, _)| known == file) {
                Some((_, numbers)) => numbers.extend([step.line]),
                None => lines.push((file.into(), [step.line].into())),
            }
        }
        let quoted = lines.into_iter().filter_map(|(file, numbers)| {
            let lines = sources.lines(&file, &numbers)?;
            Some((file, lines))
        });
        let mut nearest_tests = gap.nearest_tests(report);
        nearest_tests.truncate(MOST_TESTS);
        Self { message: gap.message(report), steps, calls, source: quoted.collect(), nearest_tests }
    }
}

fn call(line: u16, order: String) -> Step {
    Step { kind: StepKind::Call, line, sentence: order.into(), source: None }
}

/// Reads each file once.
struct Sources<'r> {
    report: &'r Report,
    texts: FxHashMap<String, Option<SourceText>>,
}

impl Sources<'_> {
    fn text(&mut self, path: &str) -> Option<&SourceText> {
        let read = || SourceText::of(&[self.report.classes.iter().find(|class| class.path() == path)?]);
        self.texts.entry(path.into()).or_insert_with(read).as_ref()
    }

    fn lines(&mut self, path: &str, numbers: &BTreeSet<u16>) -> Option<BTreeMap<u16, String>> {
        let text = self.text(path)?;
        let present = numbers.iter().filter(|&&number| text.line(number.into()).is_some());
        let line = |number: usize| Excerpt::of(text, number..=number, std::iter::empty()).text;
        Some(present.map(|&number| (number, line(number.into()))).collect())
    }
}

/// Some lines with their numbers, without the indentation that they share.
fn numbered(lines: &BTreeMap<u16, String>) -> Vec<String> {
    let indentation = |line: &String| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = lines.values().filter(|line| !line.trim().is_empty()).map(indentation).min().unwrap_or(0);
    let width = lines.keys().next_back().map_or(0, |last| last.to_string().len());
    let rows =
        lines.iter().map(|(number, line)| format!("{number:>width$} | {}", line.get(shared..).unwrap_or("")));
    rows.map(|row| row.trim_end().to_owned()).collect()
}
