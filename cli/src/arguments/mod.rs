//! The command line. Its doc comments are the text of `--help`, so a struct of flags has none of its own.

mod baselines;
mod exploring;
mod plugin;
mod recording;
mod results;
mod values;
mod whole_program;

pub use baselines::*;
pub use exploring::*;
pub use plugin::*;
pub use recording::*;
pub use results::*;
pub use values::{Format, GraphKind, PUse, Route};
pub use whole_program::*;

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use ducat_run::instrument::scopes_ahead_of_time;

use values::scope_parser;

const HELP: &str = "{about}

Start with:
  ducat run -- mvn test          Measure the tests, with no change to the build
  ducat report --open            See what they miss
  ducat gaps                     See which tests to write next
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
    pub project: ProjectFlags,
}

#[derive(Args)]
pub struct ProjectFlags {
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
    Run(RunFlags),
    /// Show the coverage of the last run, and the pairs that it missed
    Report(ReportFlags),
    /// List the gaps most worth a test, each with its source and the steps that cover it
    Gaps(GapsFlags),
    /// Fail, with exit code 3, if coverage is below a minimum or there is a gap that a baseline lacks
    Check(CheckFlags),
    /// Write today's gaps as a file to check in, so that `check --baseline` fails only on new ones
    Baseline(BaselineFlags),
    /// Take a gap out of the totals, with a reason, in ducat-accepted.txt
    Accept(AcceptFlags),
    /// Add the data of other runs or machines to the data here
    Merge(MergeFlags),
    /// Show missed pairs on the source, with the branches that a test must take to cover them
    Explain(ExplainFlags),
    /// Draw the def-use graph of a method or a class
    Graph(GraphFlags),
    /// Rank pairs by how they go with the failing tests of a run with --per-test
    Suspects(SuspectsFlags),
    /// List the test classes that the changes since the last run can affect
    #[command(after_help = "As in:\n  ducat run --per-test -- mvn test $(ducat select --format maven)")]
    Select(SelectFlags),
    /// Show which methods of a class read or change its objects, and why
    Effects(EffectsFlags),
    /// Show which classes depend on which
    Relations(RelationsFlags),
    /// List the classes that a change can affect, and why
    Firewall(FirewallFlags),
    /// Give an order in which to test classes, or those that a change can affect, with the stubs that it needs
    Order(OrderFlags),
    /// Draw the state machine of a class. This executes the class
    States(StatesFlags),
    /// Write JUnit tests for the gaps of a class or a change, or for some gaps. This executes your code
    Generate(GenerateFlags),
    /// List the def-use pairs of classes, without running anything
    Pairs(PairsFlags),
    /// Add probes to classes ahead of time. The result runs under the agent only
    #[command(mut_arg("scope", |flag| flag.value_parser(scope_parser(scopes_ahead_of_time()))))]
    Instrument(InstrumentFlags),
    /// Print the JVM option that measures an IDE's or a server's JVM
    Agent(AgentFlags),
    /// Show the gaps of the last run in an editor, as a language server on stdin and stdout
    Lsp(LspFlags),
    /// Print the script that completes ducat's commands and flags in a shell
    Completions { shell: Shell },
    #[command(hide = true)]
    Man { folder: PathBuf },
    #[command(hide = true)]
    Plugin(PluginCall),
}

impl ProjectFlags {
    /// The flags as they are given to another `ducat`.
    pub fn as_words(&self) -> Vec<OsString> {
        fn words<'v>(
            flag: &str,
            values: impl IntoIterator<Item = &'v (impl AsRef<OsStr> + 'v)>,
        ) -> Vec<OsString> {
            values.into_iter().map(|value| [OsStr::new(flag), value.as_ref()].join(OsStr::new("="))).collect()
        }
        let Self { data, classes, sources, include, exclude, include_generated, encoding, class_path } = self;
        let all = [
            words("--data", data),
            words("--classes", classes),
            words("--sources", sources),
            words("--include", include),
            words("--exclude", exclude),
            Vec::from_iter(include_generated.then(|| "--include-generated".into())),
            words("--encoding", encoding),
            words("--class-path", class_path),
        ];
        all.concat()
    }
}

impl Arguments {
    /// The command line without its hidden commands, which a completion script would offer.
    pub fn visible() -> clap::Command {
        let all = Self::command();
        let commands = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
        clap::Command::new("ducat")
            .version(env!("CARGO_PKG_VERSION"))
            .args(all.get_arguments())
            .subcommands(commands)
    }
}

#[cfg(test)]
mod tests {
    use ducat_data::ScopeSet;

    use super::*;

    /// What clap prints in place of running a command.
    fn answer(line: &str) -> String {
        Arguments::try_parse_from(line.split(' ')).err().expect("it runs no command").to_string()
    }

    #[test]
    fn the_flags_are_consistent() {
        Arguments::command().debug_assert();
    }

    #[test]
    fn a_format_of_another_command_is_refused_with_the_right_ones() {
        for (line, formats) in [
            ("ducat pairs --format html", "[possible values: text, json]"),
            ("ducat graph Till.price --format text", "[possible values: dot, svg, json]"),
            ("ducat report --format svg", "lcov, sarif, markdown]"),
        ] {
            assert!(answer(line).contains(formats), "{line}");
        }
    }

    #[test]
    fn help_offers_every_scope_but_those_that_instrument_cannot_add() {
        let offered = |command: &str| -> Vec<_> {
            let help = answer(&format!("ducat {command} --help"));
            let names = ScopeSet::all().iter().map(|scope| scope.name());
            names.filter(|name| help.contains(&format!("- {name}:"))).collect()
        };
        for command in ["run", "agent", "report", "gaps", "check", "explain", "graph", "suspects", "pairs"] {
            assert_eq!(offered(command).len(), ScopeSet::all().len(), "{command}");
        }
        assert_eq!(offered("instrument"), ["method", "state", "path"]);
    }
}
