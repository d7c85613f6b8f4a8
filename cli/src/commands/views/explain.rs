//! `ducat explain`: shows pairs on the source, with the branches that cover them.

use anyhow::Result;
use ducat_coverage::Scope;
use ducat_render::explain::Explanation;
use ducat_render::target::Target;

use crate::arguments::Format;
use crate::reporting::build_report;
use crate::settings::Settings;
use crate::{stored, terminal};

pub fn explain(settings: &Settings, place: &str) -> Result<()> {
    if settings.scope == Scope::Context {
        return super::contexts::explain(settings, place);
    }
    let coverage = stored::load(settings)?;
    let selection = settings.selection();
    let mut report = build_report(settings, &coverage, &|class| selection.has(class));
    let members: Vec<_> =
        Target::find(&report, place)?.members.iter().map(|(class, it)| (class.id, it.index)).collect();
    report.group_gaps(&coverage, |class, method| members.contains(&(class.id, method.index)));
    let explanation = Explanation::of(&Target::find(&report, place)?, &report, &coverage);
    let output = settings.output.as_deref();
    terminal::write_result(output, |out| match settings.format {
        Format::Json => explanation.write_json(out),
        _ => explanation.write_text(terminal::palette(output), out),
    })
}
