//! `ducat relations`, `firewall` and `order`: the diagram of a project's classes, and what follows from it.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use ducat_collector::ClassFile;
use ducat_coverage::diagram::{json, text};
use ducat_program::relations::{ClassIndex, Diagram};
use ducat_project::{Project, ProjectExt, Selection};

use crate::arguments::{ChangedClasses, Format};
use crate::changes::Changes;
use crate::settings::Settings;
use crate::{diagram, effects, snapshot, terminal};

pub fn relations(settings: &Settings, paths: &[PathBuf]) -> Result<()> {
    let diagram = Subject::read(settings, paths)?.diagram(settings, Vec::new())?;
    if !Format::PLAIN.contains(&settings.format) {
        return super::views::draw_relations(settings, &diagram);
    }
    terminal::write_result(settings.output.as_deref(), |out| match settings.format {
        Format::Json => json::write_relations(&diagram, settings.extended, out),
        _ => text::write_relations(&diagram, settings.extended, out),
    })
}

pub fn firewall(settings: &Settings, paths: &[PathBuf], changed: &ChangedClasses) -> Result<()> {
    ensure!(
        !changed.changed.is_empty() || settings.diff.is_some(),
        "say what has changed, as in --changed shop.Cart or --diff origin/main."
    );
    let (diagram, changed) = Subject::read(settings, paths)?.with_changes(settings, &changed.changed)?;
    let firewall = diagram.firewall(&changed);
    terminal::write_result(settings.output.as_deref(), |out| match settings.format {
        Format::Json => json::write_firewall(&diagram, &firewall, out),
        _ => text::write_firewall(&diagram, &firewall, out),
    })
}

pub fn order(settings: &Settings, paths: &[PathBuf], changed: &ChangedClasses) -> Result<()> {
    let is_of_all = changed.changed.is_empty() && settings.diff.is_none();
    let (diagram, changed) = Subject::read(settings, paths)?.with_changes(settings, &changed.changed)?;
    let classes: Vec<_> = if is_of_all {
        (0..diagram.classes.len()).collect()
    } else {
        diagram.firewall(&changed).into_keys().collect()
    };
    let order = if settings.top_down { diagram.top_down(&classes) } else { diagram.bottom_up(&classes) };
    terminal::write_result(settings.output.as_deref(), |out| match settings.format {
        Format::Json => json::write_order(&diagram, &order, settings.top_down, out),
        _ => text::write_order(&diagram, &order, settings.top_down, out),
    })
}

struct Subject {
    project: Project,
    /// Also those that are not shown, since objects pass through them.
    files: Vec<ClassFile>,
}

impl Subject {
    fn read(settings: &Settings, paths: &[PathBuf]) -> Result<Self> {
        let project = Project { include: Vec::new(), exclude: Vec::new(), ..settings.project_at(paths)? };
        let files = snapshot::read_to_analyse(&project)?;
        let selection = settings.selection();
        ensure!(
            files.iter().any(|file| selection.has(&file.name)),
            "--include and --exclude leave no class."
        );
        Ok(Self { project, files })
    }

    fn diagram(&self, settings: &Settings, warnings: Vec<String>) -> Result<Diagram> {
        let mut libraries = effects::last_libraries(settings);
        // They have the project's lists of services.
        libraries.class_path.extend(self.project.class_roots());
        let mut diagram = diagram::of(settings, &self.files, &libraries)?;
        diagram.warnings.extend(warnings);
        for warning in diagram.warnings.iter() {
            terminal::warn(warning);
        }
        Ok(diagram)
    }

    fn with_changes(&self, settings: &Settings, globs: &[String]) -> Result<(Diagram, Vec<ClassIndex>)> {
        let mut changed = Vec::new();
        let mut warnings = Vec::new();
        for glob in globs {
            changed.extend(self.named(settings, glob)?);
        }
        if let Some(revision) = &settings.diff {
            let changes = Changes::since(revision, &settings.folder)?;
            changed.extend(changes.classes_among(&self.files, settings, &mut warnings)?);
        }
        let diagram = self.diagram(settings, warnings)?;
        let changed = changed.iter().filter_map(|file| diagram.index_of(&file.name)).collect();
        Ok((diagram, changed))
    }

    /// A name stands for that class alone, and a glob for all that it matches.
    fn named(&self, settings: &Settings, glob: &str) -> Result<Vec<&ClassFile>> {
        let glob = glob.trim().replace('/', ".");
        let shown = settings.selection();
        let found = if glob.contains(['*', '?']) {
            let selection = Selection::of_names(&[&glob]);
            self.files.iter().filter(|file| selection.has(&file.name)).collect()
        } else {
            Vec::from_iter(snapshot::find(&self.files, &glob)?)
        };
        ensure!(
            !found.is_empty(),
            "there is no class {glob} for --changed. Compile first, or correct the name."
        );
        ensure!(found.iter().any(|file| shown.has(&file.name)), "--include or --exclude leaves out {glob}.");
        Ok(found)
    }
}
