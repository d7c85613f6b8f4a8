//! An explanation for a terminal.

use std::io::{self, Write};

use annotate_snippets::Renderer;
use ducat_coverage::text::{Palette, Phrases, location, shortfall, signature};
use ducat_coverage::{Count, PairReport, Scope, Status, TestOutcome, TestReport, TestSet};
use ducat_text::{plural, printable};

use super::matrix::Matrix;
use super::{ExplainedMethod, Explanation, snippet};
use crate::target::Focus;

/// How many tests are named for each of many pairs.
const TESTS_IN_LIST: usize = 3;
/// How many are named for one pair, for one line, and in a table.
const TESTS_ALONE: usize = 50;

impl Explanation<'_> {
    pub fn write_text(&self, palette: Palette, out: &mut impl Write) -> io::Result<()> {
        let renderer = if palette == Palette::Ansi { Renderer::styled() } else { Renderer::plain() };
        for (index, method) in self.methods.iter().enumerate() {
            let phrases = Phrases::new(method.class, method.method);
            let heading = format!(
                "{}  {}",
                signature(method.class, method.method),
                location(method.class, method.method)
            );
            writeln!(out, "{}{}", if index > 0 { "\n" } else { "" }, printable(&heading))?;
            for (explained, path) in method.pairs.iter().filter_map(|it| Some((it, it.path.as_ref()?))) {
                writeln!(out, "\n{}", renderer.render(&[snippet::group(method, &phrases, explained, path)]))?;
                self.write_tests(&explained.pair.tests, TESTS_ALONE, out)?;
                write_paths(&phrases, explained.pair, out)?;
            }
            if !matches!(self.focus, Focus::Pair(_)) {
                self.write_other_pairs(method, &phrases, out)?;
                self.write_summary(method, out)?;
            }
            if self.focus == Focus::Method {
                self.write_matrix(method, &phrases, out)?;
            }
        }
        Ok(())
    }

    fn write_other_pairs(
        &self,
        method: &ExplainedMethod,
        phrases: &Phrases,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let mut others = method.pairs.iter().filter(|it| it.path.is_none()).map(|it| it.pair).peekable();
        if others.peek().is_some() {
            writeln!(out)?;
        }
        others.try_for_each(|pair| {
            writeln!(
                out,
                "{}[{}]: {}",
                pair.status.name(),
                crate::id_of(pair),
                snippet::headline(phrases, pair)
            )?;
            self.write_tests(&pair.tests, TESTS_IN_LIST, out)?;
            write_paths(phrases, pair, out)
        })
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
            writeln!(out, "line {number} is {}", line.status.name())?;
            self.write_tests(&line.tests, TESTS_ALONE, out)?;
        }
        for line in &explained.writes {
            let place = format!("{}:{line}", explained.class.source.as_deref().unwrap_or_default());
            writeln!(
                out,
                "other methods miss what line {line} sets: ducat explain {}{}",
                printable(&place),
                self.report.scope.flag()
            )?;
        }
        let statuses = explained.pairs.iter().map(|it| it.pair.status).filter(|status| status.counts());
        let count = Count::of(statuses.map(|status| status == Status::Covered));
        match method.reason() {
            Some(reason) => writeln!(out, "{}", printable(&shortfall(method, reason))),
            // The pairs of a write that it has are counted under the methods that read them.
            None if count.total == 0
                && self.report.scope == Scope::Class
                && self.methods.len() > 1
                && explained.line.is_some() =>
            {
                Ok(())
            }
            None => writeln!(out, "{} of {} covered", count.covered, plural(count.total as usize, "pair")),
        }
    }

    fn write_tests(&self, set: &TestSet, limit: usize, out: &mut impl Write) -> io::Result<()> {
        let mut tests = self.tests(set);
        tests.sort_by_key(|test| test.outcome != TestOutcome::Failed);
        tests.iter().take(limit).try_for_each(|test| writeln!(out, "    by {}", described(test)))?;
        write_rest(tests.len(), limit, "    ", out)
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
        for (column, &(definition, pairs)) in columns.iter().enumerate() {
            let name = printable(&phrases.definition(definition));
            writeln!(out, "  d{}  {name}, {}", column + 1, plural(pairs, "pair"))?;
        }
        let most = columns.iter().map(|&(_, pairs)| pairs).max().unwrap_or(0);
        let width = 2 + most.max(columns.len()).to_string().len();
        let heading: String = (1..=columns.len()).map(|it| format!("{:>width$}", format!("d{it}"))).collect();
        writeln!(out, "\n{heading}  test")?;
        let mut rows: Vec<_> =
            rows.iter().map(|(&test, cells)| (&self.report.tests[test as usize], cells)).collect();
        rows.sort_by_key(|(test, _)| test.outcome != TestOutcome::Failed);
        for (test, cells) in rows.iter().take(TESTS_ALONE) {
            let cell = |&count: &usize| {
                format!("{:>width$}", if count == 0 { ".".into() } else { count.to_string() })
            };
            writeln!(out, "{}  {}", cells.iter().map(cell).collect::<String>(), described(test))?;
        }
        write_rest(rows.len(), TESTS_ALONE, "", out)
    }
}

fn write_paths(phrases: &Phrases, pair: &PairReport, out: &mut impl Write) -> io::Result<()> {
    pair.missed_paths().try_for_each(|path| {
        writeln!(out, "    missed path: {}", printable(&phrases.path(pair, path, "read")))
    })
}

fn described(test: &TestReport) -> String {
    format!(
        "{} ({}{})",
        printable(&test.name),
        test.outcome.name(),
        if test.overlapped { ", overlapped" } else { "" }
    )
}

fn write_rest(count: usize, shown: usize, indent: &str, out: &mut impl Write) -> io::Result<()> {
    if count > shown {
        writeln!(out, "{indent}and {}, which --format json lists", plural(count - shown, "more test"))?;
    }
    Ok(())
}
