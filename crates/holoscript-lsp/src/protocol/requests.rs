//! Each request: its parameters to offsets, a feature's answer to the protocol's types.

use std::sync::Arc;

use holoscript_scene::Color;
use holoscript_syntax::{Edit, Span};
use lsp_server::ErrorCode;
use lsp_types::{
    CompletionItem, CompletionList, Documentation, InsertTextFormat, Position, Range, TextEdit,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::capabilities::{Client, FIX_ALL, icons};
use super::locator::{Locator, WorkspaceEdit};
use crate::analysis::{Analysis, Occurrence, Symbol};
use crate::features::outline::{Heading, outline};
use crate::features::rename::{Rename, renameable};
use crate::features::{Class, colors, completion, folding, hints, hover, navigation, signature};
use crate::workspace::{Workspace, list_folder};

/// The symbols that one search of the workspace gives.
const MOST_SYMBOLS: usize = 1000;

pub(super) struct Failure(pub(super) ErrorCode, pub(super) String);

type Answer = Result<Value, Failure>;

fn refused(reason: String) -> Failure {
    Failure(ErrorCode::RequestFailed, reason)
}

fn parameter<'a, T: Deserialize<'a>>(params: &'a Value, pointer: &str) -> Result<T, Failure> {
    T::deserialize(params.pointer(pointer).unwrap_or(&Value::Null))
        .map_err(|cause| Failure(ErrorCode::InvalidParams, format!("{pointer}: {cause}")))
}

pub(super) fn answer(
    workspace: &Workspace,
    client: Client,
    method: &str,
    params: &Value,
) -> Answer {
    let mut locator = Locator::new(workspace, client.encoding);
    if method == "workspace/symbol" {
        return Ok(workspace_symbols(workspace, &mut locator, parameter(params, "/query")?));
    }
    let handler = match method.strip_prefix("textDocument/").unwrap_or_default() {
        _ if method == "holoscript/documentText" => Asked::text,
        "codeAction" => Asked::code_actions,
        "colorPresentation" => Asked::color_presentation,
        "completion" => Asked::completion,
        "definition" => Asked::definition,
        "documentColor" => Asked::colors,
        "documentHighlight" => Asked::highlights,
        "documentSymbol" => Asked::outline,
        "foldingRange" => Asked::folds,
        "formatting" => Asked::format,
        "hover" => Asked::hover,
        "inlayHint" => Asked::hints,
        "prepareRename" => Asked::prepare_rename,
        "references" => Asked::references,
        "rename" => Asked::rename,
        "semanticTokens/full" | "semanticTokens/range" => Asked::tokens,
        "signatureHelp" => Asked::signature,
        _ => return Err(Failure(ErrorCode::MethodNotFound, format!("there is no `{method}`"))),
    };
    match workspace.analysis(&locator.path(parameter(params, "/textDocument/uri")?)) {
        Some(analysis) => {
            handler(&mut Asked { workspace, client, params, analysis: &analysis, locator })
        }
        None => Ok(Value::Null),
    }
}

/// A request about one document.
struct Asked<'a> {
    workspace: &'a Workspace,
    client: Client,
    params: &'a Value,
    analysis: &'a Arc<Analysis>,
    locator: Locator<'a>,
}

impl<'a> Asked<'a> {
    fn offset_of(&self, position: Position) -> u32 {
        let open = self.workspace.document(self.analysis.path());
        // A copy of a rope shares its text.
        let text = open.map_or_else(|| self.analysis.text().into(), |open| open.text.clone());
        self.client.encoding.offset(&text, position) as u32
    }

    fn offset(&self) -> Result<u32, Failure> {
        Ok(self.offset_of(parameter(self.params, "/position")?))
    }

    /// The range that is asked about, or else the whole file.
    fn span(&self) -> Result<Span, Failure> {
        let Some(Range { start, end }) = parameter(self.params, "/range")? else {
            return Ok(self.analysis.whole());
        };
        Ok(Span::new(self.offset_of(start.min(end)), self.offset_of(start.max(end))))
    }

