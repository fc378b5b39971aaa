//! A walk of the syntax tree that knows what kind of body it is in, and which locals are in scope.

use foldhash::HashMap;
use holoscript_scene::{EventSchema, Key, Role, TraitSchema, Type, emitted, snake_case};
use holoscript_syntax::ast::{
    Block, Body, Expr, ExprKind, HeaderPart, Item, ItemKind, Name, Parameter, Pattern, UnaryOp,
};
use holoscript_syntax::{Element, Span};

use super::{Analysis, KeySet, NodeRef, Owner};

/// What the items, or the value, at a place are.
#[derive(Clone, Copy)]
pub(crate) enum Inside<'a> {
    /// The top of a file, or the body of a node or a template.
    Node,
    /// The body of `trait @name`.
    Definition,
    /// The `config` or the `writes` of a definition.
    Declaring(KeySet<'a>),
    State,
    /// The keys of a simulated trait, of an event's data, or of a map that one of those holds.
    Keys(KeySet<'a>),
    /// The keys of a trait that is not simulated.
    Foreign(&'a str),
    Value(&'a Key),
    /// A node's `material`, `mesh` or `transform`.
    Look,
    Other,
}

#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub(crate) inside: Inside<'a>,
    /// In a template, this is its first instance.
    pub(crate) node: Option<NodeRef<'a>>,
    pub(super) definition: Option<&'a TraitSchema>,
    pub(crate) is_code: bool,
    pub(super) is_test: bool,
    /// The parameter that holds a built-in event's data.
    pub(super) received: Option<(Span, &'a EventSchema)>,
    /// The argument of `emit` that holds a built-in event's data.
    sent: Option<(Span, &'a EventSchema)>,
}

/// The parameters and variables in scope.
#[derive(Clone, Default)]
pub(crate) struct Locals<'a> {
    /// The declarations of each name, innermost last.
    visible: HashMap<&'a str, Vec<Span>>,
    /// Those that the element being visited declares.
    pub(super) fresh: Vec<(&'a str, Span)>,
}

impl<'a> Locals<'a> {
    pub(super) fn get(&self, name: &str) -> Option<Span> {
        self.visible.get(name)?.last().copied()
    }

    /// Whether the element being visited declares nothing.
    pub(crate) fn is_unchanged(&self) -> bool {
        self.fresh.is_empty()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'a str> {
        self.visible.iter().filter(|entry| !entry.1.is_empty()).map(|entry| *entry.0)
    }
}

/// One element of a walk.
pub(crate) struct Visit<'a, 'v> {
    pub(crate) element: Element<'a>,
    /// Where the element stands.
    pub(crate) outer: Place<'a>,
    /// Where its children stand.
    pub(crate) inner: Place<'a>,
    pub(crate) locals: &'v Locals<'a>,
}

impl Analysis {
    pub(crate) fn top(&self) -> Place<'_> {
        Place {
            inside: Inside::Node,
            node: self.node((0, 0)),
            definition: None,
            is_code: false,
            is_test: false,
            received: None,
            sent: None,
        }
    }

    /// Visits each element that touches `range`, before those inside it.
    pub(crate) fn walk<'a>(&'a self, range: Span, visit: &mut dyn FnMut(Visit<'a, '_>)) {
        let mut walker = Walker { analysis: self, range, locals: Locals::default(), visit };
        self.parsed.items.iter().for_each(|item| walker.element(Element::Item(item), self.top()));
    }

    /// The stretch of code in which a local can be used.
    pub(crate) fn scope_of(&self, local: Span) -> Span {
        let mut scope = self.whole();
        self.walk(local, &mut |visit| {
            if visit.locals.fresh.iter().any(|declared| declared.1 == local) {
                scope = visit.element.span();
            }
        });
        scope
    }
}

struct Walker<'a, 'v> {
    analysis: &'a Analysis,
    range: Span,
    locals: Locals<'a>,
    visit: &'v mut dyn FnMut(Visit<'a, '_>),
}

impl<'a> Walker<'a, '_> {
    fn element(&mut self, element: Element<'a>, outer: Place<'a>) {
        if element.span().end < self.range.start || self.range.end < element.span().start {
            return;
        }
        let mut fresh = Vec::new();
        let inner = self.enter(element, outer, &mut fresh);
        if inner.is_code {
            declarations(element, &mut fresh);
        }
        for &(name, span) in &fresh {
            self.locals.visible.entry(name).or_default().push(span);
        }
        self.locals.fresh = fresh;
        (self.visit)(Visit { element, outer, inner, locals: &self.locals });
        let fresh = std::mem::take(&mut self.locals.fresh);
        element.children(&mut |child| self.element(child, inner));
        for (name, _) in fresh {
            self.locals.visible.get_mut(name).and_then(Vec::pop);
        }
    }

    fn enter(
        &self,
        element: Element<'a>,
        mut place: Place<'a>,
        fresh: &mut Vec<(&'a str, Span)>,
    ) -> Place<'a> {
        let analysis = self.analysis;
        place.inside = match (element, place.inside) {
            (Element::Item(item), Inside::Node | Inside::Definition)
                if let Some(routine) = analysis.routine(item.span) =>
            {
                routine.code.parameters.iter().for_each(|given| parameters(given, fresh));
                let event = analysis.registry().event(&routine.name).filter(|_| routine.is_handler);
                place.received = fresh.first().map(|first| first.1).zip(event);
                place.node = analysis.carrier(routine.name_span).or(place.node);
                (place.is_code, place.is_test) = (true, !routine.is_handler);
                Inside::Other
            }
            (Element::Item(item), inside) => match (&item.kind, inside) {
                (ItemKind::Export(_) | ItemKind::Trait(_), _) => inside,
                (ItemKind::Block(block), _) => self.block(block, &mut place),
                (ItemKind::Property(property), _) => place.under(&property.key),
                (ItemKind::Command(_), _) => Inside::Other,
                (_, Inside::Node | Inside::Definition) => {
                    place.is_code = true;
                    Inside::Other
                }
                _ => Inside::Other,
            },
            (Element::Trait(_), _) if place.is_code => Inside::Other,
            (Element::Trait(used), _) => {
                place.node = analysis.carrier(used.name.span).or(place.node);
                match analysis.registry().get(&snake_case(&used.name.text)) {
                    Some(schema) => Inside::Keys(KeySet::of_trait(schema)),
                    None => Inside::Foreign(&used.name.text),
                }
            }
            (Element::Body(_), Inside::Value(key)) => record(key, &key.kind),
            (Element::Body(_), inside) => inside,
            (Element::Expr(expr), inside) => match (&expr.kind, place.sent) {
                (_, Some((span, event))) if span == expr.span => {
                    Inside::Keys(KeySet::of_event(event))
                }
                (ExprKind::Body(_) | ExprKind::List(_), _) => inside,
                _ => {
                    if let Some((Some(name), Some(data))) = emitted(element) {
                        let event = analysis.registry().event(&snake_case(&name.text));
                        place.sent = Some(data.span).zip(event);
                    }
                    Inside::Other
                }
            },
        };
        place
    }

    fn block(&self, block: &'a Block, place: &mut Place<'a>) -> Inside<'a> {
        let (analysis, name) = (self.analysis, header_names(block).next());
        match (place.inside, &*snake_case(&block.kind.text)) {
            (Inside::Node | Inside::Definition, "logic") => place.inside,
            (Inside::Node, "trait") => {
                let schema = name.and_then(|name| analysis.registry().get(&snake_case(&name.text)));
                (place.definition, place.node) = (schema.map(|schema| &**schema), None);
                Inside::Definition
            }
            (Inside::Node, kind) if kind == "template" || Role::of(kind).is_some() => {
                let mut spans = header_names(block).take(1).chain([&block.kind]);
                place.node = spans.find_map(|name| analysis.carrier(name.span));
                Inside::Node
            }
            (_, "state") if name.is_some() => Inside::Other,
            _ => place.under(&block.kind),
        }
    }
}

