//! Draws one pair on the source, as a compiler draws an error.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Snippet};
use ducat_analysis::requirements::{Definition, DefinitionKind};
use ducat_report::text::{Phrases, printable};
use ducat_report::{PairReport, Status};

use super::{ExplainedMethod, ExplainedPair};
use crate::paths::{DefUsePath, Step, StepKind};
use crate::source::{Anchors, Source};

/// More steps than this go on a line each, and more marks of one kind are left to the text below.
const FEW: usize = 6;

/// Where in the source a pair and its path are.
pub(super) struct Marks {
    definition: Range<usize>,
    read: Range<usize>,
    overwrites: Vec<Range<usize>>,
}

impl Marks {
    /// Where a variable's name is not found, its line stands for it.
    pub fn of(
        source: &Source,
        anchors: &Anchors,
        definition: &Definition,
        pair: &PairReport,
        path: &DefUsePath,
    ) -> Option<Self> {
        let span = |token: Option<usize>, line: u16| {
            token.map(|token| source.tokens[token].span.clone()).or_else(|| source.code_on(line.into()))
        };
        let overwrites = path.overwritten_at.iter().take(FEW);
        Some(Self {
            definition: span(anchors.definition(definition), path.steps.first()?.line)?,
            read: span(anchors.read(&definition.variable, pair.read), pair.read.line)?,
            overwrites: overwrites
                .filter_map(|&it| span(anchors.write_on(&definition.variable, it), it))
                .collect(),
        })
    }
}

pub(super) fn group<'e>(
    method: &'e ExplainedMethod,
    phrases: &Phrases,
    explained: &ExplainedPair,
    path: &DefUsePath,
) -> Group<'e> {
    let (class, pair) = (method.class, explained.pair);
    let level = if pair.status == Status::Missed { Level::WARNING } else { Level::NOTE };
    let title = level.with_name(pair.status.name()).primary_title(headline(phrases, pair));
    let file = printable(class.source.as_ref().unwrap_or(&class.origin));
    let mut group = Group::with_title(title.id(crate::id_of(pair)));
    let is_drawn = match method.source.as_ref().zip(explained.marks.as_ref()) {
        Some((source, marks)) => {
            let definition = &class.definitions[pair.definition];
            group = group.element(snippet(source, labels(source, marks, definition, pair, path)).path(file));
            true
        }
        None if pair.read.line == 0 => {
            group = group.element(Origin::path(file));
            false
        }
        None => {
            group = group.element(Origin::path(file).line(pair.read.line.into()));
            false
        }
    };
    let lines: Vec<_> = path.overwritten_at.iter().filter(|&&line| line != 0).map(u16::to_string).collect();
    if lines.len() > if is_drawn { FEW } else { 0 } {
        group =
            group.element(Level::NOTE.message(format!("the value is overwritten at {}", lines.join(", "))));
    }
    if let Some(obstacle) = pair.obstacle() {
        return group.element(Level::NOTE.message(printable(obstacle)));
    }
    group = group.elements(company(phrases, explained).map(|note| Level::NOTE.message(note)));
    let orders = [("to get to the definition", &path.approach), ("to cover the pair", &path.steps)];
    let orders = orders.into_iter().filter(|(_, steps)| !steps.is_empty());
    group.elements(orders.map(|(purpose, steps)| Level::HELP.message(format!("{purpose}{}", told(steps)))))
}

/// How a missed pair stands to the others.
fn company(
    phrases: &Phrases,
    ExplainedPair { leader, followers, .. }: &ExplainedPair,
) -> impl Iterator<Item = String> {
    let named =
        |pair: &PairReport| format!("{} ({})", crate::id_of(pair), printable(&phrases.pair(pair, "read")));
    let leader = leader.map(|leader| format!("a test for {} covers this too", named(leader)));
    let followers = match followers.as_slice() {
        [] => None,
        [only] => Some(format!("a test for this also covers {}", named(only))),
        several => Some(format!("a test for this also covers {} more missed pairs", several.len())),
    };
    leader.into_iter().chain(followers)
}

pub(super) fn headline(phrases: &Phrases, pair: &PairReport) -> String {
    printable(&phrases.told(pair))
}

type Label = (AnnotationKind, Range<usize>, String);

fn labels(
    source: &Source,
    marks: &Marks,
    definition: &Definition,
    pair: &PairReport,
    path: &DefUsePath,
) -> Vec<Label> {
    let variable = printable(&definition.variable);
    let set = match definition.at {
        None => "set on entry",
        Some(_) if definition.kind == DefinitionKind::Change => "changed here",
        Some(_) => "set here",
    };
    let read = match (pair.status, path.steps.last().filter(|step| step.kind == StepKind::Branch)) {
        (Status::Missed, Some(step)) => {
            format!("no test reads that value here and goes on to {}", order(step))
        }
        (Status::Missed, None) => "no test reads that value here".into(),
        (Status::Infeasible, Some(step)) => {
            format!("no input can read that value here and go on to {}", order(step))
        }
        (Status::Infeasible, None) => "no input can read that value here".into(),
        _ => "that value is read here".into(),
    };
    let mut labels = vec![
        (AnnotationKind::Primary, marks.read.clone(), read),
        (AnnotationKind::Context, marks.definition.clone(), format!("{variable} is {set}")),
    ];
    let overwrites = marks.overwrites.iter().cloned();
    labels.extend(overwrites.map(|span| (AnnotationKind::Context, span, "this overwrites it".into())));
    let between = path.steps.iter().skip(1).take_while(|step| step.kind != StepKind::Use).take(FEW);
    let between = between.filter(|_| pair.status != Status::Infeasible);
    labels.extend(
        between.filter_map(|it| Some((AnnotationKind::Context, source.code_on(it.line.into())?, order(it)))),
    );
    labels
}

/// Gives the renderer only the lines from the first label to the last, since it goes through all that it gets.
fn snippet(source: &Source, labels: Vec<Label>) -> Snippet<'_, Annotation<'_>> {
    let lines = labels.iter().map(|(_, span, _)| source.line_at(span.start));
    let (first, last) = (lines.clone().min().unwrap_or(1), lines.max().unwrap_or(1));
    let (start, end) = (source.line(first).unwrap_or(0..0).start, source.line(last).unwrap_or(0..0).end);
    let annotations = labels
        .into_iter()
        .map(|(kind, span, label)| kind.span(span.start - start..span.end - start).label(label));
    Snippet::source(&source.text[start..end]).line_start(first).annotations(annotations)
}

fn order(step: &Step) -> String {
    printable(&step.sentence)
}

/// As in ": set rate at 10, take the true branch at 13, then read rate at 14".
fn told(steps: &[Step]) -> String {
    let orders: Vec<_> = steps.iter().map(order).collect();
    match orders.as_slice() {
        _ if orders.len() > FEW => format!(":\n{}", orders.join("\n")),
        [earlier @ .., last] if !earlier.is_empty() => format!(": {}, then {last}", earlier.join(", ")),
        _ => format!(": {}", orders.concat()),
    }
}
