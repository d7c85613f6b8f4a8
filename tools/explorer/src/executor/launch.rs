//! How to start the JDK's tools for the class under study.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Command;

use ducat_collector::Session;

use crate::{Error, Result};

/// Words the JVM option that makes the agent record into a session.
type AgentOption = Box<dyn Fn(&Session) -> io::Result<String> + Send + Sync>;

/// How to start the JVM that runs the class.
pub struct Launch {
    /// The JDK, or `None` for the tools on the PATH.
    pub java_home: Option<PathBuf>,
    pub class_path: Vec<PathBuf>,
    /// More options for the JVM, such as a load-time weaver.
    pub options: Vec<OsString>,
    pub agent_option: AgentOption,
    /// Once this holds, all work fails with [`Error::Interrupted`].
    pub is_interrupted: fn() -> bool,
}

impl Launch {
    /// A command for a tool of the JDK, such as `javac`.
    pub(crate) fn tool(&self, name: &str) -> Command {
        let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        // Java 8 has its runtime in a folder of the JDK.
        let homes = self.java_home.iter().flat_map(|home| home.ancestors().take(2));
        let found = homes.map(|home| home.join("bin").join(&file)).find(|path| path.is_file());
        let mut command = Command::new(found.unwrap_or(name.into()));
        command.env_remove("JAVA_TOOL_OPTIONS");
        command
    }

    pub(crate) fn joined_class_path(&self, more: &[PathBuf]) -> Result<OsString> {
        let joined = std::env::join_paths(self.class_path.iter().chain(more));
        joined.map_err(|error| Error::Unusable(format!("cannot pass the class path on: {error}.")))
    }
}
