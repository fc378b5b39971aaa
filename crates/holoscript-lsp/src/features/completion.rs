//! What can be written at the cursor.

use std::path::Path;

use foldhash::HashSet;
use holoscript_scene::{Data, Key, SHAPE_NAMES, Type, catalogue, emitted, lifecycle, snake_case};
use holoscript_syntax::ast::ItemKind;
use holoscript_syntax::{Element, Span, TokenKind};
use smol_str::{SmolStr, format_smolstr};

use super::cursor::Cursor;
use super::hover::describe;
use super::{Class, is_word};
use crate::analysis::{Analysis, Inside, KeySet, Provided, Symbol, block_words};

/// Of the names that a file can have any number of, so many are offered at once.
const MOST_NAMES: usize = 200;

const KEYWORDS: [&str; 15] = [
    "const", "let", "if", "else", "for", "while", "switch", "return", "break", "continue",
    "function", "try", "true", "false", "null",
];

pub(crate) struct Completion {
    pub(crate) label: SmolStr,
    pub(crate) class: Class,
    pub(crate) detail: Option<String>,
    /// In Markdown.
    pub(crate) doc: Option<String>,
    /// What is written, if not the label.
    pub(crate) text: Option<String>,
    /// A pair of braces belongs after the text.
    pub(crate) has_body: bool,
}

#[derive(Default)]
pub(crate) struct Completions {
    /// What a choice replaces.
    pub(crate) word: Span,
    /// The likeliest first.
    pub(crate) items: Vec<Completion>,
    /// More typing will bring other names.
    pub(crate) is_incomplete: bool,
}

/// `list_folder` gives the `.holo` files and the folders in a folder.
pub(crate) fn complete(
    analysis: &Analysis,
    offset: u32,
    list_folder: &dyn Fn(&Path) -> Vec<String>,
) -> Completions {
    let Some(cursor) = Cursor::new(analysis, offset) else { return Completions::default() };
    let offered = Completions { word: cursor.word, ..Completions::default() };
    let mut menu = Menu { analysis, cursor: &cursor, offered, seen: HashSet::default() };
    if cursor.is_quoted && matches!(cursor.previous(1), "import" | "from") {
        menu.files(list_folder);
    } else {
        menu.fill();
    }
    menu.offered
}

struct Menu<'a, 'c> {
    analysis: &'a Analysis,
    cursor: &'c Cursor<'a>,
    offered: Completions,
    seen: HashSet<SmolStr>,
}

