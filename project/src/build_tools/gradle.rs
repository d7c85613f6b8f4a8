//! Gradle, through an init script.
//!
//! The script is the same for every run and takes the run's settings from the environment. So no path is
//! ever written into Groovy, and the configuration cache is reused from one run to the next.

use std::io;
use std::path::PathBuf;

use super::EmbeddedFile;
use super::launch::{Launch, Route, Setup};

/// The part that describes the modules comes first, since it has imports.
const INIT_SCRIPT: &str = concat!(include_str!("model.gradle"), "\n", include_str!("init.gradle"));

pub fn prepare(launch: &mut Launch, setup: &Setup) -> io::Result<()> {
    let script = prepare_init_script(launch, setup)?;
    launch.add_options(["--init-script".into(), script]);
    Ok(())
}

/// For a Gradle that a script may start. The agent in the JVM of that command adds the init script itself.
pub fn prepare_environment(launch: &mut Launch, setup: &Setup) -> io::Result<()> {
    let script = prepare_init_script(launch, setup)?;
    launch.set("DUCAT_GRADLE_INIT", script);
    if setup.route == Route::Arguments {
        launch.append_agent_to("GRADLE_OPTS", setup);
    }
    Ok(())
}

fn prepare_init_script(launch: &mut Launch, setup: &Setup) -> io::Result<PathBuf> {
    let route = match setup.route {
        Route::Arguments => "arguments",
        Route::Environment => "environment",
    };
    launch.set("DUCAT_ROUTE", route);
    (setup.unpack)(&EmbeddedFile { stem: "ducat-init", ending: ".gradle", contents: INIT_SCRIPT.as_bytes() })
}
