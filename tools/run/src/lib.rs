//! The work behind ducat's commands: recording and storing a run, and preparing the input of each tool.
//!
//! Everything starts from a [`Workspace`], which says where the project and its data are.
//!
//! | Module | Job |
//! |---|---|
//! | [`record`] | Start JVMs with the agent, and store what they recorded |
//! | [`stored`], [`merge`] | Read the stored run, and add others to it |
//! | [`classes`], [`effects`], [`whole_program`], [`relations`] | Read and analyse the project's classes without a run |
//! | [`baselines`] | Read and write a baseline and the accepted gaps |
//! | [`instrument`] | Add probes ahead of time |
//! | [`selection`], [`explore`] | Prepare the work of `ducat_select` and `ducat_explorer` |
//!
//! It knows no flags and no `ducat.toml`, and prints nothing. What the user should hear comes back in a result, or in
//! [`Messages`] where it matters even if a later step fails. An error is a sentence for the user, with its remedy.

mod agent;
pub mod baselines;
mod changed_classes;
pub mod classes;
pub mod effects;
pub mod explore;
pub mod instrument;
mod json_file;
pub mod merge;
mod messages;
mod never_null;
pub mod own_files;
mod process;
pub mod record;
pub mod relations;
pub mod selection;
pub mod stored;
#[cfg(test)]
mod test_project;
mod unloaded;
mod unpack;
pub mod whole_program;
mod workspace;

pub use ducat_collector::{Store, version_of};
pub use messages::{Message, Messages};
pub use unpack::Embedded;
pub use workspace::{DEFAULT_DATA, Workspace, existing};
