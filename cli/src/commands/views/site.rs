//! `ducat report --format html`: writes the site, and opens it.

use anyhow::Result;
use ducat_collector::Coverage;
use ducat_coverage::Report;
use ducat_render::html::Site;

use crate::lab::machines;
use crate::progress::Progress;
use crate::settings::Settings;
use crate::terminal;

pub fn write_site(settings: &Settings, coverage: &Coverage, report: &Report) -> Result<()> {
    let folder =
        settings.output.as_ref().map_or_else(|| settings.data.join("html"), |it| settings.folder.join(it));
    let name = coverage.project.folder.file_name().or(settings.folder.file_name());
    let title = name.map_or("Coverage".into(), |name| name.to_string_lossy());
    let site = Site { report, coverage, title: &title, criterion: settings.criterion };
    let has_machines = report.diagram.is_none() && report.contexts.is_none();
    let machines = machines::of_report(settings, coverage, |name| {
        has_machines && report.classes.iter().any(|it| it.name == name)
    });
    let progress = Progress::new("Writing pages", Some(report.classes.len()));
    let front_page = site.write_with(&machines, &folder, || progress.step())?;
    drop(progress);
    let shown = front_page.strip_prefix(&settings.folder).unwrap_or(&front_page).display();
    terminal::say(&format!("wrote {shown}"));
    if settings.open
        && let Err(error) = opener::open_browser(&front_page)
    {
        terminal::warn(&format!("cannot start a browser: {error}. Open {shown} yourself, or set BROWSER."));
    }
    Ok(())
}
