//! `ducat baseline`: writes today's gaps, for later runs to be compared with.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, bail};
use ducat_coverage::Verdict;
use ducat_coverage::baseline::Baseline;
use ducat_run::baselines;
use ducat_text::plural;

use crate::reporter::{Purpose, Reporter};
use crate::terminal;

/// Without a file, it writes to stdout.
pub fn baseline(reporter: Reporter, allow_incomplete: bool, file: Option<&Path>) -> Result<()> {
    let run = reporter.load(&[])?;
    reporter.ensure_some_class(&run)?;
    let report = reporter.of_selected(&run, Purpose::StoredRun)?;
    terminal::warn_of_all(&Verdict::blind_spots(&report, &[]));
    // It would have gaps that the tests do not leave, and let a deleted test open those unseen.
    if let Some(doubt) = report.doubts.first().filter(|_| !allow_incomplete) {
        bail!("{doubt}. Measure again, or add --allow-incomplete.");
    }
    let baseline = Baseline::of(&report, &run, reporter.settings.gap_scope(), "");
    let Some(file) = file else { return terminal::write_result(None, |out| write!(out, "{baseline}")) };
    baselines::write(&baseline, file)?;
    let count = plural(baseline.size(), &format!("missed {}", report.rules().noun));
    terminal::say(&format!("wrote {}, with {count} of {}", file.display(), baseline.scope));
    Ok(())
}
