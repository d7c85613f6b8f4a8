//! The Maven repository with the binary and the two plugins. Each is built in a copy of its sources.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::tools::{conda_package, copy_sources, program, run};
use crate::{Platform, VERSION, checkout};

const GRADLE: &str = "gradle=9.3.1";

fn sources_in(work: &Path, name: &str) -> Result<PathBuf> {
    let copy = work.join(name);
    copy_sources(&checkout().join("plugins"), &copy)?;
    Ok(copy)
}

fn with_path(start: &str, path: &Path) -> OsString {
    [start.as_ref(), path.as_os_str()].join("".as_ref())
}

pub fn add_binary_and_maven_plugin(
    binary: &Path,
    platform: &Platform,
    work: &Path,
    repository: &Path,
) -> Result<()> {
    let mut maven = program("mvn")?;
    maven
        .args(["--batch-mode", "--quiet", "deploy", "-Dmaven.install.skip"])
        .current_dir(sources_in(work, "maven-plugin")?);
    maven.arg(with_path("-Ddist.binary=", binary)).arg(format!("-Ddist.platform={}", platform.classifier()));
    run(maven.arg(with_path("-DaltDeploymentRepository=dist::file:", repository)))?;
    ensure!(
        repository.join("dev/ducat/ducat-maven-plugin").join(VERSION).is_dir(),
        "the POMs in plugins must have the version of Cargo.toml, {VERSION}"
    );
    Ok(())
}

/// The Gradle on the PATH, or else conda-forge's.
pub fn gradle(work: &Path) -> Result<Command> {
    program("gradle")
        .or_else(|_| Ok(Command::new(conda_package(GRADLE, &["--no-deps"], work)?.join("bin/gradle"))))
}

pub fn add_gradle_plugin(gradle: &mut Command, work: &Path, repository: &Path) -> Result<()> {
    gradle.args(["--quiet", "validatePlugins", "publish", &format!("-Pversion={VERSION}")]);
    run(gradle
        .arg(with_path("-Prepository=", repository))
        .current_dir(sources_in(work, "gradle-plugin")?.join("gradle")))
}
