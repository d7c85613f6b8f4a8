//! Build tools, test runners and the other agents that share a JVM with ducat's.

mod depot;
mod gradle;
mod jacoco;
mod maven;
mod route;
mod runners;
mod sbt;
mod spring_boot;

use std::path::PathBuf;

use crate::support::repository;

/// The `bin` folder of a tool that `tests/install-toolchains` has installed.
fn toolchain(name: &str) -> PathBuf {
    let toolchains =
        std::env::var_os("DUCAT_TOOLCHAINS").map_or(repository("target/toolchains"), PathBuf::from);
    let bin = toolchains.join(name).join("bin");
    assert!(bin.is_dir(), "{} is missing: run tests/install-toolchains", bin.display());
    bin
}
