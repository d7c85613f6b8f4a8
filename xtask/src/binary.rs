//! Builds the binary so that it runs on older systems than the one that builds it.

use std::env::consts::{ARCH, EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::tools::{conda_package, run};
use crate::{Platform, checkout};

/// The minor version of the oldest glibc that Rust supports, which is CentOS 7's.
const OLDEST_GLIBC: u32 = 17;

pub fn build(platform: &Platform, work: &Path) -> Result<PathBuf> {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["rustc", "--release", "--locked", "--package", "ducat", "--bin", "ducat"]);
    cargo.args(["--target", &platform.triple]);
    cargo.arg("--target-dir").arg(work).current_dir(checkout()).env("CARGO_PROFILE_RELEASE_STRIP", "true");
    // These reach the nested build of the agent too.
    let mut flags = vec![format!("--remap-path-prefix={}=", checkout().display())];
    if platform.has_glibc() {
        let root = old_glibc(work)?.display().to_string();
        let arguments =
            [format!("--sysroot={root}"), format!("-B{root}/usr/lib64"), format!("-L{root}/usr/lib64")];
        flags.extend(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
        cargo.env("CFLAGS", format!("--sysroot='{root}'")).env("CC_SHELL_ESCAPED_FLAGS", "1");
        // This machine's libgcc_s needs a newer glibc, but the binary runs with the user's.
        cargo.args(["--", "-Clink-arg=-Wl,--allow-shlib-undefined"]);
    } else if platform.has_musl() {
        // A static target cannot make a library for a JVM to load.
        flags.push("-Ctarget-feature=-crt-static".into());
    }
    run(cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")))?;
    let binary = work.join(&platform.triple).join("release").join(format!("ducat{EXE_SUFFIX}"));
    if platform.has_glibc() {
        let needed =
            newest_glibc_in(&std::fs::read(&binary)?).context("the binary names no version of glibc")?;
        ensure!(
            needed <= OLDEST_GLIBC,
            "the binary or its agent needs glibc 2.{needed}, not 2.{OLDEST_GLIBC}"
        );
    }
    Ok(binary)
}

fn old_glibc(work: &Path) -> Result<PathBuf> {
    let system = if ARCH == "x86_64" { "64" } else { ARCH };
    let package = format!("sysroot_linux-{system}=2.{OLDEST_GLIBC}");
    Ok(conda_package(&package, &[], work)?.join(format!("{ARCH}-conda-linux-gnu/sysroot")))
}

/// The minor version of the newest glibc that a binary needs. A search of the bytes also covers the embedded agent.
pub fn newest_glibc_in(binary: &[u8]) -> Option<u32> {
    let text = String::from_utf8_lossy(binary);
    let versions = text.split("\0GLIBC_2.").skip(1);
    versions.filter_map(|rest| rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()).max()
}
