//! One file for each command. Each gets only the groups of settings that it needs.

mod accept;
mod agent;
mod baseline;
mod check;
mod completions;
mod effects;
mod explain;
mod gaps;
mod generate;
mod graph;
mod instrument;
mod lsp;
mod manual;
mod merge;
mod pairs;
mod plugin;
mod relations;
mod report;
mod run;
mod select;
mod site;
mod states;
mod suspects;

use std::process::ExitCode;

use anyhow::{Context, Result};
use ducat_run::Embedded;
use ducat_run::own_files::Watch;

use crate::arguments::{AnalysisFlags, Arguments, Command};
use crate::reporter::Reporter;
use crate::settings::*;

pub fn execute(arguments: &Arguments, embedded: Embedded) -> Result<ExitCode> {
    match &arguments.command {
        // A shell asks at its start, in any folder, so a mistake in some ducat.toml must not matter.
        Command::Completions { shell } => completions::completions(*shell)?,
        Command::Man { folder } => manual::manual(folder)?,
        Command::Lsp(flags) => lsp::lsp(&arguments.project, flags)?,
        command => {
            let folder = dunce::canonicalize(".").context("cannot read the current folder")?;
            let file = SettingsFile::read(&folder)?;
            let project = ProjectSettings::resolve(&arguments.project, &file, folder)?;
            return execute_in_project(command, &project, &file, embedded);
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn execute_in_project(
    command: &Command,
    project: &ProjectSettings,
    file: &SettingsFile,
    embedded: Embedded,
) -> Result<ExitCode> {
    if let Command::Plugin(call) = command {
        return plugin::plugin(
            call,
            project,
            &PluginSettings::resolve(call, file, &project.workspace)?,
            embedded,
        );
    }
    let workspace = &project.workspace;
    let to = &Destination::resolve(command, file)?;
    let _own_files = Watch::start(workspace, to.output.as_deref());
    match command {
        Command::Run(flags) => {
            return run::run(
                project,
                &RunSettings::resolve(flags, file, workspace),
                &flags.command,
                embedded,
            );
        }
        Command::Check(flags) => {
            let gates = GateSettings::resolve(flags, file);
            let settings = &ResultSettings::of_check(flags, &gates, file)?;
            return check::check(Reporter { project, settings }, &gates, to);
        }
        Command::Baseline(flags) => {
            let settings = &ResultSettings::of_pairs(&flags.result, file)?;
            let allow_incomplete = flags.allow_incomplete || file.allow_incomplete;
            baseline::baseline(Reporter { project, settings }, allow_incomplete, to.output.as_deref())?;
        }
        Command::Accept(flags) => {
            let settings = &ResultSettings::of_pairs(&flags.result(), file)?;
            accept::accept(Reporter { project, settings }, flags)?;
        }
        Command::Report(flags) => {
            let settings = &ResultSettings::of_report(flags, to.format, file)?;
            let site = report::report(Reporter { project, settings }, &flags.globs, to)?;
            if let Some(front_page) = site
                && flags.open
            {
                report::open_in_browser(&front_page, workspace);
            }
        }
        Command::Gaps(flags) => {
            let settings = &ResultSettings::of_gaps(flags, file)?;
            gaps::gaps(Reporter { project, settings }, flags, to)?;
        }
        Command::Explain(flags) => {
            let settings =
                &ResultSettings { all: flags.all, ..ResultSettings::of_one_place(&flags.result, file)? };
            explain::explain(Reporter { project, settings }, &flags.place, to)?;
        }
        Command::Graph(flags) => {
            let settings = &ResultSettings::of_one_place(&flags.result, file)?;
            graph::graph(Reporter { project, settings }, &flags.method, flags.kind, to)?;
        }
        Command::Suspects(flags) => {
            let settings = &ResultSettings::of_suspects(flags, file)?;
            suspects::suspects(Reporter { project, settings }, to)?;
        }
        Command::Pairs(flags) => {
            let settings = &ResultSettings::of_pairs(&flags.result, file)?;
            pairs::pairs(Reporter { project, settings }, &flags.paths, to)?;
        }
        Command::Merge(flags) => {
            let settings = &ResultSettings::of_summary(&AnalysisFlags::default(), file);
            merge::merge(Reporter { project, settings }, &flags.shards, to)?;
        }
        Command::Select(flags) => select::select(workspace, &SelectionSettings::resolve(flags, file), to)?,
        Command::Effects(flags) => effects::effects(workspace, &flags.class, to)?,
        Command::Relations(flags) => {
            relations::relations(workspace, &RelationSettings::of_relations(flags, file), to)?
        }
        Command::Firewall(flags) => {
            relations::firewall(workspace, &RelationSettings::of_firewall(flags, file)?, to)?
        }
        Command::Order(flags) => relations::order(workspace, &RelationSettings::of_order(flags, file), to)?,
        Command::States(flags) => {
            states::states(workspace, &StatesSettings::resolve(flags, file)?, to, embedded)?
        }
        Command::Generate(flags) => {
            generate::generate(project, &GenerateSettings::resolve(flags, file)?, to, embedded)?
        }
        Command::Instrument(flags) => {
            instrument::instrument(workspace, &flags.paths, recording_of(&flags.recording, file).scopes, to)?;
        }
        Command::Agent(flags) => {
            agent::agent(workspace, &recording_of(&flags.recording, file), to, embedded)?
        }
        Command::Completions { .. } | Command::Man { .. } | Command::Lsp(_) | Command::Plugin(_) => {
            unreachable!("handled above")
        }
    }
    Ok(ExitCode::SUCCESS)
}
