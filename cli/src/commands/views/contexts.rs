//! `ducat explain` and `ducat graph` in context scope.

use anyhow::{Result, anyhow};
use ducat_collector::{Coverage, Record};
use ducat_coverage::text::signature;
use ducat_coverage::{json, text};
use ducat_program::contexts::NoPicture;
use ducat_render::contexts::{Ape, Listings, tuples_at};
use ducat_render::target::{self, Target};

use crate::arguments::Format;
use crate::reporting::{build_report, counted_report};
use crate::settings::Settings;
use crate::{contexts, effects, snapshot, stored, terminal};

pub fn explain(settings: &Settings, place: &str) -> Result<()> {
    let coverage = stored::load(settings)?;
    let selection = settings.selection();
    let report = counted_report(settings, &coverage, &|class| selection.has(class))?;
    let contexts = report.contexts.as_ref().expect("this is context scope");
    let tuples = tuples_at(contexts, place, || Target::find(&report, place))?;
    let output = settings.output.as_deref();
    let listings = Listings::of(&report, contexts);
    terminal::write_result(output, |out| match settings.format {
        Format::Json => json::write_tuples(contexts, &tuples, out),
        _ => text::write_explained(
            contexts,
            &tuples,
            &|it| listings.code_at(it),
            terminal::palette(output),
            out,
        ),
    })
}

/// The graph needs no run, so without data it is that of the project's classes.
pub fn graph(settings: &Settings, name: &str) -> Result<()> {
    let (coverage, libraries) = if settings.store().load()?.is_some() {
        let coverage = stored::load_any_scope(settings)?;
        let libraries = effects::libraries(settings, &coverage);
        (coverage, libraries)
    } else {
        let mut coverage = Coverage::default();
        let files = snapshot::read_to_analyse(&settings.project_at(&[])?)?;
        for file in files {
            coverage.add(Record::Class(file));
        }
        (coverage, effects::last_libraries(settings))
    };
    let selection = settings.selection();
    let report = build_report(settings, &coverage, &|class| selection.has(class));
    let (class, method) = target::method(&report, name)?;
    let (picture, classes) =
        contexts::picture(settings, &coverage, &libraries, (&class.name, method.index as u16))?
            .map_err(|reason| match reason {
        NoPicture::Unreached => anyhow!("no entry point reaches {name}, so it has no graph. Name one that does with --main."),
        NoPicture::Tangled => anyhow!("{name} is part of a recursion that is too large for a graph. Name fewer entry points with --main."),
    })?;
    let graph = Ape { picture: &picture, classes: &classes, method: signature(class, method) };
    super::drawing::write(
        settings,
        || Ok(graph.svg()?),
        |out| graph.write_json(out),
        |out| graph.write_dot(out),
    )
}
