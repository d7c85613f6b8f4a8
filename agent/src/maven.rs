//! Makes a Maven that a script has started describe its modules, as if `ducat run` had started it.
//!
//! A variable could not do that: scripts set `MAVEN_OPTS` anew, and the user may have extensions of their own.

use std::env;

use crate::build_tool::is_maven;
use crate::jni::Jni;

const HELPER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/DucatMaven.class"));

/// For when the JVM has started. `command` is its main class, with the arguments.
pub fn add_extension(jni: Jni, command: &str) -> Option<()> {
    let is_under_script = env::var_os("DUCAT_IS_MAIN_BUILD").is_some_and(|it| it == "false");
    if is_under_script && is_maven(command) {
        jni.in_frame(|| jni.call(jni.define_boot_class(HELPER)?, c"addExtension"))?;
    }
    Some(())
}
