//! What the build scripts that embed Java share.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Compiles the sources in some folders of java-harness for Java 8.
pub fn compile(folders: &[&str], output: &Path) {
    // Read as the script runs, since a copied `target` folder keeps the script of another checkout.
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets CARGO_MANIFEST_DIR"));
    let mut candidates = package.ancestors().map(|folder| folder.join("java-harness"));
    let harness = candidates.find(|folder| folder.is_dir()).expect("java-harness is in the checkout");
    for folder in folders.iter().chain(&["src", "stubs"]) {
        println!("cargo::rerun-if-changed={}", harness.join(folder).display());
    }
    let javac = env::var_os("JAVA_HOME")
        .map(|home| PathBuf::from(home).join("bin").join(format!("javac{}", env::consts::EXE_SUFFIX)))
        .filter(|javac| javac.is_file())
        .unwrap_or_else(|| "javac".into());
    // javac 8 does not know `--release`.
    let knows_release = Command::new(&javac).args(["--release", "8", "-version"]).output();
    let knows_release =
        knows_release.expect("building ducat needs a JDK: put javac on PATH or set JAVA_HOME");
    let entries =
        folders.iter().flat_map(|folder| harness.join(folder).read_dir().expect("the folder has sources"));
    let sources = entries.flatten().map(|entry| entry.path()).filter(|path| path.is_file());
    std::fs::create_dir_all(output).expect("the output folder can be made");
    let compiled = Command::new(&javac)
        .args(if knows_release.status.success() { &["--release", "8"][..] } else { &[] })
        .args(["-g:none", "-Xlint:-options", "-implicit:none", "-sourcepath"])
        .arg(env::join_paths([harness.join("stubs"), harness.join("src")]).expect("the paths are plain"))
        .arg("-d")
        .arg(output)
        .args(sources)
        .status();
    assert!(compiled.is_ok_and(|status| status.success()), "javac could not compile java-harness");
}
