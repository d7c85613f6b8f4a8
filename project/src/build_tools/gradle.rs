//! Gradle, through an init script.
//!
//! The script is the same for every run and takes the run's settings from the environment. So no path is
//! ever written into Groovy, and the configuration cache is reused from one run to the next.

use std::path::PathBuf;

use anyhow::Result;

use super::{Launch, model};
use crate::agent_library;
use crate::arguments::Route;

const INIT_SCRIPT: &str = include_str!("init.gradle");

pub fn prepare(launch: &mut Launch) -> Result<()> {
    let script = prepare_init_script(launch)?;
    launch.add_options(["--init-script".into(), script]);
    Ok(())
}

/// For a Gradle that a script may start. The agent in the JVM of that command adds the init script itself.
pub fn prepare_environment(launch: &mut Launch) -> Result<()> {
    let script = prepare_init_script(launch)?;
    launch.set("DUCAT_GRADLE_INIT", script);
    if launch.route == Route::Arguments {
        launch.append_agent_to("GRADLE_OPTS");
    }
    Ok(())
}

fn prepare_init_script(launch: &mut Launch) -> Result<PathBuf> {
    launch.set("DUCAT_ROUTE", if launch.route == Route::Arguments { "arguments" } else { "environment" });
    agent_library::unpack("ducat-init", ".gradle", [model::GRADLE_SCRIPT, INIT_SCRIPT].join("\n").as_bytes())
}
