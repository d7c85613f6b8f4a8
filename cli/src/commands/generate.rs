//! `ducat generate`: writes tests for what the tests of a class miss.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use ducat_collector::Coverage;
use ducat_coverage::json::SCHEMA;
use ducat_coverage::{Count, Scope};
use ducat_explorer::generate::{Generated, Request};
use ducat_text::{plural, printable};
use serde_json::json;

use crate::arguments::Format;
use crate::lab::Specimen;
use crate::progress::Progress;
use crate::reporting::report_with_proofs;
use crate::settings::Settings;
use crate::terminal;

struct Summary<'s> {
    class: &'s str,
    scope: Scope,
    /// `None` if nothing was written.
    file: Option<&'s str>,
    generated: &'s Generated,
}

pub fn generate(settings: &Settings, asked: &str, replaces: bool) -> Result<()> {
    let started = Instant::now();
    let time = settings.exploring.time;
    let run = super::last_run(settings)?;
    let specimen = Specimen::find(settings, &run, asked)?;
    let class = specimen.file.name.clone();
    let path = destination(settings, &specimen);
    let shown = path.strip_prefix(&settings.folder).unwrap_or(&path).to_string_lossy();
    let name = path.file_stem().and_then(|stem| stem.to_str()).filter(|stem| is_class_name(stem));
    let name =
        name.with_context(|| format!("{shown} cannot hold a class of its own name. Give --output another."))?;
    ensure!(
        replaces || !path.exists(),
        "{shown} exists. Name another file with --output, or replace it with --force."
    );

    let lab = &mut specimen.into_lab(settings, &run, true)?.lab;
    let fresh = lab.classes_as_loaded()?;
    // The tests that are about to be replaced would hide the very gaps that they fill.
    let counts_run = !path.exists() && has_build_of(&class, &run, &fresh);
    let scope = if counts_run && !run.has_class_scope() { Scope::Method } else { Scope::Class };
    explain_start(&class, &run, counts_run, path.exists());
    let classes = lab.classes_with_goals();
    let report = report_with_proofs(settings, scope, if counts_run { &run } else { &fresh }, &|it| {
        classes.contains(it)
    });
    let none = Default::default();
    let request = Request {
        report: &report,
        recordings: if counts_run {
            run.calls.contains_key(&class).then_some(&run.calls)
        } else {
            Some(&none)
        },
        deadline: (started + time).max(Instant::now() + time / 2),
        strategy: settings.exploring.strategy,
        name,
        junit: settings.exploring.junit,
    };
    let progress = Progress::new("Trying batches of calls", None);
    let generated = lab.generate(&request, &|| progress.step())?;
    drop(progress);
    for warning in generated.warnings.iter() {
        terminal::warn(warning);
    }

    let file = (!generated.tests.is_empty()).then_some(&*shown);
    file.map(|_| write(&path, &generated.source, replaces).with_context(|| format!("cannot write {shown}")))
        .transpose()?;
    let summary = Summary { class: &class, scope, file, generated: &generated };
    terminal::write_result(None, |out| {
        if settings.format == Format::Json { summary.write_json(out) } else { summary.write_text(out) }
    })
}

fn is_class_name(name: &str) -> bool {
    name.starts_with(char::is_alphabetic)
        && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

fn destination(settings: &Settings, specimen: &Specimen) -> PathBuf {
    let (package, class) = specimen.file.name.rsplit_once('.').unwrap_or(("", &specimen.file.name));
    let file =
        Path::new(&package.replace('.', "/")).join(format!("{}GeneratedTest.java", class.replace('$', "")));
    match &settings.output {
        Some(path) if path.extension().is_some_and(|it| it == "java") => settings.folder.join(path),
        Some(folder) => settings.folder.join(folder).join(file),
        None => specimen.module().join("src/test/java").join(file),
    }
}

fn has_build_of(class: &str, run: &Coverage, fresh: &Coverage) -> bool {
    let builds =
        fresh.classes.iter().filter(|(_, it)| it.file.as_ref().is_some_and(|file| file.name == class));
    builds.into_iter().any(|(id, _)| run.classes.contains_key(id))
}

fn explain_start(class: &str, run: &Coverage, counts_run: bool, is_replacing: bool) {
    if counts_run && !run.has_class_scope() {
        terminal::say(
            "the last run has no class scope, so only pairs within a method are known to be missed. Add --scope class to it.",
        );
    } else if !counts_run && run.has_measurements() {
        let cause = if is_replacing {
            "the last run may include the tests that are replaced".into()
        } else {
            format!("the last run does not have this build of {class}")
        };
        terminal::warn(&format!("{cause}, so every pair counts as missed."));
    }
}

fn write(path: &Path, source: &str, replaces: bool) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    (if replaces { File::create(path) } else { File::create_new(path) })?.write_all(source.as_bytes())
}

impl Summary<'_> {
    /// Before the new tests, and with them.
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
            let pairs = Vec::from_iter(test.pairs.iter().map(|id| format!("{id:08x}")));
            json!({"name": test.name, "pairs": pairs, "transition": test.takes_transition})
        });
        let summary = json!({
            "schema": SCHEMA, "class": self.class, "scope": self.scope.name(), "file": self.file, "junit": junit.number(),
            "before": before, "after": after, "tests": Vec::from_iter(tests), "sequences": sequences, "warnings": warnings,
        });
        writeln!(out, "{summary}")
    }
}
