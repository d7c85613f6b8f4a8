//! Finds what the explorer needs to run a class: its files, its libraries and a JDK.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ducat_classfile::ClassNameBuf;
use ducat_data::{ExecutionData, Libraries, Project, StoredClass, is_outside};
use ducat_explorer::{Explorer, Launch, Purpose, Subject};
use ducat_program::Constants;
use ducat_project::build_tools::{ClassPathError, ClassPathQuery};
use ducat_project::{ProjectExt, class_name_of, path_inside, read_classes};
use ducat_select::Layout;
use walkdir::WalkDir;

use super::signals::DeferredSignals;
use crate::agent::Agent;
use crate::{Embedded, Workspace, classes, unpack};

/// The name of a type, and the only arguments of that type that the explorer is to try.
pub type TypedValues = (String, Vec<String>);

/// A class of the project, as it is compiled now.
pub struct ClassUnderTest<'w> {
    workspace: &'w Workspace,
    class: StoredClass,
    project: Project,
    /// All of the project's classes.
    classes: Vec<StoredClass>,
}

/// A running explorer.
pub struct RunningExplorer {
    pub explorer: Explorer,
    /// It is dropped after the explorer, which must have tidied up before a signal ends ducat.
    _signals: DeferredSignals,
}

impl<'w> ClassUnderTest<'w> {
    pub fn find(workspace: &'w Workspace, run: &ExecutionData, asked: &str) -> Result<Self> {
        let mut project = workspace.project_to_measure()?;
        if project.class_roots().is_empty() {
            project.classes.clone_from(&run.project.classes);
        }
        let classes = classes::read_to_analyse(&project)?;
        let class = classes::find(&classes, asked.trim())?.cloned().with_context(|| {
            format!("the project has no class {asked}. Compile first, or name its folder with --classes.")
        })?;
        Ok(Self { workspace, class, project, classes })
    }

    pub fn name(&self) -> &str {
        &self.class.name
    }

    pub(super) fn module_folder(&self) -> PathBuf {
        let path = &self.class.origin;
        self.project.resolve(if is_outside(path) { "" } else { self.project.module_of(path) })
    }

    /// Asks the build for the libraries of the class's module, which takes seconds. `on_start` gets the tool's name.
    /// There are none if the project has no Maven or Gradle build.
    pub fn ask_build_for_class_path(
        &self,
        on_start: impl FnOnce(&str),
    ) -> Result<Vec<PathBuf>, ClassPathError> {
        let module = self.module_folder();
        let Some(query) = ClassPathQuery::new(&self.project.folder, &module) else { return Ok(Vec::new()) };
        on_start(query.tool_name());
        query.ask(&unpack::for_build_tool)
    }

    pub fn start_explorer(
        self,
        libraries: Libraries,
        values: &[TypedValues],
        purpose: Purpose,
        embedded: Embedded,
    ) -> Result<RunningExplorer> {
        let roots = self.project.class_roots();
        let class_path = self.class_path(&roots, libraries.class_path);
        let Self { workspace, class, project, classes } = self;

        let mut constants = Constants::default();
        for class in &classes {
            constants.add_class(&class.bytes);
        }
        let mut test_classes = Vec::new();
        let mut test_files = Vec::new();
        for folder in class_path.iter().filter(|path| path.is_dir() && !roots.contains(path)) {
            if *folder != project.folder {
                test_classes.extend(class_names_in(folder));
            }
            for class in read_classes(&project, folder).unwrap_or_default() {
                constants.add_class(&class.bytes);
                test_files.push(classes::with_name(class));
            }
        }
        // The class path may have the folders of other modules, and the project's own folder.
        let own: BTreeSet<_> = classes.iter().map(|class| &class.name).collect();
        test_files.retain(|class| !own.contains(&class.name));
        let launch = Launch {
            java_home: libraries.java_home,
            options: weaver_option(&class_path).into_iter().collect(),
            class_path,
            agent_option: Box::new(move |session| {
                Ok(Agent::for_session(session, embedded).map_err(io::Error::other)?.option)
            }),
            is_interrupted: DeferredSignals::is_interrupted,
        };
        let subject = Subject {
            class: class.name,
            project,
            files: classes,
            test_classes: test_classes.into_iter().collect(),
            test_files,
            constants,
            sources: workspace.sources.clone(),
            values: values.into(),
        };
        let signals = DeferredSignals::start().context("cannot handle signals")?;
        Ok(RunningExplorer { explorer: Explorer::start(subject, launch, purpose)?, _signals: signals })
    }

    /// The main classes, the other outputs of the build, and then the libraries.
    fn class_path(&self, roots: &[PathBuf], libraries: Vec<PathBuf>) -> Vec<PathBuf> {
        let outputs = Layout::new(self.project.clone(), &self.workspace.data, &[], &[]).roots;
        let mut class_path: Vec<_> = roots.iter().cloned().chain(outputs).chain(libraries).collect();
        let mut seen = BTreeSet::new();
        class_path.retain(|path| path.exists() && seen.insert(path.clone()));
        // The class's own folder or jar goes first, since another module may have a class of the same name.
        let file = self.project.folder.join(self.class.origin.split("!/").next().unwrap_or_default());
        class_path.sort_by_key(|path| !file.starts_with(path));
        class_path
    }
}

fn class_names_in(folder: &Path) -> impl Iterator<Item = String> {
    WalkDir::new(folder).into_iter().flatten().filter_map(move |entry| {
        let path = path_inside(entry.path(), folder)?;
        Some(ClassNameBuf::parse(class_name_of(&path)?).dotted())
    })
}

/// The JVM option for AspectJ's weaver, if the project has aspects for it to weave as classes load.
fn weaver_option(class_path: &[PathBuf]) -> Option<OsString> {
    if !class_path.iter().any(|root| root.join("META-INF/aop.xml").is_file()) {
        return None;
    }
    let is_weaver =
        |jar: &Path| jar.file_name().is_some_and(|name| name.to_string_lossy().starts_with("aspectjweaver"));
    let mut option = OsString::from("-javaagent:");
    option.push(class_path.iter().find(|jar| is_weaver(jar))?);
    Some(option)
}
