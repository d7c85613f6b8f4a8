//! JVMs that write or read an archive for class data sharing (CDS), which an AOT cache also is.
//!
//! A class with probes is left out of an archive. So a JVM that writes one is not measured, and the archive is as it
//! would be without ducat.

#[cfg(target_os = "linux")]
pub mod guard;

use ducat_classfile::ClassName;
use ducat_collector::Session;
use ducat_data::JvmProblem;
use jni::JNIEnv;

use crate::build_tool::{is_build_tool, is_test_runner, names_build_tool, names_test_runner};
use crate::jvm::hotspot;
use crate::jvm::jvmti::Jvmti;
use crate::process::Process;

/// Such a JVM runs no program.
fn only_writes_archive() -> bool {
    hotspot::arguments().contains(&c"-Xshare:dump") || hotspot::text_flag(c"AOTMode") == Some(c"create")
}

pub fn writes_archive() -> bool {
    only_writes_archive()
        || hotspot::text_flag(c"ArchiveClassesAtExit").is_some()
        || hotspot::is_flag_on(c"RecordDynamicDumpInfo")
        || hotspot::text_flag(c"AOTMode") == Some(c"record")
}

/// Tells the session what it misses, when a JVM that writes an archive runs without the agent.
pub fn report_absence(session: &Session) {
    let command = hotspot::java_command().unwrap_or_default().to_string_lossy();
    session.report(if only_writes_archive() || is_build_tool(&command) || command.starts_with("jdk.") {
        JvmProblem::ToolWritesArchive
    } else if !is_test_runner(&command) && is_started_by_build_tool() {
        JvmProblem::BuildStepWritesArchive
    } else {
        JvmProblem::WritesArchive
    });
}

/// Whether a build tool has started this JVM: also through a script, but not through a test.
fn is_started_by_build_tool() -> bool {
    let mut ancestors = std::iter::successors(Process::current().parent(), |process| process.parent());
    let jvm = ancestors.find(|process| matches!(process.program().as_deref(), Some("java" | "ducat")));
    jvm.map(Process::command_line).is_some_and(|line| names_build_tool(&line) && !names_test_runner(&line))
}

/// Whether a measured class came from an archive that was written with `-XX:+AOTClassLinking`. The JVM has loaded
/// those by the time that it starts. A load hook from before then would make it print errors on stdout.
pub fn has_linked_class(env: &JNIEnv, jvmti: Jvmti, is_measured: impl Fn(&ClassName) -> bool) -> bool {
    let has_archive =
        [c"AOTCache", c"SharedArchiveFile"].into_iter().any(|flag| hotspot::text_flag(flag).is_some());
    if !has_archive || hotspot::flag(c"AOTClassLinking").is_none() {
        return false;
    }
    let classes = jvmti.loaded_classes(env);
    let outside_jdk = classes.iter().filter(|class| jvmti.loader_of(class).is_some());
    outside_jdk.filter_map(|class| jvmti.class_name(class)).any(|name| is_measured(&name))
}
