//! A project as it is on disk at this moment.
//!
//! [`Layout`] knows where things are. [`Checkout`] adds the classes, and says what hash each input has now.

pub(crate) mod class;
mod classes;
mod files;
mod hashes;
mod layout;
mod masks;
mod outline;
pub(crate) mod sources;
mod test_classes;

pub use classes::Checkout;
pub(crate) use classes::ClassIndex;
pub(crate) use files::{has_extension, is_source_code, modified};
pub(crate) use hashes::{ABSENT, UNKNOWN, hash_of_file};
pub use layout::{Layout, Unread};
pub(crate) use test_classes::has_name_of_test;
