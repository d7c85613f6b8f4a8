//! The end of a run: stores it, and says what it covered and which commands show more.

use anyhow::Result;
use ducat_coverage::wording::{self, scope_flag};
use ducat_coverage::{Criterion, MOST_RANKED_CLASSES, Report, scopes};
use ducat_data::{ExecutionData, Scope};
use ducat_project::may_name;
use ducat_run::record::{Conclusion, Recording, Saved};

use crate::reporter::{Purpose, Reporter, Request};
use crate::settings::{ProjectSettings, RunSettings};
use crate::terminal::{self, quoted, quoted_class};

/// A run that has just been stored.
pub struct Summary<'s> {
    reporter: Reporter<'s>,
    recording: &'s Recording,
    run: ExecutionData,
    /// In method scope.
    report: Report,
}

fn request(scope: Scope) -> Request<'static> {
    Request { scope, shows: &|_| true, purpose: Purpose::NewRun }
}

impl<'s> Summary<'s> {
    /// Stores a run, and prints its warnings.
    pub fn save(
        conclusion: Conclusion,
        project: &'s ProjectSettings,
        settings: &'s RunSettings,
    ) -> Result<Self> {
        let reporter = Reporter { project, settings: &settings.summary };
        let with_sources = |run: &ExecutionData| {
            let report = reporter.build_without_warning(run, request(Scope::Method))?;
            let records = report.source_records(run);
            Ok((report, records))
        };
        let Saved { data: run, report, has_replaced_fuller_run } =
            terminal::relay(|messages| conclusion.save(messages, with_sources))?;
        terminal::warn_of_all(&report.warnings);
        if has_replaced_fuller_run {
            terminal::warn(&format!(
                "this run replaced the data of a whole suite, or of another run that covered much more. The fullest \
                 recent run is kept as the previous one: ducat report --data {}",
                project.previous_data()
            ));
        }
        Ok(Self { reporter, recording: &settings.recording, run, report })
    }

    /// Says the figures, and names no command, since a plugin's user may not have ducat on the PATH.
    pub fn say_figures(&self) -> Result<()> {
        self.say(|_, _| None)
    }

    pub fn say_figures_and_next_steps(&self) -> Result<()> {
        let data = match &self.reporter.project.data_flag {
            Some(folder) => format!(" --data {}", quoted(&folder.to_string_lossy())),
            None => String::new(),
        };
        self.say(|name, scope| Some(format!("ducat {name}{}{data}", scope_flag(scope))))?;
        for scope in self.recording.scopes.iter().filter(|&scope| scopes::rules(scope).analysis.is_some()) {
            terminal::say(&format!("{}{data}", self.advice_for(scope)));
        }
        let is_watched = |class: &str| self.recording.watched.iter().any(|asked| may_name(asked, class));
        for class in self.run.calls.keys().filter(|class| is_watched(class)) {
            let class = quoted_class(class);
            terminal::say(&format!(
                "to see the transitions that no test takes: ducat states {class} --explore{data}"
            ));
        }
        Ok(())
    }

    /// `command` gives what a user types for a subcommand in a scope, if the summary is to name that.
    fn say(&self, command: impl Fn(&str, Scope) -> Option<String>) -> Result<()> {
        let mut deeper = Vec::new();
        for scope in self.recording.scopes {
            let rules = scopes::rules(scope);
            if !rules.has_method_pairs && rules.analysis.is_none() {
                deeper.push(self.reporter.build(&self.run, request(scope))?);
            }
        }
        // These figures need an analysis of the whole program, which a run pays for only if it names one.
        let mut relations = None;
        if self.recording.scopes.contains(Scope::Relation) && self.reporter.settings.program.is_flagged {
            relations = Some(self.reporter.build(&self.run, request(Scope::Relation)));
        }
        for report in [&self.report].into_iter().chain(&deeper) {
            let lead = match report.scope {
                Scope::Method => String::new(),
                scope => format!("in {scope} scope, "),
            };
            let [figures, findings] = wording::summary(report);
            let fullest = if report.totals.has(Criterion::AllDuPaths) { Scope::Path } else { report.scope };
            let first_gap = if self.run.classes.len() > MOST_RANKED_CLASSES {
                None
            } else {
                wording::first_gap(
                    report,
                    &report.ranked_gaps(&self.run),
                    command("gaps", report.scope).as_deref(),
                )
            };
            let advice = command("report", fullest).map(|command| format!(". To see more: {command}"));
            for line in first_gap.into_iter().chain([figures, findings + &advice.unwrap_or_default()]) {
                terminal::say(&format!("{lead}{line}"));
            }
        }
        if let Some(report) = relations.transpose()? {
            terminal::say(&format!(
                "in relation scope, all-relations {}",
                report.totals[Criterion::AllRelations]
            ));
        }
        Ok(())
    }

    /// How to see a scope whose figures need an analysis of the whole program.
    fn advice_for(&self, scope: Scope) -> String {
        let command = format!("ducat report{}", scope_flag(scope));
        if scope == Scope::Relation {
            return format!("to see the classes that each statement has met: {command}");
        }
        let program = &self.reporter.settings.program;
        let mut main = String::new();
        if program.is_flagged {
            main.extend(program.main.iter().map(|glob| format!(" --main {}", quoted(glob))));
        }
        match scope {
            Scope::Context => format!("to see the contexts in which each pair was tested: {command}{main}"),
            _ => format!("to see {scope} scope: {command}{main}"),
        }
    }
}
