//! Reads the items of one file as definitions: which are nodes, traits, state, code and data.

use std::sync::Arc;

use holoscript_script::Code;
use holoscript_syntax::Span;
use holoscript_syntax::ast::{
    self, Block, Command, Expr, ExprKind, HeaderPart, Item, ItemKind, Name, Property,
};
use smol_str::SmolStr;

use super::NODE_KEYS;
use super::data::{Reader, is_map};
use super::definition::Definition;
use super::routines::{self, Written, word_of};
use super::statements::has_effect;
use super::templates::Template;
use crate::spelling::{is_everyday_word, near_misses, spelt, suggest};
use crate::{
    Data, DataBlock, Map, OrderedMap, Role, Routine, TraitSchema, TraitUse, Value, codes,
    snake_case, trait_name,
};

/// What files declare for the whole world, wherever in them it is written.
#[derive(Default)]
pub(super) struct Declarations {
    pub(super) templates: Vec<Template>,
    pub(super) traits: Vec<TraitSchema>,
    /// Every handler, function and test.
    pub(super) routines: Vec<Arc<Routine>>,
    /// Each `emit`: the event if it is a literal, and its data if that is a map.
    pub(super) emits: Vec<(Option<Name>, Option<Value>)>,
    /// The name that each `spawn` may give its node, if that is a literal.
    pub(super) spawned: Vec<Option<SmolStr>>,
    /// The keys of `state` that any `spawn` gives.
    pub(super) given_state: OrderedMap<SmolStr, ()>,
}

impl Declarations {
    pub(super) fn append(&mut self, later: Self) {
        let Self { templates, traits, routines, emits, spawned, given_state } = later;
        self.templates.extend(templates);
        self.traits.extend(traits);
        self.routines.extend(routines);
        self.emits.extend(emits);
        self.spawned.extend(spawned);
        self.given_state.extend(given_state);
    }
}

pub(super) struct Gatherer<'a> {
    pub(super) reader: Reader<'a>,
    pub(super) comments: &'a [Span],
    pub(super) declarations: &'a mut Declarations,
    /// The constants of the file and of its worlds, for the files that import it.
    pub(super) offered: &'a mut OrderedMap<SmolStr, Data>,
    /// The body being read, which is where the templates in it are seen first.
    pub(super) around: Span,
    /// Its statements since its last piece of set-up.
    pub(super) statements: Vec<Item>,
    /// The variables that it has declared so far.
    pub(super) variables: Vec<SmolStr>,
}

/// Blocks that are another way to write a key of the node.
const KEY_BLOCKS: [&str; 5] = ["transform", "mesh", "material", "geometry", "shape"];
const OTHER_KINDS: [&str; 6] = ["template", "trait", "state", "logic", "test", "function"];

impl<'a> Gatherer<'a> {
    pub(super) fn new(
        reader: Reader<'a>,
        comments: &'a [Span],
        declarations: &'a mut Declarations,
        offered: &'a mut OrderedMap<SmolStr, Data>,
        around: Span,
    ) -> Self {
        let (statements, variables) = Default::default();
        Self { reader, comments, declarations, offered, around, statements, variables }
    }

    /// Adds the items of a body to a definition.
    pub(super) fn body(&mut self, items: &[Item], span: Span, into: &mut Definition) {
        let outer = std::mem::replace(&mut self.around, span);
        let (statements, variables) = (std::mem::take(&mut self.statements), self.variables.len());
        self.items(items, into);
        self.end_statements(into);
        for name in self.variables.drain(variables..) {
            self.reader.constants[&name].pop();
        }
        (self.around, self.statements) = (outer, statements);
    }

