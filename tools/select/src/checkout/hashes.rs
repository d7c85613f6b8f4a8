//! The hash that each kind of input has now. These hashes are stored, so the way to work them out must not change.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ducat_classfile::{ClassNameBuf, package_of, without_package};
use ducat_data::Input;
use ducat_project::entries_of;
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_64_with_seed};

use super::class::Class;
use super::classes::Checkout;
use super::files::{file_name, has_extension, is_source_code};

/// The hash of what does not exist.
pub const ABSENT: u64 = 0;

/// Stored for an input that changed while the tests ran. No input has this hash.
pub const UNKNOWN: u64 = u64::MAX;

// The hashes of a `Presence`.
const IS_FOLDER: u64 = 1;
const IS_FILE: u64 = 2;

impl Checkout {
    pub(crate) fn hash_of(&self, input: &Input) -> u64 {
        if input.is_about_files() {
            self.hash_of_unmasked(&self.unmasker.input(input))
        } else {
            self.hash_of_unmasked(input)
        }
    }

    fn hash_of_unmasked(&self, input: &Input) -> u64 {
        let at = |path: &str| self.layout.project.resolve(path);
        match input {
            Input::Method { class, method } => {
                let method = self.named(class).and_then(|class| class.methods.get(method));
                method.map_or(ABSENT, |method| method.code)
            }
            Input::Declarations(class) => self.named(class).map_or(ABSENT, |class| class.declarations),
            Input::Constant { class, field } => {
                self.named(class).and_then(|class| class.constants.get(field).copied()).unwrap_or(ABSENT)
            }
            Input::Class(class) => self.named(class).map_or(ABSENT, Class::hash),
            Input::Resource(name) => sum(self.places_of_resource(name).map(|path| hash_of_resource(&path))),
            Input::Bundle(base_name) => self.hash_of_bundle(base_name),
            Input::File(path) | Input::Library(path) | Input::BuildFile(path) => hash_of_file(&at(path)),
            Input::Presence(path) => match at(path).metadata() {
                Ok(found) if found.is_file() => IS_FILE,
                Ok(_) => IS_FOLDER,
                Err(_) => ABSENT,
            },
            Input::Listing(path) => hash_of_names(&at(path), |entry| entry != self.layout.data),
            Input::Jdk(home) => hash_of_jdk(home.as_deref()),
            Input::Unread(_) | Input::Reused => ABSENT,
            Input::AllClasses => sum(self.classes.iter().map(Class::hash)),
            Input::AllResources => {
                let mut files = self.layout.files();
                files.retain(|shown, path| !is_source_code(path) && !self.layout.is_unread(shown));
                sum(files.iter().map(|(shown, path)| hash_with_name(shown, path)))
            }
        }
    }

    /// A bundle's base name has the form of a class's name. Its files are those whose names start with that.
    fn hash_of_bundle(&self, base_name: &str) -> u64 {
        let base_name = ClassNameBuf::parse(base_name).dotted();
        let package = ClassNameBuf::parse(package_of(&base_name));
        let package = package.internal();
        let files = self.places_of_resource(&package).flat_map(|folder| entries_of(&folder));
        let of_bundle = files.filter(|file| file_name(file).starts_with(without_package(&base_name)));
        sum(of_bundle.map(|file| hash_with_name(&file_name(&file), &file)))
    }
}

/// The order does not count, and neither does what is absent.
fn sum(hashes: impl IntoIterator<Item = u64>) -> u64 {
    hashes.into_iter().fold(ABSENT, u64::wrapping_add)
}

fn hash_of_resource(path: &Path) -> u64 {
    if path.is_dir() {
        hash_of_names(path, |entry| !has_extension(entry, "class"))
    } else {
        hash_of_file(path)
    }
}

/// An empty folder has another hash than an absent one.
fn hash_of_names(folder: &Path, counts: impl Fn(&Path) -> bool) -> u64 {
    let entries = entries_of(folder).into_iter().filter(|entry| counts(entry));
    sum(entries.map(|entry| xxh3_64(file_name(&entry).as_bytes())).chain([u64::from(folder.is_dir())]))
}

fn hash_with_name(name: &str, file: &Path) -> u64 {
    xxh3_64_with_seed(name.as_bytes(), hash_of_file(file))
}

/// Only a regular file is opened, since a pipe or a device may never end.
pub fn hash_of_file(path: &Path) -> u64 {
    if path.is_file() { hash_of_contents(path).unwrap_or(ABSENT) } else { ABSENT }
}

fn hash_of_contents(path: &Path) -> io::Result<u64> {
    let mut file = File::open(path)?;
    let mut hash = Xxh3::new();
    let mut buffer = vec![0; 1 << 16];
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hash.digest()),
            length => hash.update(&buffer[..length]),
        }
    }
}

fn hash_of_jdk(home: Option<&str>) -> u64 {
    let home = home.map(PathBuf::from).or_else(default_jdk).unwrap_or_default();
    // The home of Java 8 is a folder in its JDK.
    sum([hash_of_file(&home.join("release")), hash_of_file(&home.with_file_name("release"))])
}

/// The JDK that `JAVA_HOME` names, or else that of the first `java` on the `PATH`.
fn default_jdk() -> Option<PathBuf> {
    if let Some(home) = std::env::var_os("JAVA_HOME").map(PathBuf::from)
        && home.is_dir()
    {
        return Some(home);
    }
    let java = format!("java{}", std::env::consts::EXE_SUFFIX);
    let folders = std::env::var_os("PATH")?;
    let java =
        std::env::split_paths(&folders).find_map(|folder| dunce::canonicalize(folder.join(&java)).ok())?;
    java.ancestors().nth(2).map(PathBuf::from)
}
