//! The stack of the main thread, on which most tests run. The `java` launcher makes it before any agent loads, and
//! takes its size only from its own command line, so a larger one takes a new launch.

use std::ffi::OsString;
use std::mem::MaybeUninit;
use std::path::Path;
use std::sync::OnceLock;

use super::{KB, enlarged, relaunch};
use crate::build_tool::is_build_tool;
use crate::jvm::jvmti::Jvmti;
use crate::process;

/// Above HotSpot's guard pages, and inside the zone that it touches ahead of each call.
const LAST_RESERVE: usize = 48 << 10;

/// The lowest address of the main thread's stack, if that has kept its size.
static PLAIN_STACK_END: OnceLock<usize> = OnceLock::new();

/// Launches the JVM anew, unless that has been done or might be noticed.
///
/// # Safety
/// The JVM is loading the agent, and has started no thread yet.
pub unsafe fn enlarge(jvmti: Jvmti, factor: u64, default_size: u64, relaunched_with: Option<u64>) {
    let Some((end, size)) = current_stack() else { return };
    match relaunched_with {
        // The C library keeps a little of it for itself.
        Some(wanted) if size + 64 * KB >= wanted => return,
        Some(_) => {}
        None => {
            // The option also sets the default of the other threads.
            let wanted = enlarged(size, factor).max(default_size);
            if wanted > size
                && let Some(words) = command_line_with(jvmti, wanted)
            {
                // SAFETY: as the caller says.
                unsafe { relaunch::start(&words, wanted) };
            }
        }
    }
    PLAIN_STACK_END.get_or_init(|| end);
}

/// Whether the main thread has used up a stack that kept its size. A page of a stack is in memory
/// only once it has been touched.
pub fn has_overflowed_plain_stack() -> bool {
    let Some(end) = PLAIN_STACK_END.get() else { return false };
    let mut flags = 0;
    // SAFETY: the call only looks at the mapping, and writes one byte for the one page.
    let error = unsafe { libc::mincore((end + LAST_RESERVE) as *mut _, 1, &mut flags) };
    error == 0 && flags & 1 != 0
}

/// The lowest address and the size of this thread's stack.
pub(super) fn current_stack() -> Option<(usize, u64)> {
    let mut attributes = MaybeUninit::uninit();
    let mut end = std::ptr::null_mut();
    let mut size = 0;
    // SAFETY: the attributes are read only once they are filled in, and are then freed.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        let error = libc::pthread_attr_getstack(attributes.as_ptr(), &mut end, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        (error == 0).then_some((end as usize, size as u64))
    }
}

/// This JVM's command line with another `-Xss`.
///
/// `None` unless this is the plain launcher, and nothing that it has done so far would show if it were done twice.
fn command_line_with(jvmti: Jvmti, stack_size: u64) -> Option<Vec<OsString>> {
    let command = jvmti.system_property(c"sun.java.command")?;
    let is_launcher = std::env::current_exe().ok()?.ends_with("bin/java");
    // Gradle compares the options of its JVMs with those that it wants.
    if !is_launcher || is_build_tool(&command) {
        return None;
    }
    let mut words = process::own_command_line();
    if words.is_empty() {
        return None;
    }
    let texts: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    let options = &texts[..count_before_command(&texts, &command)];
    let variables = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"].map(std::env::var);
    let of_variables = variables.iter().flatten().flat_map(|text| text.split_whitespace());
    if options.iter().map(AsRef::as_ref).chain(of_variables).any(cannot_be_repeated) {
        return None;
    }
    // The last one counts.
    let position = options.iter().rposition(|option| option.starts_with("-Xss")).unwrap_or(0) + 1;
    words.insert(position, format!("-Xss{}k", stack_size / KB).into());
    Some(words)
}

/// How many words are not the program's. `command` is its main class and arguments, with blanks between them.
fn count_before_command(words: &[impl AsRef<str>], command: &str) -> usize {
    let mut rest = command;
    let mut count = words.len();
    while count > 1
        && let Some(shorter) = rest.strip_suffix(words[count - 1].as_ref())
    {
        count -= 1;
        let Some(shorter) = shorter.strip_suffix(' ') else { break };
        rest = shorter;
    }
    count
}

/// A pipe has been read to its end, a log file would be rotated, and another native agent may have opened anything.
fn cannot_be_repeated(option: &str) -> bool {
    if let Some(file) = option.strip_prefix('@').or(option.strip_prefix("-XX:VMOptionsFile=")) {
        return !Path::new(file).is_file();
    }
    if let Some(log) = option.strip_prefix("-Xlog:") {
        return !["", "stdout", "stderr"].contains(&log.split(':').nth(1).unwrap_or_default());
    }
    let library = option.split('=').next().unwrap_or_default();
    let is_harmless_agent = ["jdwp", "/libducat", "-Xrunducat-"].iter().any(|name| library.contains(name));
    let is_agent = ["-agentpath:", "-agentlib:", "-Xrun"].iter().any(|start| option.starts_with(start));
    option.starts_with("-Xloggc:") || (is_agent && !is_harmless_agent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_programs_arguments_are_no_options() {
        let count = |words: &[&str], command| count_before_command(words, command);
        assert_eq!(count(&["java", "-Xss1m", "Main", "-Xss2m", "a b", ""], "Main -Xss2m a b "), 2);
        assert_eq!(count(&["java", "-jar", "a.jar"], "a.jar"), 2);
        assert_eq!(count(&["java", "-Xss1m", "@file", "-Xss2m"], "Main -Xss2m"), 3);
    }
}
