//! Chooses the test classes that the changes since the last run can affect.

use anyhow::{Context, Result, ensure};
use ducat_data::{ExecutionData, Footprints, Input, Project};
use ducat_program::relations::Diagram;
use ducat_project::{Selection, find_modules};
use ducat_select::{Checkout, Choice, Layout, MavenRunners, Unread, choose};

use crate::whole_program::WholeProgram;
use crate::{Message, Messages, Workspace, own_files, stored};

/// When the next run is told of a selection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Noting {
    IfDataIsKept,
    Always,
}

/// The last run, and the project as it is now.
pub struct Selector<'s> {
    workspace: &'s Workspace,
    run: Option<ExecutionData>,
    /// What an absent run has.
    no_footprints: Footprints,
    pub checkout: Checkout,
}

impl<'s> Selector<'s> {
    /// `unread` has globs of the files that no test reads.
    pub fn read(workspace: &'s Workspace, unread: &[String]) -> Result<Self> {
        let run = stored::latest(workspace)?;
        let project = workspace.project()?;
        let layout = match &run {
            Some(run) => layout(workspace, with_places_of(run, project, workspace), unread)?
                .with_roots(&run.footprints.roots),
            None => layout(workspace, project, unread)?,
        };
        Ok(Self { workspace, run, no_footprints: Footprints::default(), checkout: Checkout::read(layout)? })
    }

    pub fn footprints(&self) -> &Footprints {
        self.run.as_ref().map_or(&self.no_footprints, |run| &run.footprints)
    }

    /// `skip` has globs of the test classes that are never selected. With `maven`, those that its runners leave out do
    /// not count as tests at all.
    pub fn choose(
        &self,
        skip: &[String],
        maven: Option<&MavenRunners>,
        program: &WholeProgram,
        messages: &mut Messages,
    ) -> Result<Choice> {
        let is_left_out = |class: &str| maven.is_some_and(|runners| runners.leave_out(class));
        let skipped = Selection::of_names(skip);
        let is_skipped = |class: &str| (!skip.is_empty() && skipped.has(class)) || is_left_out(class);
        let mut choice = choose(self.run.as_ref(), &self.checkout, is_skipped, || {
            self.diagram_with_tests(program, messages)
        })?;
        ensure!(
            !choice.tests.is_empty(),
            "there are no test classes under this folder. Compile them first, as with `mvn test-compile`, or name their \
             folder with --class-path."
        );
        choice.tests.retain(|class, _| !is_left_out(class));
        Ok(choice)
    }

    /// Tells the next run what was selected, so that it keeps the coverage of the other tests.
    pub fn remember(&self, choice: &Choice, noting: Noting, messages: &mut Messages) {
        let selected: Vec<_> = choice.selected().map(|(class, _)| class).collect();
        let footprints = self.footprints();
        // A build may run fewer than all, as `mvn test` does, so a selection of all is noted too.
        let has_data_to_keep = footprints.files.is_some()
            && (selected.len() < choice.tests.len() || !footprints.classes.is_empty());
        let is_noted = has_data_to_keep || noting == Noting::Always;
        if let Err(error) = self.workspace.store().note_selection(is_noted.then_some(&selected)) {
            messages.push(Message::Warning(format!(
                "{error}, so the next run needs --append to keep the coverage of skipped tests."
            )));
        }
    }

    /// The diagram of every class, also of those that are not measured. The tests are always entry points.
    fn diagram_with_tests(&self, program: &WholeProgram, messages: &mut Messages) -> Result<Diagram> {
        let layout = &self.checkout.layout;
        let mut libraries =
            self.workspace.libraries_of(self.run.as_ref().unwrap_or(&ExecutionData::default()));
        libraries.class_path.extend(layout.roots.iter().cloned());
        for (input, _) in &self.footprints().inputs {
            if let Input::Library(jar) = input {
                libraries.class_path.push(layout.project.resolve(jar));
            }
        }
        let mut program = program.clone();
        if !program.main.is_empty() {
            program.main.extend(self.checkout.test_classes().map(String::from));
        }
        let classes: Vec<_> = self.checkout.class_files().collect();
        let diagram = program.analyse(&classes, &libraries, &Selection::default(), Diagram::of)?;
        messages.extend(diagram.warnings.iter().cloned().map(Message::Warning));
        Ok(diagram)
    }
}

/// Where a project keeps what, as the build and the user say.
pub(crate) fn layout(workspace: &Workspace, mut project: Project, unread: &[String]) -> Result<Layout> {
    // A run must know all that a later selection finds, or a module that is no part of the build would always be new.
    project.modules = find_modules(&project.folder);
    let mut layout = Layout::new(project, &workspace.data, &workspace.sources, &workspace.class_path);
    layout.unread = Unread::new(unread).context("`unread` has a glob that is not valid")?;
    layout.own_files = own_files::list(workspace);
    Ok(layout)
}

/// The project of a run where it is now, with the classes that either of them names.
fn with_places_of(run: &ExecutionData, project: Project, workspace: &Workspace) -> Project {
    let folder = workspace.folder_of(run).to_path_buf();
    let mut classes = project.classes;
    classes.extend(run.project.classes.iter().map(|root| folder.join(run.project.describe(root))));
    Project { folder, classes, build: run.project.build.clone(), ..Project::default() }
}
