//! What ducat knows of Maven, Gradle and sbt: how to get the agent into their JVMs, and how to ask them for a class path.
//!
//! No build file is ever changed. All goes through arguments, environment variables and init scripts.

mod class_path;
mod describing;
mod gradle;
mod launch;
mod maven;
mod sbt;
#[cfg(all(test, unix))]
mod tests;
mod tool;

pub use class_path::{ClassPathError, ClassPathQuery};
pub use launch::{Launch, Route, Setup};

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::PathBuf;
use std::process::Command;

use tool::Tool;

/// A file that ducat carries inside itself, and that a build tool can only read from a disk.
pub struct EmbeddedFile<'f> {
    pub stem: &'f str,
    /// With its dot.
    pub ending: &'f str,
    pub contents: &'f [u8],
}

/// Puts a file at a path that needs no quoting, and gives that path.
pub type Unpack<'u> = &'u dyn Fn(&EmbeddedFile) -> io::Result<PathBuf>;

/// Changes a command so that the agent gets into its JVMs. `words` is not empty.
pub fn with_agent(words: &[OsString], setup: &Setup) -> io::Result<Launch> {
    let mut launch = Launch::unchanged(words, setup.route);
    // For Gradle's init script, and for the user's own scripts.
    launch.set("DUCAT_AGENT", setup.agent_option);
    launch.set("DUCAT_AGENT_OPTIONS", setup.agent_options.join(" "));
    // A daemon that Gradle starts would keep the agent, so its init script sets the variable instead.
    if setup.route == Route::Environment && launch.tool != Tool::Gradle {
        launch.append_agent_to("JAVA_TOOL_OPTIONS", setup);
    }
    match launch.tool {
        Tool::Java if setup.route == Route::Arguments => launch.add_options(setup.agent_options),
        Tool::Java => {}
        Tool::Maven => maven::prepare(&mut launch, setup),
        Tool::Gradle => gradle::prepare(&mut launch, setup)?,
        Tool::Unknown => {
            maven::prepare_environment(&mut launch, setup);
            gradle::prepare_environment(&mut launch, setup)?;
            sbt::prepare_environment(&mut launch, setup);
        }
    }
    describing::prepare(&mut launch, setup)?;
    Ok(launch)
}

/// On Windows `mvn` is `mvn.cmd`, which the system does not find by itself.
fn command_for(program: &OsStr) -> Command {
    #[cfg(windows)]
    if let Ok(found) = which::which(program) {
        return Command::new(found);
    }
    Command::new(program)
}
