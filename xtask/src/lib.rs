//! Builds a release. It knows ducat only as a binary and some Java sources, and depends on none of its crates.

pub mod archive;
pub mod binary;
pub mod extension;
mod platform;
pub mod repository;
mod tools;

pub use platform::Platform;

use std::path::Path;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this crate is in the checkout")
}
