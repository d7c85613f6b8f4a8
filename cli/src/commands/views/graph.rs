//! `ducat graph`: draws the def-use graph of a method.

use std::io::Write;

use anyhow::Result;
use ducat_views::graph::Graph;
use ducat_views::target;

use crate::arguments::Format;
use crate::reporting::build_report;
use crate::settings::Settings;
use crate::{stored, terminal};

pub fn graph(settings: &Settings, method: &str) -> Result<()> {
    let (coverage, selection) = (stored::load(settings)?, settings.selection());
    let report = build_report(settings, &coverage, &|class| selection.has(class));
    let graph = Graph::of(target::method(&report, method)?, &coverage)?;
    let output = settings.output.as_deref();
    match settings.format {
        Format::Svg => {
            let picture = graph.svg()?;
            terminal::write_result(output, |out| out.write_all(picture.as_bytes()))
        }
        Format::Json => terminal::write_result(output, |out| graph.write_json(out)),
        _ => terminal::write_result(output, |out| graph.write_dot(out)),
    }
}
