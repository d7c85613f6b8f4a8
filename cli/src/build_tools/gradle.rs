//! Gradle, through an init script.
//!
//! The script is the same for every run and takes the run's settings from the environment. So no path is
//! ever written into Groovy, and the configuration cache is reused from one run to the next.

use std::path::PathBuf;

use anyhow::Result;

use super::Launch;
use crate::agent_library;
use crate::arguments::Route;

const INIT_SCRIPT: &str = include_str!("init.gradle");

pub const UNPREPARED: &str = "a script started Gradle, so test tasks that were up to date did not run, and \
    JaCoCo was not skipped. Run Gradle directly, or give it --init-script \"$DUCAT_GRADLE_INIT\" in the script.";

pub fn prepare(launch: &mut Launch) -> Result<()> {
    let script = offer_init_script(launch)?;
    launch.add_options(["--init-script".into(), script]);
    Ok(())
}

/// For a Gradle that a script may start. Only an argument, or a file in the user's Gradle home, could give
/// it the init script, so it gets the agent as any other JVM does.
pub fn prepare_environment(launch: &mut Launch) -> Result<()> {
    offer_init_script(launch)?;
    if launch.route == Route::Environment {
        // A daemon would keep the agent. The cache would skip tests, and keep JaCoCo's spoilt data.
        launch.append_to("GRADLE_OPTS", "-Dorg.gradle.daemon=false -Dorg.gradle.caching=false");
    }
    Ok(())
}

fn offer_init_script(launch: &mut Launch) -> Result<PathBuf> {
    // The agent knows the script by this name.
    let script = agent_library::unpack("ducat-init", ".gradle", INIT_SCRIPT.as_bytes())?;
    launch.set("DUCAT_GRADLE_INIT", &script);
    launch.set("DUCAT_ROUTE", if launch.route == Route::Arguments { "arguments" } else { "environment" });
    Ok(script)
}
