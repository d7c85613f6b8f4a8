//! `ducat plugin`: a run in steps, for a build that starts the JVMs itself.
//!
//! Maven has one run for all its modules. Gradle has one for each test task, which it can cache as a part, and the
//! parts are joined for each report.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use ducat_collector::{Coverage, Store};
use ducat_project::{Module, Project, ProjectExt};

use crate::arguments::{Arguments, Command, Format, Places, PluginCall, Step};
use crate::footprints::Earlier;
use crate::settings::Settings;
use crate::{NothingMeasured, agent_library, conclusion, summary, terminal};

const ADVICE: &str = "Check that tests ran, in a JVM of their own.";

struct Steps<'s> {
    call: &'s PluginCall,
    /// What the build says of its modules.
    description: String,
    run: Settings,
    reports: Vec<Settings>,
    check: Settings,
}

pub fn plugin(places: &Places, call: &PluginCall) -> Result<ExitCode> {
    let description =
        std::io::read_to_string(std::io::stdin()).context("cannot read the build's description")?;
    // All are resolved at each step, so that a mistake in them shows before the tests run.
    let resolve = |command: Command| Settings::resolve(&Arguments { command, places: places.clone() });
    let report =
        |&format: &Format| resolve(call.as_report(format, Path::new(&call.reports).join(file_of(format))));
    let mut run = resolve(call.as_run())?;
    let check = resolve(call.as_check())?;
    run.ignore.clone_from(&check.ignore);
    let steps = Steps {
        call,
        description,
        run,
        reports: call.formats.iter().map(report).collect::<Result<_>>()?,
        check,
    };
    let has_gates = call.step == Step::Check || (call.step == Step::Finish && !steps.check.min.is_empty());
    match steps.take() {
        Err(error) if error.is::<NothingMeasured>() && call.tests_skipped => {
            terminal::say("no tests ran in this build, so there is no report and no gate is checked.");
        }
        Err(error) if error.is::<NothingMeasured>() && !has_gates => terminal::warn(&error.to_string()),
        Ok(()) if has_gates => return super::check(&steps.check),
        result => result?,
    }
    Ok(ExitCode::SUCCESS)
}

fn file_of(format: Format) -> &'static str {
    match format {
        Format::Html => "html",
        Format::Json => "ducat.json",
        Format::Jacoco => "jacoco.xml",
        Format::Cobertura => "cobertura.xml",
        Format::Lcov => "lcov.info",
        Format::Sarif => "ducat.sarif",
        Format::Markdown => "ducat.md",
        _ => "ducat.txt",
    }
}

impl Steps<'_> {
    fn take(&self) -> Result<()> {
        match self.call.step {
            Step::Start => self.start(),
            Step::Store => self.store(),
            Step::Finish => self.store().and_then(|()| self.report()),
            Step::Seal => self.seal(),
            Step::Report => self.join().and_then(|()| self.report()),
            Step::Check => self.join(),
        }
    }

    /// The classes of ducat.toml, or else those of the build.
    fn project(&self) -> Result<Project> {
        let mut project = if self.run.classes.is_empty() {
            self.run.project_without_classes()
        } else {
            self.run.project_to_measure()?
        };
        project.add_description(&self.description);
        Ok(project)
    }

    fn start(&self) -> Result<()> {
        let store = self.run.store();
        let project = self.project()?;
        let session = store.start_run(&store.lock()?, &project)?;
        session.order(self.run.orders(project))?;
        let option = agent_library::Agent::for_session(&session)?.guarded_options().join(" ");
        terminal::write_result(None, |out| writeln!(out, "{option}"))
    }

    fn store(&self) -> Result<()> {
        let store = self.run.store();
        let lock = store.lock()?;
        let (session, started) = store.open_run(&lock).with_context(|| self.lost_run())?;
        let mut earlier = Earlier::beside_open_run(&self.run, &store, &lock, started)?;
        let mut coverage = Coverage::default();
        session.collect(&mut coverage)?;
        coverage.project.add_description(&self.description);
        conclusion::complete(&self.run, &mut coverage)?;
        // A build that fails never gets to finish.
        let is_selection = earlier.take_footprints(&self.run, &mut coverage, self.call.step != Step::Finish);
        if !is_selection {
            conclusion::ensure_measured(&coverage, ADVICE).inspect_err(|_| store.abandon(&session))?;
        }
        let report = conclusion::save(&self.run, &store, &lock, &mut coverage, earlier.data)?;
        summary::say_figures(&self.run, &coverage, report, None)
    }

    fn seal(&self) -> Result<()> {
        let store = self.run.store();
        let lock = store.lock()?;
        let mut coverage = Coverage::default();
        store.open_run(&lock).with_context(|| self.lost_run())?.0.collect(&mut coverage)?;
        Ok(store.save(store.draft(&lock, &coverage)?, &coverage, Vec::new())?)
    }

    fn lost_run(&self) -> String {
        format!("the run in {} was deleted while its tests ran. Build again.", self.run.data.display())
    }

    fn join(&self) -> Result<()> {
        let mut coverage = Coverage::default();
        for part in &self.call.part {
            // A task without tests has none.
            for (part, _) in Store::at(part.clone()).load()?.iter() {
                coverage.merge(part);
            }
        }
        // A part may come from a cache and know older folders, so only its word on its own task is kept.
        let parts = std::mem::replace(&mut coverage.project, self.project()?);
        for Module { folder, runners, .. } in parts.build.modules {
            coverage.project.build.add_module(Module { folder, runners, ..Module::default() });
        }
        conclusion::complete(&self.run, &mut coverage)?;
        conclusion::ensure_measured(&coverage, ADVICE)?;
        let store = self.run.store();
        let report = conclusion::save(&self.run, &store, &store.lock()?, &mut coverage, None)?;
        if self.call.step == Step::Report {
            summary::say_figures(&self.run, &coverage, report, None)
        } else {
            Ok(())
        }
    }

    fn report(&self) -> Result<()> {
        if let Some(revision) = &self.check.diff {
            terminal::say(&format!(
                "those figures are of the whole project. Reports and gates count the changes since {revision}."
            ));
        }
        for settings in &self.reports {
            super::report(settings, &[])?;
            if let Some(file) = settings.output.as_ref().filter(|_| settings.format != Format::Html) {
                terminal::say(&format!("wrote {}", file.display()));
            }
        }
        Ok(())
    }
}
