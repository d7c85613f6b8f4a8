//! What the Maven and Gradle plugins say to the binary. It is hidden, and holds only between parts of one release.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use ducat_coverage::Gate;
use ducat_data::{Scope, ScopeSet};

use super::recording::{RecordingFlags, RunFlags};
use super::results::{CheckFlags, CountingFlags, ReportFlags, ResultFlags};
use super::values::{Format, scope_parser};

/// The build's description of its modules comes on stdin.
#[derive(Args)]
pub struct PluginCall {
    pub step: Step,
    /// The build was told to skip its tests, and no runner has reported any
    #[arg(long)]
    pub tests_skipped: bool,
    /// The build has failed
    #[arg(long)]
    pub failed: bool,
    /// The data folder of one of Gradle's test tasks, which has run in this build
    #[arg(long)]
    pub part: Vec<PathBuf>,
    /// That of a task that was up to date, or came from the build cache
    #[arg(long)]
    pub reused_part: Vec<PathBuf>,
    /// When Gradle began its first task, in milliseconds since 1970
    #[arg(long, default_value_t = 0)]
    pub started: u64,
    /// The folder for the reports
    #[arg(long, default_value = "")]
    pub reports: String,
    #[arg(long, value_delimiter = ',', default_value = "html", value_parser = Format::among(Format::OF_REPORT))]
    pub formats: Vec<Format>,
    #[arg(long, value_delimiter = ',')]
    pub min: Vec<Gate>,
    #[arg(long, value_delimiter = ',', value_parser = scope_parser(ScopeSet::all()))]
    pub scope: Vec<Scope>,
    #[arg(long)]
    pub per_test: bool,
    /// Also measure the JVMs that tests start
    #[arg(long)]
    pub child_jvms: bool,
    #[arg(long)]
    pub append: bool,
    #[arg(long)]
    pub ignore: Vec<String>,
    #[arg(long)]
    pub ignore_assert_failures: bool,
    #[arg(long)]
    pub diff: Option<String>,
    #[arg(long)]
    pub baseline: Option<PathBuf>,
    /// Write the baseline before anything is compared with it
    #[arg(long)]
    pub update_baseline: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Step {
    /// Answer whether `ducat select` has named tests since the last run
    HasSelection,
    /// Open a run, and answer with the JVM options that record into it
    Start,
    /// Store the open run
    Store,
    /// Store the open run, write the reports and check any gates
    Finish,
    /// Store the open run as a part, which has only the classes that ran
    Seal,
    /// Store the parts as one run, or answer why nothing was measured
    Join,
    /// Write the reports of the stored run
    Report,
    /// Check its gates
    Check,
    /// Write its baseline
    Baseline,
}

/// Each gives the flags that a user would type for the same, so that settings have one meaning.
impl PluginCall {
    pub fn as_run(&self) -> RunFlags {
        let recording = RecordingFlags { scope: self.scope.clone() };
        RunFlags { recording, per_test: self.per_test, append: self.append, ..RunFlags::default() }
    }

    /// The report is in the first of the plugin's scopes that is among the `usual` ones.
    pub fn as_report(&self, usual: ScopeSet) -> ReportFlags {
        ReportFlags { result: self.result(usual), counting: self.counting(), ..ReportFlags::default() }
    }

    pub fn as_check(&self) -> CheckFlags {
        CheckFlags {
            min: self.min.clone(),
            result: self.result(ScopeSet::all()),
            counting: self.counting(),
            ..CheckFlags::default()
        }
    }

    fn result(&self, usual: ScopeSet) -> ResultFlags {
        ResultFlags {
            scope: self.scope.iter().copied().find(|&scope| usual.contains(scope)),
            ignore: self.ignore.clone(),
            ignore_assert_failures: self.ignore_assert_failures,
            ..ResultFlags::default()
        }
    }

    fn counting(&self) -> CountingFlags {
        CountingFlags { diff: self.diff.clone(), baseline: self.baseline.clone(), p_use: None }
    }
}
