//! What the server tells the editor unasked.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use lsp_server::{Connection, Message, Notification, Request};
use serde_json::{Value, json};
use url::Url;

#[derive(Clone, Copy)]
pub enum Level {
    Error = 1,
    Warning = 2,
    Info = 3,
}

/// Threads share it.
#[derive(Clone)]
pub struct Client {
    send: Arc<dyn Fn(Message) + Send + Sync>,
    requests: Arc<AtomicI32>,
    refreshes_lenses: bool,
    shows_documents: bool,
}

impl Client {
    pub fn new(connection: &Connection, capabilities: &Value) -> Self {
        let sender = connection.sender.clone();
        Self {
            // An editor that has gone also closes the input, which ends the server.
            send: Arc::new(move |message| drop(sender.send(message))),
            requests: Arc::default(),
            refreshes_lenses: capabilities["workspace"]["codeLens"]["refreshSupport"] == true,
            shows_documents: capabilities["window"]["showDocument"]["support"] == true,
        }
    }

    pub fn send(&self, message: impl Into<Message>) {
        (self.send)(message.into());
    }

    pub fn publish_diagnostics(&self, uri: &str, diagnostics: Vec<Value>) {
        self.notify("textDocument/publishDiagnostics", json!({"uri": uri, "diagnostics": diagnostics}));
    }

    pub fn show(&self, level: Level, message: &str) {
        self.notify("window/showMessage", json!({"type": level as u8, "message": message}));
    }

    pub fn log(&self, level: Level, message: &str) {
        self.notify("window/logMessage", json!({"type": level as u8, "message": message}));
    }

    pub fn refresh_lenses(&self) {
        if self.refreshes_lenses {
            self.request("workspace/codeLens/refresh", Value::Null);
        }
    }

    pub fn open(&self, file: &Path) {
        if self.shows_documents
            && let Ok(url) = Url::from_file_path(file)
        {
            self.request("window/showDocument", json!({"uri": url.as_str(), "takeFocus": true}));
        }
    }

    fn notify(&self, method: &str, parameters: Value) {
        self.send(Notification::new(method.into(), parameters));
    }

    fn request(&self, method: &str, parameters: Value) {
        let id = self.requests.fetch_add(1, Ordering::Relaxed);
        self.send(Request::new(id.into(), method.into(), parameters));
    }
}
