//! Times the language server as an editor sees it: through the protocol, with the real binary.
//!
//! `cargo bench --bench editor -- [FOLDER]` times a made-up file of 1 MB, the worlds in the folder,
//! and those joined into one file of 1 MB.
#![allow(clippy::disallowed_methods, reason = "a benchmark reads files and the clock")]

#[path = "../../../tests/lsp/client.rs"]
mod client;

use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::json;

use self::client::{Client, change, position, uri};

#[derive(Default)]
struct Times {
    diagnostics: Vec<Duration>,
    completion: Vec<Duration>,
}

impl Times {
    /// Types a space before an `@` in the middle of the file and takes it out again, and then
    /// asks for the traits there, which is the longest list. The clock stops when
    /// the last byte of an answer has come.
    fn measure(&mut self, client: &mut Client, uri: &str, text: &str, edits: usize) {
        let middle = text.floor_char_boundary(text.len() / 2);
        let sign = text[middle..].find('@').map(|at| middle + at).or(text.rfind('@'));
        let cursor = position(text, sign.map_or(0, |at| at + 1), false);
        let start = position(text, sign.unwrap_or(0), false);
        let after =
            json!({ "line": start["line"], "character": start["character"].as_u64().unwrap() + 1 });
        client.open(uri, text);
        for version in 1..=edits {
            // Lets the diagnostics of imported files go by.
            client.exchange("benchmark/ready", json!({}));
            let is_typing = version % 2 == 1;
            let (end, typed) = if is_typing { (&start, " ") } else { (&after, "") };
            let edit = change(
                uri,
                version,
                json!([{ "range": { "start": start, "end": end }, "text": typed }]),
            );
            let began = Instant::now();
            client.write(&edit);
            let own = format!("\"uri\":{}", json!(uri));
            while !first_bytes(&client.receive_bytes(), own.len()).contains(&own) {}
            self.diagnostics.push(began.elapsed());

            if !is_typing {
                let params = json!({ "textDocument": { "uri": uri }, "position": cursor });
                let began = Instant::now();
                client.ask("textDocument/completion", params);
                while !first_bytes(&client.receive_bytes(), 0).contains("\"result\"") {}
                self.completion.push(began.elapsed());
            }
        }
        client.close(uri);
    }

    fn print(self, name: &str) {
        for (what, mut times) in
            [("edit to diagnostics", self.diagnostics), ("completion", self.completion)]
        {
            times.sort();
            let [median, high] =
                [50, 95].map(|rank| times[times.len() * rank / 100].as_secs_f64() * 1e3);
            println!(
                "{name:<12} {what:<20} median {median:7.3} ms   95th percentile {high:7.3} ms"
            );
        }
    }
}

/// Enough of a message to tell what it is about.
fn first_bytes(message: &[u8], more: usize) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(&message[..message.len().min(100 + more)])
}

fn large_world() -> String {
    let mut text = String::from("world Large {\n  @weather { seed: 1 }\n");
    for index in 0.. {
        text += &format!(
            "  object Crate{index} {{
    @physics {{ mass: 20, friction: 0.5 }}
    geometry: \"cube\"
    position: [{index}, 0.5, 0]
    color: \"#aa7744\"
    state {{ soaked: 0 }}
    on_update(dt) {{ state.soaked += weather.precipitation * dt }}
  }}\n"
        );
        if text.len() >= 1_000_000 {
            break;
        }
    }
    text + "}\n"
}

fn main() {
    let mut client = Client::start(json!({ "capabilities": {} }));
    if let Some(folder) = std::env::args().skip(1).find(|argument| !argument.starts_with("--")) {
        // Cargo runs a benchmark in its crate's folder.
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder);
        let folder = folder.canonicalize().expect("the folder of worlds");
        let paths =
            walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
        let worlds: Vec<_> =
            paths.filter(|path| path.extension() == Some("holo".as_ref())).collect();
        assert!(!worlds.is_empty(), "the folder has no .holo file");
        let mut times = Times::default();
        for path in &worlds {
            times.measure(&mut client, &uri(path), &std::fs::read_to_string(path).unwrap(), 6);
        }
        times.print(&format!("{} files", worlds.len()));

        let texts = worlds.iter().map(|path| std::fs::read_to_string(path).unwrap());
        let mut sound = texts.filter(|text| holoscript::syntax::parse(text).diagnostics.is_empty());
        let mut joined = String::new();
        while let Some(text) = sound.next().filter(|_| joined.len() < 1_000_000) {
            joined += &text;
            joined.push('\n');
        }
        let mut times = Times::default();
        times.measure(&mut client, "untitled:joined", &joined, 40);
        times.print(&format!("{} kB real", joined.len() / 1000));
    }
    let mut times = Times::default();
    times.measure(&mut client, "untitled:large", &large_world(), 40);
    times.print("1 MB dense");
}
