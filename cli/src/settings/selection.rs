//! The settings of `select`.

use ducat_data::Scope;
use ducat_run::whole_program::WholeProgram;

use super::analysis::AnalysisSettings;
use super::file::SettingsFile;
use crate::arguments::SelectFlags;

const DOCUMENTATION: [&str; 10] = [
    "*.md",
    "*.adoc",
    "*.rst",
    "*.log",
    "README*",
    "LICENSE*",
    "NOTICE*",
    "CHANGELOG*",
    // Not every file there, since an OpenAPI description or a schema may feed a code generator.
    "{doc,docs}/**/*.{txt,html,css,pdf,png,jpg,jpeg,gif,svg,puml}",
    "src/site/**",
];

pub struct SelectionSettings {
    /// Globs of the test classes that are never selected.
    pub skip: Vec<String>,
    /// Globs of the files that no test reads.
    pub unread: Vec<String>,
    pub program: WholeProgram,
}

impl SelectionSettings {
    pub fn resolve(flags: &SelectFlags, file: &SettingsFile) -> Self {
        Self {
            skip: file.skip.unless(&flags.skip),
            unread: if flags.unread.is_empty() { unread_of(file) } else { flags.unread.clone() },
            program: AnalysisSettings::resolve(&flags.program, file).in_scope(Scope::Relation),
        }
    }
}

/// An empty list in the file says that the tests may read every file.
pub(super) fn unread_of(file: &SettingsFile) -> Vec<String> {
    match &file.unread {
        Some(globs) => globs.as_slice().to_vec(),
        None => DOCUMENTATION.map(String::from).into(),
    }
}
