//! `ducat explain`: shows requirements on the source, with the branches that cover them.

use anyhow::Result;
use ducat_data::Scope;
use ducat_render::explain::{Example, Explanation};
use ducat_render::target::{Error, Target};
use ducat_run::explore::examples;

use crate::arguments::Format;
use crate::reporter::{Purpose, Reporter};
use crate::settings::Destination;

pub fn explain(reporter: Reporter, place: &str, to: &Destination) -> Result<()> {
    let run = reporter.load(&[])?;
    let mut report = reporter.of_selected(&run, Purpose::of_format(to.format))?;
    // The default report has a pair of flow scope only while that is a gap.
    let may_be_flow = report.scope == Scope::Method
        && !reporter.settings.is_scope_flagged
        && run.scopes().contains(Scope::Flow);
    if may_be_flow && matches!(Target::find(&report, place), Err(Error::NoPair(_))) {
        let in_flow_scope = Reporter { settings: &reporter.settings.in_scope(Scope::Flow), ..reporter };
        report = in_flow_scope.of_selected(&run, Purpose::StoredRun)?;
    }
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
