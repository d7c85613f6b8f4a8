//! Stands in for a name that a running test may have made of private data.
//!
//! A mask cannot be read back, but it recognises the name among those in a folder.

use xxhash_rust::xxh3::xxh3_64;

/// Selection treats files by these endings, so a mask keeps them.
const ENDINGS: [&str; 6] = [".class", ".jar", ".properties", ".yml", ".yaml", ".conf"];

/// The mask of one name in a path. The hash is short, so that countless texts share each mask.
pub fn mask(name: &str) -> String {
    let ending = ENDINGS.into_iter().find(|ending| name.ends_with(ending)).unwrap_or_default();
    format!("?{:06x}{ending}", xxh3_64(name.as_bytes()) >> 40)
}

pub fn is_mask(name: &str) -> bool {
    name.starts_with('?')
}
