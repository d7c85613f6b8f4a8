//! Lets a JVM that writes a CDS archive start in spite of the agent.
//!
//! HotSpot exits when such a JVM has an `-agentpath`, before it loads that library (`check_cds_dump` in
//! `jvmtiAgent.cpp`). But it first loads the libraries of `-Xrun`, and accepts one that has a `JVM_OnLoad`. That
//! function comes too early for JVMTI, so it cannot take the agent's place. Instead ducat names this library in both
//! ways. When `-Xrun` loads it in such a JVM, it starts the launcher anew in the same process, without `-agentpath`.

use std::env;
use std::ffi::{CStr, CString, OsStr, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use jni::sys::{JNI_OK, JavaVM, jint};

use crate::jvm::jvmti::Jvmti;
use crate::jvm::{guarded, hotspot};
use crate::{process, session};

const OPTIONS: &str = "JAVA_TOOL_OPTIONS";

/// Set for the new launcher, with what the variable above was. The JVMs that it starts are to be measured again.
const ORIGINAL_OPTIONS: &str = "DUCAT_ORIGINAL_OPTIONS";

/// `-Xrun` takes no path, and looks in these folders.
const LIBRARY_PATH: &CStr = c"sun.boot.library.path";

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LIBRARY_LOAD: extern "C" fn() = on_library_load;

/// Without it, HotSpot would take the library of `-Xrun` for an agent.
#[unsafe(no_mangle)]
pub extern "system" fn JVM_OnLoad(_: *mut JavaVM, _: *const c_char, _: *mut c_void) -> jint {
    JNI_OK
}

extern "C" fn on_library_load() {
    guarded(|| {
        let arguments: Vec<_> = hotspot::arguments().into_iter().map(CStr::to_bytes).collect();
        if !arguments.iter().any(|argument| argument.starts_with(b"-Xrunducat-")) {
            return;
        }
        if let Some(original) = env::var_os(ORIGINAL_OPTIONS) {
            // SAFETY: the JVM has read its options and started no thread yet, and its launcher's only waits.
            unsafe {
                env::remove_var(ORIGINAL_OPTIONS);
                if !original.is_empty() {
                    env::set_var(OPTIONS, original);
                }
            }
        } else if super::writes_archive() {
            let agents: Vec<_> = arguments.into_iter().filter(|argument| is_agent(argument)).collect();
            if let Some(option) = agents.last().and_then(|agent| agent.splitn(2, |&byte| byte == b'=').nth(1))
            {
                super::report_absence(&session::open(option));
                restart_without(&agents);
            }
        }
    });
}

fn is_agent(argument: &[u8]) -> bool {
    let library = argument.split(|&byte| byte == b'=').next().unwrap_or_default();
    let name = library.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    library.starts_with(b"-agentpath:") && name.starts_with(b"libducat-")
}

/// Returns only if it cannot. A program that embeds a JVM may have done things that it must not do twice.
fn restart_without(agents: &[&[u8]]) {
    let Ok(launcher) = env::current_exe() else { return };
    let words = process::own_command_line();
    let Some((program, arguments)) = words.split_first() else { return };
    if !launcher.with_file_name("java").is_file() {
        return;
    }
    let mut command = Command::new(launcher);
    command.arg0(program).args(arguments.iter().filter(|word| !agents.contains(&word.as_bytes())));
    let original = env::var_os(OPTIONS).unwrap_or_default();
    if !original.is_empty() {
        let options = original.as_bytes().split(|&byte| byte == b' ');
        let others: Vec<_> = options.filter(|word| !agents.contains(word)).collect();
        command.env(OPTIONS, OsStr::from_bytes(&others.join(&b' ')));
    }
    let _ = command.env(ORIGINAL_OPTIONS, original).exec();
}

/// Takes the folder that ducat has added for `-Xrun` out of the property again, before the program can see it.
pub fn restore_library_path(jvmti: Jvmti) {
    let Some(path) = jvmti.system_property(LIBRARY_PATH) else { return };
    let arguments = hotspot::arguments();
    let names = arguments.iter().filter_map(|argument| argument.to_str().ok()?.strip_prefix("-Xrunducat-"));
    let libraries: Vec<_> = names.map(|name| format!("libducat-{name}.so")).collect();
    let has_agent = |folder: &str| libraries.iter().any(|library| Path::new(folder).join(library).is_file());
    let others = path.split(':').filter(|folder| !has_agent(folder)).collect::<Vec<_>>().join(":");
    if others != path
        && let Ok(others) = CString::new(others)
    {
        jvmti.set_system_property(LIBRARY_PATH, &others);
    }
}
