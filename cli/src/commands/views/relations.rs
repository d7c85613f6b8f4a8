//! `ducat relations` as DOT, as a picture and as a page.

use std::io::Write;

use anyhow::Result;
use ducat_program::relations::Diagram;
use ducat_render::relations::View;

use crate::arguments::Format;
use crate::settings::Settings;
use crate::terminal;

pub fn draw_relations(settings: &Settings, diagram: &Diagram) -> Result<()> {
    let title = settings.folder.file_name().unwrap_or_default().to_string_lossy();
    let view = View { diagram, is_extended: settings.extended, title: &title };
    let output = settings.output.as_deref();
    match settings.format {
        Format::Svg => {
            let picture = view.svg()?;
            for warning in picture.warning.iter() {
                terminal::warn(warning);
            }
            terminal::write_result(output, |out| out.write_all(picture.svg.as_bytes()))
        }
        // As for the report, a path with no extension is a site's folder.
        Format::Html => {
            match output.filter(|path| path.is_dir() || (path.extension().is_none() && !path.exists())) {
                Some(folder) => {
                    terminal::say(&format!("wrote {}", view.write_site(folder)?.display()));
                    Ok(())
                }
                None => terminal::write_result(output, |out| out.write_all(view.html().as_bytes())),
            }
        }
        _ => terminal::write_result(output, |out| view.write_dot(out)),
    }
}
