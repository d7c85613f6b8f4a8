//! JVMs that write or read an archive for class data sharing (CDS), which an AOT cache also is.
//!
//! A class with probes is left out of an archive. So a JVM that writes one is not measured, and the archive is as it
//! would be without ducat.

#[cfg(target_os = "linux")]
pub mod guard;

use ducat_classfile::display;
use ducat_collector::{Session, Trouble};
use ducat_project::ClassIndex;
use ducat_project::ProjectExt;

use crate::build_tool::{is_build_tool, is_test_runner, names_build_tool, names_test_runner};
use crate::hotspot;
use crate::jvmti::Jvmti;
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
        Trouble::ToolWritesArchive
    } else if !is_test_runner(&command) && is_started_by_build_tool() {
        Trouble::BuildStepWritesArchive
    } else {
        Trouble::WritesArchive
    });
}

/// Also through a script, but not through a test.
fn is_started_by_build_tool() -> bool {
    let mut ancestors = std::iter::successors(Process::current().parent(), |process| process.parent());
    let jvm = ancestors.find(|process| matches!(process.program().as_deref(), Some("java" | "ducat")));
    jvm.map(Process::command_line).is_some_and(|line| names_build_tool(&line) && !names_test_runner(&line))
}

/// Whether classes of the project came from an archive that was written with `-XX:+AOTClassLinking`. The JVM has
/// loaded those by the time that it starts. A load hook from before then would make it print errors on stdout.
pub fn has_linked_classes(jvmti: Jvmti, session: &Session) -> bool {
    let has_archive =
        [c"AOTCache", c"SharedArchiveFile"].into_iter().any(|it| hotspot::text_flag(it).is_some());
    if !has_archive || hotspot::flag(c"AOTClassLinking").is_none() {
        return false;
    }
    let Some(project) = session.project() else { return false };
    let selection = project.selection();
    let mut index = ClassIndex::new(project);
    // SAFETY: the references do not outlive this call.
    let classes = unsafe { jvmti.loaded_classes() };
    let outside_jdk = classes.into_iter().filter(|&class| jvmti.loader_of(class).is_some());
    outside_jdk.filter_map(|class| jvmti.class_name(class)).any(|name| {
        let name = display(&name);
        selection.has(&name.replace('/', ".")) && !index.find(&name).is_empty()
    })
}
