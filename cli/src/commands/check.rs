//! `ducat check`: fails if coverage is below a minimum.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use ducat_coverage::Verdict;
use ducat_render::{json, text};
use ducat_run::classes;

use crate::arguments::Format;
use crate::reporter::{Purpose, Reporter};
use crate::settings::{Destination, GateSettings};
use crate::{GATE_FAILED, terminal};

pub fn check(reporter: Reporter, gates: &GateSettings, to: &Destination) -> Result<ExitCode> {
    ensure!(
        !gates.min.is_empty(),
        "there is no minimum to check. Add --min all-uses=80, or set `min` in ducat.toml."
    );
    let run = reporter.load(&gates.min)?;
    let selection = reporter.workspace().selection();
    ensure!(
        classes::of_run(&run).any(|class| selection.has(&class.name)),
        "--include and --exclude leave no class. A glob is a name, as in 'shop.*', or a path, as in '**/shop/**'."
    );
    let mut report = reporter.of_selected(&run, Purpose::StoredRun)?;
    report.warnings.extend(Verdict::blind_spots(&report, &gates.min));
    terminal::warn_of_all(&report.warnings);
    let verdict = Verdict::of(&report, &gates.min, gates.allow_incomplete);
    to.write(|out| match to.format {
        Format::Json => json::write_verdict(&report, &verdict, out),
        _ => text::write_verdict(&report, &verdict, reporter.settings.layout(), to.palette(), out),
    })?;
    if verdict.has_passed() {
        return Ok(ExitCode::SUCCESS);
    }
    if let Some(path) = &to.output {
        terminal::say(&format!("a gate failed. See {}", path.display()));
    }
    Ok(GATE_FAILED.into())
}
