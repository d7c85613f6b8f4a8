//! Writes a graph in the format that was asked for.

use std::io::{self, Write};

use anyhow::Result;

use crate::arguments::Format;
use crate::settings::Settings;
use crate::terminal::{self, Out};

pub fn write(
    settings: &Settings,
    svg: impl FnOnce() -> Result<String>,
    json: impl FnOnce(&mut Out) -> io::Result<()>,
    dot: impl FnOnce(&mut Out) -> io::Result<()>,
) -> Result<()> {
    let output = settings.output.as_deref();
    match settings.format {
        Format::Svg => {
            // A graph that is too large must leave the output file as it was.
            let picture = svg()?;
            terminal::write_result(output, |out| out.write_all(picture.as_bytes()))
        }
        Format::Json => terminal::write_result(output, json),
        _ => terminal::write_result(output, dot),
    }
}
