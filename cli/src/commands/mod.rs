//! One file for each command.

mod agent;
mod export;
mod instrument;
mod pairs;
mod report;
mod run;
mod views;

pub use agent::agent;
pub use instrument::instrument;
pub use pairs::pairs;
pub use report::report;
pub use run::run;
pub use views::{explain, graph};

use ducat_collector::Coverage;
use ducat_project::{Project, SourceFinder};
use ducat_report::{Options, Report};

use crate::settings::Settings;
use crate::terminal;

/// Builds the report of the classes that `shows` picks, and prints its warnings.
fn build_report(settings: &Settings, coverage: &Coverage, shows: &(dyn Fn(&str) -> bool + Sync)) -> Report {
    // Data may be read in another folder than it was recorded in, or on another machine.
    let recorded_in = Some(&coverage.project.folder).filter(|folder| folder.is_dir());
    let project = Project { folder: recorded_in.unwrap_or(&settings.folder).clone(), ..Project::default() };
    let sources = SourceFinder::new(&project, &settings.sources);
    let find_source = &|origin: &str, in_package: &str| sources.find(origin, in_package);
    let report =
        Report::of(coverage, &Options { shows, find_source, folder: &project.folder, p_use: settings.p_use });
    report.warnings.iter().for_each(|warning| terminal::warn(warning));
    report
}
