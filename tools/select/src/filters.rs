//! The arguments that make Maven and Gradle run only some test classes. A shell may split them at blanks.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use ducat_data::RunnerKind;
use ducat_project::{path_inside, with_slashes};
use ducat_text::printable;

use crate::{Choice, MavenRunners, Takes};

/// Both tools take an empty filter for none at all.
const NO_CLASS: &str = "ducat.NoTestIsSelected";

/// Linux takes 128 KB in one argument, and cmd.exe 8 KB in all.
const MAX_LENGTH: usize = if cfg!(windows) { 7_000 } else { 120_000 };

const INIT_SCRIPT: &str = "\
// Written by `ducat select`: a module may have none of the selected tests.
gradle.beforeProject { it.tasks.withType(Test).configureEach { filter.failOnNoMatchingTests = false } }
";

/// Arguments for a build tool.
pub struct Filter {
    /// Between blanks. With `None`, the build runs every test.
    pub arguments: Option<String>,
    pub warnings: Vec<String>,
}

impl Filter {
    fn new(words: &[String], mut warnings: Vec<String>) -> Self {
        let line = words.join(" ");
        if line.len() <= MAX_LENGTH {
            return Self { arguments: Some(line), warnings };
        }
        warnings.push(
            "the selection is too long for a command line, so it is left out and every test will run.".into(),
        );
        Self { arguments: None, warnings }
    }
}

/// Why Gradle's init script could not be written. Each has the script's path.
#[derive(Debug, thiserror::Error)]
pub enum ScriptError {
    #[error("a shell would split {0} at its blank. Give --data a path without one.")]
    BlankInPath(String),
    #[error("{0} is not ducat's, so it is not overwritten. Move it, or give --data another folder.")]
    InTheWay(String),
    #[error("cannot write {0}: {1}")]
    Io(String, std::io::Error),
}

/// What a shell or a filter would misread becomes a wildcard.
fn patterns(classes: &[&str]) -> Vec<String> {
    let is_special = |letter: char| !letter.is_alphanumeric() && !"._$".contains(letter);
    if classes.is_empty() {
        return vec![NO_CLASS.into()];
    }
    classes.iter().map(|class| class.replace(is_special, "*")).collect()
}

/// A Maven plugin that runs tests.
struct Plugin {
    kind: RunnerKind,
    name: &'static str,
    filter_property: &'static str,
    /// What its other properties start with.
    prefixes: &'static [&'static str],
}

const SUREFIRE: Plugin =
    Plugin { kind: RunnerKind::Surefire, name: "Surefire", filter_property: "test", prefixes: &["surefire"] };

/// The second prefix is that before Failsafe 3.
const FAILSAFE: Plugin = Plugin {
    kind: RunnerKind::Failsafe,
    name: "Failsafe",
    filter_property: "it.test",
    prefixes: &["failsafe", "it"],
};

pub fn for_maven(choice: &Choice, runners: &MavenRunners) -> Filter {
    let mut warnings = Vec::new();
    let mut words = SUREFIRE.arguments(choice, runners, &mut warnings);
    if runners.has_failsafe() {
        words.extend(FAILSAFE.arguments(choice, runners, &mut warnings));
    }
    Filter::new(&words, warnings)
}

impl Plugin {
    fn arguments(&self, choice: &Choice, runners: &MavenRunners, warnings: &mut Vec<String>) -> Vec<String> {
        let mut classes = BTreeSet::new();
        for (class, _) in choice.selected() {
            match runners.takes(self.kind, class) {
                Takes::No => {}
                // Before Surefire 3.0.0-M6, a filter leaves out the tests of an inner class that it does not name.
                Takes::Yes => {
                    classes.extend(choice.inner_tests[class].iter().map(String::as_str).chain([class]))
                }
                Takes::Unclear => {
                    warnings.push(format!(
                        "{} runs all its tests, since a filter for {} would override its includes and excludes.",
                        self.name,
                        printable(class)
                    ));
                    return Vec::new();
                }
            }
        }
        let classes: Vec<_> = classes.into_iter().collect();
        let mut words = vec![format!("-D{}={}", self.filter_property, patterns(&classes).join(","))];
        words.extend(self.prefixes.iter().map(|prefix| format!("-D{prefix}.failIfNoSpecifiedTests=false")));
        words
    }
}

/// Also writes an init script into the `data` folder, which exists.
pub fn for_gradle(choice: &Choice, data: &Path, current_folder: &Path) -> Result<Filter, ScriptError> {
    let script = data.join("select.gradle");
    let shown = path_inside(&script, current_folder).unwrap_or_else(|| with_slashes(&script));
    if shown.contains(char::is_whitespace) {
        return Err(ScriptError::BlankInPath(shown));
    }
    match fs::read(&script) {
        Ok(present) if present == INIT_SCRIPT.as_bytes() => {}
        Ok(present) if !present.starts_with(b"// Written by `ducat select`") => {
            return Err(ScriptError::InTheWay(shown));
        }
        _ => fs::write(&script, INIT_SCRIPT).map_err(|error| ScriptError::Io(shown.clone(), error))?,
    }
    let classes: Vec<_> = choice.selected().map(|(class, _)| class).collect();
    let mut words = Vec::new();
    for pattern in patterns(&classes) {
        words.extend(["--tests".into(), pattern]);
    }
    words.extend(["--init-script".into(), shown]);
    Ok(Filter::new(&words, Vec::new()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_one_word_and_one_pattern() {
        assert_eq!(patterns(&["a.B$C", "a.when it's,late;#!"]), ["a.B$C", "a.when*it*s*late***"]);
    }
}