    pub(super) fn item(&mut self, item: &Item, into: &mut Definition) {
        let written = match &item.kind {
            ItemKind::Property(property) => routines::of_property(property, item.span),
            ItemKind::Block(block) if Role::of(&block.kind.text).is_none() => {
                routines::of_block(block, item.span)
            }
            ItemKind::Trait(used) => routines::of_trait(used),
            ItemKind::Expression(expr) => routines::of_call(expr),
            _ => None,
        };
        if let Some(written) = written {
            return self.add_routine(written, into);
        }
        match &item.kind {
            ItemKind::Property(property) => self.property(property, into),
            ItemKind::Trait(used) => self.trait_use(used, into),
            ItemKind::Block(block) => self.block(block, item.span, into),
            ItemKind::Command(command) => self.command(command, item.span, into),
            ItemKind::Let(declaration) => self.declaration(declaration, item.span, into),

            ItemKind::Export(inner) => self.item(inner, into),
            ItemKind::Expression(expr) if !has_effect(expr, into) => self.leftover(item, into),
            // Imports are read before the rest of a file, so that their constants are known.
            ItemKind::Import(_) | ItemKind::Error => {}
            _ => self.statements.push(item.clone()),
        }
    }

    pub(super) fn property(&mut self, Property { key, value }: &Property, into: &mut Definition) {
        match (&*spelt(&key.text), &value.kind) {
            ("traits", ExprKind::List(listed))
                if listed.iter().all(|one| word_of(one).is_some()) =>
            {
                for one in listed {
                    match (&one.kind, word_of(one)) {
                        (ExprKind::Trait(used), _) => self.trait_use(used, into),
                        (_, name) => {
                            into.traits.extend(name.map(|name| unchecked(&name, Map::default())))
                        }
                    }
                }
            }
            ("state", ExprKind::Body(body)) if is_map(&body.items) => self.state(&body.items, into),
            ("using", _) if let Some(name) = word_of(value) => into.using.push(name),
            _ => {
                let value = self.reader.value(value);
                self.set(key, value, into);
            }
        }
    }

    fn set(&mut self, key: &Name, value: Value, into: &mut Definition) {
        match (&*spelt(&key.text), &value.data) {
            ("traits", Data::Map(traits))
                if traits.iter().all(|(_, entry)| entry.value.as_map().is_some()) =>
            {
                into.traits.extend(traits.iter().filter_map(|(text, entry)| {
                    let name = Name { text: text.clone(), span: entry.key_span };
                    Some(unchecked(&name, entry.value.as_map()?.clone()))
                }))
            }

            ("transform" | "properties", Data::Map(keys)) => into.properties.merge(keys),
            _ => self.reader.insert(&mut into.properties, key, value),
        }
    }

    pub(super) fn trait_use(&mut self, used: &ast::Trait, into: &mut Definition) {
        let (mut keys, mut values) = (Map::default(), Vec::new());
        for item in used.arguments.iter().chain(&used.body).flat_map(|body| body.items.iter()) {
            match &item.kind {
                _ if self.reader.entry(&mut keys, item) => {}
                ItemKind::Expression(expr) => values.push(self.reader.value(expr)),
                _ => values.push(Value {
                    data: Data::Source(self.reader.verbatim(item.span)),
                    span: item.span,
                }),
            }
        }
        values.extend(used.values.iter().map(|value| self.reader.value(value)));
        if let Some(first) = values.first().map(|value| value.span) {
            keys.set(super::POSITIONAL, Value { span: first, ..values.into_iter().collect() });
        }
        // Most nodes have one trait or two, and a vector would start with room for four.
        into.traits.reserve_exact(usize::from(into.traits.len() < 4));
        into.traits.push(unchecked(&used.name, keys));
    }

