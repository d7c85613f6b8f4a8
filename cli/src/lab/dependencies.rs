//! Asks Maven or Gradle for the libraries of a module's tests, where no run has recorded them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use crate::{agent_library, platform, terminal};

const INIT_SCRIPT: &str = include_str!("class_path.gradle");
const GRADLE_FILES: [&str; 4] =
    ["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];

/// None if there is no such build, or if it fails. The class may need no library.
pub fn of(folder: &Path, module: &Path) -> Vec<PathBuf> {
    ask(folder, module).unwrap_or_else(|error| {
        terminal::warn(&format!(
            "{error:#}. Name the libraries with --class-path, or measure once with `ducat run`."
        ));
        Vec::new()
    })
}

fn ask(folder: &Path, module: &Path) -> Result<Vec<PathBuf>> {
    let scratch = tempfile::tempdir().context("cannot make a scratch folder")?;
    let answer = scratch.path().join("class-path");
    let (tool, mut command) = if folder.join("pom.xml").is_file() {
        ("Maven", maven(folder, module, &answer))
    } else if GRADLE_FILES.iter().any(|file| folder.join(file).is_file()) {
        ("Gradle", gradle(folder, module, &answer)?)
    } else {
        return Ok(Vec::new());
    };
    terminal::say(&format!("asking {tool} for the class path, since no run has recorded it."));
    let output = command
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot start {tool}"))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(if tool == "Maven" { &output.stdout } else { &output.stderr });
        let cause = Vec::from_iter(said.lines().filter(|line| !line.trim().is_empty()).take(3)).join(" ");
        bail!("{tool} did not tell the class path: {}", cause.trim_end_matches('.'));
    }
    let paths =
        std::fs::read_to_string(answer).with_context(|| format!("{tool} did not tell the class path"))?;
    Ok(std::env::split_paths(paths.trim()).filter(|path| path.is_absolute()).collect())
}

fn wrapper_or(folder: &Path, wrappers: [&str; 2], tool: &str) -> Command {
    let wrapper = folder.join(wrappers[usize::from(cfg!(windows))]);
    platform::command(if wrapper.is_file() { wrapper.as_os_str() } else { tool.as_ref() })
}

fn property(name: &str, path: &Path) -> OsString {
    [format!("-D{name}=").as_ref(), path.as_os_str()].join("".as_ref())
}

fn maven(folder: &Path, module: &Path, answer: &Path) -> Command {
    let mut maven = wrapper_or(folder, ["mvnw", "mvnw.cmd"], "mvn");
    match module.strip_prefix(folder).ok().filter(|_| module != folder) {
        // Maven finds a module's neighbours only after it has compiled them. The module comes last, so its answer stays.
        Some(path) => maven.args(["--also-make", "compile", "--projects"]).arg(path),
        None => maven.arg("--non-recursive"),
    };
    maven
        .args(["--batch-mode", "--quiet", "dependency:build-classpath"])
        .arg(property("mdep.outputFile", answer));
    maven
}

fn gradle(folder: &Path, module: &Path, answer: &Path) -> Result<Command> {
    let mut gradle = wrapper_or(folder, ["gradlew", "gradlew.bat"], "gradle");
    gradle.args(["--quiet", "-Dorg.gradle.configuration-cache=false", "--init-script"]);
    gradle.arg(agent_library::unpack("ducat-class-path", ".gradle", INIT_SCRIPT.as_bytes())?);
    gradle.arg("ducatClassPath").env("DUCAT_MODULE", module).env("DUCAT_ANSWER", answer);
    Ok(gradle)
}
