//! Chooses a command's format and output. One `ducat.toml` serves all commands, and each takes what suits it.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::arguments::{Command, Format};

pub struct Destination {
    pub format: Format,
    pub output: Option<PathBuf>,
}

impl Destination {
    pub fn choose(command: &Command, in_file: Option<Format>, file_output: Option<PathBuf>) -> Result<Self> {
        let with_file = |flag: Option<Format>, output: &Option<PathBuf>, formats: &[Format]| {
            let format = flag.or(in_file.filter(|it| formats.contains(it))).unwrap_or_default();
            // The place of a site or of an XML file is no place for anything else.
            let are_plain = |other| Format::PLAIN.contains(&format) && Format::PLAIN.contains(&other);
            let suits = in_file.is_none_or(|other| other == format || are_plain(other));
            Self { format, output: output.clone().or(file_output.clone().filter(|_| suits)) }
        };
        let flags_only = |format: &Option<Format>, output: &Option<PathBuf>| Self {
            format: format.unwrap_or_default(),
            output: output.clone(),
        };
        Ok(match command {
            Command::Report { format, result, open: true, .. } => {
                ensure!(
                    format.is_none_or(|it| it == Format::Html),
                    "--open shows the HTML report. Leave out --open or --format."
                );
                with_file(Some(Format::Html), &result.output, Format::OF_REPORT)
            }
            Command::Report { format, result, .. } => with_file(*format, &result.output, Format::OF_REPORT),
            Command::Pairs { format, result, .. } => with_file(*format, &result.output, Format::PLAIN),
            Command::Instrument { format, output, .. } => with_file(*format, output, Format::PLAIN),
            // The file's output is the report's, and with it the file's format.
            Command::Check { format, result, .. } => {
                let in_file = in_file.filter(|it| Format::PLAIN.contains(it) && file_output.is_none());
                flags_only(&format.or(in_file), &result.output)
            }
            Command::Effects { format, output, .. }
            | Command::States { format, output, .. }
            | Command::Generate { format, output, .. } => flags_only(format, output),
            Command::Relations { format, subject, .. }
            | Command::Firewall { format, subject, .. }
            | Command::Order { format, subject, .. } => flags_only(format, &subject.output),
            Command::Select { format, output, .. } => flags_only(format, output),
            Command::Merge { format, .. } => flags_only(format, &None),
            Command::Explain { format, result, .. } | Command::Suspects { format, result, .. } => {
                flags_only(format, &result.output)
            }
            Command::Graph { format, result, .. } => {
                let format = format.or(in_file.filter(|it| [Format::Dot, Format::Svg].contains(it)));
                flags_only(&format.or(Some(Format::Dot)), &result.output)
            }
            // Scripts paste its output into a command line, whatever the file says about reports.
            Command::Agent { format, .. } => flags_only(format, &None),
            Command::Run { .. } | Command::Completions { .. } | Command::Man { .. } | Command::Plugin(_) => {
                flags_only(&None, &None)
            }
        })
    }
}
