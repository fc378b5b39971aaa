//! The language server, through the real binary's standard input and output.

mod client;
mod completion;
mod features;
mod protocol;

use serde_json::{Value, json};

use self::client::{Client, position, uri};
use crate::harness::Folder;

/// A server whose workspace is a scratch folder, with one document open.
struct Editor {
    client: Client,
    folder: Folder,
    uri: String,
    text: String,
    diagnostics: Vec<Value>,
}

impl Editor {
    fn new(text: &str) -> Self {
        Self::among(&[], text)
    }

    /// The other files are on disk, and not open.
    fn among(files: &[(&str, &str)], text: &str) -> Self {
        let folder = Folder::new();
        files.iter().for_each(|(name, text)| folder.write(name, text));
        let capabilities = json!({ "textDocument": {
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "completion": { "completionItem": { "snippetSupport": true } },
        } });
        let mut client = Client::start(
            json!({ "rootUri": uri(&folder.path("")), "capabilities": capabilities }),
        );
        let uri = uri(&folder.path("world.holo"));
        let diagnostics = client.open(&uri, text);
        Self { client, folder, uri, text: text.into(), diagnostics }
    }

    fn set_text(&mut self, text: &str) {
        self.client.write(&client::change(&self.uri, 1, json!([{ "text": text }])));
        (self.text, self.diagnostics) = (text.into(), self.client.diagnostics(&self.uri));
    }

    /// `marked` is a piece of the document, with a `‸` where the cursor is.
    #[track_caller]
    fn params_at(&self, marked: &str) -> Value {
        let offset = self.text.find(&marked.replace('‸', "")).unwrap() + marked.find('‸').unwrap();
        json!({ "textDocument": { "uri": self.uri }, "position": position(&self.text, offset, false) })
    }

    #[track_caller]
    fn at(&mut self, method: &str, marked: &str) -> Value {
        self.client.request(&format!("textDocument/{method}"), self.params_at(marked))
    }

    #[track_caller]
    fn ask(&mut self, method: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": self.uri });
        self.client.request(&format!("textDocument/{method}"), params)
    }

    fn under(&self, range: &Value) -> &str {
        &self.text[bytes(&self.text, range)]
    }

    fn text_of(&self, uri: &str) -> String {
        if uri == self.uri { self.text.clone() } else { self.folder.read(file_name(uri)) }
    }

    /// Each location as `file:line text`, with lines counted from 1.
    fn places(&self, locations: &Value) -> Vec<String> {
        let shown = |location: &Value| {
            let (uri, range) = (location["uri"].as_str().unwrap(), &location["range"]);
            let (text, line) = (self.text_of(uri), range["start"]["line"].as_u64().unwrap() + 1);
            format!("{}:{line} {}", file_name(uri), &text[bytes(&text, range)])
        };
        list(locations).iter().map(shown).collect()
    }
}

fn file_name(uri: &str) -> &str {
    uri.rsplit('/').next().unwrap()
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

/// One text field of each element.
fn each<'a>(values: &'a [Value], field: &str) -> Vec<&'a str> {
    values.iter().map(|value| value[field].as_str().unwrap()).collect()
}

/// The bytes of a UTF-16 range, found by trying every offset.
fn bytes(text: &str, range: &Value) -> std::ops::Range<usize> {
    let offset = |wanted: &Value| {
        let mut offsets = (0..=text.len()).filter(|&offset| text.is_char_boundary(offset));
        offsets.find(|&offset| position(text, offset, false) == *wanted).unwrap()
    };
    offset(&range["start"])..offset(&range["end"])
}

fn edited(text: &str, edits: &Value) -> String {
    let mut result = text.to_owned();
    for edit in list(edits).iter().rev() {
        result.replace_range(bytes(text, &edit["range"]), edit["newText"].as_str().unwrap());
    }
    result
}
