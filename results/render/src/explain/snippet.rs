//! Draws one pair on the source, as a compiler draws an error.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Snippet};
use ducat_collector::Coverage;
use ducat_coverage::text::Phrases;
use ducat_coverage::{ClassReport, PairReport, Report, Status};
use ducat_method::requirements::DefinitionKind;
use ducat_text::printable;

use super::{ExplainedMethod, ExplainedPair};
use crate::paths::{DefUsePath, Step, StepKind};
use crate::source::{Anchors, Excerpt, Source};

/// More steps than this go on a line each, and more marks of one kind are left to the text below.
const FEW: usize = 6;

/// A pair, with what is needed to find its two ends.
pub(super) struct Ends<'e> {
    pub report: &'e Report,
    pub coverage: &'e Coverage,
    pub class: &'e ClassReport,
    pub pair: &'e PairReport,
    pub path: &'e DefUsePath,
}

/// Where in the source of its use a pair and its path are.
pub(super) struct Marks {
    /// `None` if it is in another file, or has no line.
    definition: Option<Range<usize>>,
    read: Range<usize>,
    overwrites: Vec<Range<usize>>,
}

/// A definition in another file than its use.
pub(super) struct Abroad {
    file: String,
    line: u16,
    /// That file, if it can be read, and the definition in it.
    found: Option<(Source, Range<usize>)>,
}

impl Ends<'_> {
    /// The class of a definition that class scope follows, if the report has it.
    fn writer(&self) -> Option<&ClassReport> {
        let origin = self.class.origin_of(self.pair.definition)?;
        self.report.classes.iter().find(|class| class.id == origin.class_id)
    }

    fn origin_in(&self, source: &Source) -> Option<Range<usize>> {
        let origin = self.class.origin_of(self.pair.definition)?;
        let at = self.class.definitions[self.pair.definition].at;
        let token = source.origin(self.coverage, self.writer(), origin, at);
        span(source, token, self.path.steps.first()?.line)
    }
}

/// Where a variable's name is not found, its line stands for it.
fn span(source: &Source, token: Option<usize>, line: u16) -> Option<Range<usize>> {
    token.map(|token| source.tokens[token].span.clone()).or_else(|| source.code_on(line.into()))
}

impl Marks {
    pub fn of(source: &Source, anchors: &Anchors, ends: &Ends) -> Option<Self> {
        let &Ends { class, pair, path, .. } = ends;
        let definition = &class.definitions[pair.definition];
        let first = path.steps.first()?;
        let overwrites = path.overwritten_at.iter().take(FEW);
        let alias = class.origin_of(pair.definition).map(|origin| origin.variable.as_str());
        Some(Self {
            definition: match class.origin_of(pair.definition) {
                Some(_) if first.source.is_some() => None,
                Some(_) => ends.origin_in(source),
                None => Some(span(source, anchors.definition(definition), first.line)?),
            },
            read: span(source, anchors.read(&definition.variable, pair.read), pair.read.line)?,
            overwrites: overwrites
                .filter_map(|&it| {
                    span(
                        source,
                        anchors.write_on(&definition.variable, it).or_else(|| anchors.write_on(alias?, it)),
                        it,
                    )
                })
                .collect(),
        })
    }
}

impl Abroad {
    pub fn of(ends: &Ends) -> Option<Self> {
        let first = ends.path.steps.first()?;
        let file = printable(first.source.as_ref()?);
        let source = ends.writer().and_then(|writer| Source::of(&[writer]));
        let found = source.and_then(|source| ends.origin_in(&source).map(|span| (source, span)));
        Some(Self { file, line: first.line, found })
    }
}

