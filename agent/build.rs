//! Compiles the Java runtime that the agent embeds.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

fn main() {
    let harness = Path::new("../java-harness");
    println!("cargo::rerun-if-changed={}", harness.display());
    let javac = env::var_os("JAVA_HOME")
        .map(|home| PathBuf::from(home).join("bin").join(format!("javac{}", env::consts::EXE_SUFFIX)))
        .filter(|javac| javac.is_file())
        .unwrap_or_else(|| "javac".into());
    // javac 8 does not know `--release`.
    let knows_release = Command::new(&javac).args(["--release", "8", "-version"]).output();
    let knows_release =
        knows_release.expect("building ducat needs a JDK: put javac on PATH or set JAVA_HOME");
    let sources = harness.join("src/java/lang").read_dir().expect("java-harness is beside this crate");
    let compiled = Command::new(&javac)
        .args(if knows_release.status.success() { &["--release", "8"][..] } else { &[] })
        .args(["-g:none", "-Xlint:-options", "-implicit:none", "-sourcepath"])
        .arg(harness.join("stubs"))
        .arg("-d")
        .arg(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"))
        .args(sources.flatten().map(|source| source.path()))
        .status();
    assert!(compiled.is_ok_and(|status| status.success()), "javac could not compile java-harness");
}
