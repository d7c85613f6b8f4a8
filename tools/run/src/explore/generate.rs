//! What surrounds the search for tests: the coverage that it starts from, and the file that it ends in.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ducat_classfile::ClassNameBuf;
use ducat_data::{ExecutionData, Scope, ScopeSet};

use super::subject::ClassUnderTest;
use crate::{Message, Messages, Workspace};

/// The source file for the generated tests.
pub struct TestFile {
    path: PathBuf,
    /// Its path, for messages.
    pub shown: String,
    /// The name of its class, without a package.
    pub class: String,
}

impl TestFile {
    /// `output` is a `.java` file, or the folder at which packages start. Without it, the module's usual one serves.
    pub fn new(workspace: &Workspace, tested: &ClassUnderTest, output: Option<&Path>) -> Result<Self> {
        let name = ClassNameBuf::parse(tested.name());
        let in_package = Path::new(&*name.package().internal())
            .join(format!("{}GeneratedTest.java", name.without_package().replace('$', "")));
        let path = match output {
            Some(file) if is_java_file(file) => workspace.folder.join(file),
            Some(folder) => workspace.folder.join(folder).join(in_package),
            None => tested.module_folder().join("src/test/java").join(in_package),
        };
        let shown = workspace.shortened(&path).to_string_lossy().into_owned();
        let class = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default().to_owned();
        ensure!(is_class_name(&class), "{shown} cannot hold a class of its own name. Give --output another.");
        Ok(Self { path, shown, class })
    }

    /// The usual file if that is free, and else the first free one with a number, as in `CartGenerated2Test.java`.
    pub fn free(workspace: &Workspace, tested: &ClassUnderTest, output: Option<&Path>) -> Result<Self> {
        let mut file = Self::new(workspace, tested, output)?;
        let stem = file.class.trim_end_matches("Test").to_owned();
        let mut number = 1;
        while file.exists() && !Self::is_named_by(output) {
            number += 1;
            file = Self::new(
                workspace,
                tested,
                Some(&file.path.with_file_name(format!("{stem}{number}Test.java"))),
            )?;
        }
        Ok(file)
    }

    /// Whether `output` names one file, and so has room for only one class.
    pub fn is_named_by(output: Option<&Path>) -> bool {
        output.is_some_and(is_java_file)
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    /// Fails if the file exists.
    pub fn create(&self, source: &str) -> Result<()> {
        self.write(source, |path| File::create_new(path))
    }

    pub fn create_or_replace(&self, source: &str) -> Result<()> {
        self.write(source, |path| File::create(path))
    }

    fn write(&self, source: &str, open: fn(&Path) -> io::Result<File>) -> Result<()> {
        let write = || {
            if let Some(folder) = self.path.parent() {
                fs::create_dir_all(folder)?;
            }
            open(&self.path)?.write_all(source.as_bytes())
        };
        write().with_context(|| format!("cannot write {}", self.shown))
    }
}

fn is_java_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "java")
}

fn is_class_name(name: &str) -> bool {
    name.starts_with(char::is_alphabetic)
        && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

/// The coverage that the new tests are to add to.
pub struct Baseline<'b> {
    pub data: &'b ExecutionData,
    pub scope: Scope,
    /// Whether the data tells which transitions of the class the tests take.
    pub knows_calls: bool,
    /// Whether it is that of a run.
    pub is_run: bool,
}

impl<'b> Baseline<'b> {
    /// The last `run` if it holds for the class as the explorer has `loaded` it, and else no coverage at all.
    pub fn choose(
        class: &str,
        run: &'b ExecutionData,
        loaded: &'b ExecutionData,
        file: &TestFile,
        messages: &mut Messages,
    ) -> Self {
        // The tests that are about to be replaced would hide the very gaps that they fill.
        if file.exists() || !has_build_of(class, run, loaded) {
            if run.has_measurements() {
                let cause = if file.exists() {
                    "the last run may include the tests that are replaced".into()
                } else {
                    format!("the last run does not have this build of {class}")
                };
                messages.push(Message::Warning(format!("{cause}, so every pair counts as missed.")));
            }
            return Self { data: loaded, scope: Scope::Class, knows_calls: true, is_run: false };
        }
        let knows_calls = run.calls.contains_key(class);
        if run.scopes().contains(Scope::Class) {
            return Self { data: run, scope: Scope::Class, knows_calls, is_run: true };
        }
        let text = "the last run has no class scope, so no pair of fields across methods is known to be missed. Add --scope class to it.";
        messages.push(Message::Info(text.into()));
        Self { data: run, scope: Scope::Method, knows_calls, is_run: true }
    }

    /// The last `run`, which must hold for the class as the explorer has `loaded` it.
    pub fn of_run(class: &str, run: &'b ExecutionData, loaded: &ExecutionData) -> Result<Self> {
        ensure!(
            has_build_of(class, run, loaded),
            "{class} has been compiled anew since the last run. Measure again."
        );
        Ok(Self { data: run, scope: Scope::Method, knows_calls: false, is_run: true })
    }

    pub fn scopes(&self) -> ScopeSet {
        if self.is_run { scopes_to_explore(self.data) } else { Scope::Method | Scope::Class }
    }
}

/// The scopes that the explorer is to record, so that a call covers in it what it would have covered in `data`.
pub fn scopes_to_explore(data: &ExecutionData) -> ScopeSet {
    if data.has_measurements() {
        data.scopes() & (Scope::Method | Scope::Flow | Scope::Class)
    } else {
        Scope::Method | Scope::Class
    }
}

fn has_build_of(class: &str, run: &ExecutionData, loaded: &ExecutionData) -> bool {
    loaded.classes.iter().any(|(id, build)| {
        build.file.as_ref().is_some_and(|file| file.name == class) && run.classes.contains_key(id)
    })
}
