//! Answers the editor's messages from the latest report.

use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use ducat_render::editor::ProjectView;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, from_value};

use crate::client::{Client, Level};
use crate::document::{Document, Documents};
use crate::protocol::{AboutDocument, Changed, Opened, path_of};
use crate::{Project, Results, Version, actions};

/// A few files are looked at this often. That works on every file system, which notifications do not.
const POLL: Duration = Duration::from_millis(100);

pub struct Server<'s> {
    connection: &'s Connection,
    client: Client,
    project: &'s dyn Project,
    documents: Documents,
}

/// What the server answers from, until it is outdated.
struct Snapshot<'r> {
    view: Option<ProjectView<'r>>,
    version: Option<Version>,
    made: SystemTime,
}

#[derive(PartialEq, Eq)]
enum Next {
    Message,
    Reload,
    Exit,
}

impl<'s> Server<'s> {
    pub fn new(connection: &'s Connection, client: Client, project: &'s dyn Project) -> Self {
        Self { connection, client, project, documents: Documents::new() }
    }

    pub fn run(mut self) -> Result<()> {
        let mut last_run = None;
        loop {
            let (version, made) = (self.project.version(), SystemTime::now());
            let run = version.map(|version| version.run);
            let is_same_run = run.is_none() || std::mem::replace(&mut last_run, run) == run;
            let results = self.load(is_same_run);
            let view = results
                .as_ref()
                .map(|Results { report, data, folder }| ProjectView::of(report, data, folder));
            for document in self.documents.values_mut() {
                document.take_view(view.as_ref(), is_same_run);
            }
            self.publish();
            self.client.refresh_lenses();
            if self.answer_from(&Snapshot { view, version, made })? == Next::Exit {
                return Ok(());
            }
        }
    }

    fn load(&self, is_same_run: bool) -> Option<Results> {
        let loaded = self.project.load();
        match &loaded {
            Err(error) => self.client.show(Level::Error, &format!("ducat: {error:#}")),
            Ok(None) => self.client.log(Level::Info, "Nothing is measured yet. Try: ducat run -- mvn test"),
            Ok(Some(_)) if is_same_run => {}
            Ok(Some(Results { report, .. })) => {
                report.warnings.iter().for_each(|warning| self.client.log(Level::Warning, warning));
                report
                    .doubts
                    .iter()
                    .for_each(|doubt| self.client.show(Level::Warning, &format!("ducat: {doubt}")));
            }
        }
        loaded.ok().flatten()
    }

    fn answer_from(&mut self, snapshot: &Snapshot) -> Result<Next> {
        let mut poll_at = Instant::now() + POLL;
        loop {
            let next = match self.connection.receiver.recv_deadline(poll_at) {
                Ok(Message::Request(request)) if self.connection.handle_shutdown(&request)? => Next::Exit,
                Ok(Message::Request(request)) => {
                    self.client.send(self.response_to(request));
                    Next::Message
                }
                Ok(Message::Notification(note)) => self.take_note(note, snapshot).unwrap_or_else(|error| {
                    self.client.log(Level::Error, &format!("cannot read a message: {error}"));
                    Next::Message
                }),
                Ok(Message::Response(_)) => Next::Message,
                Err(error) if error.is_disconnected() => Next::Exit,
                Err(_) => {
                    poll_at = Instant::now() + POLL;
                    let version = self.project.version();
                    if version.is_some() && version != snapshot.version {
                        Next::Reload
                    } else {
                        Next::Message
                    }
                }
            };
            if next != Next::Message {
                return Ok(next);
            }
        }
    }

    fn response_to(&self, Request { id, method, params }: Request) -> Response {
        match self.result_of(&method, params) {
            Ok(Some(result)) => Response::new_ok(id, result),
            Ok(None) => {
                Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("ducat has no {method}"))
            }
            Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
        }
    }

    /// `None` for a method that the server does not have.
    fn result_of(&self, method: &str, parameters: Value) -> Result<Option<Value>> {
        let answer: fn(&Document, &AboutDocument) -> Option<Value> = match method {
            "textDocument/hover" => |document, about| document.hover(about.position?),
            "textDocument/codeLens" => |document, _| Some(document.code_lenses().into()),
            "textDocument/codeAction" => {
                |document, about| Some(actions::offer(document, about.range?).into())
            }
            "workspace/executeCommand" => {
                actions::start(&from_value(parameters)?, self.project.command(), &self.client)?;
                return Ok(Some(Value::Null));
            }
            _ => return Ok(None),
        };
        let about: AboutDocument = from_value(parameters)?;
        let document = self.documents.get(&about.text_document.uri);
        Ok(Some(document.and_then(|document| answer(document, &about)).unwrap_or_default()))
    }

    fn take_note(&mut self, note: Notification, snapshot: &Snapshot) -> Result<Next> {
        match note.method.as_str() {
            "textDocument/didOpen" => return Ok(self.open(from_value(note.params)?, snapshot)),
            "textDocument/didChange" => {
                let Changed { text_document, mut content_changes } = from_value(note.params)?;
                if let Some((document, whole)) =
                    self.documents.get_mut(&text_document.uri).zip(content_changes.pop())
                {
                    document.edit(whole.text);
                    self.publish();
                }
            }
            "textDocument/didClose" => {
                let uri = from_value::<AboutDocument>(note.params)?.text_document.uri;
                self.documents.remove(&uri);
                self.client.publish_diagnostics(&uri, Vec::new());
            }
            "exit" => return Ok(Next::Exit),
            _ => {}
        }
        Ok(Next::Message)
    }

    fn open(&mut self, Opened { text_document }: Opened, snapshot: &Snapshot) -> Next {
        let Some(path) = path_of(&text_document.uri) else { return Next::Message };
        // The report has checked the file as it was then.
        let is_checked =
            path.metadata().and_then(|file| file.modified()).is_ok_and(|time| time < snapshot.made);
        let mut document = Document::new(text_document.uri.clone(), path, text_document.text);
        if is_checked {
            document.take_view(snapshot.view.as_ref(), false);
        }
        self.documents.insert(text_document.uri, document);
        if !is_checked {
            return Next::Reload;
        }
        self.publish();
        Next::Message
    }

    /// The steps of a gap may lie in any document, so an edit of one concerns all.
    fn publish(&self) {
        for (uri, document) in &self.documents {
            self.client.publish_diagnostics(uri, document.diagnostics(&self.documents));
        }
    }
}
