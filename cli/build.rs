//! Builds what the binary embeds: the agent, and the jar that asks Maven and Gradle for their model. Stable cargo
//! cannot depend on a `cdylib`, hence a nested build.

#[path = "../java-harness/compile.rs"]
mod compile;
#[path = "../java-harness/jar.rs"]
mod jar;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// All that the agent is built from, with the folder of every crate that it depends on.
const AGENT_SOURCES: [&str; 11] = [
    "agent",
    "analysis",
    "collector",
    "data",
    "instrumenter",
    "java-harness/src",
    "java-harness/stubs",
    "project",
    "text",
    "Cargo.lock",
    "Cargo.toml",
];

fn main() -> zip::result::ZipResult<()> {
    println!("cargo::rerun-if-env-changed=DUCAT_AGENT_LIBRARY");
    let library = env::var_os("DUCAT_AGENT_LIBRARY").map_or_else(build_agent, PathBuf::from);
    println!("cargo::rustc-env=DUCAT_AGENT_LIBRARY={}", library.display());
    build_model_jar()
}

fn build_model_jar() -> zip::result::ZipResult<()> {
    let classes = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("model");
    let _ = fs::remove_dir_all(&classes);
    compile::compile(&["../plugins/model/dev/ducat/model", "maven-spy"], &classes);
    // Maven finds the components of an extension by this index.
    let index = classes.join("META-INF/sisu");
    fs::create_dir_all(&index)?;
    fs::write(index.join("javax.inject.Named"), "dev.ducat.model.MavenSpy\n")?;
    jar::pack(&classes)
}

fn build_agent() -> PathBuf {
    for source in AGENT_SOURCES {
        println!("cargo::rerun-if-changed=../{source}");
    }
    let variable = |name| env::var(name).expect("cargo sets this variable");
    let target = variable("TARGET");
    let out = variable("OUT_DIR");
    // OUT_DIR is PROFILE/build/PACKAGE/out. One folder beside `build` serves check, clippy and test alike.
    let folder =
        Path::new(&out).ancestors().nth(3).expect("OUT_DIR is deep in the target folder").join("agent");
    let profile = if variable("PROFILE") == "release" { "agent" } else { "agent-dev" };
    let built = Command::new(variable("CARGO"))
        .args(["build", "--locked", "--package", "ducat-agent", "--profile", profile, "--target", &target])
        .arg("--target-dir")
        .arg(&folder)
        // Under clippy this would lint the agent a second time, and build it again for the next command.
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status();
    assert!(built.is_ok_and(|status| status.success()), "could not build the agent");
    let name = match variable("CARGO_CFG_TARGET_OS").as_str() {
        "windows" => "ducat_agent.dll",
        "macos" => "libducat_agent.dylib",
        _ => "libducat_agent.so",
    };
    folder.join(target).join(profile).join(name)
}
