//! The arguments that make Maven and Gradle run only some test classes. A shell may split them at blanks.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ducat_project::Project;
use ducat_select::Layout;

use crate::terminal;

/// Both tools take an empty filter for none at all.
const NO_CLASS: &str = "ducat.NoTestIsSelected";

/// Linux takes 128 KB in one argument, and cmd.exe 8 KB in all.
const MAX_LENGTH: usize = if cfg!(windows) { 7_000 } else { 120_000 };

const INIT_SCRIPT: &str = "\
// Written by `ducat select`: a module may have none of the selected tests.
allprojects { tasks.withType(Test).configureEach { filter.failOnNoMatchingTests = false } }
";

/// What a shell or a filter would misread becomes a wildcard.
fn patterns(classes: &[&str]) -> Vec<String> {
    let pattern = |class: &&str| class.replace(|it: char| !it.is_alphanumeric() && !"._$".contains(it), "*");
    if classes.is_empty() { vec![NO_CLASS.into()] } else { classes.iter().map(pattern).collect() }
}

fn line(words: Vec<String>) -> Vec<String> {
    let line = words.join(" ");
    if line.len() > MAX_LENGTH {
        terminal::warn(
            "the selection is too long for a command line, so it is left out and every test will run.",
        );
        return Vec::new();
    }
    vec![line]
}

/// As Failsafe includes them by default.
fn is_integration_test(class: &str) -> bool {
    let name = class.rsplit('.').next().and_then(|it| it.split('$').next()).unwrap_or(class);
    let is_unit_test =
        name.starts_with("Test") || ["Test", "Tests", "TestCase"].iter().any(|it| name.ends_with(it));
    (name.starts_with("IT") || name.ends_with("IT") || name.ends_with("ITCase")) && !is_unit_test
}

pub fn for_maven(classes: &[&str], layout: &Layout) -> Vec<String> {
    let has_failsafe = layout.build_files().iter().any(|file| {
        fs::read(file).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains("maven-failsafe-plugin"))
    });
    let (integration, unit): (Vec<_>, Vec<_>) =
        classes.iter().partition(|it| has_failsafe && is_integration_test(it));
    let filter = |property, plugin, classes: &[&str]| {
        [
            format!("-D{property}={}", patterns(classes).join(",")),
            format!("-D{plugin}.failIfNoSpecifiedTests=false"),
        ]
    };
    let mut words = Vec::from(filter("test", "surefire", &unit));
    if has_failsafe {
        words.extend(filter("it.test", "failsafe", &integration));
        // Its name before Failsafe 3.
        words.push("-Dit.failIfNoSpecifiedTests=false".into());
    }
    line(words)
}

pub fn for_gradle(classes: &[&str], layout: &Layout, current_folder: &Path) -> Result<Vec<String>> {
    let script = layout.data.join("select.gradle");
    let shown = Project { folder: current_folder.into(), ..Project::default() }.describe(&script);
    ensure!(
        !shown.contains(char::is_whitespace),
        "a shell would split {shown} at its blank. Give --data a path without one."
    );
    if fs::read(&script).ok().as_deref() != Some(INIT_SCRIPT.as_bytes()) {
        fs::write(&script, INIT_SCRIPT).with_context(|| format!("cannot write {shown}"))?;
    }
    let filters = patterns(classes).into_iter().flat_map(|pattern| ["--tests".into(), pattern]);
    Ok(line(filters.chain(["--init-script".into(), shown]).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_one_word_and_one_pattern() {
        assert_eq!(patterns(&["a.B$C", "a.when it's,late;#!"]), ["a.B$C", "a.when*it*s*late***"]);
    }
}
