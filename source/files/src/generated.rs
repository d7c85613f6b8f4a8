//! Tells which classes were compiled from sources that the build generated.

use std::path::{Path, PathBuf};

use ducat_data::{Module, Project};
use ducat_project::{ProjectExt, generated_folders_of, is_build_folder};

use super::finder::SourceFinder;
use super::index::SourceIndex;

pub struct GeneratedSources<'p> {
    project: &'p Project,
    generated: SourceIndex,
    all: SourceFinder<'p>,
}

impl<'p> GeneratedSources<'p> {
    pub fn of(project: &'p Project) -> Self {
        let described = project.build.modules.iter().flat_map(|module| folders_of(project, module));
        let named =
            project.classes.iter().filter_map(|root| root.ancestors().find(|folder| is_build_folder(folder)));
        let guessed = project.modules.iter().flat_map(|module| [module.join("target"), module.join("build")]);
        let usual = guessed.chain(named.map(PathBuf::from)).flat_map(|folder| generated_folders_of(&folder));
        Self {
            project,
            generated: SourceIndex::of(described.chain(usual)),
            all: SourceFinder::new(project, &[]),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.generated.is_empty()
    }

    /// Whether the class file at `origin`, whose source is `in_package`, is generated. A source that the build has
    /// only copied or expanded from a written one, as Lombok's delombok does, is not.
    pub fn has(&self, origin: &str, in_package: &str) -> bool {
        if self.generated.declaring(self.project, in_package).is_empty() {
            return false;
        }
        let is_written = |file: &&Path| {
            let path = self.project.describe(file);
            let module = self.project.build.module_with_source(&path);
            let is_for_tests = module.is_some_and(|module| module.is_for_tests(&path));
            !self.project.is_generated(&path) && !is_for_tests
        };
        let is_in_other_module = |file: &&Path| {
            let build = &self.project.build;
            let module = build.module_with_source(&self.project.describe(file));
            build.module_with_class(origin).zip(module).is_some_and(|(own, other)| own.folder != other.folder)
        };
        let files = self.all.all_declaring(in_package);
        !files.iter().filter(|file| !is_in_other_module(file)).any(is_written)
    }
}

fn folders_of(project: &Project, module: &Module) -> Vec<PathBuf> {
    let listed = module.sources.iter().filter(|folder| project.is_generated(folder)).chain(&module.generated);
    let usual = module.build_folder.iter().flat_map(|folder| generated_folders_of(&project.resolve(folder)));
    listed.map(|folder| project.resolve(folder)).chain(usual).collect()
}
