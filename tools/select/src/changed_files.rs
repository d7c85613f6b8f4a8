//! Compares the project's files with those of a run, and finds the changes that no footprint accounts for.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ducat_classfile::{ClassNameBuf, innermost_name};
use ducat_data::{Footprints, Input, ProjectFiles};
use ducat_project::entries_of;
use rayon::prelude::*;
use roaring::RoaringBitmap;

use crate::checkout::sources::{ProjectSource, Sources};
use crate::checkout::{Checkout, Layout, hash_of_file, is_source_code, modified};

#[derive(Clone, Copy, PartialEq)]
enum Change {
    New,
    Edited,
    Deleted,
}

/// Paths from the project's folder. Sources whose classes tell what has changed are in neither list.
#[derive(Default)]
pub struct ChangedFiles {
    /// No test is known to read these, so any may depend on them.
    pub unread: Vec<String>,
    /// Tests read these, and the build may too.
    pub read: Vec<String>,
}

/// The files without their contents, for a run that does not tell tests apart.
pub fn list_files(layout: &Layout) -> ProjectFiles {
    let hashes = layout.files().into_keys().map(|path| (path, ProjectFiles::UNHASHED)).collect();
    ProjectFiles::of(hashes)
}

/// The files with their hashes, after a run that began at `started`.
pub(crate) fn hash_files(
    layout: &Layout,
    started: SystemTime,
    is_written_by_tests: impl Fn(&Path) -> bool,
) -> ProjectFiles {
    let paths = layout.files();
    let hashes = paths.par_iter().map(|(shown, path)| (shown.clone(), hash_of_file(path)));
    let mut files = ProjectFiles::of(hashes.collect());
    for (shown, path) in paths {
        if is_written_by_tests(&path) {
            files.written.insert(shown);
        } else if !is_source_code(&path)
            && modified(&path).is_some_and(|time| started < time && time <= files.listed)
        {
            files.edited_meanwhile.insert(shown);
        }
    }
    files
}

/// A file that changed while the command ran may have been edited after the build read it. It is taken for the build's
/// own work if it is as it was before, or if it changed during the earlier run too. Otherwise its hash becomes unknown.
pub fn settle_files(files: &mut ProjectFiles, earlier: Option<&ProjectFiles>) {
    for path in &files.edited_meanwhile {
        let is_settled = earlier.is_some_and(|earlier| {
            earlier.edited_meanwhile.contains(path) || earlier.hashes.get(path) == files.hashes.get(path)
        });
        if !is_settled {
            files.hashes.insert(path.clone(), ProjectFiles::UNKNOWN);
        }
    }
}

impl ChangedFiles {
    /// `stored` and `footprints` are those of the run that began at `started`.
    pub fn find(
        stored: &ProjectFiles,
        started: SystemTime,
        footprints: &Footprints,
        checkout: &Checkout,
        sources: &Sources,
    ) -> Self {
        let mut changes = changes_since(stored, started, &checkout.layout);
        changes.retain(|shown, _| !stored.written.contains(shown) && !checkout.layout.is_unread(shown));
        let mut found = Self::default();
        if changes.is_empty() {
            return found;
        }
        let asked_for = AskedFor::of(footprints, checkout);
        let sources: BTreeMap<_, _> = sources.files.iter().map(|file| (file.path.as_path(), file)).collect();
        let test_classes: HashSet<_> = checkout.test_classes().collect();
        let declares_test = |source: &ProjectSource| {
            source.classes.iter().any(|&class| test_classes.contains(checkout.class(class).name.as_str()))
        };
        for (shown, change) in changes {
            let path = checkout.layout.project.resolve(&shown);
            let is_told_by_classes = match sources.get(path.as_path()) {
                Some(source) if source.classes.is_empty() && change == Change::New => {
                    source.looks_like_test()
                }
                Some(source) if source.classes.is_empty() => {
                    source.main_class().is_some_and(|class| footprints.classes.contains_key(&class))
                }
                // A framework may find a new class by a scan, and it may hide that of a library.
                Some(source) if change == Change::New => declares_test(source),
                Some(_) => true,
                None => change == Change::Deleted && was_source_of_test(&path, footprints),
            };
            if is_told_by_classes {
                continue;
            }
            // A compiler reads a source too, whichever test does.
            if !is_source_code(&path) && asked_for.accounts_for(&path, change) {
                found.read.push(shown);
            } else {
                found.unread.push(shown);
            }
        }
        found
    }
}

