//! Finds the names behind the masks in a path, where there now are such files.
//!
//! A test may ask for a file that does not exist, by a name that is private. The agent then stores a *mask*, which is
//! a hash of the name. Once a file of that name turns up, its name can be matched with the mask.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ducat_data::{Input, is_mask, mask};
use ducat_project::entries_of;

use super::files::file_name;

/// The names in one folder, by their masks.
type NamesByMask = HashMap<String, String>;

pub struct Unmasker {
    project_folder: PathBuf,
    resource_folders: Vec<PathBuf>,
    /// The folders that have been listed.
    listings: Mutex<HashMap<PathBuf, NamesByMask>>,
}

impl Unmasker {
    pub fn new(project_folder: PathBuf, resource_folders: Vec<PathBuf>) -> Self {
        Self { project_folder, resource_folders, listings: Mutex::default() }
    }

    /// The input with its true path, or as it is if there is no such file.
    pub fn input(&self, input: &Input) -> Input {
        let mut input = input.clone();
        match &mut input {
            Input::Resource(name) | Input::Bundle(name) => *name = self.resource(name),
            Input::File(path) | Input::Presence(path) | Input::Listing(path) => {
                if let Some(unmasked) = self.path(&self.project_folder, path) {
                    *path = unmasked;
                }
            }
            _ => {}
        }
        input
    }

    /// The true name of a resource, or the name as it is if there is no such resource.
    pub fn resource(&self, name: &str) -> String {
        if !name.split('/').any(is_mask) {
            return name.into();
        }
        let unmasked =
            self.resource_folders.iter().find_map(|folder| self.path(folder, name.trim_start_matches('/')));
        unmasked.unwrap_or_else(|| name.into())
    }

    /// `None` unless each mask stands for a name that is there.
    fn path(&self, start: &Path, path: &str) -> Option<String> {
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        let mut unmasked = String::new();
        for name in path.split('/') {
            if is_mask(name) {
                let names =
                    listings.entry(start.join(&unmasked)).or_insert_with_key(|folder| names_by_mask(folder));
                unmasked += names.get(name)?;
            } else {
                unmasked += name;
            }
            unmasked.push('/');
        }
        unmasked.pop();
        Some(unmasked)
    }
}

/// The base names of resource bundles are among them, as `texts` is of `texts_de.properties`.
fn names_by_mask(folder: &Path) -> NamesByMask {
    let mut names = HashMap::new();
    for name in entries_of(folder).iter().map(|entry| file_name(entry)) {
        if name.ends_with(".properties") {
            for (end, _) in name.match_indices(['_', '.']) {
                names.entry(mask(&name[..end])).or_insert_with(|| name[..end].into());
            }
        }
        names.insert(mask(&name), name);
    }
    names
}