impl<'a> Place<'a> {
    /// What follows `key:` here, or is in the block `key { }`.
    fn under(self, key: &Name) -> Inside<'a> {
        let declaring = |set: Option<KeySet<'a>>| set.map_or(Inside::Other, Inside::Declaring);
        match (self.inside, &*key.text) {
            (Inside::Keys(set), key) => set.find(key).map_or(Inside::Other, Inside::Value),
            (Inside::Node | Inside::Definition, "state") => Inside::State,
            (Inside::Node, "material" | "mesh" | "transform") => Inside::Look,
            (Inside::Definition, "config") => declaring(self.definition.map(KeySet::of_trait)),
            (Inside::Definition, "writes") => {
                declaring(self.definition.and_then(|own| own.writes.as_ref()).map(KeySet::of_board))
            }
            _ => Inside::Other,
        }
    }
}

fn record<'a>(key: &'a Key, kind: &'a Type) -> Inside<'a> {
    match kind {
        Type::Record(keys) => Inside::Keys(KeySet { owner: Owner::Record(key), keys }),
        Type::List(element) => record(key, element),
        Type::Either(types) => record(key, &types[1]),
        _ => Inside::Other,
    }
}

/// The words and strings of a header, and the name after `trait`.
pub(super) fn header_names(block: &Block) -> impl Iterator<Item = &Name> {
    block.header.iter().filter_map(|part| match part {
        HeaderPart::Word(name) | HeaderPart::String(name) | HeaderPart::Id(name) => Some(name),
        HeaderPart::Trait(used) if block.kind.text == "trait" => Some(&used.name),
        _ => None,
    })
}

