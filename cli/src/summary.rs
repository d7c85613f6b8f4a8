//! What ducat says at the end of a run.

use anyhow::Result;
use ducat_collector::Coverage;
use ducat_coverage::{Criterion, Report, Scope, text};

use crate::reporting::deeper_report;
use crate::settings::Settings;
use crate::terminal;

/// The figures, and the commands that show more.
pub fn say(settings: &Settings, coverage: &Coverage, report: Report) -> Result<()> {
    let data =
        settings.data_flag.as_ref().map_or(String::new(), |it| format!(" --data {}", terminal::quoted(it)));
    say_figures(settings, coverage, report, Some(&data))?;
    if settings.relation_scope {
        terminal::say(&format!(
            "to see the classes that each statement has met: ducat report --scope relation{data}"
        ));
    }
    if settings.context_scope {
        let main: String = settings
            .main
            .iter()
            .filter(|_| settings.has_analysis_flag)
            .map(|it| format!(" --main {}", terminal::quoted(it.as_ref())))
            .collect();
        terminal::say(&format!(
            "to see the contexts in which each pair was tested: ducat report --scope context{main}{data}"
        ));
    }
    let is_asked =
        |class: &&String| settings.states.iter().any(|asked| ducat_project::may_name(asked, class));
    for class in coverage.calls.keys().filter(is_asked) {
        let class = terminal::quoted(class.replace('$', ".").as_ref());
        terminal::say(&format!(
            "to see the transitions that no test takes: ducat states {class} --explore{data}"
        ));
    }
    Ok(())
}

/// `flags` are for the command that shows more. Without them it names none, as a plugin's user may not have it.
pub fn say_figures(
    settings: &Settings,
    coverage: &Coverage,
    report: Report,
    flags: Option<&str>,
) -> Result<()> {
    let deeper = [(Scope::State, settings.scopes.state), (Scope::Class, settings.class_scope)];
    let deeper = deeper.iter().filter(|it| it.1).map(|it| deeper_report(settings, it.0, coverage, &report));
    let deeper: Vec<_> = deeper.collect::<Result<_>>()?;
    // These figures need an analysis of the whole program, which a run pays for only if it names one.
    let relations = (settings.relation_scope && settings.has_analysis_flag)
        .then(|| deeper_report(settings, Scope::Relation, coverage, &report));
    for mut report in [report].into_iter().chain(deeper) {
        let report = &mut report;
        report.group_gaps(coverage, |_, _| false);
        let [figures, findings] = text::summary(report);
        let lead = if report.scope == Scope::Method {
            String::new()
        } else {
            format!("in {} scope, ", report.scope.name())
        };
        let scope = if report.totals.has_paths { Scope::Path } else { report.scope };
        let command = flags.map(|flags| format!(". To see more: ducat report{}{flags}", scope.flag()));
        let more = findings + &command.unwrap_or_default();
        for line in text::first_gap(report).into_iter().chain([figures, more]) {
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