impl<'a> Menu<'a, '_> {
    fn fill(&mut self) {
        let (analysis, cursor) = (self.analysis, self.cursor);
        let (place, end, open) = (cursor.place, cursor.tokens.len(), cursor.open());
        let bracket = open.last().map(|open| (cursor.before(open.index, 0), open));
        let callee = match cursor.previous(1) {
            "(" => cursor.previous(2),
            command @ ("emit" | "on") => command,
            _ => "",
        };
        let key = match (cursor.previous(1), bracket) {
            (":", _) => Some(cursor.previous(2)),
            ("[" | ",", Some(("[", list))) if cursor.before(list.index, 1) == ":" => {
                Some(cursor.before(list.index, 2))
            }
            _ => None,
        };
        match (cursor.previous(1), callee) {
            _ if cursor.follows_at_sign() => return self.traits(false),
            ("using" | "extends", _) => return self.templates(false),
            ("reads", _) => return self.boards(),
            (_, "find") => return self.nodes(),
            (_, "spawn") => return self.templates(true),
            (_, "attach" | "detach") => return self.traits(true),
            (_, "emit") => return self.events_to_send(),
            (_, "on" | "on_event" | "onEvent") => return self.events(self.events_received()),
            ("." | "?.", _) if !cursor.is_quoted => return self.code(end - 1),
            ("==" | "!=" | "===" | "!==", _) => {
                let path = cursor.path_before(end - 1);
                let compared = analysis.resolve(&path, place, &cursor.locals).pop().flatten();
                if let Some(Symbol::Key(_, key)) = compared {
                    self.choices(&key.kind);
                }
            }
            _ => {}
        }
        if let Some(key) = key {
            self.value(&snake_case(key.trim_matches(['"', '\''])));
        }
        let starts_item = key.is_none() && cursor.starts_item();
        match place.inside {
            _ if cursor.is_quoted => {}
            _ if analysis
                .written(cursor.word)
                .starts_with(|first: char| first.is_ascii_digit()) => {}
            Inside::Keys(set) if starts_item => self.keys(set),
            Inside::Foreign(name) if starts_item => {
                self.hide_written_keys();
                for key in catalogue::keys(&snake_case(name)).into_iter().flatten() {
                    self.plain(key, Class::Key, Some(format!("{key}: ")));
                }
            }
            Inside::Look if starts_item => self.node_keys(),
            Inside::Node if starts_item => {
                self.node_keys();
                self.words(false);
                self.handlers();
                self.simulated_traits("@", false);
            }
            Inside::Definition if starts_item => {
                self.words(true);
                self.handlers();
            }
            _ if place.is_code && !matches!(cursor.previous(1), "let" | "const" | "var") => {
                self.symbols(analysis.continuations(&[], place, &cursor.locals));
                KEYWORDS.into_iter().for_each(|word| self.plain(word, Class::Keyword, None));
            }
            _ => {}
        }
    }

    fn push(&mut self, label: &str, class: Class, text: Option<String>) -> Option<&mut Completion> {
        self.seen.insert(label.into()).then_some(())?;
        let label = label.into();
        let item = Completion { label, class, detail: None, doc: None, text, has_body: false };
        self.offered.items.push(item);
        self.offered.items.last_mut()
    }

    fn plain(&mut self, label: &str, class: Class, text: Option<String>) {
        self.push(label, class, text);
    }

    fn symbol(&mut self, label: &str, symbol: &Symbol, text: Option<String>) {
        let (analysis, node) = (self.analysis, self.cursor.place.node);
        let Some(item) = self.push(label, Class::of(symbol), text) else { return };
        item.doc = Some(describe(analysis, symbol, node));
        item.detail = match symbol {
            Symbol::Key(_, key) => Some(key.describe()),
            Symbol::Provided(known) if known.signature != label => Some(known.signature.into()),
            _ => None,
        };
    }

    /// Keeps the list short, by what has been typed, if there are very many.
    fn narrowed<T>(&mut self, mut all: Vec<T>, name: impl Fn(&T) -> SmolStr) -> Vec<T> {
        if all.len() > MOST_NAMES {
            let typed = self.analysis.written(self.offered.word).to_lowercase();
            let matching = all.into_iter().filter(|one| name(one).to_lowercase().contains(&typed));
            all = matching.take(MOST_NAMES).collect();
            self.offered.is_incomplete = true;
        }
        all
    }

    fn symbols(&mut self, symbols: Vec<Symbol>) {
        let analysis = self.analysis;
        for symbol in self.narrowed(symbols, |symbol| symbol.name(analysis)) {
            self.symbol(&symbol.name(analysis), &symbol, None);
        }
    }

    /// The text for a string, if the cursor is not in one already.
    fn quoted(&self, text: &str) -> Option<String> {
        (!self.cursor.is_quoted).then(|| format!("{text:?}"))
    }

    fn code(&mut self, dot: usize) {
        let cursor = self.cursor;
        let path = cursor.path_before(dot);
        self.symbols(self.analysis.continuations(&path, cursor.place, &cursor.locals));
    }

    fn simulated_traits(&mut self, prefix: &str, needs_quotes: bool) {
        for schema in self.analysis.registry().iter() {
            let text = self.quoted(&schema.name).filter(|_| needs_quotes);
            let label = [prefix, &schema.name].concat();
            self.symbol(&label, &Symbol::Trait(schema.name.clone()), text);
        }
    }

    fn traits(&mut self, needs_quotes: bool) {
        self.simulated_traits("", needs_quotes);
        let registry = self.analysis.registry();
        for name in catalogue::names().filter(|name| !needs_quotes && registry.get(name).is_none())
        {
            if let Some(item) = self.push(name, Class::Trait, None) {
                item.detail = Some("not simulated".into());
            }
        }
    }

    fn templates(&mut self, needs_quotes: bool) {
        let all = self.analysis.templates.iter().collect();
        for name in self.narrowed(all, |name| name.text.clone()) {
            let text = self.quoted(&name.text).filter(|_| needs_quotes || !is_word(&name.text));
            self.symbol(&name.text, &Symbol::Template(name.span), text);
        }
    }

    fn nodes(&mut self) {
        let mut names = self.narrowed(self.analysis.node_names().collect(), |&name| name.into());
        names.sort_unstable();
        names.into_iter().for_each(|name| self.plain(name, Class::Node, self.quoted(name)));
    }

    fn boards(&mut self) {
        self.symbols(self.analysis.registry().boards().map(Symbol::Board).collect());
    }

    fn files(&mut self, list_folder: &dyn Fn(&Path) -> Vec<String>) {
        let typed = self.analysis.written(self.cursor.word);
        let folder = &typed[..typed.rfind('/').map_or(0, |slash| slash + 1)];
        self.offered.word.start += folder.len() as u32;
        let folder = self.analysis.path().parent().unwrap_or(Path::new("")).join(folder);
        for name in list_folder(&folder) {
            if folder.join(&name) != self.analysis.path() {
                self.plain(&name, Class::File, None);
            }
        }
    }

    /// The events that can reach a handler: a node's own, the traits', and those that code emits.
    fn events_received(&self) -> Vec<SmolStr> {
        let sent = self.analysis.registry().events().filter(|event| !event.is_incoming);
        let mut names: Vec<SmolStr> = lifecycle::ALL.into_iter().map(SmolStr::from).collect();
        names.extend(sent.map(|event| event.name.clone()));
        let mut seen: HashSet<_> = names.iter().cloned().collect();
        let emitters = self
            .analysis
            .routines
            .iter()
            .filter(|routine| self.analysis.written(routine.code.span).contains("emit"));
        for item in emitters.flat_map(|routine| routine.code.body.iter()) {
            Element::Item(item).walk(&mut |element| {
                let name = emitted(element).and_then(|found| Some(snake_case(&found.0?.text)));
                names.extend(name.filter(|name| seen.insert(name.clone())));
                true
            });
        }
        names
    }

    fn events(&mut self, names: Vec<SmolStr>) {
        for name in self.narrowed(names, SmolStr::clone) {
            self.symbol(&name, &Symbol::Event(name.clone()), self.quoted(&name));
        }
    }

    fn events_to_send(&mut self) {
        let analysis = self.analysis;
        let obeyed = analysis.registry().events().filter(|event| event.is_incoming);
        let handlers = analysis.routines.iter().filter(|routine| routine.is_handler);
        let mut own: Vec<_> = (handlers.map(|handler| handler.name.clone()))
            .filter(|name| {
                !lifecycle::ALL.contains(&&**name) && analysis.registry().event(name).is_none()
            })
            .collect();
        own.sort_unstable();
        own.dedup();
        own.extend(obeyed.map(|event| event.name.clone()));
        self.events(own);
    }

    fn handlers(&mut self) {
        let label = |name: &SmolStr| format_smolstr!("on_{name}");
        let names = self.events_received().into_iter().filter(|name| is_word(name)).collect();
        for name in self.narrowed(names, label) {
            let parameter = match self.analysis.registry().event(&name) {
                Some(event) if !event.payload.is_empty() => "(event)",
                _ if name == lifecycle::UPDATE => "(dt)",
                _ => "",
            };
            let (label, count) = (label(&name), self.offered.items.len());
            self.symbol(&label, &Symbol::Event(name), Some([&label, parameter].concat()));
            self.offered.items[count..].iter_mut().for_each(|item| item.has_body = true);
        }
    }

    fn words(&mut self, is_in_trait: bool) {
        for word in block_words(is_in_trait) {
            self.symbol(word.name, &Symbol::Word(word), None);
        }
    }

    /// The keys of this body, but for the one under the cursor.
    fn written_keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let offset = self.cursor.word.end;
        self.cursor.siblings.iter().filter_map(move |item| match &item.kind {
            ItemKind::Property(property) if !property.key.span.touches(offset) => {
                Some(&*property.key.text)
            }
            _ => None,
        })
    }

    fn hide_written_keys(&mut self) {
        self.seen.extend(self.written_keys().map(snake_case));
    }

    /// A key's name, and a colon unless one follows already.
    fn key_text(&self, name: &str) -> Option<String> {
        let after = &self.analysis.text()[self.cursor.word.end as usize..];
        let has_colon = after.trim_start_matches(super::is_word_letter).starts_with(':');
        (!has_colon).then(|| format!("{name}: "))
    }

    fn keys(&mut self, set: KeySet) {
        self.seen.extend(self.written_keys().filter_map(|name| Some(set.find(name)?.name.clone())));
        for key in set.keys {
            self.symbol(&key.name, &Symbol::Key(set, key), self.key_text(&key.name));
        }
    }

    fn node_keys(&mut self) {
        self.hide_written_keys();
        for key in Provided::node_keys() {
            self.symbol(key.name, &Symbol::NodeKey(key), self.key_text(key.name));
        }
    }

    fn value(&mut self, key: &str) {
        match (self.cursor.place.inside, key) {
            (Inside::Keys(set), _) => set.find(key).into_iter().for_each(|key| self.value_of(key)),
            (Inside::Node, "geometry" | "shape" | "mesh") | (Inside::Look, "type") => {
                self.choices(&Type::Choice(SHAPE_NAMES.iter().map(|shape| shape.0).collect()))
            }
            (Inside::Node, "visible") => self.choices(&Type::Bool),
            (Inside::Node, "using" | "material") => self.templates(true),
            (Inside::Node, "traits") => self.traits(false),
            (Inside::Definition, "reads") => self.boards(),
            _ => {}
        }
    }

    fn value_of(&mut self, key: &Key) {
        self.choices(&key.kind);
        let is_first = self.cursor.tokens.last().is_some_and(|last| last.kind == TokenKind::Colon)
            && self.cursor.word.range().is_empty();
        if self.offered.items.is_empty()
            && is_first
            && !self.cursor.is_quoted
            && key.default.data != Data::Null
            && let Some(item) = self.push(&key.default.to_string(), Class::Choice, None)
        {
            item.detail = Some(format!("the default; {}", key.describe()));
        }
    }

    fn choices(&mut self, kind: &Type) {
        match kind {
            Type::Bool if !self.cursor.is_quoted => {
                ["true", "false"].into_iter().for_each(|word| self.plain(word, Class::Choice, None))
            }
            Type::Choice(choices) => {
                choices.iter().for_each(|word| self.plain(word, Class::Choice, self.quoted(word)))
            }
            Type::List(element) => self.choices(element),
            Type::Either(types) => types.iter().for_each(|kind| self.choices(kind)),
            _ => {}
        }
    }
}
