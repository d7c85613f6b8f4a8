//! What a [`Project`] has on disk. Its stored data, and all that follows from that alone, is in `ducat_data`.

use std::path::{Path, PathBuf};

use ducat_data::Project;

use crate::{Selection, SourceFile, description, outputs_of, sources};

pub trait ProjectExt {
    /// The folders and jars that hold the project's classes at this moment.
    fn class_roots(&self) -> Vec<PathBuf>;

    /// The classes that its `include` and `exclude` globs leave.
    fn selection(&self) -> Selection;

    /// Takes the modules that builds have described in a folder, in place of those that were guessed.
    fn learn_build(&mut self, folder: &Path);

    /// Takes the modules of a description that a plugin has handed over.
    fn add_description(&mut self, text: &str);

    /// A source file with the encoding that the user or the build gives it, which by default is UTF-8.
    fn source_file(&self, path: &Path) -> SourceFile;

    /// Whether the build made a source file, by its path as [`Project::describe`] gives it.
    fn is_generated(&self, path: &str) -> bool;
}

impl ProjectExt for Project {
    fn class_roots(&self) -> Vec<PathBuf> {
        let named = self.classes.iter().filter(|root| root.exists()).cloned();
        let mut roots: Vec<_> =
            named.chain(self.modules.iter().flat_map(|module| outputs_of(module))).collect();
        if self.classes.is_empty() {
            for output in self.build.modules.iter().flat_map(|module| &module.classes) {
                let output = self.resolve(output);
                if output.is_dir() && !roots.contains(&output) {
                    roots.push(output);
                }
            }
        }
        roots
    }

    fn selection(&self) -> Selection {
        Selection::new(&self.include, &self.exclude)
    }

    fn learn_build(&mut self, folder: &Path) {
        description::learn_build(self, folder);
    }

    fn add_description(&mut self, text: &str) {
        description::add_description(self, text);
    }

    fn source_file(&self, path: &Path) -> SourceFile {
        sources::source_file(self, path)
    }

    fn is_generated(&self, path: &str) -> bool {
        sources::is_generated(self, path)
    }
}
