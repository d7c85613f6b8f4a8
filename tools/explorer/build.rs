//! Compiles the explorer and the stand-ins for JUnit, and packs them into the jars that this crate embeds.

#[path = "../../java-harness/compile.rs"]
mod compile;
#[path = "../../java-harness/jar.rs"]
mod jar;

use std::fs;
use std::path::PathBuf;

const JARS: [(&str, &[&str]); 2] = [
    ("explorer", &["explorer/ducat/explorer"]),
    ("stand-ins", &["stand-ins/org/junit/jupiter/api", "stand-ins/org/junit/jupiter/api/function"]),
];

fn main() -> zip::result::ZipResult<()> {
    for (name, folders) in JARS {
        let classes = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join(name);
        let _ = fs::remove_dir_all(&classes);
        compile::compile(folders, &classes);
        jar::pack(&classes)?;
    }
    Ok(())
}
