//! Gets the agent into the JVMs of a command, and keeps JaCoCo out of them.

mod gradle;
mod maven;
mod model;
mod sbt;
mod tool;

use std::ffi::{OsStr, OsString};
use std::process::Command;

use anyhow::Result;
use ducat_collector::{Coverage, Note, Session, Sighting};

use crate::agent_library::Agent;
use crate::arguments::Route;
use crate::platform;
use tool::Tool;

/// Holds the agent's option, for Gradle's init script and for the user's own scripts.
const AGENT_VARIABLE: &str = "DUCAT_AGENT";

/// The same with the options that let a JVM write a CDS archive, between blanks.
const OPTIONS_VARIABLE: &str = "DUCAT_AGENT_OPTIONS";

const JACOCO_SKIPPED: &str = "JaCoCo was skipped in this run, with its reports and checks, since two tools \
    cannot measure one class. Run the build without ducat to get them.";

/// The user's command, changed so that its JVMs are measured.
pub struct Launch {
    words: Vec<OsString>,
    /// The position of the first word after the tool's name.
    options_start: usize,
    variables: Vec<(&'static str, OsString)>,
    tool: Tool,
    route: Route,
    /// For places that take only one word.
    agent: String,
    options: Vec<String>,
}

impl Launch {
    pub fn prepare(words: &[OsString], route: Route, session: &Session) -> Result<Self> {
        let (tool, position) = Tool::started_by(words);
        let unpacked = Agent::for_session(session)?;
        let options = unpacked.guarded_options();
        let agent = unpacked.option;
        let variables =
            vec![(AGENT_VARIABLE, agent.clone().into()), (OPTIONS_VARIABLE, options.join(" ").into())];
        let mut launch =
            Self { words: words.into(), options_start: position + 1, variables, tool, route, agent, options };
        // A daemon that Gradle starts would keep the agent, so its init script sets the variable instead.
        if route == Route::Environment && tool != Tool::Gradle {
            launch.append_agent_to("JAVA_TOOL_OPTIONS");
        }
        match tool {
            Tool::Java if route == Route::Arguments => launch.add_options(launch.options.clone()),
            Tool::Java => {}
            Tool::Maven => maven::prepare(&mut launch),
            Tool::Gradle => gradle::prepare(&mut launch)?,
            Tool::Unknown => {
                maven::prepare_environment(&mut launch);
                gradle::prepare_environment(&mut launch)?;
                sbt::prepare_environment(&mut launch);
            }
        }
        model::prepare(&mut launch, session)?;
        Ok(launch)
    }

    pub fn command(&self) -> Command {
        let mut command = platform::command(&self.words[0]);
        command.args(&self.words[1..]).envs(self.variables.iter().cloned());
        command
    }

    /// What ducat changed in the build that the user would otherwise miss.
    pub fn notice(&self, session: &Session, coverage: &Coverage) -> Option<&'static str> {
        // A POM can insist on JaCoCo. The agent has then warned of it.
        let is_about_jacoco = |note: &Note| matches!(note, Note::Warning(text) if text.starts_with("JaCoCo"));
        let was_skipped = !coverage.notes.iter().any(is_about_jacoco);
        (was_skipped && session.has_seen(Sighting::JacocoPlugin)).then_some(JACOCO_SKIPPED)
    }

    /// What to check if no JVM loaded a class of the project.
    pub fn advice(&self) -> &'static str {
        match (self.tool, self.route) {
            (Tool::Gradle, _) => "Check that a Test or JavaExec task ran.",
            (_, Route::Environment) => {
                "Check that tests ran, and were not skipped or cached, in a JVM that inherits JAVA_TOOL_OPTIONS."
            }
            (Tool::Java, Route::Arguments) => {
                "With --route arguments, the JVMs that it starts are not measured."
            }
            (Tool::Maven, Route::Arguments) => {
                "Check that tests ran. --route arguments needs MAVEN_OPTS and the debugForkedProcess setting \
                 of Surefire and Failsafe, so the build must not replace them."
            }
            (Tool::Unknown, Route::Arguments) => {
                "Check that tests ran. With --route arguments, a script must give java the option in $DUCAT_AGENT."
            }
        }
    }

    fn add_options(&mut self, options: impl IntoIterator<Item = impl Into<OsString>>) {
        self.words.splice(self.options_start..self.options_start, options.into_iter().map(Into::into));
    }

    fn set(&mut self, variable: &'static str, value: impl Into<OsString>) {
        self.variables.retain(|(name, _)| *name != variable);
        self.variables.push((variable, value.into()));
    }

    /// Keeps the options that the user has put there.
    fn append_to(&mut self, variable: &'static str, option: impl AsRef<OsStr>) {
        let changed = self.variables.iter().find(|(name, _)| *name == variable).map(|(_, it)| it.clone());
        let mut options = changed.or_else(|| std::env::var_os(variable)).unwrap_or_default();
        options.push(if options.is_empty() { "" } else { " " });
        options.push(option);
        self.set(variable, options);
    }

    fn append_agent_to(&mut self, variable: &'static str) {
        self.append_to(variable, self.options.join(" "));
    }
}
