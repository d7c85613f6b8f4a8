//! The hash that each kind of input has now.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use ducat_collector::Input;
use ducat_project::entries_of;
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_64_with_seed};

use super::Checkout;
use super::sources::is_code;

pub const ABSENT: u64 = 0;

/// Stored for an input that changed while the tests ran. No input has this hash.
pub const UNKNOWN: u64 = u64::MAX;

const FOLDER: u64 = 1;

impl Checkout {
    pub(crate) fn places_of_resource(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        self.resource_folders.iter().map(move |folder| folder.join(name.trim_start_matches('/')))
    }

    pub(crate) fn hash_of(&self, input: &Input) -> u64 {
        let at = |path: &str| self.layout.project.resolve(path);
        let unmasked = input.is_about_files().then(|| self.unmask(input));
        match unmasked.as_ref().unwrap_or(input) {
            Input::Method { class, method } => {
                self.named(class).and_then(|it| it.methods.get(method)).map_or(ABSENT, |it| it.code)
            }
            Input::Declarations(class) => self.named(class).map_or(ABSENT, |it| it.declarations),
            Input::Constant { class, field } => {
                self.named(class).and_then(|it| it.constants.get(field).copied()).unwrap_or(ABSENT)
            }
            Input::Class(class) => self.named(class).map_or(ABSENT, |it| it.hash()),
            Input::Resource(name) => sum(self.places_of_resource(name).map(|path| {
                if path.is_dir() { names_in(&path, |it| !is_class_file(it)) } else { contents(&path) }
            })),
            Input::Bundle(base) => {
                let base = base.replace('.', "/");
                let (package, stem) = base.rsplit_once('/').unwrap_or(("", &base));
                let files = self.places_of_resource(package).flat_map(|folder| entries_of(&folder));
                sum(files
                    .filter(|it| name_of(it).starts_with(stem))
                    .map(|it| named_contents(&name_of(&it), &it)))
            }
            Input::File(path) | Input::Library(path) | Input::BuildFile(path) => contents(&at(path)),
            Input::Presence(path) => {
                at(path).metadata().map_or(ABSENT, |it| FOLDER + u64::from(it.is_file()))
            }
            Input::Listing(path) => names_in(&at(path), |it| it != self.layout.data),
            Input::Jdk(home) => {
                let home = home.as_ref().map(PathBuf::from).or_else(default_jdk).unwrap_or_default();
                // The home of Java 8 is a folder in its JDK.
                sum([home.join("release"), home.with_file_name("release")].iter().map(|it| contents(it)))
            }
            Input::Unread(_) => ABSENT,
            Input::AllClasses => sum(self.classes.iter().map(|class| class.hash())),
            Input::AllResources => {
                let mut files = self.layout.files();
                files.retain(|shown, path| !is_code(path) && !self.layout.is_unread(shown));
                sum(files.iter().map(|(shown, path)| named_contents(shown, path)))
            }
        }
    }
}

pub(super) fn is_class_file(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "class")
}

/// The order does not count, and neither does what is absent.
fn sum(hashes: impl Iterator<Item = u64>) -> u64 {
    hashes.fold(ABSENT, u64::wrapping_add)
}

pub(super) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn names_in(folder: &Path, counts: impl Fn(&Path) -> bool) -> u64 {
    let names =
        entries_of(folder).into_iter().filter(|it| counts(it)).map(|it| xxh3_64(name_of(&it).as_bytes()));
    sum(names.chain([u64::from(folder.is_dir())]))
}

fn named_contents(name: &str, file: &Path) -> u64 {
    xxh3_64_with_seed(name.as_bytes(), contents(file))
}

/// Only a regular file is opened, since a pipe or a device may never end.
pub fn contents(path: &Path) -> u64 {
    let read = || {
        let mut file = File::open(path).ok()?;
        let mut hash = Xxh3::new();
        let mut buffer = vec![0; 1 << 16];
        loop {
            match file.read(&mut buffer).ok()? {
                0 => return Some(hash.digest()),
                length => hash.update(&buffer[..length]),
            }
        }
    };
    path.is_file().then(read).flatten().unwrap_or(ABSENT)
}

fn default_jdk() -> Option<PathBuf> {
    std::env::var_os("JAVA_HOME").map(PathBuf::from).filter(|home| home.is_dir()).or_else(|| {
        let folders = std::env::var_os("PATH")?;
        let java = format!("java{}", std::env::consts::EXE_SUFFIX);
        let java = std::env::split_paths(&folders).find_map(|it| dunce::canonicalize(it.join(&java)).ok())?;
        java.ancestors().nth(2).map(PathBuf::from)
    })
}
