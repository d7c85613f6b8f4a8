//! Replaces a JVM that is still reading its options by another, in the same process.
//!
//! The second prints all that the first has printed, such as `Picked up JAVA_TOOL_OPTIONS`. So it starts with its
//! output going nowhere, and gets stdout and stderr back when it has come as far as the first did.

use std::ffi::{CString, OsString};
use std::fs::File;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::ffi::OsStrExt;

/// Holds the process's id, the size of its stack, and the descriptors that keep stdout and stderr.
const VARIABLE: &str = "DUCAT_RELAUNCH";

const OUTPUTS: [RawFd; 2] = [libc::STDOUT_FILENO, libc::STDERR_FILENO];

/// Returns only if it fails, and has then changed nothing.
///
/// # Safety
/// No other thread uses the environment or the outputs.
pub unsafe fn start(words: &[OsString], stack_size: u64) {
    let Ok(program) = std::env::current_exe() else { return };
    let Ok(program) = CString::new(program.as_os_str().as_bytes()) else { return };
    let words: Result<Vec<_>, _> = words.iter().map(|word| CString::new(word.as_bytes())).collect();
    let Ok(words) = words else { return };
    let pointers: Vec<_> = words.iter().map(|word| word.as_ptr()).chain([std::ptr::null()]).collect();
    let Ok(nowhere) = File::options().write(true).open("/dev/null") else { return };
    // SAFETY: as the caller says, and the pointers are to C strings, with null after the last.
    unsafe {
        let kept = OUTPUTS.map(|output| libc::fcntl(output, libc::F_DUPFD, 3));
        if !kept.contains(&-1) {
            let handover = format!("{} {stack_size} {} {}", std::process::id(), kept[0], kept[1]);
            std::env::set_var(VARIABLE, handover);
            for output in OUTPUTS {
                libc::dup2(nowhere.as_raw_fd(), output);
            }
            libc::execv(program.as_ptr(), pointers.as_ptr());
            std::env::remove_var(VARIABLE);
        }
        restore(kept);
    }
}

/// The size of stack that was asked for, if this JVM is the second.
///
/// # Safety
/// No other thread uses the environment or the outputs.
pub unsafe fn finish() -> Option<u64> {
    let handover = std::env::var(VARIABLE).ok()?;
    // SAFETY: as the caller says.
    unsafe { std::env::remove_var(VARIABLE) };
    let words: Vec<_> = handover.split(' ').collect();
    let [process, stack_size, stdout, stderr] = words[..] else { return None };
    if process.parse() != Ok(std::process::id()) {
        return None;
    }
    // SAFETY: as the caller says, and this process has opened the two for this purpose.
    unsafe { restore([stdout.parse().ok()?, stderr.parse().ok()?]) };
    stack_size.parse().ok()
}

/// Makes two descriptors stdout and stderr again, and closes them.
unsafe fn restore(kept: [RawFd; 2]) {
    for (kept, output) in kept.into_iter().zip(OUTPUTS) {
        // SAFETY: the caller owns the descriptors. With -1, both calls fail and do nothing.
        unsafe {
            libc::dup2(kept, output);
            libc::close(kept);
        }
    }
}
