//! The user's command, and the means to change its words and its environment.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use super::tool::Tool;
use super::{Unpack, command_for};

/// How the agent reaches the JVMs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Route {
    /// Through `JAVA_TOOL_OPTIONS`, which every JVM inherits.
    #[default]
    Environment,
    /// On the command line of the JVMs that run tests.
    Arguments,
}

/// What a command is to be given, and the surroundings in which it will start.
pub struct Setup<'s> {
    pub route: Route,
    /// The JVM option that loads the agent, for places that take only one word.
    pub agent_option: &'s str,
    /// That option, and those that let a JVM with an agent write a CDS archive.
    pub agent_options: &'s [String],
    /// Where Maven and Gradle are to describe their modules.
    pub description_folder: &'s Path,
    /// The jar of `plugins/model`, which writes those descriptions.
    pub model_jar: &'s [u8],
    pub unpack: Unpack<'s>,
    pub current_folder: &'s Path,
    /// Reads a variable of the environment that the command will inherit.
    pub inherited: &'s dyn Fn(&str) -> Option<OsString>,
}

/// A command, with the words and the environment variables that it is to start with.
pub struct Launch {
    pub(super) words: Vec<OsString>,
    /// The position of the first word after the tool's name.
    pub(super) options_start: usize,
    pub(super) variables: Vec<(&'static str, OsString)>,
    pub(super) tool: Tool,
    pub(super) route: Route,
}

impl Launch {
    /// The command as the user typed it. `words` is not empty.
    pub(super) fn unchanged(words: &[OsString], route: Route) -> Self {
        let (tool, position) = Tool::started_by(words);
        Self { words: words.into(), options_start: position + 1, variables: Vec::new(), tool, route }
    }

    pub fn program(&self) -> &OsStr {
        &self.words[0]
    }

    pub fn command(&self) -> Command {
        let mut command = command_for(self.program());
        command.args(&self.words[1..]).envs(self.variables.iter().cloned());
        command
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

    /// Puts options right after the tool's name.
    pub(super) fn add_options(&mut self, options: impl IntoIterator<Item = impl Into<OsString>>) {
        self.words.splice(self.options_start..self.options_start, options.into_iter().map(Into::into));
    }

    pub(super) fn set(&mut self, variable: &'static str, value: impl Into<OsString>) {
        self.variables.retain(|(name, _)| *name != variable);
        self.variables.push((variable, value.into()));
    }

    /// Adds an option to a variable such as `MAVEN_OPTS`, after those that the user has put there.
    pub(super) fn append_to(&mut self, variable: &'static str, option: &str, setup: &Setup) {
        let mut options = match self.variables.iter().find(|(name, _)| *name == variable) {
            Some((_, changed)) => changed.clone(),
            None => (setup.inherited)(variable).unwrap_or_default(),
        };
        if !options.is_empty() {
            options.push(" ");
        }
        options.push(option);
        self.set(variable, options);
    }

    pub(super) fn append_agent_to(&mut self, variable: &'static str, setup: &Setup) {
        self.append_to(variable, &setup.agent_options.join(" "), setup);
    }
}
