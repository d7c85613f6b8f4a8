//! Tells from a command's words which tool it starts.

use std::ffi::{OsStr, OsString};
use std::path::Path;

/// Programs that run the command in their arguments.
const LAUNCHERS: [&str; 9] = ["sh", "bash", "cmd", "env", "nice", "nohup", "time", "timeout", "xvfb-run"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Java,
    Maven,
    Gradle,
    /// A script or another program, which may start any of them.
    Unknown,
}

impl Tool {
    /// The tool, and the position of its name.
    pub fn started_by(words: &[OsString]) -> (Self, usize) {
        for (position, word) in words.iter().enumerate() {
            match program_name(word) {
                "java" | "javaw" => return (Self::Java, position),
                "mvn" | "mvnw" => return (Self::Maven, position),
                "gradle" | "gradlew" => return (Self::Gradle, position),
                name if LAUNCHERS.contains(&name) => {}
                _ if position > 0 && is_launcher_setting(word) => {}
                _ => break,
            }
        }
        (Self::Unknown, 0)
    }
}

/// Empty for `NAME=/opt/gradle`, which names no program.
fn program_name(word: &OsStr) -> &str {
    let name = Path::new(word).file_name().and_then(OsStr::to_str).unwrap_or_default();
    let name = [".exe", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
    if is_assignment(word) { "" } else { name }
}

fn is_assignment(word: &OsStr) -> bool {
    let is_name = |name: &str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    word.to_string_lossy().split_once('=').is_some_and(|(name, _)| is_name(name))
}

/// Whether a word belongs to a launcher. Other options end the search, since the next word may be their value, as after `sh -c`.
fn is_launcher_setting(word: &OsStr) -> bool {
    let text = word.to_string_lossy();
    let is_duration = text.trim_end_matches(['s', 'm', 'h']).parse::<u32>().is_ok();
    is_assignment(word) || is_duration || matches!(text.as_ref(), "-a" | "/c")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn started_by(words: &[&str]) -> (Tool, usize) {
        Tool::started_by(&words.iter().map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn finds_the_tool_behind_launchers() {
        assert_eq!(started_by(&["/a=b c/gradlew.bat", "test"]), (Tool::Gradle, 0));
        assert_eq!(started_by(&["sh", "./gradlew"]), (Tool::Gradle, 1));
        assert_eq!(started_by(&["timeout", "10m", "env", "HOME=/opt/gradle", "mvn"]), (Tool::Maven, 4));
    }

    #[test]
    fn leaves_the_arguments_of_a_script_alone() {
        assert_eq!(started_by(&["sh", "ci.sh", "gradle"]), (Tool::Unknown, 0));
        assert_eq!(started_by(&["sh", "-c", "cd a; ./gradlew"]), (Tool::Unknown, 0));
        assert_eq!(started_by(&["make", "java"]), (Tool::Unknown, 0));
    }
}
