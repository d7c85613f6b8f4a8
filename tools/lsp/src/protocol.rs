//! The parts of the Language Server Protocol's messages that ducat reads or writes in several places.

use std::path::PathBuf;

use ducat_render::editor::Span;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

pub const SYNC_WHOLE_TEXT: u8 = 1;
pub const SEVERITY_INFORMATION: u8 = 3;
pub const SEVERITY_HINT: u8 = 4;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Initialize {
    workspace_folders: Option<Vec<Named>>,
    root_uri: Option<String>,
    #[serde(default)]
    pub capabilities: Value,
}

#[derive(Deserialize)]
pub struct Named {
    pub uri: String,
}

/// A request about a document, or the note that it is closed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AboutDocument {
    pub text_document: Named,
    pub position: Option<Position>,
    pub range: Option<Range>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Opened {
    pub text_document: OpenedDocument,
}

#[derive(Deserialize)]
pub struct OpenedDocument {
    pub uri: String,
    pub text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Changed {
    pub text_document: Named,
    pub content_changes: Vec<WholeText>,
}

#[derive(Deserialize)]
pub struct WholeText {
    pub text: String,
}

#[derive(Deserialize)]
pub struct Execution {
    pub command: String,
    #[serde(default)]
    pub arguments: Vec<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

impl Initialize {
    pub fn folder(&self) -> Option<PathBuf> {
        let first = self.workspace_folders.iter().flatten().next().map(|folder| &folder.uri);
        path_of(first.or(self.root_uri.as_ref())?)
    }
}

impl Range {
    pub fn at_start_of(line: u32) -> Self {
        Self::from(Span { line, columns: 0..0 })
    }
}

impl From<Span> for Range {
    fn from(Span { line, columns }: Span) -> Self {
        Self {
            start: Position { line, character: columns.start },
            end: Position { line, character: columns.end },
        }
    }
}

/// `None` for a document that is no file.
pub fn path_of(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}
