//! Settings, in small groups by job. Each group is resolved in its own file: from flags, then `ducat.toml`, then defaults.
//!
//! A list on the command line replaces the file's list. A switch is on if either turns it on.

mod analysis;
mod destination;
mod exploring;
mod file;
mod plugin;
mod project;
mod recording;
mod relations;
mod results;
mod selection;
#[cfg(test)]
mod tests;

pub use destination::Destination;
pub use exploring::{ExploringSettings, GenerateSettings, StatesSettings, Wanted};
pub use file::{NAME as SETTINGS_FILE, SettingsFile};
pub use plugin::PluginSettings;
pub use project::ProjectSettings;
pub use recording::{RunSettings, recording_of};
pub use relations::RelationSettings;
pub use results::{GateSettings, ResultSettings};
pub use selection::SelectionSettings;
