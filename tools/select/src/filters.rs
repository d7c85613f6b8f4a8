//! The arguments that make Maven and Gradle run only some test classes. A shell may split them at blanks.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ducat_project::{Project, RunnerKind};
use ducat_select::{Choice, Layout, MavenRunners, Takes};
use ducat_text::printable;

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

pub fn for_maven(choice: &Choice, runners: &MavenRunners) -> Vec<String> {
    let mut words = filter_of(RunnerKind::Surefire, choice, runners);
    if runners.has_failsafe() {
        words.extend(filter_of(RunnerKind::Failsafe, choice, runners));
    }
    line(words)
}

fn filter_of(kind: RunnerKind, choice: &Choice, runners: &MavenRunners) -> Vec<String> {
    // The second prefix is that before Failsafe 3.
    let (name, property, prefixes) = match kind {
        RunnerKind::Failsafe => ("Failsafe", "it.test", &["failsafe", "it"][..]),
        _ => ("Surefire", "test", &["surefire"][..]),
    };
    let mut classes = BTreeSet::new();
    for (class, _) in choice.selected() {
        match runners.takes(kind, class) {
            Takes::No => {}
            // Before Surefire 3.0.0-M6, a filter leaves out the tests of an inner class that it does not name.
            Takes::Yes => classes.extend(choice.inner_tests[class].iter().map(String::as_str).chain([class])),
            Takes::Unclear => {
                let class = printable(class);
                terminal::warn(&format!(
                    "{name} runs all its tests, since a filter for {class} would override its includes and excludes."
                ));
                return Vec::new();
            }
        }
    }
    let mut words = vec![format!("-D{property}={}", patterns(&Vec::from_iter(classes)).join(","))];
    words.extend(prefixes.iter().map(|prefix| format!("-D{prefix}.failIfNoSpecifiedTests=false")));
    words
}

pub fn for_gradle(classes: &[&str], layout: &Layout, current_folder: &Path) -> Result<Vec<String>> {
    let script = layout.data.join("select.gradle");
    let shown = Project { folder: current_folder.into(), ..Project::default() }.describe(&script);
    ensure!(
        !shown.contains(char::is_whitespace),
        "a shell would split {shown} at its blank. Give --data a path without one."
    );
    let present = fs::read(&script).ok();
    if present.as_deref() != Some(INIT_SCRIPT.as_bytes()) {
        ensure!(
            present.is_none_or(|it| it.starts_with(b"// Written by `ducat select`")),
            "{shown} is not ducat's, so it is not overwritten. Move it, or give --data another folder."
        );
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
