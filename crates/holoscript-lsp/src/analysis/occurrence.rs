//! Each name in a file, with what it stands for.

use holoscript_scene::{Declared, Role, Routine, emitted, snake_case, trait_name};
use holoscript_syntax::ast::{
    Binding, Block, Expr, ExprKind, Import, Item, ItemKind, Link, LinkKind, Name,
};
use holoscript_syntax::{Element, Span};

use super::place::{Visit, bound, header_names};
use super::{
    Analysis, Identity, Inside, KeySet, NodeRef, Place, Provided, Step, Symbol, block_words,
};

pub(crate) struct Occurrence<'a> {
    /// The name as it is written, with its quotes, its `@` or its `on_`.
    pub(crate) span: Span,
    pub(crate) symbol: Symbol<'a>,
    /// It defines its symbol. A handler defines its event.
    pub(crate) is_definition: bool,
    /// The node that it is written in.
    pub(crate) node: Option<NodeRef<'a>>,
}

impl Analysis {
    /// The names that touch `range`, in source order.
    pub(crate) fn occurrences(&self, range: Span) -> Vec<Occurrence<'_>> {
        self.occurrences_and_keys(range).0
    }

    /// The same, and apart from them the key of each `{ name }` that stands for `{ name: name }`.
    pub(crate) fn occurrences_and_keys(
        &self,
        range: Span,
    ) -> (Vec<Occurrence<'_>>, Vec<Occurrence<'_>>) {
        let words = [block_words(false), block_words(true)];
        let (node, found, shorthand_keys) = Default::default();
        let mut finder = Finder { analysis: self, words, node, found, shorthand_keys };
        self.walk(range, &mut |visit| finder.visit(visit));
        let mut found = finder.found;
        found.retain(|one| {
            let Span { start, end } = one.span;
            start < end && range.start <= end && start <= range.end
        });
        found.sort_by_key(|one| one.span.start);
        found.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        (found, finder.shorthand_keys)
    }

    /// The occurrences of one thing.
    pub(crate) fn occurrences_of(&self, identity: &Identity) -> Vec<Occurrence<'_>> {
        let mut found = self.occurrences(self.whole());
        found.retain(|one| one.symbol.identity(self) == *identity);
        found
    }

    pub(crate) fn occurrence_at(&self, offset: u32) -> Option<Occurrence<'_>> {
        self.occurrences(Span::at(offset)).pop()
    }

    pub(crate) fn template_at(&self, span: Span) -> Option<&Name> {
        Some(&self.templates[self.templates.binary_search_by_key(&span, |name| name.span).ok()?])
    }

    pub(crate) fn trait_symbol(&self, written: &str) -> Symbol<'_> {
        let name = trait_name(written);
        Symbol::Trait(self.registry().get(&name).map_or(name, |schema| schema.name.clone()))
    }
}

struct Finder<'a> {
    analysis: &'a Analysis,
    /// For a node's body, and for a trait's.
    words: [Vec<Provided>; 2],
    node: Option<NodeRef<'a>>,
    found: Vec<Occurrence<'a>>,
    shorthand_keys: Vec<Occurrence<'a>>,
}

impl<'a> Finder<'a> {
    fn used(&mut self, span: Span, symbol: impl Into<Option<Symbol<'a>>>) {
        self.add(span, symbol.into(), false);
    }

    fn defined(&mut self, span: Span, symbol: impl Into<Option<Symbol<'a>>>) {
        self.add(span, symbol.into(), true);
    }

    fn add(&mut self, span: Span, symbol: Option<Symbol<'a>>, is_definition: bool) {
        let node = self.node;
        self.found.extend(symbol.map(|symbol| Occurrence { span, symbol, is_definition, node }));
    }

