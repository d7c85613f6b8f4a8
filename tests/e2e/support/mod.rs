//! What the tests share.

pub mod expectations;
pub mod jacoco;
mod javac;
mod jdk;
pub mod logging;
pub mod maven;
mod outcome;
mod report;
mod sandbox;
mod site;
pub mod traced_flows;
pub mod tracer;

pub use javac::Javac;
pub use jdk::{Jdk, OF_TOOL, SHORT_LIVED, toolchain};
pub use outcome::{Outcome, Run};
pub use report::{Class, Method, Pair, Report};
pub use sandbox::{Sandbox, files_under, till};
pub use site::text_with_data;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

/// A path in this repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// A folder under `target` that `make` fills once for each `recipe`, however many tests ask at once.
pub fn cached(recipe: &str, make: impl FnOnce(&Path)) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{:016x}", xxh3_64(recipe.as_bytes())));
    fs::create_dir_all(folder.parent().unwrap()).unwrap();
    let lock = File::create(folder.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    if !folder.with_extension("done").exists() {
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder).unwrap();
        make(&folder);
        fs::write(folder.with_extension("done"), recipe).unwrap();
    }
    folder
}

/// The classes of a folder of Java sources in this repository, compiled for Java 8.
pub fn compiled_tool(folder: &str, class_path: &[PathBuf]) -> PathBuf {
    let sources = files_under(&repository(folder), "java");
    let text: String = sources.iter().map(|source| fs::read_to_string(source).unwrap()).collect();
    cached(&text, |classes| {
        let mut javac = Jdk::default().javac();
        javac.args(["--release", "8", "-Xlint:all,-options", "-Werror", "-cp"]).arg(path_list(class_path));
        javac.arg("-d").arg(classes).args(&sources).run().succeeds();
    })
}

pub fn path_list(paths: &[PathBuf]) -> String {
    std::env::join_paths(paths).unwrap().into_string().unwrap()
}

pub fn number_from_environment(variable: &str, default: usize) -> usize {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap())
}

/// The classes of the default JDK's `java.base`, in a folder.
pub fn java_base() -> PathBuf {
    let [home, version] = ["java.home", "java.version"].map(|name| Jdk::default().property(name));
    let home = Path::new(&home);
    let folder = cached(&format!("{} {version}", home.display()), |folder| {
        let mut jimage = std::process::Command::new(home.join("bin/jimage"));
        jimage.args(["extract", "--include", "regex:/java.base/.*", "--dir"]).arg(folder);
        jimage.arg(home.join("lib/modules")).run().succeeds();
    });
    folder.join("java.base")
}

/// A jar with exactly these entries, uncompressed.
pub fn jar_of(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut jar = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in entries {
        jar.start_file(name, stored).unwrap();
        std::io::Write::write_all(&mut jar, bytes).unwrap();
    }
    jar.finish().unwrap().into_inner()
}
