//! The sample arguments of each type: the user's, or else small values, the constants that the class compares
//! against, and objects made of those.

mod cache;
mod calls;
mod factories;
mod injection;
mod jdk;
mod mocks;
mod nulls;
mod parse;
mod paths;
mod samples;
#[cfg(test)]
mod tests;

pub use cache::SampleCache;
pub use calls::NoSample;
pub use parse::split_list;
pub use paths::uses_files;