    fn occurrence(&self) -> Result<Option<Occurrence<'a>>, Failure> {
        Ok(self.analysis.occurrence_at(self.offset()?))
    }

    fn range(&mut self, span: Span) -> Range {
        self.locator.range(self.analysis, span)
    }

    /// For finding out whether the server's copy has drifted from the editor's.
    fn text(&mut self) -> Answer {
        Ok(self.analysis.text().into())
    }

    fn code_actions(&mut self) -> Answer {
        let (asked, mut actions) = (self.span()?, Vec::new());
        let only: Option<Vec<&str>> = parameter(self.params, "/context/only")?;
        let wants =
            |kind: &str| only.as_ref().map(|only| only.iter().any(|one| kind.starts_with(one)));
        for (analysis, found) in self.workspace.diagnostics(self.analysis.path()) {
            let bytes = analysis.scene.sources.file_of(found.span).range(found.span);
            let is_asked = asked.start as usize <= bytes.end && bytes.start <= asked.end as usize;
            for fix in found.fixes.iter().filter(|_| is_asked && wants("quickfix") != Some(false)) {
                let mut edit = WorkspaceEdit::default();
                self.locator.add_edits(analysis, &fix.edits, &mut edit);
                actions.push(json!({
                    "title": fix.title,
                    "kind": "quickfix",
                    "diagnostics": [self.locator.diagnostic(analysis, found)],
                    "isPreferred": found.sure_fix().is_some(),
                    "edit": edit,
                }));
            }
        }
        if wants(FIX_ALL) == Some(true) {
            let (analysis, mut edit) = (self.analysis, WorkspaceEdit::default());
            let (fixed, applied) =
                holoscript_syntax::apply_fixes(analysis.text(), &analysis.diagnostics);
            self.locator.add_edits(
                analysis,
                difference(analysis.text(), &fixed).as_slice(),
                &mut edit,
            );
            let action = json!({ "title": "apply every sure fix", "kind": FIX_ALL, "edit": edit });
            actions.extend((!applied.is_empty()).then_some(action));
        }
        Ok(actions.into())
    }

    fn colors(&mut self) -> Answer {
        let found = colors::colors(self.analysis);
        let shown = |(span, Color(parts))| {
            let [red, green, blue, alpha] = parts.map(|part| f32::from(part) / 255.0);
            json!({ "range": self.range(span), "color": lsp_types::Color { red, green, blue, alpha } })
        };
        Ok(found.into_iter().map(shown).collect())
    }

    fn color_presentation(&mut self) -> Answer {
        let lsp_types::Color { red, green, blue, alpha } = parameter(self.params, "/color")?;
        let color = Color([red, green, blue, alpha].map(|part| (part * 255.0).round() as u8));
        let span = self.span()?;
        let text = colors::written_as(self.analysis.written(span), color);
        Ok(json!([{ "label": text, "textEdit": TextEdit::new(self.range(span), text.clone()) }]))
    }

    fn completion(&mut self) -> Answer {
        let offered = completion::complete(self.analysis, self.offset()?, &list_folder);
        let (range, client) = (self.range(offered.word), self.client);
        let item = |(rank, one): (usize, completion::Completion)| {
            let is_snippet = one.has_body && client.has_snippets;
            let text = one.text.unwrap_or_else(|| one.label.to_string());
            let text = if is_snippet { text.replace('$', "\\$") + " {\n\t$0\n}" } else { text };
            CompletionItem {
                label: one.label.into(),
                kind: Some(icons(one.class).0),
                detail: one.detail,
                documentation: one.doc.map(|doc| Documentation::MarkupContent(client.markup(doc))),
                sort_text: Some(format!("{rank:04}")),
                insert_text_format: is_snippet.then_some(InsertTextFormat::SNIPPET),
                text_edit: Some(TextEdit::new(range, text).into()),
                ..CompletionItem::default()
            }
        };
        let items = offered.items.into_iter().enumerate().map(item).collect();
        Ok(json!(CompletionList { is_incomplete: offered.is_incomplete, items }))
    }

    fn definition(&mut self) -> Answer {
        let Some(found) = self.occurrence()? else { return Ok(Value::Null) };
        let spans = navigation::definitions(self.analysis, &found);
        if spans.is_empty() {
            let files = self.workspace.with_imports(self.analysis);
            return Ok(self.search(&files, &found.symbol, |one| one.is_definition));
        }
        Ok(spans
            .into_iter()
            .map(|span| json!(self.locator.location(self.analysis, span)))
            .collect())
    }

    fn references(&mut self) -> Answer {
        let Some(found) = self.occurrence()? else { return Ok(Value::Null) };
        let all: Option<bool> = parameter(self.params, "/context/includeDeclaration")?;
        let files = self.workspace.around(self.analysis, &found.symbol);
        Ok(self.search(&files, &found.symbol, |one| all != Some(false) || !one.is_definition))
    }

    fn search(
        &mut self,
        files: &[Arc<Analysis>],
        symbol: &Symbol,
        wanted: impl Fn(&Occurrence) -> bool,
    ) -> Value {
        let (identity, mut places) = (symbol.identity(self.analysis), Vec::new());
        for file in files {
            let found = file.occurrences_of(&identity).into_iter().filter(&wanted);
            places.extend(found.map(|one| self.locator.location(file, one.span)));
        }
        json!(places)
    }

    fn highlights(&mut self) -> Answer {
        let found = self.occurrence()?.filter(|found| Class::of(&found.symbol) != Class::Keyword);
        let Some(found) = found else { return Ok(Value::Null) };
        let all = self.analysis.occurrences_of(&found.symbol.identity(self.analysis));
        Ok(all.iter().map(|one| json!({ "range": self.range(one.span) })).collect())
    }

    fn prepare_rename(&mut self) -> Answer {
        let Some(found) = self.occurrence()? else { return Ok(Value::Null) };
        Ok(json!(self.range(renameable(self.analysis, &found).map_err(refused)?)))
    }

    fn rename(&mut self) -> Answer {
        let Some(found) = self.occurrence()? else { return Ok(Value::Null) };
        let name = parameter(self.params, "/newName")?;
        let rename = Rename::new(self.analysis, &found, name).map_err(refused)?;
        let mut edit = WorkspaceEdit::default();
        for file in self.workspace.around(self.analysis, &found.symbol) {
            self.locator.add_edits(&file, &rename.edits(&file).map_err(refused)?, &mut edit);
        }
        Ok(json!(edit))
    }

    fn outline(&mut self) -> Answer {
        let headings = outline(self.analysis);
        if self.client.nests_symbols {
            return Ok(self.nested(&headings));
        }
        let mut symbols = Vec::new();
        flatten(&headings, None, &mut |heading, outer| {
            symbols.push(flat_symbol(&mut self.locator, self.analysis, heading, outer))
        });
        Ok(symbols.into())
    }

    fn nested(&mut self, headings: &[Heading]) -> Value {
        let symbol = |heading: &Heading| {
            let mut symbol = json!({
                "name": heading.name,
                "detail": heading.detail,
                "kind": icons(heading.class).1,
                "range": self.range(heading.span),
                "selectionRange": self.range(heading.name_span),
            });
            // `json!` would copy the children again at every level.
            symbol["children"] = self.nested(&heading.children);
            symbol
        };
        headings.iter().map(symbol).collect()
    }

    fn folds(&mut self) -> Answer {
        let (folds, mut last_start) = (folding::folds(self.analysis.text()), None);
        let shown = |fold: folding::Fold| {
            let Range { start, end } = self.range(fold.span);
            (start.line < end.line && last_start.replace(start.line) != Some(start.line)).then(
                || {
                    json!(lsp_types::FoldingRange {
                        start_line: start.line,
                        end_line: end.line,
                        kind: fold.is_comment.then_some(lsp_types::FoldingRangeKind::Comment),
                        ..Default::default()
                    })
                },
            )
        };
        Ok(folds.into_iter().filter_map(shown).collect())
    }

    fn format(&mut self) -> Answer {
        let text = self.analysis.text();
        let Ok(formatted) = holoscript_syntax::format(text) else { return Ok(Value::Null) };
        let edit = difference(text, &formatted);
        Ok(json!(edit.map(|edit| TextEdit::new(self.range(edit.span), edit.text)).as_slice()))
    }

    fn hover(&mut self) -> Answer {
        Ok(hover::hover(self.analysis, self.offset()?).map_or(Value::Null, |(span, text)| {
            json!({ "contents": self.client.markup(text), "range": self.range(span) })
        }))
    }

    fn hints(&mut self) -> Answer {
        let hints = hints::hints(self.analysis, self.span()?).into_iter();
        let shown = |(offset, label)| {
            let position = self.range(Span::at(offset)).start;
            json!({ "position": position, "label": label, "paddingLeft": true })
        };
        Ok(hints.map(shown).collect())
    }

    /// Only names are coloured. The grammars know strings, numbers and comments already.
    fn tokens(&mut self) -> Answer {
        let (analysis, mut data, mut last) = (self.analysis, Vec::new(), Position::default());
        for found in analysis.occurrences(self.span()?) {
            let Range { start, end } = self.range(found.span);
            if start.line == end.line {
                let is_built_in = match &found.symbol {
                    Symbol::Trait(name) => {
                        analysis.registry().get(name).is_some_and(|own| own.definition.is_none())
                    }
                    symbol => matches!(symbol, Symbol::Provided(_)),
                };
                let from = if start.line == last.line { last.character } else { 0 };
                data.extend([
                    start.line - last.line,
                    start.character - from,
                    end.character - start.character,
                    Class::of(&found.symbol) as u32,
                    u32::from(found.is_definition) | u32::from(is_built_in) << 1,
                ]);
                last = start;
            }
        }
        Ok(json!({ "data": data }))
    }

    fn signature(&mut self) -> Answer {
        let Some(call) = signature::signature_at(self.analysis, self.offset()?) else {
            return Ok(Value::Null);
        };
        let parameters: Value =
            call.parameters.iter().map(|name| json!({ "label": name })).collect();
        let doc = self.client.markup(call.doc);
        let shown = json!({ "label": call.label, "documentation": doc, "parameters": parameters });
        Ok(json!({ "signatures": [shown], "activeSignature": 0, "activeParameter": call.active }))
    }
}

