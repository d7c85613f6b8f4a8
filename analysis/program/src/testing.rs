//! The Java programs of this crate's tests. Each is one package, and one call of javac compiles them all.
//!
//! Most are in the crate's `fixtures` folder. The end-to-end tests share the others.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use ducat_data::Libraries;
use ducat_testing::Compiled;

use crate::ClassPath;

/// Folders in `tests/projects`.
const SHARED: [&str; 4] = ["effects/fx", "relations/setter", "relations/wiring", "relations/zoo/zoo"];

static COMPILED: LazyLock<Compiled> = LazyLock::new(|| {
    let this_crate = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut folders = entries_of(&this_crate.join("fixtures"));
    folders.extend(SHARED.map(|folder| this_crate.join("../../tests/projects").join(folder)));
    let mut files = Vec::new();
    for folder in &folders {
        let package = folder.file_name().unwrap().display();
        for file in entries_of(folder) {
            let mut text = fs::read_to_string(&file).unwrap();
            if !text.starts_with("package ") {
                text = format!("package {package}; {text}");
            }
            files.push((format!("{package}/{}", file.file_name().unwrap().display()), text));
        }
    }
    ducat_testing::compile(&files.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>())
});

static JAVA_HOME: LazyLock<PathBuf> = LazyLock::new(|| {
    if let Some(home) = std::env::var_os("JAVA_HOME") {
        return home.into();
    }
    let java =
        std::process::Command::new("java").args(["-XshowSettings:properties", "-version"]).output().unwrap();
    let settings = String::from_utf8(java.stderr).unwrap();
    settings.lines().find_map(|line| line.trim().strip_prefix("java.home = ")).unwrap().into()
});

fn entries_of(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries
}

pub(crate) struct Fixture {
    package: &'static str,
    pub classes: Vec<&'static [u8]>,
    pub libraries: Libraries,
}

/// A line of a fixture whose comment says what a test must find there.
pub(crate) struct Expectation {
    /// The name of the file, without `.java`.
    pub file: String,
    pub line: u16,
    pub code: String,
    /// What follows the marker.
    pub text: String,
}

impl Fixture {
    pub fn named(package: &'static str) -> Self {
        Self::without(package, &[])
    }

    /// Leaves some classes out, by their names within the package.
    pub fn without(package: &'static str, left_out: &[&str]) -> Self {
        let is_wanted = |name: &str| {
            name.split_once('.').is_some_and(|(first, rest)| first == package && !left_out.contains(&rest))
        };
        let classes: Vec<_> = COMPILED
            .classes
            .iter()
            .filter(|(name, _)| is_wanted(name))
            .map(|(_, bytes)| bytes.as_slice())
            .collect();
        assert!(!classes.is_empty(), "there is no fixture {package}");
        let libraries = Libraries { java_home: Some(JAVA_HOME.clone()), class_path: Vec::new() };
        Self { package, classes, libraries }
    }

    pub fn class_path(&self) -> ClassPath<'_> {
        ClassPath::new(&self.classes, &[], &self.libraries)
    }

    /// The lines that have `marker`. There is at least one.
    pub fn expectations(&self, marker: &str) -> Vec<Expectation> {
        let mut expectations = Vec::new();
        for path in entries_of(&COMPILED.folder.join("src").join(self.package)) {
            let file = path.file_stem().unwrap().display().to_string();
            for (line, text) in (1..).zip(fs::read_to_string(&path).unwrap().lines()) {
                if let Some((code, text)) = text.split_once(marker) {
                    let code = code.trim().into();
                    expectations.push(Expectation {
                        file: file.clone(),
                        line,
                        code,
                        text: text.trim().into(),
                    });
                }
            }
        }
        assert!(!expectations.is_empty(), "{} has no {marker}", self.package);
        expectations
    }
}

impl Expectation {
    /// Reads a comment such as `Cat Dog; andersen also Fox`.
    pub fn classes(&self) -> ExpectedClasses {
        let (always, more) = self.text.split_once("; andersen also").unwrap_or((&self.text, ""));
        ExpectedClasses {
            object: sorted(always.split_whitespace()),
            andersen: sorted(always.split_whitespace().chain(more.split_whitespace())),
        }
    }
}

/// What each points-to analysis must find, as [`sorted`] gives it.
pub(crate) struct ExpectedClasses {
    pub object: String,
    pub andersen: String,
}

/// Some names in order, each once, with spaces between them.
pub(crate) fn sorted(names: impl IntoIterator<Item = impl Into<String>>) -> String {
    let mut names: Vec<String> = names.into_iter().map(Into::into).collect();
    names.sort();
    names.dedup();
    names.join(" ")
}
