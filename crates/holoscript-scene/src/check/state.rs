//! `state` blocks. An expression in one stands as its own text until the node's set-up works it out.

use holoscript_syntax::ast::{BinaryOp, Body, Expr, ExprKind, If, Item, ItemKind, Link, LinkKind};
use holoscript_syntax::{Quantity, Span};
use smol_str::SmolStr;

use super::definition::Definition;
use super::gather::Gatherer;
use super::routines::word_of;
use super::statements::assignment;
use crate::{Behaviour, Data, Map, OrderedMap, Purpose, SetUp, Value};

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
            for (key, entry) in state.iter() {
                let mut statements = Vec::new();
                work_out(
                    &entry.value,
                    &mut vec![ExprKind::String(key.clone())],
                    &formulas,
                    &mut statements,
                );
                for statement in statements {
                    self.add_set_up(statement, Purpose::State(key.clone()), into);
                }
            }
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

impl Behaviour {
    /// Drops the set-up of variables that others have replaced, and puts each key of `state` before
    /// the first piece of set-up that uses it.
    pub(super) fn prune_set_up(&mut self) {
        if self.set_up.is_empty() {
            return;
        }
        let mut unset: OrderedMap<_, _> =
            self.variables.iter().map(|(_, entry)| (entry.key_span, ())).collect();
        let (mut waiting, mut keys) = (Vec::new(), OrderedMap::<_, Vec<_>>::default());
        for part in std::mem::take(&mut self.set_up) {
            match &part.purpose {
                Purpose::Variable(name) if unset.swap_remove(name).is_none() => continue,
                Purpose::State(key) => keys.entry(key.clone()).or_default().push(waiting.len()),
                _ => {}
            }
            waiting.push(Some(part));
        }
        (0..waiting.len())
            .for_each(|index| take_in_order(index, &mut waiting, &mut keys, &mut self.set_up));
    }
}

/// `keys` has the indexes of what works out each key of `state`, until something has used that key.
fn take_in_order(
    index: usize,
    waiting: &mut [Option<SetUp>],
    keys: &mut OrderedMap<SmolStr, Vec<usize>>,
    out: &mut Vec<SetUp>,
) {
    let Some(part) = waiting[index].take() else { return };
    let names =
        part.routine.uses.iter().flat_map(|used| [&used.name].into_iter().chain(&used.members));
    for name in names.filter(|_| part.purpose != Purpose::Statements) {
        for earlier in keys.swap_remove(&name.text).into_iter().flatten() {
            holoscript_script::deeper(|| take_in_order(earlier, waiting, keys, out));
        }
    }
    out.push(part);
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
    let body = Body { items: [assignment(place(false), formula, span)].into(), span };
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