/// One edit that turns `old` into `new`, and leaves alone the lines at each end that they share.
fn difference(old: &str, new: &str) -> Option<Edit> {
    let same = |pair: (&str, &str)| (pair.0 == pair.1).then_some(pair.0.len());
    let head: usize =
        old.split_inclusive('\n').zip(new.split_inclusive('\n')).map_while(same).sum();
    let [old_rest, new_rest] = [old, new].map(|text| text[head..].split_inclusive('\n').rev());
    let tail: usize = old_rest.zip(new_rest).map_while(same).sum();
    let span = Span::new(head as u32, (old.len() - tail) as u32);
    (old != new).then(|| Edit { span, text: new[head..new.len() - tail].into() })
}

fn flatten(
    headings: &[Heading],
    outer: Option<&str>,
    each: &mut dyn FnMut(&Heading, Option<&str>),
) {
    for heading in headings {
        each(heading, outer);
        flatten(&heading.children, Some(&heading.name), each);
    }
}

fn flat_symbol(
    locator: &mut Locator,
    file: &Analysis,
    heading: &Heading,
    outer: Option<&str>,
) -> Value {
    json!({
        "name": heading.name,
        "kind": icons(heading.class).1,
        "location": locator.location(file, heading.name_span),
        "containerName": outer.unwrap_or_default(),
    })
}

/// The definitions whose names hold the query, in any letter case.
fn workspace_symbols(workspace: &Workspace, locator: &mut Locator, query: &str) -> Value {
    let (query, mut symbols) = (query.to_lowercase(), Vec::new());
    let matches = |text: &str| text.to_lowercase().contains(&query);
    for file in workspace.search(&matches) {
        flatten(&outline(&file), None, &mut |heading, outer| {
            let is_trait_use = heading.class == Class::Trait && heading.detail.is_empty();
            if !is_trait_use && symbols.len() < MOST_SYMBOLS && matches(&heading.name) {
                symbols.push(flat_symbol(locator, &file, heading, outer));
            }
        });
        if symbols.len() == MOST_SYMBOLS {
            break;
        }
    }
    symbols.into()
}
