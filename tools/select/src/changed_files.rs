//! Compares the project's files with those of a run, and finds the changes that no footprint accounts for.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ducat_classfile::innermost_name;
use ducat_collector::{Footprints, Input, ProjectFiles};
use ducat_project::entries_of;
use rayon::prelude::*;
use roaring::RoaringBitmap;

use crate::checkout::sources::{Sources, is_code};
use crate::checkout::{Checkout, Layout, contents, modified};

#[derive(Clone, Copy, PartialEq)]
enum Change {
    New,
    Edited,
    Deleted,
}

/// Sources whose classes tell what has changed are in neither list.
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

pub(crate) fn hash_files(
    layout: &Layout,
    started: SystemTime,
    is_written: impl Fn(&Path) -> bool,
) -> ProjectFiles {
    let paths = layout.files();
    let mut files =
        ProjectFiles::of(paths.par_iter().map(|(shown, path)| (shown.clone(), contents(path))).collect());
    for (shown, path) in paths {
        if is_written(&path) {
            files.written.insert(shown);
        } else if !is_code(&path) && modified(&path).is_some_and(|it| started < it && it <= files.listed) {
            files.edited_meanwhile.insert(shown);
        }
    }
    files
}

/// A file that changed while the command ran may have been edited after the build read it. It is taken for the build's
/// own work if it is as it was before, or if it changed during the earlier run too.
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
    /// `started` is when the run of `stored` did.
    pub fn find(
        stored: &ProjectFiles,
        started: SystemTime,
        footprints: &Footprints,
        checkout: &Checkout,
        sources: &Sources,
    ) -> Self {
        let mut changes = changes(stored, started, &checkout.layout);
        changes.retain(|shown, _| !stored.written.contains(shown) && !checkout.layout.is_unread(shown));
        let mut found = Self::default();
        if changes.is_empty() {
            return found;
        }
        let readers = Readers::of(footprints, checkout);
        let sources: BTreeMap<_, _> = sources.files.iter().map(|file| (file.path.as_path(), file)).collect();
        let test_classes: HashSet<_> = checkout.test_classes().collect();
        for (shown, change) in changes {
            let path = checkout.layout.project.resolve(&shown);
            let is_accounted_for = match sources.get(path.as_path()) {
                Some(source) if source.classes.is_empty() && change == Change::New => {
                    source.looks_like_test()
                }
                Some(source) if source.classes.is_empty() => {
                    source.main_class().is_some_and(|class| footprints.classes.contains_key(&class))
                }
                // A framework may find a new class by a scan, and it may hide that of a library.
                Some(source) if change == Change::New => {
                    source.classes.iter().any(|&it| test_classes.contains(checkout.class(it).name.as_str()))
                }
                Some(_) => true,
                None => change == Change::Deleted && was_test(&path, footprints),
            };
            if is_accounted_for {
                continue;
            }
            // A compiler reads a source too, whichever test does.
            let list = if !is_code(&path) && readers.know(&path, change) {
                &mut found.read
            } else {
                &mut found.unread
            };
            list.push(shown);
        }
        found
    }
}

fn changes(stored: &ProjectFiles, started: SystemTime, layout: &Layout) -> BTreeMap<String, Change> {
    let change_of = |(shown, path): (String, PathBuf)| {
        let is_edited = match stored.hashes.get(&shown) {
            None => return Some((shown, Change::New)),
            Some(&ProjectFiles::UNHASHED) => modified(&path) > Some(started),
            Some(&hash) => hash != contents(&path),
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

fn was_test(source: &Path, footprints: &Footprints) -> bool {
    let stem = source.file_stem().unwrap_or_default();
    is_code(source) && footprints.classes.keys().any(|class| stem == innermost_name(class))
}

/// The paths that tests have asked for, whether or not there was such a file.
#[derive(Default)]
struct Readers {
    read: HashSet<PathBuf>,
    probed: HashSet<PathBuf>,
    listed: HashSet<PathBuf>,
    /// The start of each path that belongs to a resource bundle.
    bundles: Vec<PathBuf>,
}

impl Readers {
    fn of(footprints: &Footprints, checkout: &Checkout) -> Self {
        let mut inputs = RoaringBitmap::new();
        for footprint in footprints.classes.values() {
            inputs |= &footprint.used | &footprint.inherited;
        }
        let mut readers = Self::default();
        let project = &checkout.layout.project;
        for input in footprints.inputs_of(&inputs).filter(|input| input.is_about_files()) {
            match checkout.unmask(input) {
                Input::File(path) | Input::Library(path) | Input::BuildFile(path) => {
                    readers.read.insert(project.resolve(&path));
                }
                Input::Presence(path) => {
                    readers.probed.insert(project.resolve(&path));
                }
                Input::Listing(path) => {
                    readers.listed.insert(project.resolve(&path));
                }
                Input::Resource(name) => readers.read.extend(checkout.places_of_resource(&name)),
                Input::Bundle(base) => {
                    readers.bundles.extend(checkout.places_of_resource(&base.replace('.', "/")))
                }
                _ => {}
            }
        }
        readers
    }

    fn reads(&self, file: &Path) -> bool {
        let is_in_bundle = |base: &PathBuf| {
            let file = file.to_string_lossy();
            let base = base.to_string_lossy();
            file.strip_prefix(&*base)
                .is_some_and(|rest| rest.starts_with(['_', '.']) && rest.ends_with(".properties"))
        };
        self.read.contains(file) || self.bundles.iter().any(is_in_bundle)
    }

    fn know(&self, file: &Path, change: Change) -> bool {
        if self.reads(file) {
            return true;
        }
        // A test that lists a folder and reads all files in it will read a new one.
        let is_read_whole = |folder: &Path| {
            let mut others = entries_of(folder);
            others.retain(|other| other != file && other.is_file());
            (self.listed.contains(folder) || self.read.contains(folder))
                && !others.is_empty()
                && others.iter().all(|other| self.reads(other))
        };
        change == Change::New && (self.probed.contains(file) || file.parent().is_some_and(is_read_whole))
    }
}