pub(super) fn group<'e>(
    method: &'e ExplainedMethod,
    phrases: &Phrases,
    explained: &'e ExplainedPair,
    path: &DefUsePath,
) -> Group<'e> {
    let class = method.class;
    let pair = explained.pair;
    let level = if pair.status == Status::Missed { Level::WARNING } else { Level::NOTE };
    let title = level.with_name(pair.status.name()).primary_title(headline(phrases, pair));
    let file = printable(class.source.as_ref().unwrap_or(&class.origin));
    let mut group = Group::with_title(title.id(crate::id_of(pair)));
    let is_drawn = match method.source.as_ref().zip(explained.marks.as_ref()) {
        Some((source, marks)) => {
            group = group.element(snippet(source, labels(source, marks, class, pair, path)).path(file));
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
    match &explained.abroad {
        Some(Abroad { file, found: Some((source, span)), .. }) => {
            let mut labels = vec![(AnnotationKind::Context, span.clone(), setting(class, pair))];
            labels.extend(way(source, pair, path, path.steps[0].source.as_deref()));
            group = group.element(snippet(source, labels).path(file));
        }
        Some(Abroad { file, line, .. }) if *line != 0 => {
            group = group.element(Origin::path(file).line((*line).into()))
        }
        _ => {}
    }
    let lines: Vec<_> = path.overwritten_at.iter().filter(|&&line| line != 0).map(u16::to_string).collect();
    if lines.len() > if is_drawn { FEW } else { 0 } {
        group =
            group.element(Level::NOTE.message(format!("the value is overwritten at {}", lines.join(", "))));
    }
    if let Some(obstacle) = pair.obstacle() {
        return group.element(Level::NOTE.message(printable(obstacle)));
    }
    group = group.elements(company(phrases, explained).map(|note| Level::NOTE.message(note)));
    if let Some(calls) = &path.calls {
        let level = pair.level.map_or("", |level| level.name());
        group = group.element(
            Level::HELP
                .message(format!("the calls for this {level} pair: {}", printable(&calls.to_string()))),
        );
    }
    let orders = [("to get to the definition", &path.approach), ("to cover the pair", &path.steps)];
    // The calls have already named the method that a test starts with.
    let orders = orders
        .into_iter()
        .filter(|(_, steps)| !matches!(steps[..], [] | [Step { kind: StepKind::Call, .. }]));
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
    class: &ClassReport,
    pair: &PairReport,
    path: &DefUsePath,
) -> Vec<Label> {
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
    let mut labels = vec![(AnnotationKind::Primary, marks.read.clone(), read)];
    labels.extend(marks.definition.clone().map(|span| (AnnotationKind::Context, span, setting(class, pair))));
    let overwrites = marks.overwrites.iter().cloned();
    labels.extend(overwrites.map(|span| (AnnotationKind::Context, span, "this overwrites it".into())));
    labels.extend(way(source, pair, path, None));
    labels
}

/// As in "rate is set here".
fn setting(class: &ClassReport, pair: &PairReport) -> String {
    let definition = &class.definitions[pair.definition];
    let origin = class.origin_of(pair.definition);
    let set = match definition.at {
        None if origin.is_some_and(|origin| origin.is_default) => "starts with its default value",
        None => "is set on entry",
        Some(_) if definition.kind == DefinitionKind::Change => "is changed here",
        Some(_) => "is set here",
    };
    format!("{} {set}", printable(origin.map_or(&definition.variable, |origin| &origin.variable)))
}

/// The steps between the definition and the use that are in one file, as [`Step::source`] has it.
fn way(source: &Source, pair: &PairReport, path: &DefUsePath, file: Option<&str>) -> Vec<Label> {
    let between = path.steps.iter().skip(1).take_while(|step| step.kind != StepKind::Use);
    let shown = between.filter(|it| {
        pair.status != Status::Infeasible && it.kind != StepKind::Call && it.source.as_deref() == file
    });
    shown
        .take(FEW)
        .filter_map(|it| Some((AnnotationKind::Context, source.code_on(it.line.into())?, order(it))))
        .collect()
}

/// Gives the renderer only the lines from the first label to the last, since it goes through all that it gets.
fn snippet(source: &Source, labels: Vec<Label>) -> Snippet<'_, Annotation<'_>> {
    let lines = labels.iter().map(|(_, span, _)| source.line_at(span.start));
    let first = lines.clone().min().unwrap_or(1);
    let last = lines.max().unwrap_or(1);
    let excerpt = Excerpt::of(source, first..=last, labels.iter().map(|(_, span, _)| span.start));
    let annotations =
        labels.into_iter().map(|(kind, span, label)| kind.span(excerpt.place_of(span)).label(label));
    Snippet::source(excerpt.text.clone()).line_start(first).annotations(annotations)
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
