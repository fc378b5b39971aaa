//! Messages in and out. `lsp_server`'s own transport ends at the first malformed message, and this
//! one goes on to the next.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use lsp_server::{ErrorCode, Message};
use serde::Serialize;
use serde_json::{Value, json};

pub(super) enum Incoming {
    Message(Message),
    /// The reply to something that is not a message.
    Malformed(Value),
}

/// Reads on a thread of its own, so that the server can tell when nothing is waiting. The channel
/// closes when the input does. Messages that came together are passed on together.
pub(super) fn listen(input: impl Read + Send + 'static) -> io::Result<Receiver<Vec<Incoming>>> {
    let (sender, receiver) = mpsc::channel();
    let mut input = BufReader::with_capacity(1 << 16, input);
    thread::Builder::new().spawn(move || {
        let mut batch = Vec::new();
        while let Ok(Some(body)) = read_body(&mut input) {
            batch.push(decode(&body));
            if !holds_a_message(input.buffer()) && sender.send(std::mem::take(&mut batch)).is_err()
            {
                return;
            }
        }
    })?;
    Ok(receiver)
}

fn holds_a_message(mut bytes: &[u8]) -> bool {
    matches!(read_body(&mut bytes), Ok(Some(_)))
}

fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let (mut line, mut length) = (Vec::new(), None);
    while input.read_until(b'\n', &mut line)? > 0 {
        let header = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = header.rsplit_once("content-length:") {
            length = value.trim().parse::<u64>().ok();
        } else if let Some(length) = length.filter(|_| header.trim().is_empty()) {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body)?;
            return Ok((body.len() as u64 == length).then_some(body));
        }
        line.clear();
    }
    Ok(None)
}

fn decode(body: &[u8]) -> Incoming {
    let refuse = |id: &Value, code: ErrorCode, cause: &dyn std::fmt::Display| {
        let error = json!({ "code": code as i32, "message": cause.to_string() });
        Incoming::Malformed(json!({ "id": id, "error": error }))
    };
    let value: Value = match serde_json::from_slice(body) {
        Ok(value) => value,
        Err(cause) => return refuse(&Value::Null, ErrorCode::ParseError, &cause),
    };
    let id = value["id"].clone();
    match serde_json::from_value(value) {
        Ok(Message::Notification(_)) if !id.is_null() => {
            refuse(&id, ErrorCode::InvalidRequest, &"an id is a string or a 32-bit integer")
        }
        Ok(message) => Incoming::Message(message),
        Err(_) => refuse(&id, ErrorCode::InvalidRequest, &"this is not a JSON-RPC message"),
    }
}

pub(super) fn send(output: &mut impl Write, message: impl Serialize) -> io::Result<()> {
    #[derive(Serialize)]
    struct Envelope<T> {
        jsonrpc: &'static str,
        #[serde(flatten)]
        message: T,
    }
    let body = serde_json::to_vec(&Envelope { jsonrpc: "2.0", message })?;
    let mut frame = format!("Content-Length: {}\r\n\r\n", body.len()).into_bytes();
    frame.extend(body);
    output.write_all(&frame)?;
    output.flush()
}
