//! The command line. Its doc comments are the text of `--help`.

mod exploring;
mod plugin;
mod values;
mod whole_program;

pub use exploring::{Exploring, Search};
pub use plugin::{PluginCall, Step};
pub use values::{Format, GraphKind, PUse, Route, Scope};
pub use whole_program::{Analysis, ChangedClasses, Subject, WholeProgram};

use std::ffi::OsString;
use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use ducat_coverage::{Criterion, Gate};

use values::criterion_parser;

const HELP: &str = "{about}

Start with:
  ducat run -- mvn test          Measure the tests, with no change to the build
  ducat report --open            See what they miss
  ducat check --min all-uses=80  Fail below a minimum

{usage-heading} {usage}

{all-args}";

/// Def-use coverage for the JVM: did the value that each assignment wrote reach each place that reads it?
#[derive(Parser)]
#[command(name = "ducat", version, help_template = HELP)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten, next_help_heading = "Options of every command")]
    pub places: Places,
}

#[derive(Args, Clone)]
pub struct Places {
    /// Where coverage data is kept [default: .ducat]
    #[arg(long, global = true, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// A folder or jar of classes to measure [default: the main outputs of Maven, Gradle and sbt]
    #[arg(long, global = true, value_name = "PATH")]
    pub classes: Vec<PathBuf>,
    /// A folder of source files [default: found under the current folder]
    #[arg(long, global = true, value_name = "PATH")]
    pub sources: Vec<PathBuf>,
    /// Take only classes whose name or path matches, as in 'shop.*' or '**/shop/**'
    #[arg(long, global = true, value_name = "GLOB")]
    pub include: Vec<String>,
    /// Leave out classes whose name or path matches
    #[arg(long, global = true, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Count the classes whose sources the build has generated
    #[arg(long, global = true)]
    pub include_generated: bool,
    /// The encoding of source files, as in ISO-8859-1 [default: the build's, or else UTF-8]
    #[arg(long, global = true, value_name = "NAME")]
    pub encoding: Option<String>,
    /// More libraries, for state scope and for analyses of the whole program [default: those of the last run]
    #[arg(long, global = true, value_name = "CP")]
    pub class_path: Vec<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a command, such as `mvn test`, and measure every JVM that it starts
    Run {
        /// How the agent reaches the JVMs [default: environment]
        #[arg(long)]
        route: Option<Route>,
        #[command(flatten)]
        recording: Recording,
        /// Record which tests cover each pair and line, with JUnit 4, 5 or 6 or TestNG
        #[arg(long)]
        per_test: bool,
        /// Record the calls on the objects of this class, for `ducat states`
        #[arg(long, value_delimiter = ',', value_name = "CLASS")]
        states: Vec<String>,
        /// Add to the stored data, and do not replace it
        #[arg(long)]
        append: bool,
        #[command(flatten)]
        program: WholeProgram,
        /// The command and its arguments, after --
        #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
        command: Vec<OsString>,
    },
    /// Show the coverage of the last run, and the pairs that it missed
    Report {
        /// The form of the result [default: text]
        #[arg(long, value_parser = Format::among(Format::OF_REPORT))]
        format: Option<Format>,
        #[command(flatten)]
        result: ResultOptions,
        /// List every method and every missed pair
        #[arg(long)]
        all: bool,
        /// The criterion that methods are ranked by [default: all-uses]
        #[arg(long, value_parser = criterion_parser())]
        criterion: Option<Criterion>,
        #[command(flatten)]
        counting: Counting,
        /// Write the HTML report, and open it in a browser
        #[arg(long)]
        open: bool,
        /// Show only these classes, in full, as in 'shop.Cart' or '*Cart'
        #[arg(value_name = "GLOB")]
        globs: Vec<String>,
    },
    /// Fail, with exit code 3, if coverage is below a minimum
    Check {
        /// As in all-uses=80. With module:, class: or method: before it, each of those must reach it
        #[arg(long, num_args = 1.., value_delimiter = ',', value_name = "CRITERION=PERCENT")]
        min: Vec<Gate>,
        /// The form of the result [default: text]
        #[arg(long, value_parser = Format::among(Format::PLAIN))]
        format: Option<Format>,
        #[command(flatten)]
        result: ResultOptions,
        #[command(flatten)]
        counting: Counting,
        /// List every module, class and method that fails
        #[arg(long)]
        all: bool,
        /// Judge the figures even if the run is incomplete, as when a test kills a JVM
        #[arg(long)]
        allow_incomplete: bool,
    },
    /// Add the data of other runs or machines to the data here
    Merge {
        /// The form of the summary [default: text]
        #[arg(long, value_parser = Format::among(Format::PLAIN))]
        format: Option<Format>,
        /// Data folders, or projects that have a .ducat folder
        #[arg(required = true, value_name = "DIR")]
        shards: Vec<PathBuf>,
    },
    /// Show missed pairs on the source, with the branches that a test must take to cover them
    #[command(mut_arg("scope", Scope::hiding(&[Scope::Relation])))]
    Explain {
        /// The form of the result [default: text]
        #[arg(long, value_parser = Format::among(Format::PLAIN))]
        format: Option<Format>,
        #[command(flatten)]
        result: ResultOptions,
        /// FILE:LINE, CLASS.METHOD or the id of a pair
        #[arg(value_name = "PLACE")]
        place: String,
    },
    /// Draw the def-use graph of a method or a class
    #[command(mut_arg("scope", Scope::hiding(&[Scope::Relation])))]
    Graph {
        /// The form of the result [default: dot]
        #[arg(long, value_parser = Format::among(Format::OF_GRAPH))]
        format: Option<Format>,
        #[command(flatten)]
        result: ResultOptions,
        /// Which graph [default: flow. In class scope, interprocedural for a method and framed for a class]
        #[arg(long)]
        kind: Option<GraphKind>,
        /// As in Cart.price or 'Cart.price(int)', or only a class for a framed or a call graph
        #[arg(value_name = "CLASS.METHOD")]
        method: String,
    },
    /// Rank pairs by how they go with the failing tests of a run with --per-test
    #[command(mut_arg("scope", Scope::hiding(&[Scope::Relation, Scope::Context])))]
    Suspects {
        /// The form of the result [default: text]
        #[arg(long, value_parser = Format::among(Format::PLAIN))]
        format: Option<Format>,
        #[command(flatten)]
        result: ResultOptions,
        /// List every pair that a failed test covered
        #[arg(long)]
        all: bool,
    },
    /// List the test classes that the changes since the last run can affect
    #[command(after_help = "As in:\n  ducat run --per-test -- mvn test $(ducat select --format maven)")]
    Select {
        /// One class on each line, JSON with reasons, or the arguments of a build tool [default: text]
        #[arg(long, value_parser = Format::among(Format::OF_SELECT))]
        format: Option<Format>,
        /// Write to this file, not to stdout
        #[arg(long, short, value_name = "PATH")]
        output: Option<PathBuf>,
        /// Never select the test classes that match, such as those that the build excludes
        #[arg(long, value_name = "GLOB")]
        skip: Vec<String>,
        /// Files that no test reads, so that a change to one selects nothing [default: documentation]
        #[arg(long, value_name = "GLOB")]
        unread: Vec<String>,
        #[command(flatten)]
        program: WholeProgram,
    },
    /// Show which methods of a class read or change its objects, and why
    Effects {
        /// The form of the result [default: text]
        #[arg(long, value_parser = Format::among(Format::PLAIN))]
        format: Option<Format>,
        /// Write to this file, not to stdout
        #[arg(long, short, value_name = "PATH")]
        output: Option<PathBuf>,
        /// As in Cart, shop.Cart or java.util.List
        #[arg(value_name = "CLASS")]
        class: String,
    },
    /// Show which classes depend on which
    Relations {
        /// The form of the result [default: text]
        #[arg(long, value_parser = Format::among(Format::OF_RELATIONS))]
        format: Option<Format>,
        /// One edge for each statement
        #[arg(long)]
        extended: bool,
        #[command(flatten)]
        subject: Subject,
    },
    /// List the classes that a change can affect, and why
    Firewall {
        /// The form of the result [default: text]
        #[arg(long, value_parser = Format::among(Format::PLAIN))]
        format: Option<Format>,
        #[command(flatten)]
        changed: ChangedClasses,
        #[command(flatten)]
        subject: Subject,
    },
    /// Give an order in which to test classes, or those that a change can affect, with the stubs that it needs
    Order {
        /// The form of the result [default: text]
        #[arg(long, value_parser = Format::among(Format::PLAIN))]
        format: Option<Format>,
        /// Start with the classes that nothing depends on, and give the stubs of each level
        #[arg(long)]
        top_down: bool,
        #[command(flatten)]
        changed: ChangedClasses,
        #[command(flatten)]
        subject: Subject,
    },
    /// Draw the state machine of a class. This executes the class
    States {
        /// The form of the result [default: text]
        #[arg(long, value_parser = Format::among(Format::OF_RELATIONS))]
        format: Option<Format>,
        /// Write to this file, not to stdout
        #[arg(long, short, value_name = "PATH")]
        output: Option<PathBuf>,
        /// Call every method on every state. Without it: only what the tests did in a run with --states
        #[arg(long)]
        explore: bool,
        /// How many calls after a constructor to explore. It implies --explore [default: 5]
        #[arg(long, value_name = "N")]
        depth: Option<u16>,
        /// How many states to find at most [default: 500]
        #[arg(long, value_name = "N")]
        max_states: Option<NonZeroU32>,
        /// Keep apart all states whose objects differ
        #[arg(long)]
        concrete: bool,
        /// List every state, condition and transition
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        exploring: Exploring,
    },
    /// Write JUnit tests for what the tests of a class miss. This executes the class
    Generate {
        /// The form of the summary [default: text]
        #[arg(long, value_parser = Format::among(Format::PLAIN))]
        format: Option<Format>,
        /// The .java file to write, or the folder at which its packages start [default: the module's src/test/java]
        #[arg(long, short, value_name = "PATH")]
        output: Option<PathBuf>,
        /// Replace the file if it exists
        #[arg(long)]
        force: bool,
        /// The JUnit to write for, 4 or 5 [default: that of the class path]
        #[arg(long, value_name = "VERSION")]
        junit: Option<u8>,
        /// How to look for call sequences [default: guided]
        #[arg(long)]
        search: Option<Search>,
        #[command(flatten)]
        exploring: Exploring,
    },
    /// List the def-use pairs of classes, without running anything
    Pairs {
        /// The form of the result [default: text]
        #[arg(long, value_parser = Format::among(Format::PLAIN))]
        format: Option<Format>,
        #[command(flatten)]
        result: ResultOptions,
        /// Class files, folders and jars [default: the project's classes]
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Add probes to classes ahead of time. The result runs under the agent only
    #[command(mut_arg("scope", Scope::hiding(&[Scope::Class, Scope::Relation, Scope::Context])))]
    Instrument {
        /// The folder to write to
        #[arg(long, short, value_name = "DIR")]
        output: Option<PathBuf>,
        /// The form of the summary [default: text]
        #[arg(long, value_parser = Format::among(Format::PLAIN))]
        format: Option<Format>,
        #[command(flatten)]
        recording: Recording,
        /// Folders and jars [default: the project's classes]
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Print the JVM option that measures an IDE's or a server's JVM
    Agent {
        /// The form of the result [default: text]
        #[arg(long, value_parser = Format::among(Format::PLAIN))]
        format: Option<Format>,
        #[command(flatten)]
        recording: Recording,
    },
    /// Print the script that completes ducat's commands and flags in a shell
    Completions { shell: Shell },
    #[command(hide = true)]
    Man { folder: PathBuf },
    #[command(hide = true)]
    Plugin(PluginCall),
}

#[derive(Args)]
pub struct Recording {
    /// What to record besides method scope, as in state,path
    #[arg(long, value_delimiter = ',', value_name = "LIST")]
    pub scope: Vec<Scope>,
}

#[derive(Args)]
pub struct Counting {
    /// Count only what has changed since this git revision, uncommitted edits included
    #[arg(long, value_name = "REV")]
    pub diff: Option<String>,
    /// When a p-use satisfies its definition [default: any-edge]
    #[arg(long, value_name = "RULE")]
    pub p_use: Option<PUse>,
}

#[derive(Args)]
pub struct ResultOptions {
    /// Write to this file, not to stdout
    #[arg(long, short, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// Which pairs to show [default: method]
    #[arg(long)]
    pub scope: Option<Scope>,
    /// In context scope, how much of each call chain tells tuples apart, from 0 to 3 [default: 3]
    #[arg(long, value_name = "N")]
    pub level: Option<u8>,
    /// Leave classes or methods out of the totals, as in 'shop.gen.*' or '*.toString'
    #[arg(long, value_name = "GLOB")]
    pub ignore: Vec<String>,
    /// Leave out of the totals what has this annotation, as in Deprecated
    #[arg(long, value_name = "NAME")]
    pub ignore_annotation: Vec<String>,
    #[command(flatten)]
    pub program: WholeProgram,
}

impl Arguments {
    /// The command line without its hidden commands, which a completion script would offer.
    pub fn visible() -> clap::Command {
        let all = Self::command();
        let commands = all.get_subcommands().filter(|it| !it.is_hide_set()).cloned();
        clap::Command::new("ducat")
            .version(env!("CARGO_PKG_VERSION"))
            .args(all.get_arguments())
            .subcommands(commands)
    }
}

impl Command {
    /// The scopes that its flag names, whether to record them or to show one.
    pub fn scopes(&self) -> &[Scope] {
        match self {
            Self::Run { recording, .. }
            | Self::Instrument { recording, .. }
            | Self::Agent { recording, .. } => &recording.scope,
            _ => self.result_options().map_or(&[], |result| result.scope.as_slice()),
        }
    }

    pub fn whole_program(&self) -> Option<&WholeProgram> {
        match self {
            Self::Run { program, .. } | Self::Select { program, .. } => Some(program),
            Self::Relations { subject, .. }
            | Self::Firewall { subject, .. }
            | Self::Order { subject, .. } => Some(&subject.program),
            _ => self.result_options().map(|result| &result.program),
        }
    }

    pub fn result_options(&self) -> Option<&ResultOptions> {
        match self {
            Self::Report { result, .. }
            | Self::Check { result, .. }
            | Self::Explain { result, .. }
            | Self::Graph { result, .. }
            | Self::Suspects { result, .. }
            | Self::Pairs { result, .. } => Some(result),
            _ => None,
        }
    }
}