    fn visit(&mut self, visit: Visit<'a, '_>) {
        self.node = visit.inner.node;
        for &(name, span) in &visit.locals.fresh {
            self.defined(span, Symbol::Local(name.into(), span));
        }
        if let Some((Some(event), _)) = emitted(visit.element) {
            self.used(event.span, Symbol::Event(snake_case(&event.text)));
        }
        if let Element::Item(Item { kind: ItemKind::Let(declaration), .. }) = visit.element {
            for Binding { pattern, value, .. } in &declaration.bindings {
                if let Some((steps, _)) = value.as_ref().and_then(path) {
                    self.members(pattern, steps, &visit);
                }
            }
        }
        match visit.element {
            Element::Item(item) => self.item(item, visit.outer, visit.inner),
            Element::Trait(used) => {
                self.used(used.name.span, self.analysis.trait_symbol(&used.name.text))
            }
            Element::Expr(expr) => self.expression(expr, &visit),
            Element::Body(_) => {}
        }
    }

    fn item(&mut self, item: &'a Item, outer: Place<'a>, inner: Place<'a>) {
        let analysis = self.analysis;
        let declares = matches!(outer.inside, Inside::Node | Inside::Definition);
        if let Some(routine) = analysis.routine(item.span).filter(|_| declares) {
            self.routine(routine, item);
        }
        match &item.kind {
            ItemKind::Property(property) => self.property(&property.key, &property.value, outer),
            ItemKind::Block(block) if declares => self.block(block, outer, inner),
            ItemKind::Block(block) => self.key(&block.kind, outer),
            ItemKind::Command(command) if declares => {
                self.word(&command.name, outer);
                for (index, argument) in command.arguments.iter().enumerate() {
                    match analysis.carrier(argument.span) {
                        _ if command.name.text == "reads" => self.board(argument),
                        Some(node) if index == 0 && node.get().span == argument.span => {
                            self.defined(argument.span, Symbol::Node(node))
                        }
                        _ => {}
                    }
                }
            }
            ItemKind::Let(declaration) if declares => {
                let mut names = Vec::new();
                declaration.bindings.iter().for_each(|one| bound(&one.pattern, &mut names));
                for (name, span) in names {
                    self.defined(span, Symbol::Declared(name.into(), Declared::Variable(span)));
                }
            }
            ItemKind::Expression(Expr { kind: ExprKind::Assign(None, sides), .. })
                if let (Inside::State, ExprKind::Name(text)) = (outer.inside, &sides[0].kind) =>
            {
                self.key(&Name { text: text.clone(), span: sides[0].span }, outer)
            }
            ItemKind::Import(import) => self.import(import),
            _ => {}
        }
    }

    fn routine(&mut self, routine: &'a std::sync::Arc<Routine>, item: &Item) {
        let name = routine.name.clone();
        let is_test = matches!(&item.kind, ItemKind::Block(block) if block.kind.text == "test");
        // Loose statements make a handler that has no name in the source.
        if routine.is_handler && routine.code.parameters.is_some() {
            self.defined(routine.name_span, Symbol::Event(name));
        } else if !routine.is_handler && !is_test {
            self.defined(routine.name_span, Symbol::Declared(name, Declared::Function(routine)));
        }
    }

    fn block(&mut self, block: &'a Block, outer: Place<'a>, inner: Place<'a>) {
        self.word(&block.kind, outer);
        for (index, name) in header_names(block).enumerate() {
            let defined = match (inner.inside, inner.node) {
                _ if self.analysis.template_at(name.span).is_some() => Symbol::Template(name.span),
                (Inside::Node, Some(node)) if node.get().span == name.span => Symbol::Node(node),
                (Inside::Definition, _) if index == 0 => self.analysis.trait_symbol(&name.text),
                (Inside::Declaring(KeySet { owner: super::Owner::Board(board), .. }), _) => {
                    Symbol::Board(board)
                }
                _ if index == 0 && block.kind.text == "state" => {
                    Symbol::Declared(name.text.clone(), Declared::Variable(name.span))
                }
                _ => {
                    self.used(name.span, self.target(name.span).map(Symbol::Template));
                    continue;
                }
            };
            self.defined(name.span, defined);
        }
    }

    fn word(&mut self, word: &Name, place: Place) {
        let words = &self.words[usize::from(matches!(place.inside, Inside::Definition))];
        let name = snake_case(&word.text);
        let known = words.iter().find(|known| known.name == name).copied();
        self.used(word.span, known.map(Symbol::Word));
    }

