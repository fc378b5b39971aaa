//! An editor's end of the protocol, talking to the real binary. The benchmark uses it too.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

/// Only a server that has hung takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Client {
    pub(crate) server: Child,
    messages: Receiver<Vec<u8>>,
    /// The notifications and requests that came while a reply was awaited.
    pub(crate) unasked: Vec<Value>,
    last_id: u64,
}

pub(crate) fn uri(path: &Path) -> String {
    let path = path.to_str().unwrap().replace('\\', "/");
    format!("file:///{}", path.trim_start_matches('/').replace('%', "%25").replace(' ', "%20"))
}

pub(crate) fn frame(message: impl ToString) -> String {
    let body = message.to_string();
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

pub(crate) fn change(uri: &str, version: usize, changes: Value) -> String {
    let params =
        json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": changes });
    frame(json!({ "jsonrpc": "2.0", "method": "textDocument/didChange", "params": params }))
}

/// The protocol's position of an offset, in UTF-8 or else UTF-16.
pub(crate) fn position(text: &str, offset: usize, is_utf8: bool) -> Value {
    let before = text[..offset].replace("\r\n", "\n");
    let line = before.rsplit(['\n', '\r']).next().unwrap();
    let column = if is_utf8 { line.len() } else { line.encode_utf16().count() };
    json!({ "line": before.matches(['\n', '\r']).count(), "character": column })
}

fn read_frame(output: &mut BufReader<ChildStdout>) -> Option<Vec<u8>> {
    let mut header = String::new();
    output.read_line(&mut header).ok()?;
    let mut body = vec![0; header.strip_prefix("Content-Length:")?.trim().parse().ok()?];
    output.read_line(&mut header).ok()?;
    output.read_exact(&mut body).ok().map(|()| body)
}

impl Client {
    /// A server that has not been initialised.
    pub(crate) fn spawn() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_holoscript"));
        let mut server =
            command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, messages) = mpsc::channel();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_frame(&mut output)).try_for_each(|body| sender.send(body))
        });
        Self { server, messages, unasked: Vec::new(), last_id: 0 }
    }

    pub(crate) fn start(params: Value) -> Self {
        let mut client = Self::spawn();
        client.request("initialize", params);
        client.notify("initialized", json!({}));
        client
    }

    pub(crate) fn write(&mut self, bytes: &str) {
        self.server.stdin.as_mut().unwrap().write_all(bytes.as_bytes()).unwrap();
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.write(&frame(json!({ "jsonrpc": "2.0", "method": method, "params": params })));
    }

    pub(crate) fn receive_bytes(&mut self) -> Vec<u8> {
        self.messages.recv_timeout(PATIENCE).expect("the server has stopped or hung")
    }

    pub(crate) fn receive(&mut self) -> Value {
        serde_json::from_slice(&self.receive_bytes()).unwrap()
    }

    pub(crate) fn ask(&mut self, method: &str, params: Value) {
        self.last_id += 1;
        let id = self.last_id;
        self.write(&frame(
            json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }),
        ));
    }

    /// The whole reply, which may be an error.
    pub(crate) fn exchange(&mut self, method: &str, params: Value) -> Value {
        self.ask(method, params);
        loop {
            let message = self.receive();
            if message["method"].is_null() && message["id"] == self.last_id {
                return message;
            }
            self.unasked.push(message);
        }
    }

    #[track_caller]
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.exchange(method, params.clone());
        assert!(reply["error"].is_null(), "{method} {params}: {reply}");
        reply["result"].take()
    }

    /// The diagnostics of the next publication for a document.
    pub(crate) fn diagnostics(&mut self, uri: &str) -> Vec<Value> {
        loop {
            let params = self.receive()["params"].take();
            if params["uri"] == uri {
                return params["diagnostics"].as_array().unwrap().clone();
            }
        }
    }

    pub(crate) fn open(&mut self, uri: &str, text: &str) -> Vec<Value> {
        let document =
            json!({ "uri": uri, "languageId": "holoscript", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self.diagnostics(uri)
    }

    pub(crate) fn close(&mut self, uri: &str) {
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
        assert_eq!(self.diagnostics(uri), Vec::<Value>::new());
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.kill().and_then(|()| self.server.wait()));
    }
}
