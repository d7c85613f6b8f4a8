//! What is known of this process and others. Most of it comes from Linux's `/proc`, and elsewhere is unknown.

use std::fs;
use std::sync::OnceLock;

static JAVA_COMMAND: OnceLock<String> = OnceLock::new();

/// The main class or jar of this JVM, with its arguments. It is empty until the agent has loaded.
pub fn java_command() -> &'static str {
    JAVA_COMMAND.get().map_or("", String::as_str)
}

pub fn set_java_command(command: String) {
    JAVA_COMMAND.get_or_init(|| command);
}

/// The words that this process was started with, the program first. Empty if they cannot be read.
#[cfg(target_os = "linux")]
pub fn own_command_line() -> Vec<std::ffi::OsString> {
    use std::os::unix::ffi::OsStringExt;
    let bytes = fs::read("/proc/self/cmdline").unwrap_or_default();
    let Some(words) = bytes.strip_suffix(b"\0") else { return Vec::new() };
    words.split(|&byte| byte == 0).map(|word| OsStringExt::from_vec(word.into())).collect()
}

/// Whether a shell started this process with `&`. Such a job ignores SIGINT or, under job control, leads its own group.
#[cfg(target_os = "linux")]
pub fn is_background_job() -> bool {
    // SAFETY: without a new action `sigaction` only reads the current one, for which zeros are a valid start.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGINT, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN || libc::getpgrp() == libc::getpid()
    }
}

#[cfg(not(target_os = "linux"))]
pub fn is_background_job() -> bool {
    false
}

/// A process, by its id.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Process(pub u32);

impl Process {
    pub fn current() -> Self {
        Self(std::process::id())
    }

    pub fn parent(self) -> Option<Self> {
        let status = fs::read(format!("/proc/{}/status", self.0)).ok()?;
        let status = String::from_utf8_lossy(&status);
        let id = status.lines().find_map(|line| line.strip_prefix("PPid:"))?;
        id.trim().parse().ok().filter(|&id| id != 0).map(Self)
    }

    /// The file name of its executable. For a script that is the interpreter's.
    pub fn program(self) -> Option<String> {
        let path = fs::read_link(format!("/proc/{}/exe", self.0)).ok()?;
        Some(path.file_name()?.to_string_lossy().into_owned())
    }

    /// Its command line, with blanks between the words, and without the class path, which may name any tool.
    pub fn command_line(self) -> String {
        let bytes = fs::read(format!("/proc/{}/cmdline", self.0)).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let mut words = text.split('\0');
        let mut kept = Vec::new();
        while let Some(word) = words.next() {
            if matches!(word, "-cp" | "-classpath" | "--class-path") {
                words.next();
            } else {
                kept.push(word);
            }
        }
        kept.join(" ")
    }
}
