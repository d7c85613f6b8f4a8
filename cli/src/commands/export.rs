//! `ducat report` in the formats that CI tools read.

use anyhow::Result;
use ducat_collector::Coverage;
use ducat_coverage::text::Layout;
use ducat_coverage::{Criterion, Report};
use ducat_render::exports::{Checkout, Outline, cobertura, jacoco, lcov, markdown, sarif};
use ducat_text::plural;

use crate::arguments::Format;
use crate::reporting::project_folder;
use crate::settings::Settings;
use crate::terminal;

pub fn write(settings: &Settings, coverage: &Coverage, report: &Report) -> Result<()> {
    let checkout = Checkout::of(project_folder(settings, coverage));
    let outline = || Outline::of(report, coverage);
    terminal::write_result(settings.output.as_deref(), |out| match settings.format {
        Format::Jacoco => jacoco::write(&outline(), out),
        Format::Cobertura => cobertura::write(&outline(), checkout, out),
        Format::Lcov => lcov::write(&outline(), out),
        Format::Sarif => sarif_log(settings, coverage, report, checkout).write(out),
        Format::Markdown => {
            let layout = Layout { everything: settings.all, criterion: settings.criterion };
            markdown::Comment { report, layout, checkout }.write(out)
        }
        other => Err(std::io::Error::other(format!("a report cannot be {other:?}"))),
    })
}

fn sarif_log<'r>(
    settings: &Settings,
    coverage: &'r Coverage,
    report: &'r Report,
    checkout: Checkout<'r>,
) -> sarif::Log<'r> {
    let limit = if settings.all { usize::MAX } else { sarif::MAX_RESULTS };
    let mut log = sarif::Log::of(report, coverage, checkout, limit);
    let has_paths = settings.criterion == Criterion::AllDuPaths;
    if has_paths {
        log.add_paths(limit);
    }
    if log.left_out > 0 {
        terminal::warn(&format!(
            "GitHub shows {limit} results, so the log leaves out {}. Narrow it with --diff, or add --all.",
            plural(log.left_out, if has_paths { "result" } else { "missed pair" })
        ));
    }
    log
}
