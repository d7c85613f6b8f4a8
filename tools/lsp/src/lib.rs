//! `ducat lsp`: a language server on stdin and stdout.
//!
//! The server holds one report, and makes another whenever the project's [`Version`] changes. Each open document
//! keeps its view of the measured text, and moves that to the lines of the editor's text.

mod actions;
mod client;
mod document;
mod line_map;
mod protocol;
mod server;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use ducat_coverage::Report;
use ducat_data::ExecutionData;
use lsp_server::Connection;
use serde_json::json;

use client::Client;
use protocol::Initialize;
use server::Server;

/// The project whose results the server shows.
pub trait Project {
    /// `None` while a JVM is adding to the data. It is asked several times a second.
    fn version(&self) -> Option<Version>;

    /// `None` if nothing has been measured yet.
    fn load(&self) -> Result<Option<Results>>;

    /// `ducat` with the server's own options, ready for a command's name.
    fn command(&self) -> Command;
}

/// Hashes that change whenever a new report would differ, other than through its sources.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Version {
    pub run: u64,
    pub settings: u64,
}

pub struct Results {
    pub report: Report,
    pub data: ExecutionData,
    /// What the paths of sources start from.
    pub folder: PathBuf,
}

/// Serves until the editor says to stop. `open` gets the editor's folder, if it has one.
pub fn serve<P: Project>(open: impl FnOnce(Option<&Path>) -> Result<P>) -> Result<()> {
    let (connection, threads) = Connection::stdio();
    let (id, parameters) = connection.initialize_start()?;
    let initialize: Initialize = serde_json::from_value(parameters)?;
    let project = open(initialize.folder().as_deref())?;
    let capabilities = json!({
        "textDocumentSync": {"openClose": true, "change": protocol::SYNC_WHOLE_TEXT},
        "hoverProvider": true,
        "codeLensProvider": {},
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
        "executeCommandProvider": {"commands": actions::COMMANDS},
    });
    let about = json!({"name": "ducat", "version": env!("CARGO_PKG_VERSION")});
    connection.initialize_finish(id, json!({"capabilities": capabilities, "serverInfo": about}))?;

    let client = Client::new(&connection, &initialize.capabilities);
    Server::new(&connection, client, &project).run()?;
    // An action that is still running holds the output open, so only the end of the process closes it.
    drop(threads);
    Ok(())
}
