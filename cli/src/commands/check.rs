//! `ducat check`: fails if coverage is below a minimum, or there is a gap that the baseline lacks.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use ducat_coverage::Verdict;
use ducat_render::{json, text};

use crate::arguments::Format;
use crate::reporter::{Purpose, Reporter};
use crate::settings::{Destination, GateSettings};
use crate::{GATE_FAILED, terminal};

pub fn check(reporter: Reporter, gates: &GateSettings, to: &Destination) -> Result<ExitCode> {
    ensure!(
        !gates.min.is_empty() || reporter.settings.baseline.is_some(),
        "there is no minimum to check. Add --min all-uses=80 or --baseline FILE, or set one of them in ducat.toml."
    );
    let run = reporter.load(&gates.min)?;
    reporter.ensure_some_class(&run)?;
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