    fn block(&mut self, block: &Block, span: Span, into: &mut Definition) {
        let kind = snake_case(&block.kind.text);
        let (name, items) = (name_in(&block.header), &block.body.items);
        if let Some(role) = Role::of(&kind) {
            let node = self.definition(block, kind, role);
            return into.children.push(Arc::new(node));
        }
        let is_material = kind == "material" || kind.ends_with("_material");
        match (&*kind, name) {
            ("template", Some(name)) => {
                let definition = self.definition(block, kind, Role::Object);
                self.declarations.templates.push(Template::new(
                    name.clone(),
                    self.around,
                    definition,
                ));
            }
            ("trait", _) => self.user_trait(block, span),
            ("logic", _) => self.body(items, self.around, into),
            ("test", Some(name)) => {
                let code = Code { parameters: None, body: items.clone(), span };
                into.tests.push(self.routine(Written {
                    name: name.clone(),
                    is_handler: false,
                    code,
                }));
            }
            ("state", None) => self.state(items, into),
            ("state", Some(name)) if let Some(state) = self.reader.map(items) => {
                self.reader.insert(
                    &mut into.behaviour_mut().variables,
                    name,
                    Value { data: Data::Map(state), span },
                );
            }
            (_, Some(name)) if is_material => {
                let data = self.reader.block(block);
                let mut definition =
                    Definition::new(kind, Role::Object, Some(name.text.clone()), name.span);
                definition
                    .properties
                    .set("material", Value { data: Data::Map(data.properties.clone()), span });
                self.declarations.templates.push(Template::new(
                    name.clone(),
                    self.around,
                    definition,
                ));
                into.data.push(Arc::new(data));
            }
            (_, None)
                if KEY_BLOCKS.contains(&&*kind)
                    && block.header.is_empty()
                    && let Some(keys) = self.reader.map(items) =>
            {
                self.set(&block.kind, Value { data: Data::Map(keys), span: block.body.span }, into);
            }
            _ => {
                let kinds =
                    Role::WORDS.iter().map(|word| word.0).chain(OTHER_KINDS).chain(KEY_BLOCKS);
                let meant = near_misses(
                    &kind,
                    kinds.filter(|known| known.len() > 4 && kind.strip_suffix('s') != Some(known)),
                );
                if !meant.is_empty() && !meant.contains(&&*kind) && !is_everyday_word(&kind) {
                    let message = format!(
                        "`{}` is not a kind of node, so this block is only data",
                        block.kind.text
                    );
                    let warning = suggest(
                        codes::NEAR_MISS.at(block.kind.span, message),
                        block.kind.span,
                        &block.kind.text,
                        &meant,
                    );
                    self.reader.diagnostics.push(warning);
                }
                self.stray_test(block);
                into.data.push(Arc::new(self.reader.block(block)));
            }
        }
    }

    /// A block such as `tests "x" { assert(...) }`, which would otherwise pass by never running.
    fn stray_test(&mut self, Block { kind, body, .. }: &Block) {
        let asserts = |item: &Item| self.reader.text(item.span).starts_with("assert(");
        if !near_misses(&spelt(&kind.text), ["test"]).is_empty() && body.items.iter().any(asserts) {
            let message =
                format!("this `{}` block is only data, so its `assert` never runs", kind.text);
            let warning = codes::NO_EFFECT.at(kind.span, message);
            self.reader.diagnostics.push(warning.help("a test is written `test \"its name\" { }`"));
        }
    }

    pub(super) fn definition(&mut self, block: &Block, kind: SmolStr, role: Role) -> Definition {
        let name = name_in(&block.header);
        let mut definition = Definition::new(
            kind,
            role,
            name.map(|name| name.text.clone()),
            name.unwrap_or(&block.kind).span,
        );
        let keys =
            block.body.items.iter().filter(|item| matches!(item.kind, ItemKind::Property(_)));
        definition.properties = Map::with_room(keys.count());
        let (mut is_using, mut extra) = (false, Vec::new());
        for part in &block.header {
            match part {
                HeaderPart::Word(word) if is_using_word(word) => is_using = true,
                HeaderPart::Word(word) | HeaderPart::String(word) | HeaderPart::Id(word)
                    if Some(word) == name => {}
                HeaderPart::Word(word) | HeaderPart::String(word) if is_using => {
                    definition.using.push(word.clone())
                }
                HeaderPart::Word(word) | HeaderPart::String(word) | HeaderPart::Id(word) => {
                    extra.push(word)
                }
                HeaderPart::Trait(used) => self.trait_use(used, &mut definition),
                HeaderPart::Parentheses(given) => {
                    self.body(&given.items, given.span, &mut definition)
                }
                HeaderPart::Type(annotation) => {
                    definition.properties.set("type", self.reader.value(annotation))
                }
                HeaderPart::Dot(_) if is_using => drop(definition.using.pop()),
                HeaderPart::Dot(_) | HeaderPart::Arrow(_) => {}
            }
        }
        self.header_words(&extra, &mut definition);
        self.body(&block.body.items, block.body.span, &mut definition);
        definition
    }

