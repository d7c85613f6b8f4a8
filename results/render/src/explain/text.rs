//! An explanation for a terminal.

use std::io::{self, Write};

use annotate_snippets::Renderer;
use ducat_coverage::wording::{Mood, Phrases, Wording, location, scope_flag, shortfall, signature};
use ducat_coverage::{Count, Requirement, Scope, Status, TestSet};
use ducat_data::{Test, TestOutcome};
use ducat_text::{Palette, plural, printable};

use super::matrix::Matrix;
use super::{ExplainedMethod, ExplainedMethods, snippet};
use crate::target::Focus;

/// How many tests are named for each of many requirements.
const TESTS_IN_LIST: usize = 3;
/// How many are named for one requirement, for one line, and in a table.
const TESTS_ALONE: usize = 50;

/// How many requirements of one method are drawn on the source, and how many more get a line.
const DRAWN: usize = 10;
const LISTED: usize = 40;

impl ExplainedMethods<'_> {
    pub fn write_text(&self, palette: Palette, out: &mut impl Write) -> io::Result<()> {
        let renderer = if palette == Palette::Ansi { Renderer::styled() } else { Renderer::plain() };
        for (index, explained_method) in self.methods.iter().enumerate() {
            let ExplainedMethod { class, method, .. } = explained_method;
            let wording = Wording::new(self.report, class, method);
            if index > 0 {
                writeln!(out)?;
            }
            writeln!(
                out,
                "{}",
                printable(&format!("{}  {}", signature(class, method), location(class, method)))
            )?;
            if explained_method.gap.is_none() && method.has_probes() && !method.has_run {
                writeln!(out, "never ran")?;
            }
            if let Some([message, reason]) = &explained_method.gap {
                writeln!(out, "{}\nWhy: {reason}", palette.strong(&printable(message)))?;
            }
            let with_path = explained_method
                .requirements
                .iter()
                .filter_map(|explained| Some((explained, explained.path.as_ref()?)));
            for (explained, path) in with_path.take(self.limit(DRAWN)) {
                let group = snippet::group(explained_method, &wording, explained, path);
                writeln!(out, "\n{}", renderer.render(&[group]))?;
                super::example::write_text(explained.example.as_ref(), out)?;
                self.write_tests(&explained.requirement.tests, TESTS_ALONE, out)?;
                write_missed_paths(&wording.pairs, explained.requirement, out)?;
            }
            if !matches!(self.focus, Focus::Id(_) | Focus::Whole) {
                self.write_others(explained_method, &wording, out)?;
                self.write_summary(explained_method, out)?;
            }
            if self.focus == Focus::Method {
                self.write_matrix(explained_method, &wording.pairs, out)?;
            }
        }
        if !self.methods.is_empty() && !self.closing.is_empty() {
            writeln!(out)?;
        }
        self.closing.iter().try_for_each(|sentence| writeln!(out, "{sentence}"))
    }

    fn limit(&self, unless_everything: usize) -> usize {
        if self.shows_everything { usize::MAX } else { unless_everything }
    }

    /// The requirements that get no picture, on a line each.
    fn write_others(
        &self,
        method: &ExplainedMethod,
        wording: &Wording,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let (with_path, without): (Vec<_>, Vec<_>) =
            method.requirements.iter().partition(|explained| explained.path.is_some());
        let others: Vec<_> = with_path.into_iter().skip(self.limit(DRAWN)).chain(without).collect();
        for (index, requirement) in
            others.iter().take(self.limit(LISTED)).map(|explained| explained.requirement).enumerate()
        {
            if index == 0 {
                writeln!(out)?;
            }
            let finding = printable(wording.finding(requirement).as_str());
            writeln!(out, "{}[{}]: {finding}", requirement.status.name(), requirement.id)?;
            self.write_tests(&requirement.tests, TESTS_IN_LIST, out)?;
            write_missed_paths(&wording.pairs, requirement, out)?;
        }
        if others.len() > self.limit(LISTED) {
            let count = plural(others.len() - LISTED, &format!("more {}", wording.noun()));
            writeln!(out, "and {count}. Add --all to see them.")?;
        }
        Ok(())
    }

    fn write_summary(&self, explained: &ExplainedMethod, out: &mut impl Write) -> io::Result<()> {
        let method = explained.method;
        writeln!(out)?;
        for (_, step) in &explained.missed_branches {
            writeln!(out, "missed branch: {}", printable(&step.sentence))?;
        }
        if let Some(number) = explained.line
            && let Some(line) = method.lines.get(&number)
        {
            if line.status == Status::Covered && !explained.missed_branches.is_empty() {
                writeln!(out, "line {number} ran, but not all of its branches did")?;
            } else {
                writeln!(out, "line {number} is {}", line.status.name())?;
            }
            self.write_tests(&line.tests, TESTS_ALONE, out)?;
        }
        for line in &explained.writes {
            let place =
                printable(&format!("{}:{line}", explained.class.source.as_deref().unwrap_or_default()));
            let flag = scope_flag(self.report.scope);
            writeln!(out, "other methods miss what line {line} sets: ducat explain {place}{flag}")?;
        }
        if let Some(shortfall) = shortfall(method) {
            return writeln!(out, "{}", printable(&shortfall));
        }
        let requirements = explained.requirements.iter().map(|explained| explained.requirement);
        let (guests, own): (Vec<_>, Vec<_>) = requirements.partition(|requirement| requirement.is_guest);
        let count = Count::of(own.iter().map(|requirement| requirement.status));
        let missed_flows = guests.iter().filter(|guest| guest.is_missed()).count();
        // The pairs of a write on the line are counted under the methods that read it, which follow.
        let has_only_writes = count.total == 0
            && missed_flows == 0
            && matches!(self.report.scope, Scope::Class | Scope::Flow)
            && self.methods.len() > 1
            && explained.line.is_some();
        if has_only_writes || (explained.line.is_some() && explained.requirements.is_empty()) {
            return Ok(());
        }
        write!(
            out,
            "{} of {} covered",
            count.covered,
            plural(count.total as usize, self.report.rules().noun)
        )?;
        if missed_flows > 0 {
            write!(out, ", and {} of flow scope", plural(missed_flows, "missed pair"))?;
        }
        writeln!(out)
    }

    fn write_tests(&self, set: &TestSet, limit: usize, out: &mut impl Write) -> io::Result<()> {
        let mut tests: Vec<_> = self.report.tests_in(set).collect();
        tests.sort_by_key(|test| test.outcome != TestOutcome::Failed);
        for test in tests.iter().take(limit) {
            writeln!(out, "    by {}", describe(test))?;
        }
        write_count_of_others(tests.len(), limit, "    ", out)
    }

    fn write_matrix(
        &self,
        method: &ExplainedMethod,
        phrases: &Phrases,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let Matrix { columns, rows } = Matrix::of(method.class, method.method);
        if rows.is_empty() {
            return Ok(());
        }
        writeln!(out, "\nPairs of each definition that each test covers")?;
        for (number, &(definition, pairs)) in (1..).zip(&columns) {
            let name = printable(phrases.definition(definition).as_str());
            writeln!(out, "  d{number}  {name}, {}", plural(pairs, "pair"))?;
        }
        // Every cell has the same width, so that the matrix reads as a grid.
        let most = columns.iter().map(|&(_, pairs)| pairs).max().unwrap_or(0);
        let width = 2 + most.max(columns.len()).to_string().len();
        let heading: String =
            (1..=columns.len()).map(|number| format!("{:>width$}", format!("d{number}"))).collect();
        writeln!(out, "\n{heading}  test")?;
        let mut rows: Vec<_> =
            rows.iter().map(|(&test, cells)| (&self.report.tests[test as usize], cells)).collect();
        rows.sort_by_key(|(test, _)| test.outcome != TestOutcome::Failed);
        for (test, cells) in rows.iter().take(TESTS_ALONE) {
            for &count in *cells {
                write!(out, "{:>width$}", if count == 0 { ".".into() } else { count.to_string() })?;
            }
            writeln!(out, "  {}", describe(test))?;
        }
        write_count_of_others(rows.len(), TESTS_ALONE, "", out)
    }
}

fn write_missed_paths(phrases: &Phrases, requirement: &Requirement, out: &mut impl Write) -> io::Result<()> {
    let Some(pair) = requirement.as_pair() else { return Ok(()) };
    for path in pair.missed_paths() {
        writeln!(out, "    missed path: {}", printable(&phrases.path(pair, path, Mood::Happens)))?;
    }
    Ok(())
}

fn describe(test: &Test) -> String {
    let remark = if test.overlapped { ", overlapped" } else { "" };
    format!("{} ({}{remark})", printable(&test.name), test.outcome.name())
}

fn write_count_of_others(tests: usize, shown: usize, indent: &str, out: &mut impl Write) -> io::Result<()> {
    if tests > shown {
        writeln!(out, "{indent}and {}, which --format json lists", plural(tests - shown, "more test"))?;
    }
    Ok(())
}
