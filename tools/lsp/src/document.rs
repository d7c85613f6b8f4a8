//! An open document, and what the editor shows in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ducat_render::editor::{FileView, GapNote, NoView, ProjectView, Span, StepNote};
use serde_json::{Value, json};
use url::Url;

use crate::line_map::LineMap;
use crate::protocol::{Position, Range, SEVERITY_HINT, SEVERITY_INFORMATION};

const CHANGED: &str =
    "This file has changed since the last run, so its gaps are not shown. Run the tests again.";
/// Sentences have the numbers that lines had in the run.
const MOVED: &str = "Lines have moved since the run that these numbers are from.";

/// By their URIs, as the editor spells them.
pub type Documents = BTreeMap<String, Document>;

pub struct Document {
    uri: String,
    pub path: PathBuf,
    text: String,
    view: Result<FileView, NoView>,
    lines: LineMap,
}

impl Document {
    pub fn new(uri: String, path: PathBuf, text: String) -> Self {
        Self { uri, path, text, view: Err(NoView::NotMeasured), lines: LineMap::default() }
    }

    pub fn edit(&mut self, text: String) {
        self.text = text;
        self.follow_lines();
    }

    /// A file that was saved after a run has lost its measured text, so it keeps the view that it has of that run.
    pub fn take_view(&mut self, project: Option<&ProjectView>, is_same_run: bool) {
        let view = project.map_or(Err(NoView::NotMeasured), |project| project.file(&self.path));
        match (&mut self.view, project, &view) {
            (Ok(earlier), Some(project), Err(NoView::ChangedSinceRun)) if is_same_run => {
                earlier.gaps.retain(|gap| project.shows(gap.id))
            }
            // The settings have a mistake, as they may while they are edited.
            (Ok(_), None, _) if is_same_run => {}
            _ => self.view = view,
        }
        self.follow_lines();
    }

    fn follow_lines(&mut self) {
        self.lines =
            self.view.as_ref().map_or(LineMap::default(), |view| LineMap::between(&view.text, &self.text));
    }

    fn span_now(&self, measured: &Span) -> Option<Span> {
        Some(Span { line: self.lines.now(measured.line)?, columns: measured.columns.clone() })
    }

    /// The gaps whose lines are unedited, each with its place now.
    pub fn gaps(&self) -> impl Iterator<Item = (&GapNote, Span)> {
        self.view.iter().flat_map(|view| &view.gaps).filter_map(|gap| Some((gap, self.span_now(&gap.span)?)))
    }

    pub fn diagnostics(&self, open: &Documents) -> Vec<Value> {
        if let Err(NoView::ChangedSinceRun) = self.view {
            let range = Range::at_start_of(0);
            return vec![
                json!({"range": range, "severity": SEVERITY_HINT, "source": "ducat", "message": CHANGED}),
            ];
        }
        let moved = if self.lines.has_moved_lines() { format!("\n{MOVED}") } else { String::new() };
        let diagnostic = |(gap, span): (&GapNote, Span)| {
            json!({
                "range": Range::from(span),
                "severity": SEVERITY_INFORMATION,
                "source": "ducat",
                "code": gap.id,
                "message": format!("{}\nWhy: {}{moved}", gap.message, gap.reason),
                "relatedInformation": Vec::from_iter(gap.steps.iter().filter_map(|step| self.related(step, open))),
            })
        };
        self.gaps().map(diagnostic).collect()
    }

    fn related(&self, step: &StepNote, open: &Documents) -> Option<Value> {
        let with_view = |file: &Path| open.values().find(|other| other.path == file && other.view.is_ok());
        let (uri, line) = match step.file.as_deref().map_or(Ok(self), |file| with_view(file).ok_or(file)) {
            Ok(document) => (document.uri.clone(), document.lines.now(step.line)?),
            Err(closed) => (Url::from_file_path(closed).ok()?.into(), step.line),
        };
        Some(json!({"location": {"uri": uri, "range": Range::at_start_of(line)}, "message": step.order}))
    }

    pub fn hover(&self, at: Position) -> Option<Value> {
        let variables = self.view.as_ref().ok()?.variables.iter();
        let (span, pairs) = variables
            .filter_map(|(span, pairs)| Some((self.span_now(span)?, pairs)))
            .find(|(span, _)| span.line == at.line && span.columns.contains(&at.character))?;
        let text = if self.lines.has_moved_lines() { format!("{pairs}\n\n{MOVED}") } else { pairs.clone() };
        Some(json!({"range": Range::from(span), "contents": {"kind": "markdown", "value": text}}))
    }

    pub fn code_lenses(&self) -> Vec<Value> {
        let lens = |(line, totals): &(u32, String)| {
            let range = Range::at_start_of(self.lines.now(*line)?);
            Some(json!({"range": range, "command": {"title": totals, "command": ""}}))
        };
        self.view.iter().flat_map(|view| &view.methods).filter_map(lens).collect()
    }
}
