//! Finds what the explorer needs to run a class: its files, its libraries and a JDK.

mod dependencies;
pub mod machines;
mod reprieve;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ducat_collector::{ClassFile, Coverage};
use ducat_explorer::{Lab, Launch, Subject};
use ducat_program::Constants;
use ducat_project::{Project, ProjectExt, class_name_of, read_classes};
use ducat_select::Layout;
use walkdir::WalkDir;

use crate::settings::Settings;
use crate::{agent_library, effects, snapshot};
use reprieve::Reprieve;

/// A class of the project, as it is compiled now.
pub struct Specimen {
    pub file: ClassFile,
    project: Project,
    files: Vec<ClassFile>,
}

pub struct OpenLab {
    pub lab: Lab,
    /// It comes after the lab, which must have tidied up before a signal ends ducat.
    _reprieve: Reprieve,
}

impl Specimen {
    pub fn find(settings: &Settings, run: &Coverage, asked: &str) -> Result<Self> {
        let mut project = settings.project_to_measure()?;
        if project.class_roots().is_empty() {
            project.classes.clone_from(&run.project.classes);
        }
        let files = snapshot::read_to_analyse(&project)?;
        let file = snapshot::find(&files, asked.trim())?;
        let file = file.with_context(|| {
            format!("the project has no class {asked}. Compile first, or name its folder with --classes.")
        })?;
        Ok(Self { file: file.clone(), project, files })
    }

    /// The folder of its module.
    pub fn module(&self) -> PathBuf {
        let module = if ducat_project::is_outside(&self.file.origin) {
            ""
        } else {
            self.project.module_of(&self.file.origin)
        };
        self.project.resolve(module)
    }

    pub fn into_lab(self, settings: &Settings, run: &Coverage, needs_class_scope: bool) -> Result<OpenLab> {
        let mut libraries = effects::libraries(settings, run);
        let module = self.module();
        if libraries.class_path.is_empty() {
            libraries.class_path = dependencies::of(&self.project.folder, &module);
        }
        let Self { file, project, files } = self;
        let roots = project.class_roots();
        let origin = project.folder.join(file.origin.split("!/").next().unwrap_or_default());
        let outputs = Layout::new(project.clone(), &settings.data, &[], &[]).roots;
        let all = roots.iter().cloned().chain(outputs).chain(libraries.class_path);
        let mut seen = BTreeSet::new();
        let mut class_path = Vec::from_iter(all.filter(|path| path.exists() && seen.insert(path.clone())));
        // Another module may have a class of the same name.
        class_path.sort_by_key(|path| !origin.starts_with(path));

        let of_tests = class_path
            .iter()
            .filter(|path| path.is_dir() && !roots.contains(path) && **path != project.folder);
        let test_classes = of_tests.flat_map(|folder| classes_in(folder)).collect();
        let mut constants = Constants::default();
        for file in &files {
            constants.add_class(&file.bytes);
        }
        for folder in class_path.iter().filter(|path| path.is_dir() && !roots.contains(path)) {
            for class in read_classes(&project, folder).unwrap_or_default() {
                constants.add_class(&class.bytes);
            }
        }
        let launch = Launch {
            java_home: libraries.java_home,
            options: weaver_of(&class_path)
                .map(|jar| ["-javaagent:".as_ref(), jar.as_os_str()].join("".as_ref()))
                .into_iter()
                .collect(),
            class_path,
            agent_option: Box::new(|session| agent_library::jvm_option(session).map_err(io::Error::other)),
            is_interrupted: Reprieve::is_interrupted,
        };
        let sources = settings.sources.clone();
        let values = settings.exploring.values.clone();
        let subject = Subject { class: file.name, project, files, test_classes, constants, sources, values };
        let reprieve = Reprieve::start().context("cannot handle signals")?;
        Ok(OpenLab { lab: Lab::open(subject, launch, needs_class_scope)?, _reprieve: reprieve })
    }
}

fn classes_in(folder: &Path) -> impl Iterator<Item = String> {
    WalkDir::new(folder).into_iter().flatten().filter_map(move |entry| {
        let path = entry.path().strip_prefix(folder).ok()?.to_str()?.replace('\\', "/");
        Some(class_name_of(&path)?.replace('/', "."))
    })
}

/// AspectJ's, if the project has aspects for it to weave as classes load.
fn weaver_of(class_path: &[PathBuf]) -> Option<&PathBuf> {
    let has_aspects = class_path.iter().any(|root| root.join("META-INF/aop.xml").is_file());
    let is_weaver =
        |jar: &&PathBuf| jar.file_name().is_some_and(|it| it.to_string_lossy().starts_with("aspectjweaver"));
    class_path.iter().find(is_weaver).filter(|_| has_aspects)
}
