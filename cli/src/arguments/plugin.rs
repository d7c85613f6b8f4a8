//! What the Maven and Gradle plugins say to the binary. It is hidden, and holds only between parts of one release.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use ducat_coverage::Gate;

use super::{Command, Counting, Format, Recording, ResultOptions, Scope, WholeProgram};

/// The build's description of its modules comes on stdin.
#[derive(Args)]
pub struct PluginCall {
    pub step: Step,
    /// The build was told to skip its tests, and no runner has reported any
    #[arg(long)]
    pub tests_skipped: bool,
    /// The data folder of one of Gradle's test tasks
    #[arg(long)]
    pub part: Vec<PathBuf>,
    /// The folder for the reports
    #[arg(long, default_value = "")]
    pub reports: String,
    #[arg(long, value_delimiter = ',', default_value = "html", value_parser = Format::among(Format::OF_REPORT))]
    pub formats: Vec<Format>,
    #[arg(long, value_delimiter = ',')]
    pub min: Vec<Gate>,
    #[arg(long, value_delimiter = ',')]
    pub scope: Vec<Scope>,
    #[arg(long)]
    pub per_test: bool,
    #[arg(long)]
    pub ignore: Vec<String>,
    #[arg(long)]
    pub diff: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Step {
    /// Open a run, and print the JVM option that records into it
    Start,
    /// Store the open run
    Store,
    /// The same, then write the reports and check any gates
    Finish,
    /// Store the open run as a part, which has only the classes that ran
    Seal,
    /// Join the parts, and write the reports
    Report,
    /// Join the parts, and check the gates
    Check,
}

/// Each gives the command that a user would type for the same, so that settings have one meaning.
impl PluginCall {
    pub fn as_run(&self) -> Command {
        Command::Run {
            route: None,
            recording: Recording { scope: self.scope.clone() },
            per_test: self.per_test,
            states: Vec::new(),
            append: false,
            program: WholeProgram::default(),
            command: Vec::new(),
        }
    }

    pub fn as_report(&self, format: Format, output: PathBuf) -> Command {
        // The formats of other tools have no place for edges or tuples.
        let is_own = [Format::Text, Format::Json, Format::Html].contains(&format);
        let shown = self.scope.iter().find(|it| is_own || !matches!(it, Scope::Relation | Scope::Context));
        Command::Report {
            format: Some(format),
            result: self.result(shown, Some(output)),
            all: false,
            criterion: None,
            counting: Counting { diff: self.diff.clone(), p_use: None },
            open: false,
            globs: Vec::new(),
        }
    }

    pub fn as_check(&self) -> Command {
        Command::Check {
            min: self.min.clone(),
            format: Some(Format::Text),
            result: self.result(self.scope.first(), None),
            counting: Counting { diff: self.diff.clone(), p_use: None },
            all: false,
            allow_incomplete: false,
        }
    }

    fn result(&self, scope: Option<&Scope>, output: Option<PathBuf>) -> ResultOptions {
        ResultOptions {
            output,
            scope: scope.copied(),
            level: None,
            ignore: self.ignore.clone(),
            ignore_annotation: Vec::new(),
            program: WholeProgram::default(),
        }
    }
}
