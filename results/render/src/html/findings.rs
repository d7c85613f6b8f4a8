//! What a scope says of a line beside its pairs: missed du-paths, the edges of its statements, or the tuples that it reads.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use ducat_classfile::without_package;
use ducat_coverage::scopes::context::ContextReport;
use ducat_coverage::scopes::relation::describe;
use ducat_coverage::wording::{Mood, Phrases};
use ducat_coverage::{ClassReport, Count, MethodReport, Report, Scope, Status};
use ducat_program::relations::Diagram;
use ducat_text::{first_few, plural, printable};
use serde::Serialize;

use super::contexts::field_file;

const NAMED_CLASSES: usize = 8;
const CLASSES_ON_CHIP: usize = 2;

#[derive(Serialize)]
pub(super) struct Finding {
    pub line: u16,
    status: &'static str,
    text: String,
    /// A few words to stand beside the code, if something is missed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chip: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    href: Option<String>,
}

pub(super) fn of(report: &Report, class: &ClassReport, method: &MethodReport) -> Vec<Finding> {
    if let Some(diagram) = report.diagram() {
        of_edges(diagram, method)
    } else if let Some(contexts) = report.contexts() {
        of_tuples(contexts, method)
    } else if report.scope == Scope::Path {
        of_paths(class, method)
    } else {
        Vec::new()
    }
}

impl Finding {
    /// The `chip` is shown if `count` has a gap.
    fn new(line: u16, count: Count, text: &str, chip: &str, href: Option<String>) -> Self {
        let status = if count.total == 0 { Status::Ignored } else { Status::of(count.missed() == 0) };
        let chip = (status == Status::Missed).then(|| printable(chip));
        Self { line, status: status.name(), text: printable(text), chip, href }
    }
}

fn of_paths(class: &ClassReport, method: &MethodReport) -> Vec<Finding> {
    let phrases = LazyCell::new(|| Phrases::new(class, method));
    let mut findings = Vec::new();
    for pair in method.pairs() {
        let missed = pair.missed_paths().count();
        if missed == 0 {
            continue;
        }
        let total = pair.paths().len();
        let count = Count { covered: (total - missed) as u64, total: total as u64 };
        let text = format!(
            "{}, but not by {missed} of {}",
            phrases.pair(pair, Mood::Happens),
            plural(total, "path")
        );
        let chip =
            format!("{} misses {}", class.definitions[pair.definition].variable, plural(missed, "path"));
        findings.push(Finding::new(pair.at.line, count, &text, &chip, Some(format!("#pair-{}", pair.id))));
    }
    findings
}

fn of_edges(diagram: &Diagram, method: &MethodReport) -> Vec<Finding> {
    let mut findings = Vec::new();
    for statement in method.statements() {
        let classes = |status| {
            let edges = statement.edges().filter(|(requirement, _)| requirement.status == status);
            Vec::from_iter(edges.map(|(_, edge)| without_package(&diagram.classes[edge.to])))
        };
        let mut parts = Vec::new();
        for (status, verb) in
            [(Status::Covered, "met"), (Status::Missed, "never met"), (Status::Ignored, "can meet")]
        {
            let names = classes(status);
            if !names.is_empty() {
                parts.push(format!("{verb} {}", first_few(names, NAMED_CLASSES)));
            }
        }
        let text = format!("{}: {}", describe(statement.statement), parts.join("; "));
        let chip = format!("never met {}", first_few(classes(Status::Missed), CLASSES_ON_CHIP));
        let count = Count::of(statement.edges().map(|(requirement, _)| requirement.status));
        findings.push(Finding::new(statement.statement.line, count, &text, &chip, None));
    }
    findings
}

fn of_tuples(contexts: &ContextReport, method: &MethodReport) -> Vec<Finding> {
    let mut counts = BTreeMap::<_, Count>::new();
    for tuple in method.requirements.iter().filter_map(|requirement| contexts.tuple(requirement)) {
        *counts.entry((tuple.lines.read.line, tuple.lines.field)).or_default() += Count::of([tuple.status]);
    }
    let finding = |((line, field), count): (_, Count)| {
        let name = contexts.field_name(field);
        let tuples = plural(count.total as usize, "tuple");
        let text = format!("`{name}` is read here: tests cover {} of {tuples}", count.covered);
        let chip = format!("{name} misses {}", plural(count.missed() as usize, "tuple"));
        Finding::new(line, count, &text, &chip, Some(field_file(field)))
    };
    counts.into_iter().filter(|(_, count)| count.total > 0).map(finding).collect()
}
