//! `ducat states`: draws the state machine of a class.

mod generate;

pub use generate::generate;

use std::io::Write;

use anyhow::{Result, bail};
use ducat_collector::Coverage;
use ducat_coverage::machine::write_text;
use ducat_render::machine::{page, svg, write_dot};

use crate::arguments::Format;
use crate::lab::{Specimen, machines};
use crate::settings::Settings;
use crate::{stored, terminal};

/// Empty if there is none.
fn last_run(settings: &Settings) -> Result<Coverage> {
    Ok(stored::completed(settings.store().load()?)?.unwrap_or_default())
}

pub fn states(settings: &Settings, asked: &str) -> Result<()> {
    let run = last_run(settings)?;
    let specimen = Specimen::find(settings, &run, asked)?;
    let typed = terminal::quoted(asked.as_ref());
    match run.calls.get(&specimen.file.name) {
        _ if settings.exploring.depth.is_some() => {}
        None => bail!(
            "no run has recorded the calls on {asked}. Add --explore, or measure as in: ducat run --states {typed} -- mvn test"
        ),
        Some(calls) if calls.is_empty() => {
            bail!(
                "no test of the last run used an object whose class is exactly {}. Add --explore.",
                specimen.file.name
            )
        }
        Some(_) => {}
    }
    let machine = machines::draw(settings, &run, specimen)?;
    let output = settings.output.as_deref();
    terminal::write_result(output, |out| match settings.format {
        Format::Json => {
            serde_json::to_writer(&mut *out, &machine).map_err(Into::into).and_then(|()| writeln!(out))
        }
        Format::Dot => write_dot(&machine, out),
        Format::Svg => out.write_all(svg(&machine).as_bytes()),
        Format::Html => out.write_all(page(&machine).as_bytes()),
        _ => write_text(&machine, settings.all, terminal::palette(output), out),
    })
}
