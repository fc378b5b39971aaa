//! `state` blocks. An expression in one stands as its own text until the node's set-up works it out.

use holoscript_syntax::ast::{BinaryOp, Body, Expr, ExprKind, If, Item, ItemKind, Link, LinkKind};
use holoscript_syntax::{Quantity, Span};

use super::definition::Definition;
use super::gather::Gatherer;
use super::routines::word_of;
use super::statements::assignment;
use crate::{Data, Map, OrderedMap, Purpose, Value};

impl Gatherer<'_> {
    pub(super) fn state(&mut self, items: &[Item], into: &mut Definition) {
        let mut state = Map::default();
        self.reader.formulas = Some(OrderedMap::default());
        let others: Vec<_> =
            items.iter().filter(|item| !self.state_entry(&mut state, item)).collect();
        let formulas = self.reader.formulas.take().unwrap_or_default();
        into.behaviour_mut().state.merge(&state);
        others.into_iter().for_each(|item| self.leftover(item, into));
        if !formulas.is_empty() {
            let mut statements = Vec::new();
            work_out(&Data::Map(state).into(), &mut Vec::new(), &formulas, &mut statements);
            statements.into_iter().for_each(|one| self.add_set_up(one, Purpose::State, into));
        }
    }

    /// `hp: 10`, or `hp = 10`.
    fn state_entry(&mut self, state: &mut Map, item: &Item) -> bool {
        if let ItemKind::Expression(Expr { kind: ExprKind::Assign(None, sides), .. }) = &item.kind
            && let Some(name) = word_of(&sides[0])
        {
            let value = self.reader.value(&sides[1]);
            self.reader.insert(state, &name, value);
            return true;
        }
        self.reader.entry(state, item)
    }
}

/// Adds a statement for each formula in the value at `path`.
fn work_out(
    value: &Value,
    path: &mut Vec<ExprKind>,
    formulas: &OrderedMap<Span, Expr>,
    out: &mut Vec<Item>,
) {
    let mut inside = |key, value| {
        path.push(key);
        work_out(value, path, formulas, out);
        path.pop();
    };
    match &value.data {
        Data::Map(map) => {
            map.iter().for_each(|(key, entry)| inside(ExprKind::String(key.clone()), &entry.value))
        }
        Data::List(list) => (0..).zip(&**list).for_each(|(index, element)| {
            inside(ExprKind::Number(Quantity::bare(f64::from(index))), element)
        }),
        Data::Source(text) => {
            let formula = formulas.get(&value.span).filter(|formula| !is_type(formula));
            out.extend(
                formula.map(|formula| replacement(path, ExprKind::String(text.clone()), formula)),
            );
        }
        _ => {}
    }
}

/// `if (state?.[path] === text) state[path] = formula`. So it leaves alone a value that came from an
/// instance of a template, from `spawn` or from a save.
fn replacement(path: &[ExprKind], text: ExprKind, formula: &Expr) -> Item {
    let (span, start) = (formula.span, Span::at(formula.span.start));
    let at = |kind| Expr { kind, span: start };
    let place = |optional| {
        let link =
            |key: &ExprKind| Link { kind: LinkKind::Index(at(key.clone())), optional, span: start };
        at(ExprKind::Chain(
            Box::new(at(ExprKind::Name("state".into()))),
            path.iter().map(link).collect(),
        ))
    };
    let is_unset = ExprKind::Binary(Box::new(place(true)), vec![(BinaryOp::StrictEqual, at(text))]);
    let body = Body { items: vec![assignment(place(false), formula, span)], span };
    Item {
        kind: ItemKind::If(Box::new(If { branches: vec![(at(is_unset), body)], otherwise: None })),
        span,
    }
}

/// `array<string>` and `"open" | "shut"` describe a value, and are not one.
fn is_type(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Chain(_, links) => {
            matches!(links.last(), Some(Link { kind: LinkKind::TypeArguments(_), .. }))
        }
        ExprKind::Binary(first, rest) => {
            rest.iter().all(|(op, _)| *op == BinaryOp::BitOr)
                && matches!(first.kind, ExprKind::String(_))
        }
        ExprKind::Assign(..) => true,
        _ => false,
    }
}
