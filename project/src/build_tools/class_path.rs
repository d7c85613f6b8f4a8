//! Asks Maven or Gradle for the libraries of a module's tests, where no run has recorded them.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{EmbeddedFile, Unpack, command_for};

const INIT_SCRIPT: EmbeddedFile = EmbeddedFile {
    stem: "ducat-class-path",
    ending: ".gradle",
    contents: include_bytes!("class_path.gradle"),
};

const GRADLE_FILES: [&str; 4] =
    ["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];

/// How many lines of a failed build's output are quoted.
const QUOTED_LINES: usize = 3;

#[derive(Debug, thiserror::Error)]
pub enum ClassPathError {
    #[error("cannot make a scratch folder: {0}")]
    NoScratchFolder(io::Error),
    #[error("{0}")]
    CannotUnpack(io::Error),
    #[error("cannot start {tool}: {cause}")]
    CannotStart { tool: &'static str, cause: io::Error },
    #[error("{tool} did not tell the class path: {cause}")]
    NoAnswer { tool: &'static str, cause: String },
}

#[derive(Clone, Copy)]
enum Build {
    Maven,
    Gradle,
}

/// The question to the build in one folder about one of its modules.
pub struct ClassPathQuery<'q> {
    build: Build,
    folder: &'q Path,
    module: &'q Path,
}

impl<'q> ClassPathQuery<'q> {
    /// `None` if `folder` has no Maven or Gradle build.
    pub fn new(folder: &'q Path, module: &'q Path) -> Option<Self> {
        let build = if folder.join("pom.xml").is_file() {
            Build::Maven
        } else if GRADLE_FILES.iter().any(|file| folder.join(file).is_file()) {
            Build::Gradle
        } else {
            return None;
        };
        Some(Self { build, folder, module })
    }

    pub fn tool_name(&self) -> &'static str {
        match self.build {
            Build::Maven => "Maven",
            Build::Gradle => "Gradle",
        }
    }

    /// Runs the build tool, which takes seconds.
    pub fn ask(&self, unpack: Unpack) -> Result<Vec<PathBuf>, ClassPathError> {
        let tool = self.tool_name();
        let scratch = tempfile::tempdir().map_err(ClassPathError::NoScratchFolder)?;
        let answer = scratch.path().join("class-path");
        let mut command = match self.build {
            Build::Maven => self.maven(&answer),
            Build::Gradle => {
                self.gradle(&answer, &unpack(&INIT_SCRIPT).map_err(ClassPathError::CannotUnpack)?)
            }
        };
        command.current_dir(self.folder).stdin(Stdio::null());
        let output = command.output().map_err(|cause| ClassPathError::CannotStart { tool, cause })?;
        if !output.status.success() {
            let complaint = match self.build {
                Build::Maven => &output.stdout,
                Build::Gradle => &output.stderr,
            };
            return Err(ClassPathError::NoAnswer { tool, cause: first_lines(complaint) });
        }
        let paths = std::fs::read_to_string(answer)
            .map_err(|error| ClassPathError::NoAnswer { tool, cause: error.to_string() })?;
        Ok(std::env::split_paths(paths.trim()).filter(|path| path.is_absolute()).collect())
    }

    fn wrapper_or(&self, wrapper: &str, tool: &str) -> Command {
        let wrapper = self.folder.join(wrapper);
        command_for(if wrapper.is_file() { wrapper.as_os_str() } else { tool.as_ref() })
    }

    fn maven(&self, answer: &Path) -> Command {
        let mut maven = self.wrapper_or(if cfg!(windows) { "mvnw.cmd" } else { "mvnw" }, "mvn");
        match self.module.strip_prefix(self.folder) {
            // Maven finds a module's neighbours only after it has compiled them. The module comes last, so its answer stays.
            Ok(path) if self.module != self.folder => {
                maven.args(["--also-make", "compile", "--projects"]).arg(path)
            }
            _ => maven.arg("--non-recursive"),
        };
        let mut output_file = OsString::from("-Dmdep.outputFile=");
        output_file.push(answer);
        maven.args(["--batch-mode", "--quiet", "dependency:build-classpath"]).arg(output_file);
        maven
    }

    fn gradle(&self, answer: &Path, init_script: &Path) -> Command {
        let mut gradle = self.wrapper_or(if cfg!(windows) { "gradlew.bat" } else { "gradlew" }, "gradle");
        gradle.args(["--quiet", "-Dorg.gradle.configuration-cache=false", "--init-script"]).arg(init_script);
        gradle.arg("ducatClassPath").env("DUCAT_MODULE", self.module).env("DUCAT_ANSWER", answer);
        gradle
    }
}

fn first_lines(output: &[u8]) -> String {
    let text = String::from_utf8_lossy(output);
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).take(QUOTED_LINES).collect();
    lines.join(" ").trim_end_matches('.').into()
}
