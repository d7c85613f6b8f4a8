//! What Linux tells of this process and others. Elsewhere it is all unknown.

use std::fs;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Process(pub u32);

const SIGINT: u32 = 2;

impl Process {
    pub fn current() -> Self {
        Self(std::process::id())
    }

    /// The first word of a line in its `status` file.
    fn status(self, key: &str) -> Option<String> {
        let text = String::from_utf8_lossy(&fs::read(format!("/proc/{}/status", self.0)).ok()?).into_owned();
        let value = text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?;
        value.split_whitespace().next().map(String::from)
    }

    pub fn parent(self) -> Option<Self> {
        self.status("PPid")?.parse().ok().filter(|&id| id != 0).map(Self)
    }

    /// The file name of its executable. For a script that is the interpreter's.
    pub fn program(self) -> Option<String> {
        let path = fs::read_link(format!("/proc/{}/exe", self.0)).ok()?;
        Some(path.file_name()?.to_string_lossy().into_owned())
    }

    /// With blanks between the words, and without the class path, which may name any tool.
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

    /// Whether a shell started it with `&`. Such a job ignores SIGINT or, under job control, leads its own group.
    pub fn is_background_job(self) -> bool {
        let ignored = self.status("SigIgn").and_then(|mask| u64::from_str_radix(&mask, 16).ok());
        ignored.is_some_and(|mask| mask >> (SIGINT - 1) & 1 == 1)
            || self.status("NSpgid") == Some(self.0.to_string())
    }
}
