//! `ducat relations`, `firewall` and `order`: the diagram of a project's classes, and what follows from it.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use ducat_render::diagram::{json, text};
use ducat_render::relations::View;
use ducat_run::Workspace;
use ducat_run::relations::{self, Relations};

use crate::arguments::Format;
use crate::settings::{Destination, RelationSettings};
use crate::terminal;

fn analyse(workspace: &Workspace, settings: &RelationSettings) -> Result<Relations> {
    let relations = relations::analyse(workspace, &settings.paths, &settings.program, &settings.changed)?;
    terminal::warn_of_all(&relations.diagram.warnings);
    Ok(relations)
}

pub fn relations(workspace: &Workspace, settings: &RelationSettings, to: &Destination) -> Result<()> {
    let diagram = &analyse(workspace, settings)?.diagram;
    let title = workspace.folder.file_name().unwrap_or_default().to_string_lossy();
    let view = View { diagram, is_extended: settings.extended, title: &title };
    match (to.format, &to.output) {
        (Format::Json, _) => to.write(|out| json::write_relations(diagram, settings.extended, out)),
        (Format::Dot, _) => to.write(|out| view.write_dot(out)),
        (Format::Svg, _) => {
            let picture = view.svg()?;
            terminal::warn_of_all(picture.warning.as_slice());
            to.write(|out| out.write_all(picture.svg.as_bytes()))
        }
        (Format::Html, Some(folder)) if is_folder_of_site(folder) => {
            terminal::say(&format!("wrote {}", view.write_site(folder)?.display()));
            Ok(())
        }
        (Format::Html, _) => to.write(|out| out.write_all(view.html().as_bytes())),
        _ => to.write(|out| text::write_relations(diagram, settings.extended, out)),
    }
}

/// As for the report, a new path with no extension is a site's folder.
fn is_folder_of_site(path: &Path) -> bool {
    path.is_dir() || (path.extension().is_none() && !path.exists())
}

pub fn firewall(workspace: &Workspace, settings: &RelationSettings, to: &Destination) -> Result<()> {
    let Relations { diagram, changed } = analyse(workspace, settings)?;
    let firewall = diagram.firewall(&changed);
    to.write(|out| match to.format {
        Format::Json => json::write_firewall(&diagram, &firewall, out),
        _ => text::write_firewall(&diagram, &firewall, out),
    })
}

pub fn order(workspace: &Workspace, settings: &RelationSettings, to: &Destination) -> Result<()> {
    let Relations { diagram, changed } = analyse(workspace, settings)?;
    let classes: Vec<_> = if settings.changed.is_empty() {
        (0..diagram.classes.len()).collect()
    } else {
        diagram.firewall(&changed).into_keys().collect()
    };
    let order = if settings.top_down { diagram.top_down(&classes) } else { diagram.bottom_up(&classes) };
    to.write(|out| match to.format {
        Format::Json => json::write_order(&diagram, &order, settings.top_down, out),
        _ => text::write_order(&diagram, &order, settings.top_down, out),
    })
}
