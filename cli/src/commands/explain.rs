//! `ducat explain`: shows requirements on the source, with the branches that cover them.

use anyhow::Result;
use ducat_render::explain::{Example, Explanation};
use ducat_run::explore::examples;

use crate::arguments::Format;
use crate::reporter::{Purpose, Reporter};
use crate::settings::Destination;

pub fn explain(reporter: Reporter, place: &str, to: &Destination) -> Result<()> {
    let run = reporter.load(&[])?;
    let mut report = reporter.of_selected(&run, Purpose::of_format(to.format))?;
    let mut explanation = Explanation::of(&mut report, &run, place, reporter.settings.layout())?;
    let examples = examples::of_run(reporter.workspace(), &run);
    explanation.add_examples(|id| {
        let example = examples.iter().find(|example| example.pairs.contains(&id))?;
        Some(Example { statements: example.statements.clone(), failure: example.failure.clone() })
    });
    to.write(|out| match to.format {
        Format::Json => explanation.write_json(out),
        _ => explanation.write_text(to.palette(), out),
    })
}