    fn property(&mut self, key: &Name, value: &'a Expr, place: Place<'a>) {
        self.key(key, place);
        let listed = match &value.kind {
            ExprKind::List(listed) => listed,
            _ => std::slice::from_ref(value),
        };
        for (one, text) in listed.iter().filter_map(|one| Some((one, word_of(one)?))) {
            match (place.inside, &*key.text) {
                (Inside::Definition, "reads") => self.board(one),
                (Inside::Node, "traits") => self.used(one.span, self.analysis.trait_symbol(text)),
                (Inside::Node, "material") => {
                    self.used(one.span, self.analysis.template_named(text))
                }
                (Inside::Node, "look_at" | "lookAt" | "target")
                    if place.node.is_some_and(|node| node.get().role == Role::Camera) =>
                {
                    self.node_path(text, one.span)
                }
                _ => {}
            }
        }
    }

    fn key(&mut self, Name { text, span }: &Name, place: Place<'a>) {
        let of = |set: KeySet<'a>| set.find(text).map(|key| Symbol::Key(set, key));
        match place.inside {
            Inside::Keys(set) => self.used(*span, of(set)),
            Inside::Declaring(set) => self.defined(*span, of(set)),
            Inside::State => {
                self.defined(*span, Symbol::Declared(text.clone(), Declared::State(*span)))
            }
            Inside::Definition => self.word(&Name { text: text.clone(), span: *span }, place),
            Inside::Node | Inside::Look => {
                let name = snake_case(text);
                let own = Provided::node_keys().find(|key| key.name == name).map(Symbol::NodeKey);
                let taken_by_trait = || {
                    place.node?.get().traits.iter().find_map(|used| {
                        let set = KeySet::of_trait(used.schema.as_ref()?);
                        let (name, _) = used.keys.iter().find(|key| key.1.key_span == *span)?;
                        Some(Symbol::Key(set, set.find(name)?))
                    })
                };
                self.used(*span, own.or_else(taken_by_trait));
            }
            Inside::Foreign(_) | Inside::Value(_) | Inside::Other => {}
        }
    }

    fn board(&mut self, name: &Expr) {
        let board = word_of(name).and_then(|name| self.analysis.registry().board(name));
        self.used(name.span, board.map(Symbol::Board));
    }

    /// What the checker found that the name at `span` refers to.
    fn target(&self, span: Span) -> Option<Span> {
        let references = &self.analysis.references;
        Some(references[references.binary_search_by_key(&span, |one| one.span).ok()?].target)
    }

    fn import(&mut self, import: &'a Import) {
        let analysis = self.analysis;
        self.used(import.path.span, self.target(import.path.span).map(Symbol::File));
        for (name, alias) in import.names.iter().flatten() {
            let Some(target) = self.target(name.span) else { continue };
            for written in [name].into_iter().chain(alias) {
                let as_trait = analysis.trait_symbol(&name.text);
                let symbol = if analysis.template_at(target).is_some() {
                    Symbol::Template(target)
                } else if as_trait.home(analysis) == Some(target) {
                    as_trait
                } else {
                    let function = analysis.routine_named_at(target);
                    let declared = function.map_or(Declared::Variable(target), Declared::Function);
                    Symbol::Declared(written.text.clone(), declared)
                };
                self.used(written.span, symbol);
            }
        }
    }

    fn expression(&mut self, expr: &'a Expr, visit: &Visit<'a, '_>) {
        if let Some(target) = word_of(expr).and_then(|_| self.target(expr.span)) {
            return self.used(expr.span, Symbol::Template(target));
        }
        let Some((steps, spans)) = path(expr) else { return };
        let symbols = self.analysis.resolve(&steps, visit.inner, visit.locals);
        if !visit.inner.is_code {
            // Outside code a bare word is text, unless it names a constant.
            if let Some(Some(constant @ Symbol::Declared(_, Declared::Variable(_)))) =
                symbols.first()
            {
                self.used(spans[0], constant.clone());
            }
            return;
        }
        if let (Some(Some(Symbol::Provided(callee))), ExprKind::Chain(_, links)) =
            (symbols.first(), &expr.kind)
            && let Some(call @ Link { kind: LinkKind::Call(arguments), .. }) = links.first()
        {
            first_string(call).into_iter().for_each(|first| self.argument(callee.name, first));
            for given in arguments.iter().filter(|_| callee.name == "spawn") {
                self.members(given, steps[..1].to_vec(), visit);
            }
        }
        spans.into_iter().zip(symbols).for_each(|(span, symbol)| self.used(span, symbol));
    }

