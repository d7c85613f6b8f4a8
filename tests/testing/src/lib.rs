//! Compiles the small Java programs of the quick tests. It depends on no other crate of ducat, so any may use it.
//!
//! javac takes half a second to start, so its output is kept beside the test binaries, by a hash of its input.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_128;

/// The output of one call of javac.
pub struct Compiled {
    /// Holds the sources under `src` and the class files under `classes`. Tests share it, and must not change it.
    pub folder: PathBuf,
    /// The class files by binary name, such as `shop.Cart$Item`.
    pub classes: BTreeMap<String, Vec<u8>>,
}

impl Compiled {
    #[track_caller]
    pub fn class(&self, name: &str) -> &[u8] {
        self.classes.get(name).unwrap_or_else(|| panic!("{name} is not among {:?}", self.classes.keys()))
    }
}

/// Compiles files such as `("shop/Cart.java", "package shop; ...")` for Java 17, with all debug information.
pub fn compile(files: &[(&str, &str)]) -> Compiled {
    compile_with(&["-g", "--release", "17"], files)
}

/// Compiles files with these options of javac.
pub fn compile_with(options: &[&str], files: &[(&str, &str)]) -> Compiled {
    let javac = javac();
    let cache = env::current_exe().unwrap().with_file_name("javac-cache");
    let key = xxh3_128(format!("{javac:?} {options:?} {files:?}").as_bytes());
    let folder = cache.join(format!("{key:032x}"));
    if !folder.is_dir() {
        fs::create_dir_all(&cache).unwrap();
        let draft = tempfile::tempdir_in(&cache).unwrap();
        run_javac(&javac, options, files, draft.path());
        // This fails if another test has compiled the same files meanwhile, and then its output serves.
        let _ = fs::rename(draft.path(), &folder);
    }
    Compiled { classes: read_classes(&folder.join("classes")), folder }
}

/// The JDK that compiles: that of `JAVA_HOME`, or else the first on the `PATH`.
pub fn java_home() -> PathBuf {
    javac().ancestors().nth(2).expect("javac is in the bin folder of a JDK").into()
}

fn javac() -> PathBuf {
    let name = format!("javac{}", env::consts::EXE_SUFFIX);
    let in_home = env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin"));
    let path = env::var_os("PATH").unwrap_or_default();
    let mut folders = in_home.into_iter().chain(env::split_paths(&path));
    let found = folders.find_map(|folder| folder.join(&name).canonicalize().ok());
    found.expect("the tests need a JDK: put javac on PATH or set JAVA_HOME")
}

fn run_javac(javac: &Path, options: &[&str], files: &[(&str, &str)], folder: &Path) {
    let mut command = Command::new(javac);
    command.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-encoding", "UTF-8"]);
    command.args(options).arg("-d").arg(folder.join("classes"));
    for (name, text) in files {
        let path = folder.join("src").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        command.arg(path);
    }
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn read_classes(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut classes = BTreeMap::new();
    for entry in WalkDir::new(folder) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let place = path.strip_prefix(folder).unwrap().with_extension("");
            let parts: Vec<_> = place.iter().map(|part| part.to_string_lossy()).collect();
            classes.insert(parts.join("."), fs::read(&path).unwrap());
        }
    }
    classes
}
