//! The server's life: it takes every message that is waiting, and only then checks what has changed,
//! so a burst of edits is checked once.

mod capabilities;
mod locator;
mod position;
mod requests;
mod transport;
mod uri;

use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use holoscript_scene::Registry;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::TextDocumentContentChangeEvent;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::capabilities::Client;
use self::locator::{Locator, Shown};
use self::requests::Failure;
use self::transport::{Incoming, send};
use crate::Error;
use crate::workspace::Workspace;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Starting,
    Serving,
    ShutDown,
}

struct Server<W> {
    output: W,
    stage: Stage,
    client: Client,
    workspace: Workspace,
}

pub(crate) fn run(
    registry: Registry,
    input: impl Read + Send + 'static,
    output: impl Write,
) -> Result<(), Error> {
    let (incoming, workspace) = (transport::listen(input)?, Workspace::new(registry));
    let mut server =
        Server { output, stage: Stage::Starting, client: Client::default(), workspace };
    while let Ok(first) = incoming.recv() {
        for message in first.into_iter().chain(incoming.try_iter().flatten()) {
            match message {
                Incoming::Message(Message::Notification(note)) if note.method == "exit" => {
                    let was_told = server.stage == Stage::ShutDown;
                    return if was_told { Ok(()) } else { Err(Error::ExitWithoutShutdown) };
                }
                Incoming::Message(Message::Notification(note)) => server.notice(note)?,
                Incoming::Message(Message::Request(request)) => server.answer(request)?,
                Incoming::Message(Message::Response(_)) => {}
                Incoming::Malformed(reply) => send(&mut server.output, reply)?,
            }
        }
        server.publish()?;
    }
    Ok(())
}

impl<W: Write> Server<W> {
    fn path(&self, uri: &Value) -> Option<PathBuf> {
        Some(uri::to_path(uri.as_str()?, self.workspace.roots.first()))
    }

    /// The path of each `{ uri }` in a list.
    fn paths(&self, listed: &Value) -> Vec<PathBuf> {
        listed.as_array().into_iter().flatten().filter_map(|one| self.path(&one["uri"])).collect()
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        let outcome = match (self.stage, &*method) {
            (Stage::Starting, "initialize") => Ok(self.initialize(&params)),
            (Stage::Starting, _) => {
                Err(Failure(ErrorCode::ServerNotInitialized, "send `initialize` first".into()))
            }
            (Stage::ShutDown, _) | (_, "initialize") => {
                Err(Failure(ErrorCode::InvalidRequest, format!("it is too late for `{method}`")))
            }
            (_, "shutdown") => {
                self.stage = Stage::ShutDown;
                Ok(Value::Null)
            }
            _ => {
                self.workspace.refresh();
                let answer = || requests::answer(&self.workspace, self.client, &method, &params);
                catch_unwind(AssertUnwindSafe(answer)).unwrap_or_else(|_| {
                    Err(Failure(ErrorCode::InternalError, format!("`{method}` met a fault")))
                })
            }
        };
        let response = match outcome {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err(Failure(code, message)) => Response::new_err(id, code as i32, message),
        };
        send(&mut self.output, response)
    }

    fn initialize(&mut self, params: &Value) -> Value {
        (self.stage, self.client) = (Stage::Serving, Client::new(&params["capabilities"]));
        self.workspace.roots = self.paths(&params["workspaceFolders"]);
        if self.workspace.roots.is_empty() {
            self.workspace.roots.extend(self.path(&params["rootUri"]));
        }
        self.client.greeting()
    }

    fn notice(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        let document = &params["textDocument"];
        let version = document["version"].as_i64();
        match (&*method, self.path(&document["uri"])) {
            _ if self.stage != Stage::Serving => {}
            ("initialized", _) if self.client.can_watch_files => {
                let options = json!({ "watchers": [{ "globPattern": "**/*.holo" }] });
                let method = "workspace/didChangeWatchedFiles";
                let watch = json!({ "id": "worlds", "method": method, "registerOptions": options });
                let (method, params) =
                    ("client/registerCapability", json!({ "registrations": [watch] }));
                send(&mut self.output, Request::new(0.into(), method.into(), params))?;
            }
            ("textDocument/didOpen", Some(path)) => {
                if let (Some(uri), Some(text)) =
                    (document["uri"].as_str(), document["text"].as_str())
                {
                    self.workspace.open(path, uri.into(), version, text.into());
                }
            }
            ("textDocument/didChange", Some(path)) => {
                let changes =
                    Vec::<TextDocumentContentChangeEvent>::deserialize(&params["contentChanges"]);
                let (Ok(changes), Some(open)) = (changes, self.workspace.edit(&path)) else {
                    return Ok(());
                };
                open.version = version;
                for change in &changes {
                    self.client.encoding.apply(&mut open.text, change);
                }
            }
            ("textDocument/didSave", Some(path)) if self.workspace.document(&path).is_none() => {
                self.workspace.recheck_importers(&path)
            }
            ("textDocument/didClose", Some(path)) => {
                // Only here is the editor's spelling of the URI still known.
                if let Some(closed) = self.workspace.close(&path) {
                    send(&mut self.output, publication(closed.uri, None, Vec::new()))?;
                }
            }
            ("workspace/didChangeWatchedFiles", _) => {
                for path in self.paths(&params["changes"]) {
                    self.workspace.recheck_importers(&path);
                }
            }
            ("workspace/didChangeWorkspaceFolders", _) => {
                let [added, removed] =
                    ["added", "removed"].map(|how| self.paths(&params["event"][how]));
                self.workspace.roots.retain(|root| !removed.contains(root));
                self.workspace.roots.extend(added);
            }
            _ => {}
        }
        Ok(())
    }

    fn publish(&mut self) -> io::Result<()> {
        self.workspace.refresh();
        let touched = self.workspace.take_touched();
        let mut locator = Locator::new(&self.workspace, self.client.encoding);
        for path in touched {
            let version = self.workspace.document(&path).and_then(|open| open.version);
            let found = self.workspace.diagnostics(&path).into_iter();
            let shown = found.map(|(analysis, one)| locator.diagnostic(analysis, one)).collect();
            send(&mut self.output, publication(locator.uri(&path), version, shown))?;
        }
        Ok(())
    }
}

/// Written straight from its parts, since a large file may have thousands of diagnostics.
fn publication(uri: String, version: Option<i64>, diagnostics: Vec<Shown>) -> impl Serialize {
    #[derive(Serialize)]
    struct Params<'a> {
        uri: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        version: Option<i64>,
        diagnostics: Vec<Shown<'a>>,
    }
    #[derive(Serialize)]
    struct Publication<'a> {
        method: &'static str,
        params: Params<'a>,
    }
    let params = Params { uri, version, diagnostics };
    Publication { method: "textDocument/publishDiagnostics", params }
}
