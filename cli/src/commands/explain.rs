//! `ducat explain`: shows requirements on the source, with the branches that cover them.

use anyhow::Result;
use ducat_render::explain::Explanation;

use crate::arguments::Format;
use crate::reporter::{Purpose, Reporter};
use crate::settings::Destination;

pub fn explain(reporter: Reporter, place: &str, to: &Destination) -> Result<()> {
    let run = reporter.load(&[])?;
    let mut report = reporter.of_selected(&run, Purpose::of_format(to.format))?;
    let explanation = Explanation::of(&mut report, &run, place, reporter.settings.layout())?;
    to.write(|out| match to.format {
        Format::Json => explanation.write_json(out),
        _ => explanation.write_text(to.palette(), out),
    })
}
