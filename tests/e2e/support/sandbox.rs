//! A temporary project folder in which a test acts as a user would.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

use super::{Javac, Jdk, Outcome, Report, Run, cached, repository};

pub struct Sandbox {
    _guard: TempDir,
    pub folder: PathBuf,
    pub jdk: Jdk,
}

/// In order.
pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension() == Some(extension.as_ref())).collect()
}

impl Sandbox {
    pub fn new() -> Self {
        Self::named("project")
    }

    pub fn named(name: &str) -> Self {
        let guard = tempfile::tempdir().unwrap();
        let folder = dunce::canonicalize(guard.path()).unwrap().join(name);
        fs::create_dir_all(&folder).unwrap();
        Self { _guard: guard, folder, jdk: Jdk::default() }
    }

    pub fn on(self, jdk: &Jdk) -> Self {
        Self { jdk: jdk.clone(), ..self }
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.join(path)
    }

    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Copies the contents of a folder, which may be relative to this repository, less any build output.
    pub fn copy(&self, from: &str, to: &str) -> &Self {
        let from = repository(from);
        let is_source = |entry: &walkdir::DirEntry| {
            !["target", "build", ".gradle", ".ducat"].map(OsStr::new).contains(&entry.file_name())
        };
        for entry in WalkDir::new(&from).into_iter().filter_entry(is_source).map(Result::unwrap) {
            if entry.file_type().is_file() {
                let place = Path::new(to).join(entry.path().strip_prefix(&from).unwrap());
                self.write(place, fs::read(entry.path()).unwrap());
            }
        }
        self
    }

    /// Compiles `src` into `classes`, with debug tables unless `options` says otherwise.
    pub fn compile(&self, options: &[&str]) -> &Self {
        let sources = files_under(&self.path("src"), "java");
        let texts = sources.iter().map(|source| (source.file_name(), xxh3_64(&fs::read(source).unwrap())));
        // Many tests compile the same sources.
        let classes = cached(&format!("{:?} {options:?} {:?}", self.jdk, Vec::from_iter(texts)), |classes| {
            let debug = (!options.iter().any(|option| option.starts_with("-g"))).then_some("-g");
            let mut javac = self.javac();
            javac.args(debug).args(["-encoding", "UTF-8", "-d"]).arg(classes).args(options);
            javac.args(&sources).run().succeeds();
        });
        fs::create_dir_all(self.path("classes")).unwrap();
        self.copy(classes.to_str().unwrap(), "classes")
    }

    pub fn javac(&self) -> Javac {
        let mut javac = self.jdk.javac();
        javac.current_dir(&self.folder);
        javac
    }

    /// A tool of the JDK, to be run in this folder.
    pub fn tool(&self, name: &str) -> Command {
        let mut command = self.jdk.tool(name);
        command.current_dir(&self.folder);
        command
    }

    /// A JVM that starts cheaply, for the verifier and the tracer.
    pub fn short_lived_java(&self) -> Command {
        let mut java = self.tool("java");
        java.args(super::SHORT_LIVED.split(' '));
        java
    }

    /// A JVM for a compiler, or for another tool that is not measured.
    pub fn java_for_tool(&self) -> Command {
        let mut java = self.tool("java");
        java.args(super::OF_TOOL.split(' '));
        java
    }

    pub fn ducat_command(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_ducat"));
        command.args(arguments);
        command
    }

    /// ducat, or a program that starts it, to be run in this folder.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env_remove("JAVA_TOOL_OPTIONS");
        command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        command.envs(["MAVEN_OPTS", "GRADLE_OPTS"].map(|tool| (tool, super::OF_TOOL)));
        command
    }

    pub fn ducat(&self, arguments: &[&str]) -> Outcome {
        self.ducat_command(arguments).run()
    }

    /// `ducat run OPTIONS -- java ARGUMENTS`
    pub fn run_java(&self, options: &[&str], arguments: &[&str]) -> Outcome {
        self.ducat_command(&["run"])
            .args(options)
            .arg("--")
            .arg(self.jdk.path_of("java"))
            .args(arguments)
            .run()
    }

    /// [`Self::run_java`] for a program that loads much and ends soon, such as a test runner.
    pub fn run_short_lived_java(&self, options: &[&str], arguments: &[&str]) -> Outcome {
        let all = super::SHORT_LIVED.split(' ').chain(arguments.iter().copied());
        self.run_java(options, &Vec::from_iter(all))
    }

    /// Measures `classes` while a main class of theirs runs.
    pub fn measure(&self, main_and_arguments: &[&str]) -> Outcome {
        self.measure_command(main_and_arguments).run()
    }

    pub fn measure_command(&self, main_and_arguments: &[&str]) -> Command {
        let mut command = self.ducat_command(&["run", "--classes", "classes", "--"]);
        command.arg(self.jdk.path_of("java")).args(["-cp", "classes"]).args(main_and_arguments);
        command
    }

    pub fn report(&self) -> Report {
        self.report_with(&[])
    }

    pub fn report_with(&self, options: &[&str]) -> Report {
        Report::parse(&self.ducat(&[&["report", "--format", "json"], options].concat()).succeeds().stdout)
    }
}

/// The compiled sources of `tests/projects/till`.
pub fn till() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/projects/till", "src").compile(&[]);
    sandbox
}