fn changes_since(stored: &ProjectFiles, started: SystemTime, layout: &Layout) -> BTreeMap<String, Change> {
    let change_of = |(shown, path): (String, PathBuf)| {
        let is_edited = match stored.hashes.get(&shown) {
            None => return Some((shown, Change::New)),
            Some(&ProjectFiles::UNHASHED) => modified(&path) > Some(started),
            Some(&hash) => hash != hash_of_file(&path),
        };
        is_edited.then_some((shown, Change::Edited))
    };
    let mut changes: BTreeMap<_, _> = layout.files().into_par_iter().filter_map(change_of).collect();
    for shown in stored.hashes.keys() {
        let path = layout.project.resolve(shown);
        if !path.is_file() && !layout.own_files.contains(&path) {
            changes.insert(shown.clone(), Change::Deleted);
        }
    }
    changes
}

fn was_source_of_test(path: &Path, footprints: &Footprints) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    is_source_code(path) && footprints.classes.keys().any(|class| stem == innermost_name(class))
}

/// The paths that tests have asked for, whether or not there was such a file.
#[derive(Default)]
struct AskedFor {
    read: HashSet<PathBuf>,
    probed: HashSet<PathBuf>,
    listed: HashSet<PathBuf>,
    /// The start of each path that belongs to a resource bundle.
    bundles: Vec<PathBuf>,
}

impl AskedFor {
    fn of(footprints: &Footprints, checkout: &Checkout) -> Self {
        let mut inputs = RoaringBitmap::new();
        for footprint in footprints.classes.values() {
            inputs |= &footprint.used | &footprint.inherited;
        }
        let mut paths = Self::default();
        let project = &checkout.layout.project;
        for input in footprints.inputs_of(&inputs).filter(|input| input.is_about_files()) {
            match checkout.unmasker.input(input) {
                Input::File(path) | Input::Library(path) | Input::BuildFile(path) => {
                    paths.read.insert(project.resolve(&path));
                }
                Input::Presence(path) => {
                    paths.probed.insert(project.resolve(&path));
                }
                Input::Listing(path) => {
                    paths.listed.insert(project.resolve(&path));
                }
                Input::Resource(name) => paths.read.extend(checkout.places_of_resource(&name)),
                Input::Bundle(base_name) => {
                    paths
                        .bundles
                        .extend(checkout.places_of_resource(&ClassNameBuf::parse(&base_name).internal()));
                }
                _ => {}
            }
        }
        paths
    }

    fn is_read(&self, file: &Path) -> bool {
        let is_in_bundle = |start: &PathBuf| {
            let file = file.to_string_lossy();
            let rest = file.strip_prefix(&*start.to_string_lossy());
            rest.is_some_and(|rest| rest.starts_with(['_', '.']) && rest.ends_with(".properties"))
        };
        self.read.contains(file) || self.bundles.iter().any(is_in_bundle)
    }

    /// Whether some footprint has an input that this change changes.
    fn accounts_for(&self, file: &Path, change: Change) -> bool {
        self.is_read(file)
            || change == Change::New && (self.probed.contains(file) || self.is_in_read_folder(file))
    }

    /// A test that lists a folder and reads all files in it will read a new one.
    fn is_in_read_folder(&self, new_file: &Path) -> bool {
        let Some(folder) = new_file.parent() else { return false };
        let mut others = entries_of(folder);
        others.retain(|other| other != new_file && other.is_file());
        (self.listed.contains(folder) || self.read.contains(folder))
            && !others.is_empty()
            && others.iter().all(|other| self.is_read(other))
    }
}
