//! What the editor and the server tell each other that they can do.

use lsp_types::{CompletionItemKind, MarkupContent, MarkupKind, SymbolKind};
use serde_json::{Value, json};

use super::position::Encoding;
use crate::features::Class;

/// The names of the semantic token types, in the order of [`Class`].
const TOKEN_TYPES: [&str; 11] = [
    "decorator",
    "property",
    "namespace",
    "event",
    "class",
    "struct",
    "function",
    "variable",
    "keyword",
    "enumMember",
    "string",
];

pub(super) const FIX_ALL: &str = "source.fixAll";

/// What the editor can do.
#[derive(Clone, Copy, Default)]
pub(super) struct Client {
    pub(super) encoding: Encoding,
    pub(super) has_snippets: bool,
    pub(super) can_watch_files: bool,
    pub(super) nests_symbols: bool,
    has_markdown: bool,
}

impl Client {
    pub(super) fn new(capabilities: &Value) -> Self {
        let has = |pointer| capabilities.pointer(pointer) == Some(&Value::Bool(true));
        let lists = |pointer, wanted: &str| {
            let listed = capabilities.pointer(pointer).and_then(Value::as_array);
            listed.map(|listed| listed.iter().any(|one| one == wanted))
        };
        let has_utf8 = lists("/general/positionEncodings", "utf-8") == Some(true);
        Self {
            encoding: if has_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            has_snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            can_watch_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            nests_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            has_markdown: lists("/textDocument/hover/contentFormat", "markdown") != Some(false),
        }
    }

    pub(super) fn markup(self, value: String) -> MarkupContent {
        let kind = if self.has_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
        MarkupContent { kind, value }
    }

    /// The answer to `initialize`.
    pub(super) fn greeting(self) -> Value {
        let legend = json!({
            "tokenTypes": TOKEN_TYPES,
            "tokenModifiers": ["declaration", "defaultLibrary"],
        });
        let capabilities = json!({
            "positionEncoding": if self.encoding == Encoding::Utf8 { "utf-8" } else { "utf-16" },
            "textDocumentSync": { "openClose": true, "change": 2, "save": true },
            "codeActionProvider": { "codeActionKinds": ["quickfix", FIX_ALL] },
            "colorProvider": true,
            "completionProvider": { "triggerCharacters": ["@", ".", "\"", "'", "/"] },
            "definitionProvider": true,
            "documentFormattingProvider": true,
            "documentHighlightProvider": true,
            "documentSymbolProvider": true,
            "foldingRangeProvider": true,
            "hoverProvider": true,
            "inlayHintProvider": true,
            "referencesProvider": true,
            "renameProvider": { "prepareProvider": true },
            "semanticTokensProvider": { "legend": legend, "full": true, "range": true },
            "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
            "workspaceSymbolProvider": true,
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        });
        let server = json!({ "name": "holoscript", "version": env!("CARGO_PKG_VERSION") });
        json!({ "capabilities": capabilities, "serverInfo": server })
    }
}

/// The icons of a class, in a list of completions and in an outline.
pub(super) fn icons(class: Class) -> (CompletionItemKind, SymbolKind) {
    use CompletionItemKind as Item;
    match class {
        Class::Trait => (Item::INTERFACE, SymbolKind::INTERFACE),
        Class::Key => (Item::PROPERTY, SymbolKind::PROPERTY),
        Class::Board => (Item::MODULE, SymbolKind::NAMESPACE),
        Class::Event => (Item::EVENT, SymbolKind::EVENT),
        Class::Template => (Item::CLASS, SymbolKind::CLASS),
        Class::Node => (Item::STRUCT, SymbolKind::OBJECT),
        Class::Function => (Item::FUNCTION, SymbolKind::FUNCTION),
        Class::Variable => (Item::VARIABLE, SymbolKind::VARIABLE),
        Class::Keyword => (Item::KEYWORD, SymbolKind::KEY),
        Class::Choice => (Item::ENUM_MEMBER, SymbolKind::ENUM_MEMBER),
        Class::File => (Item::FILE, SymbolKind::FILE),
    }
}