/// The locals that an element of code declares for its children.
fn declarations<'a>(element: Element<'a>, found: &mut Vec<(&'a str, Span)>) {
    let mut statement = |item: &'a Item| match &item.kind {
        ItemKind::Let(declaration) => {
            declaration.bindings.iter().for_each(|binding| bound(&binding.pattern, found))
        }
        ItemKind::Block(block) => {
            found.extend(block.function_name().map(|name| (&*name.text, name.span)))
        }
        _ => {}
    };
    match element {
        Element::Body(body) => body.items.iter().for_each(statement),
        Element::Expr(Expr { kind: ExprKind::Function(function), .. }) => {
            parameters(&function.parameters, found)
        }
        Element::Item(item) => match &item.kind {
            ItemKind::For(counted) => counted.start.iter().for_each(statement),
            ItemKind::Switch(switch) => {
                switch.cases.iter().flat_map(|case| &case.items).for_each(&mut statement)
            }
            ItemKind::ForEach(over) => bound(&over.pattern, found),
            ItemKind::Try(attempt) => {
                found.extend(attempt.error.iter().map(|name| (&*name.text, name.span)))
            }
            ItemKind::Block(block) if block.function_name().is_some() => {
                block.parentheses().into_iter().for_each(|given| parameters(given, found))
            }
            _ => {}
        },
        _ => {}
    }
}

fn parameters<'a>(parentheses: &'a Body, found: &mut Vec<(&'a str, Span)>) {
    for parameter in Parameter::list(parentheses) {
        match parameter.pattern {
            Pattern::Name(name, span) => found.push((name, span)),
            Pattern::Destructure(pattern) => bound(pattern, found),
        }
    }
}

/// The names that a pattern binds.
pub(super) fn bound<'a>(pattern: &'a Expr, found: &mut Vec<(&'a str, Span)>) {
    Element::Expr(pattern).walk(&mut |element| {
        let Element::Expr(expr) = element else { return true };
        match &expr.kind {
            ExprKind::Name(name) => found.push((name, expr.span)),
            ExprKind::Assign(None, sides) => bound(&sides[0], found),
            ExprKind::List(_)
            | ExprKind::Parentheses(_)
            | ExprKind::Body(_)
            | ExprKind::Unary(UnaryOp::Spread, _) => return true,
            _ => {}
        }
        false
    });
}
