//! Chooses a command's format and output. One `ducat.toml` serves all commands, and each takes what suits it.

use std::io;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use ducat_coverage::baseline::Accepted;
use ducat_render::json::Form;
use ducat_text::Palette;

use super::file::SettingsFile;
use crate::arguments::{Command, Format};
use crate::terminal::{self, Out};

#[derive(Debug, Default, PartialEq)]
pub struct Destination {
    pub format: Format,
    /// `None` for stdout, or for the command's usual place.
    pub output: Option<PathBuf>,
    pub json_form: Form,
}

impl Destination {
    pub fn resolve(command: &Command, file: &SettingsFile) -> Result<Self> {
        let file_format = |formats: &[Format]| file.format.filter(|format| formats.contains(format));
        Ok(match command {
            Command::Report(flags) if flags.open => {
                ensure!(
                    flags.format.is_none_or(|format| format == Format::Html),
                    "--open shows the HTML report. Leave out --open or --format."
                );
                Self::new(Some(Format::Html), &flags.result.output).or_output_of(file)
            }
            Command::Report(flags) if flags.compact => {
                ensure!(
                    flags.format.is_none_or(|format| format == Format::Json),
                    "--compact is a form of JSON. Leave out --compact or --format."
                );
                Self { json_form: Form::Compact, ..Self::new(Some(Format::Json), &flags.result.output) }
                    .or_output_of(file)
            }
            Command::Report(flags) => {
                Self::new(flags.format.or(file_format(Format::OF_REPORT)), &flags.result.output)
                    .or_output_of(file)
            }
            Command::Pairs(flags) => {
                Self::new(flags.format.or(file_format(Format::PLAIN)), &flags.result.output)
                    .or_output_of(file)
            }
            Command::Instrument(flags) => {
                Self::new(flags.format.or(file_format(Format::PLAIN)), &flags.output).or_output_of(file)
            }
            // The file's output is the report's, and with it the file's format.
            Command::Check(flags) if file.output.is_some() => Self::new(flags.format, &flags.result.output),
            Command::Check(flags) => {
                Self::new(flags.format.or(file_format(Format::PLAIN)), &flags.result.output)
            }
            Command::Graph(flags) => {
                let format = flags.format.or(file_format(&[Format::Dot, Format::Svg])).or(Some(Format::Dot));
                Self::new(format, &flags.result.output)
            }
            Command::Baseline(flags) => {
                Self::new(None, &flags.result.output.clone().or(file.baseline.clone().map(PathBuf::from)))
            }
            Command::Accept(_) => Self::new(None, &Some(Accepted::FILE.into())),
            Command::Gaps(flags) => Self::new(flags.format, &flags.result.output),
            Command::Explain(flags) => Self::new(flags.format, &flags.result.output),
            Command::Suspects(flags) => Self::new(flags.format, &flags.result.output),
            Command::Effects(flags) => Self::new(flags.format, &flags.output),
            Command::States(flags) => Self::new(flags.format, &flags.output),
            Command::Generate(flags) => Self::new(flags.format, &flags.output),
            Command::Select(flags) => Self::new(flags.format, &flags.output),
            Command::Relations(flags) => Self::new(flags.format, &flags.diagram.output),
            Command::Firewall(flags) => Self::new(flags.format, &flags.diagram.output),
            Command::Order(flags) => Self::new(flags.format, &flags.diagram.output),
            Command::Merge(flags) => Self::new(flags.format, &None),
            // Scripts paste its output into a command line, whatever the file says about reports.
            Command::Agent(flags) => Self::new(flags.format, &None),
            Command::Run(_)
            | Command::Lsp(_)
            | Command::Completions { .. }
            | Command::Man { .. }
            | Command::Plugin(_) => Self::default(),
        })
    }

    fn new(format: Option<Format>, output: &Option<PathBuf>) -> Self {
        Self { format: format.unwrap_or_default(), output: output.clone(), json_form: Form::Full }
    }

    /// Takes the file's output if no flag names one. The place of a site or of an XML file is no place for anything else.
    fn or_output_of(mut self, file: &SettingsFile) -> Self {
        let are_plain = |other| Format::PLAIN.contains(&self.format) && Format::PLAIN.contains(&other);
        if self.output.is_none() && file.format.is_none_or(|other| other == self.format || are_plain(other)) {
            self.output = file.output.clone().map(PathBuf::from);
        }
        self
    }

    pub fn write(&self, render: impl FnOnce(&mut Out) -> io::Result<()>) -> Result<()> {
        terminal::write_result(self.output.as_deref(), render)
    }

    pub fn palette(&self) -> Palette {
        terminal::palette(self.output.as_deref())
    }
}
