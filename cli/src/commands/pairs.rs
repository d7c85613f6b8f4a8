//! `ducat pairs`: the requirements alone.

use std::path::PathBuf;

use anyhow::Result;
use ducat_collector::{Coverage, Record, Scopes};
use ducat_coverage::{Scope, json, text};

use crate::arguments::Format;
use crate::reporting::requirements;
use crate::settings::Settings;
use crate::{effects, snapshot, terminal};

pub fn pairs(settings: &Settings, paths: &[PathBuf]) -> Result<()> {
    let mut coverage = Coverage::default();
    let mut project = settings.project_at(paths)?;
    let mut files = snapshot::read_to_analyse(&project)?;
    if matches!(settings.scope, Scope::Relation | Scope::Context)
        && !(project.include.is_empty() && project.exclude.is_empty())
    {
        // Objects also pass through the classes that are not shown.
        (project.include, project.exclude) = Default::default();
        files = snapshot::read_to_analyse(&project)?;
    }
    for file in files {
        coverage.add(Record::Class(file));
    }
    coverage.add(Record::Project(project.clone()));
    // Classes that the command line names are wanted.
    if paths.is_empty() {
        snapshot::mark_generated(&mut coverage, &project);
    }
    coverage.add(Record::Scopes(Scopes {
        state: settings.scope == Scope::State,
        path: settings.scope == Scope::Path,
    }));
    if settings.scope == Scope::State {
        effects::add_changes(settings, &mut coverage, |_| effects::last_libraries(settings));
    }
    let mut report = requirements(settings, &project, &coverage)?;
    report.group_gaps(&coverage, |_, _| settings.format == Format::Json);
    terminal::write_result(settings.output.as_deref(), |out| {
        if settings.format == Format::Json {
            json::write(&report, out)
        } else {
            text::write_pairs(&report, out)
        }
    })
}
