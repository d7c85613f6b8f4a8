//! Makes a Maven that a script has started describe its modules, as if `ducat run` had started it.
//!
//! A variable could not do that: scripts set `MAVEN_OPTS` anew, and the user may have extensions of their own.

use std::env;

use jni::JNIEnv;

use crate::build_tool::is_maven;
use crate::jvm::runtime::{RuntimeClass, runtime_class};
use crate::process;

/// For when the JVM has started. If this fails, the project's modules are found by discovery.
pub fn add_extension(jni: &mut JNIEnv) {
    let is_under_script = env::var_os("DUCAT_IS_MAIN_BUILD").is_some_and(|value| value == "false");
    if is_under_script
        && is_maven(process::java_command())
        && let Ok(helper) = RuntimeClass::define(jni, runtime_class!("DucatMaven"))
    {
        let _ = helper.call(jni, "addExtension");
    }
}