    /// The keys of a pattern or a map that are members of what `steps` lead to.
    fn members(&mut self, map: &'a Expr, steps: Vec<Step<'a>>, visit: &Visit<'a, '_>) {
        let ExprKind::Body(map) = &map.kind else { return };
        for item in map.items.iter() {
            let (name, span, inner) = match &item.kind {
                ItemKind::Property(own) => (&*own.key.text, own.key.span, Some(&own.value)),
                _ if let Some((name, span)) = shorthand(item) => (name, span, None),
                _ => continue,
            };
            let steps = [&steps[..], &[Step { name, argument: None }]].concat();
            let symbol = self.analysis.resolve(&steps, visit.inner, visit.locals).pop().flatten();
            let node = self.node;
            let key = symbol.map(|symbol| Occurrence { span, symbol, is_definition: false, node });
            match inner {
                Some(inner) => {
                    self.found.extend(key);
                    self.members(inner, steps, visit);
                }
                None => self.shorthand_keys.extend(key),
            }
        }
    }

    /// The string that `find`, `spawn`, `attach` or `detach` is called with.
    fn argument(&mut self, callee: &str, (text, span): (&str, Span)) {
        let analysis = self.analysis;
        match callee {
            "spawn" => self.used(span, self.analysis.template_named(text)),
            "attach" | "detach" => self.used(span, analysis.trait_symbol(text)),
            "find" => self.node_path(text, span),
            _ => {}
        }
    }

    /// A node's name, or each name of a path such as `Harbour/Boat`.
    fn node_path(&mut self, text: &str, span: Span) {
        let analysis = self.analysis;
        if !text.contains('/') {
            return self.used(span, analysis.node_named(text).map(Symbol::Node));
        }
        let Some(skipped) = analysis.written(span).find(text) else { return };
        let mut start = span.start + skipped as u32;
        for (name, node) in analysis.nodes_along(text) {
            let end = start + name.len() as u32;
            self.used(Span::new(start, end), node.map(Symbol::Node));
            start = end + 1;
        }
    }
}

/// The name of an entry `name`, or `name = default`, of a map or a pattern.
pub(crate) fn shorthand(entry: &Item) -> Option<(&str, Span)> {
    let ItemKind::Expression(expr) = &entry.kind else { return None };
    let named = if let ExprKind::Assign(None, sides) = &expr.kind { &sides[0] } else { expr };
    if let ExprKind::Name(name) = &named.kind { Some((name, named.span)) } else { None }
}

/// The steps of a name or a chain, and the span of each. An index that is worked out has no name.
fn path(expr: &Expr) -> Option<(Vec<Step<'_>>, Vec<Span>)> {
    let (head, links) = match &expr.kind {
        ExprKind::Chain(head, links) => (&**head, &links[..]),
        _ => (expr, &[][..]),
    };
    let ExprKind::Name(name) = &head.kind else { return None };
    let (mut steps, mut spans) = (vec![Step { name, argument: None }], vec![head.span]);
    for link in links {
        let (name, span) = match (&link.kind, steps.last_mut()) {
            (LinkKind::Member(member), _) => (&*member.text, member.span),
            (LinkKind::Index(Expr { kind: ExprKind::String(key), span }), _) => (&**key, *span),
            (LinkKind::Call(_), Some(called)) => {
                called.argument = first_string(link).map(|argument| argument.0);
                continue;
            }
            _ => ("", Span::default()),
        };
        steps.push(Step { name, argument: None });
        spans.push(span);
    }
    Some((steps, spans))
}

fn first_string(link: &Link) -> Option<(&str, Span)> {
    let LinkKind::Call(arguments) = &link.kind else { return None };
    let Expr { kind: ExprKind::String(text), span } = arguments.first()? else { return None };
    Some((text, *span))
}

fn word_of(expr: &Expr) -> Option<&str> {
    if let ExprKind::Name(text) | ExprKind::String(text) = &expr.kind { Some(text) } else { None }
}
