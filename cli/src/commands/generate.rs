//! `ducat generate`: writes tests for what the tests of a class miss.

use std::io::{self, Write};
use std::time::Instant;

use anyhow::{Result, ensure};
use ducat_coverage::{Count, SCHEMA};
use ducat_data::Scope;
use ducat_explorer::generate::{self, Generated};
use ducat_run::explore::{Baseline, ClassUnderTest, TestFile};
use ducat_run::{Embedded, stored};
use ducat_text::{plural, printable};
use serde_json::json;

use super::states::start_explorer;
use crate::arguments::Format;
use crate::progress::Progress;
use crate::reporter::{Purpose, Reporter, Request};
use crate::settings::{Destination, GenerateSettings, ProjectSettings};
use crate::terminal;

struct Summary<'s> {
    class: &'s str,
    scope: Scope,
    /// `None` if nothing was written.
    file: Option<&'s str>,
    generated: &'s Generated,
}

pub fn generate(
    project: &ProjectSettings,
    settings: &GenerateSettings,
    to: &Destination,
    embedded: Embedded,
) -> Result<()> {
    let started = Instant::now();
    let workspace = &project.workspace;
    let run = stored::latest(workspace)?.unwrap_or_default();
    let tested = ClassUnderTest::find(workspace, &run, &settings.exploring.class)?;
    let class = tested.name().to_owned();
    let file = TestFile::new(workspace, &tested, to.output.as_deref())?;
    ensure!(
        settings.force || !file.exists(),
        "{} exists. Name another file with --output, or replace it with --force.",
        file.shown
    );

    let explorer = &mut start_explorer(
        tested,
        workspace,
        &run,
        &settings.exploring,
        ducat_explorer::Purpose::Tests,
        embedded,
    )?
    .explorer;
    let loaded = explorer.classes_as_loaded()?;
    let Baseline { data, scope, knows_calls } =
        terminal::relay(|messages| Baseline::choose(&class, &run, &loaded, &file, messages));
    let with_goals = explorer.classes_with_goals();
    let goals = Request { scope, shows: &|class| with_goals.contains(class), purpose: Purpose::Goals };
    let report = Reporter { project, settings: &settings.goals }.build_without_warning(data, goals)?;
    let request = generate::Request {
        report: &report,
        recordings: knows_calls.then_some(&data.calls),
        deadline: Instant::now() + settings.exploring.time_left(started),
        strategy: settings.strategy,
        name: &file.class,
        junit: settings.junit,
    };
    let progress = Progress::new("Trying batches of calls", None);
    let generated = explorer.generate(&request, &|| progress.step())?;
    drop(progress);
    terminal::warn_of_all(&generated.warnings);

    let mut summary = Summary { class: &class, scope, file: None, generated: &generated };
    if !generated.tests.is_empty() {
        if settings.force {
            file.create_or_replace(&generated.source)?;
        } else {
            file.create(&generated.source)?;
        }
        summary.file = Some(&file.shown);
    }
    terminal::write_result(None, |out| match to.format {
        Format::Json => summary.write_json(out),
        _ => summary.write_text(out),
    })
}

impl Summary<'_> {
    /// The covered pairs before the new tests, and with them.
    fn counts(&self) -> [Count; 2] {
        let Generated { pairs, covered_before, tests, .. } = self.generated;
        let added: usize = tests.iter().map(|test| test.pairs.len()).sum();
        [*covered_before, covered_before + added]
            .map(|covered| Count { covered: covered as _, total: *pairs as _ })
    }

    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let [before, after] = self.counts();
        let tests = &self.generated.tests;
        let class = printable(self.class);
        let scope = self.scope.name();
        let Some(file) = self.file else {
            let cause =
                if before.missed() == 0 { "No pair is missed" } else { "No sequence covered anything new" };
            return writeln!(
                out,
                "{cause}, so no test was written.\n{class} in {scope} scope: all-uses {before}"
            );
        };
        writeln!(
            out,
            "Wrote {} for JUnit {} to {}",
            plural(tests.len(), "test"),
            self.generated.junit.number(),
            printable(file)
        )?;
        writeln!(out, "{class} in {scope} scope: all-uses {before} before, {after} with them")?;
        writeln!(out, "They pin today's behaviour, so review them.")
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let [before, after] =
            self.counts().map(|count| json!({"covered": count.covered, "total": count.total}));
        let Generated { tests, junit, sequences, warnings, .. } = self.generated;
        let tests = tests.iter().map(|test| {
            let pairs: Vec<_> = test.pairs.iter().map(ToString::to_string).collect();
            json!({"name": test.name, "pairs": pairs, "transition": test.takes_transition})
        });
        let summary = json!({
            "schema": SCHEMA, "class": self.class, "scope": self.scope.name(), "file": self.file, "junit": junit.number(),
            "before": before, "after": after, "tests": tests.collect::<Vec<_>>(), "sequences": sequences, "warnings": warnings,
        });
        writeln!(out, "{summary}")
    }
}
