//! Finds the names behind the masks in a path, where there now are such files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ducat_collector::{Input, is_mask, mask};
use ducat_project::entries_of;

use super::Checkout;
use super::hashes::name_of;

/// For each folder that has been listed, its names by their masks.
#[derive(Default)]
pub struct Listings(Mutex<HashMap<PathBuf, HashMap<String, String>>>);

impl Listings {
    /// `None` unless each mask stands for a name that is there.
    fn unmask(&self, start: &Path, path: &str) -> Option<String> {
        let mut listings = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut names: Vec<String> = Vec::new();
        for name in path.split('/') {
            if is_mask(name) {
                let folder = start.join(names.iter().map(|name| format!("{name}/")).collect::<String>());
                names.push(listings.entry(folder).or_insert_with_key(|it| masks_in(it)).get(name)?.clone());
            } else {
                names.push(name.into());
            }
        }
        Some(names.join("/"))
    }
}

/// The base names of resource bundles are among them.
fn masks_in(folder: &Path) -> HashMap<String, String> {
    let mut masks = HashMap::new();
    for name in entries_of(folder).iter().map(|entry| name_of(entry)) {
        if name.ends_with(".properties") {
            for (end, _) in name.match_indices(['_', '.']) {
                masks.entry(mask(&name[..end])).or_insert_with(|| name[..end].into());
            }
        }
        masks.insert(mask(&name), name);
    }
    masks
}

impl Checkout {
    pub(crate) fn unmask_resource(&self, name: &str) -> String {
        if !name.split('/').any(is_mask) {
            return name.into();
        }
        let unmask = |folder: &PathBuf| self.listings.unmask(folder, name.trim_start_matches('/'));
        self.resource_folders.iter().find_map(unmask).unwrap_or_else(|| name.into())
    }

    pub(crate) fn unmask(&self, input: &Input) -> Input {
        let mut input = input.clone();
        match &mut input {
            Input::Resource(name) | Input::Bundle(name) => *name = self.unmask_resource(name),
            Input::File(path) | Input::Presence(path) | Input::Listing(path) => {
                if let Some(unmasked) = self.listings.unmask(&self.layout.project.folder, path) {
                    *path = unmasked;
                }
            }
            _ => {}
        }
        input
    }
}
