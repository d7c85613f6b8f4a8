//! `ducat gaps`: lists the gaps most worth a test.

use anyhow::Result;
use ducat_render::gaps::{GapList, Query};

use crate::arguments::{Format, GapsFlags};
use crate::reporter::{Purpose, Reporter};
use crate::settings::Destination;

const DEFAULT_LIMIT: usize = 10;

pub fn gaps(reporter: Reporter, flags: &GapsFlags, to: &Destination) -> Result<()> {
    let run = reporter.load(&[])?;
    // A baseline knows the gaps of one scope only.
    let purpose = if flags.baseline.is_some() { Purpose::StoredRun } else { Purpose::Reading };
    let report = reporter.of_selected(&run, purpose)?;
    let limit = flags.limit.unwrap_or(if flags.all { usize::MAX } else { DEFAULT_LIMIT });
    let list = GapList::of(&report, &run, Query { places: &flags.places, limit, has_quiet: flags.all })?;
    to.write(|out| match to.format {
        Format::Json => list.write_json(out),
        Format::Markdown => list.write_markdown(out),
        _ => list.write_text(to.palette(), out),
    })
}