    /// Words of a header besides the name: a light's type, as in `light "Sun" directional`, or a slip.
    fn header_words(&mut self, words: &[&Name], into: &mut Definition) {
        let Some(first) = words.first() else { return };
        if !near_misses(&first.text, ["using"]).is_empty() {
            let warning = codes::NEAR_MISS
                .at(first.span, format!("`{}` means nothing in a header", first.text));
            self.reader.diagnostics.push(suggest(warning, first.span, &first.text, &["using"]));
        }
        let text = words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ");
        into.properties.set("type", Value { span: first.span, ..text.as_str().into() });
    }

    /// `using "T"`, or a node with no body. Any other command is data.
    fn command(&mut self, command: &Command, span: Span, into: &mut Definition) {
        let kind = snake_case(&command.name.text);
        let as_part = |argument: &Expr| match &argument.kind {
            ExprKind::Trait(used) => Some(HeaderPart::Trait(used.clone())),
            ExprKind::Name(_) => word_of(argument).map(HeaderPart::Word),
            _ => word_of(argument).map(HeaderPart::String),
        };
        let header: Option<Vec<_>> = command.arguments.iter().map(as_part).collect();
        match (header, Role::of(&kind)) {
            (Some(_), _) if is_using_word(&command.name) => {
                into.using.extend(command.arguments.iter().filter_map(word_of))
            }
            (Some(header), Some(role)) => {
                let body = ast::Body { items: Arc::default(), span: Span::at(span.end) };
                let node = self.definition(
                    &Block { kind: command.name.clone(), header, body },
                    kind,
                    role,
                );
                into.children.push(Arc::new(node));
            }
            (None, Some(_))
                if let Some(Expr { kind: ExprKind::Body(_), span }) = command.arguments.last() =>
            {
                let message = format!("the header of this `{kind}` does not lead up to its body");
                let error = holoscript_syntax::codes::SYNTAX
                    .at(Span::new(command.name.span.start, span.start), message);
                self.reader.diagnostics.push(
                    error.help("a header holds only names, `using` and traits, with no commas"),
                );
            }
            _ => {
                if let [value] = &command.arguments[..] {
                    self.missing_colon(&command.name, value);
                }
                let header =
                    self.reader.verbatim(Span::new(command.name.span.end, span.end)).trim().into();
                into.data.push(Arc::new(DataBlock { kind, header, ..DataBlock::default() }));
            }
        }
    }

    fn missing_colon(&mut self, key: &Name, value: &Expr) {
        if NODE_KEYS.iter().any(|known| known.0 == snake_case(&key.text)) {
            let warning =
                codes::NO_EFFECT.at(key.span, format!("this does not set `{}`", key.text));
            let between = Span::new(key.span.end, value.span.start);
            self.reader.diagnostics.push(warning.help("a key is followed by `:`").fix(
                "write `:`",
                between,
                ": ",
            ));
        }
    }

    /// An item that neither declares nor does anything here.
    pub(super) fn leftover(&mut self, item: &Item, into: &mut Definition) {
        if let ItemKind::Expression(Expr { kind: ExprKind::Assign(None, sides), .. }) = &item.kind
            && let Some(key) = word_of(&sides[0])
        {
            self.missing_colon(&key, &sides[1]);
        }
        into.data.push(Arc::new(DataBlock {
            kind: "expression".into(),
            source: vec![self.reader.verbatim(item.span)],
            ..DataBlock::default()
        }));
    }
}

pub(super) fn unchecked(name: &Name, keys: Map) -> TraitUse {
    TraitUse { name: trait_name(&name.text), span: name.span, keys, schema: None }
}

fn is_using_word(word: &Name) -> bool {
    word.text.eq_ignore_ascii_case("using") || word.text == "extends"
}

/// A header's first name, unless `using` comes before it.
fn name_in(header: &[HeaderPart]) -> Option<&Name> {
    header.iter().find_map(|part| match part {
        HeaderPart::Word(word) if is_using_word(word) => Some(None),
        HeaderPart::Word(name) | HeaderPart::String(name) | HeaderPart::Id(name) => {
            Some(Some(name))
        }
        _ => None,
    })?
}
