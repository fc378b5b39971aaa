//! Spans, edits and diagnostics in the protocol's terms, whichever file they are in. `lsp_types`
//! refuses some URIs that editors send, so the types that hold one are declared here.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use holoscript_syntax::{Diagnostic, Edit, Span};
use lsp_types::{DiagnosticSeverity, Range, TextEdit};
use serde::Serialize;

use super::position::{Encoding, Lines};
use super::uri;
use crate::analysis::Analysis;
use crate::workspace::Workspace;

#[derive(Serialize)]
pub(super) struct Location {
    uri: String,
    range: Range,
}

#[derive(Serialize)]
struct Related<'a> {
    location: Location,
    message: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Shown<'a> {
    pub(super) range: Range,
    severity: DiagnosticSeverity,
    code: &'static str,
    source: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related_information: Vec<Related<'a>>,
}

#[derive(Default, Serialize)]
pub(super) struct WorkspaceEdit {
    changes: BTreeMap<String, Vec<TextEdit>>,
}

/// Serves one message, and indexes the lines of each file at most once for it.
pub(super) struct Locator<'a> {
    workspace: &'a Workspace,
    encoding: Encoding,
    /// Looked up by the bytes of a path, which is quicker than by its parts.
    lines: foldhash::HashMap<std::ffi::OsString, Lines>,
}

impl<'a> Locator<'a> {
    pub(super) fn new(workspace: &'a Workspace, encoding: Encoding) -> Self {
        Self { workspace, encoding, lines: Default::default() }
    }

    pub(super) fn uri(&self, path: &Path) -> String {
        self.workspace.document(path).map_or_else(|| uri::of_path(path), |open| open.uri.clone())
    }

    pub(super) fn path(&self, uri: &str) -> PathBuf {
        uri::to_path(uri, self.workspace.roots.first())
    }

    pub(super) fn range(&mut self, analysis: &Analysis, span: Span) -> Range {
        let file = analysis.scene.sources.file_of(span);
        let key = file.path().as_os_str();
        if !self.lines.contains_key(key) {
            self.lines.insert(key.into(), Lines::new(file.text(), self.encoding));
        }
        self.lines[key].range(file.range(span))
    }

    pub(super) fn location(&mut self, analysis: &Analysis, span: Span) -> Location {
        let uri = self.uri(analysis.scene.sources.file_of(span).path());
        Location { uri, range: self.range(analysis, span) }
    }

    pub(super) fn add_edits(
        &mut self,
        analysis: &Analysis,
        edits: &[Edit],
        to: &mut WorkspaceEdit,
    ) {
        for edit in edits {
            let Location { uri, range } = self.location(analysis, edit.span);
            to.changes.entry(uri).or_default().push(TextEdit::new(range, edit.text.clone()));
        }
    }

    /// The advice is the second line of the message, where every editor shows it.
    pub(super) fn diagnostic<'d>(
        &mut self,
        analysis: &Analysis,
        found: &'d Diagnostic,
    ) -> Shown<'d> {
        let range = self.range(analysis, found.span);
        let related = found.related.iter();
        Shown {
            range,
            severity: if found.is_error() {
                DiagnosticSeverity::ERROR
            } else {
                DiagnosticSeverity::WARNING
            },
            code: found.code.name,
            source: "holoscript",
            message: match &found.help {
                Some(help) => format!("{}\n{help}", found.message),
                None => found.message.clone(),
            },
            related_information: related
                .map(|(span, message)| Related {
                    location: self.location(analysis, *span),
                    message,
                })
                .collect(),
        }
    }
}
