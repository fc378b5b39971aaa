//! A world's scene graph against the one that is stored beside it.

use std::path::Path;

use holoscript::Scene;
use miette::IntoDiagnostic;
use serde_json::Value as Json;
use similar::{ChangeTag, TextDiff};

use crate::files;
use crate::terminal::{self, DIM, GREEN, RED, safe, safe_path};
use crate::test::{Case, MOST_LINES};

/// The folder, beside a world, that holds its snapshot.
const SNAPSHOTS: &str = "__snapshots__";

/// Whether two scene graphs differ only in how the source that they quote is laid out, which `fmt` changes.
fn means_the_same(stored: &str, now: &str) -> bool {
    fn without_layout(json: &mut Json, is_source: bool) {
        match json {
            Json::String(text) if is_source => {
                let tokens = holoscript::syntax::tokenize(text, 0);
                if tokens.diagnostics.is_empty() {
                    *json = tokens.tokens.iter().map(|token| &text[token.span.range()]).collect();
                }
            }
            Json::Array(list) => list.iter_mut().for_each(|item| without_layout(item, is_source)),
            Json::Object(map) => {
                // A data block has a `kind`, and an expression is a map of only its `source`.
                let quotes = map.contains_key("kind") || map.len() == 1;
                for (key, item) in map.iter_mut() {
                    without_layout(item, quotes && matches!(&**key, "source" | "header"));
                }
            }
            _ => {}
        }
    }
    let read = |text: &str| {
        let mut json = text.parse().ok()?;
        without_layout(&mut json, false);
        Some(json.to_string())
    };
    stored == now || read(stored).is_some_and(|stored| Some(stored) == read(now))
}

fn difference(stored: &str, now: &str) -> String {
    let diff =
        TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(stored, now);
    let old: Vec<_> = stored.lines().collect();
    let mut lines = Vec::new();
    for group in diff.grouped_ops(2) {
        // The nearest name above a change says which node it is in.
        let above = &old[..group
            .iter()
            .find(|op| op.tag() != similar::DiffTag::Equal)
            .map_or(0, |op| op.old_range().start)];
        let name = above
            .iter()
            .rev()
            .find_map(|line| line.trim().strip_prefix("\"name\": "))
            .unwrap_or_default();
        lines.push(format!(
            "{DIM}@@ line {} {}{DIM:#}\n",
            above.len() + 1,
            safe(name.trim_end_matches(','))
        ));
        lines.extend(group.iter().flat_map(|op| diff.iter_changes(op)).map(|change| {
            let line = safe(change.value().trim_end());
            match change.tag() {
                ChangeTag::Delete => format!("{RED}-{line}{RED:#}\n"),
                ChangeTag::Insert => format!("{GREEN}+{line}{GREEN:#}\n"),
                ChangeTag::Equal => format!(" {line}\n"),
            }
        }));
        if lines.len() > MOST_LINES {
            lines.truncate(MOST_LINES);
            lines.push("and more\n".to_owned());
            break;
        }
    }
    lines.concat()
}

/// A missing snapshot fails, but for a world with `test` blocks in a folder that keeps no snapshots.
pub(crate) fn compare(path: &Path, scene: &Scene, update: bool) -> miette::Result<Option<Case>> {
    let folder = path.with_file_name(SNAPSHOTS);
    let file = folder.join(path.file_name().unwrap_or_default()).with_added_extension("json");
    let mut now = Vec::new();
    terminal::write_json(&mut now, scene).into_diagnostic()?;
    let now = String::from_utf8(now).into_diagnostic()?;
    let stored = match std::fs::read_to_string(&file) {
        Ok(stored) => Some(stored.trim_start_matches('\u{feff}').replace("\r\n", "\n")),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => None,
        Err(cause) => return Err(files::cannot_read(&file, &cause)),
    };
    let (name, failure) = match stored {
        Some(stored) if means_the_same(&stored, &now) => ("snapshot", None),
        _ if update => files::write(&file, now.as_bytes()).map(|()| ("snapshot written", None))?,
        Some(stored) => (
            "snapshot",
            Some(
                difference(&stored, &now)
                    + "If this is meant, `holoscript test --update` stores it.\n",
            ),
        ),
        None if !scene.tests.is_empty() && !folder.exists() => return Ok(None),
        None => (
            "snapshot",
            Some(format!(
                "There is no {}. `holoscript test --update` writes it.\n",
                safe_path(&file)
            )),
        ),
    };
    Ok(Some(Case { name: name.to_owned(), failure }))
}
