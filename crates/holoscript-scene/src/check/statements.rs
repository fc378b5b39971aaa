//! The code in a node's body: its variables, its statements, and the routines that it defines.

use std::sync::Arc;

use holoscript_syntax::ast::{self, Expr, ExprKind, Item, ItemKind, Let, LetKeyword, Property};
use holoscript_syntax::{Element, Span};

use super::definition::Definition;
use super::gather::Gatherer;
use super::nodes::near_node_keys;
use super::routines::{self, Written, word_of};
use crate::spelling::suggest;
use crate::{Data, Purpose, Role, Routine, SetUp, Value, codes, snake_case};

/// The source of one handler, function or test. Resolving it takes many times as much memory.
const MAX_ROUTINE_BYTES: usize = 8 << 20;

impl Gatherer<'_> {
    /// A `let` in a body is a variable of the node. A value that needs code is a part of its set-up.
    pub(super) fn declaration(&mut self, declaration: &Let, span: Span, into: &mut Definition) {
        for binding in &declaration.bindings {
            let Some(name) = word_of(&binding.pattern) else {
                let lone = Let { keyword: declaration.keyword, bindings: vec![binding.clone()] };
                self.statements.push(Item { kind: ItemKind::Let(Box::new(lone)), span });
                continue;
            };
            let mut value = Value { data: Data::Null, span: name.span };
            if let Some(expr) = &binding.value {
                if let Some(function) = routines::of_binding(&name, expr, span) {
                    self.add_routine(function, into);
                    continue;
                }
                let given = self.code_value(expr);
                if is_constant(&given) {
                    value = given;
                } else {
                    let statement =
                        assignment(binding.pattern.clone(), expr, name.span.to(expr.span));
                    self.add_set_up(statement, Purpose::Variable(name.span), into);
                }
            }
            let folds = declaration.keyword == LetKeyword::Const && is_small(&value);
            let data = if folds { value.data.clone() } else { Data::Source(name.text.clone()) };
            if into.role == Role::World {
                self.offered.insert(name.text.clone(), data.clone());
            }
            self.reader.constants.entry(name.text.clone()).or_default().push(data);
            self.variables.push(name.text.clone());
            self.reader.insert(&mut into.behaviour_mut().variables, &name, value);
        }
    }

    /// Adds one statement to the set-up, after those of the body so far.
    pub(super) fn add_set_up(&mut self, statement: Item, purpose: Purpose, into: &mut Definition) {
        // What those statements destructure is theirs alone, so whatever may use it stays with them.
        if self.statements.iter().any(|item| matches!(item.kind, ItemKind::Let(_))) {
            return self.statements.push(statement);
        }
        self.end_statements(into);
        self.set_up(vec![statement], purpose, into);
    }

    pub(super) fn end_statements(&mut self, into: &mut Definition) {
        let statements = std::mem::take(&mut self.statements);
        self.set_up(statements, Purpose::Statements, into);
    }

    fn set_up(&mut self, statements: Vec<Item>, purpose: Purpose, into: &mut Definition) {
        if let Some(written) = routines::set_up(statements) {
            let routine = self.routine(written);
            into.behaviour_mut().set_up.push(SetUp { routine, purpose });
        }
    }

    fn code_value(&mut self, expr: &Expr) -> Value {
        self.reader.is_in_code = true;
        let value = self.reader.value(expr);
        self.reader.is_in_code = false;
        value
    }

    pub(super) fn add_routine(&mut self, written: Written, into: &mut Definition) {
        let (routine, behaviour) = (self.routine(written), into.behaviour_mut());
        if routine.is_handler {
            behaviour.handlers.push(routine);
        } else if let Some(first) =
            behaviour.functions.insert(routine.name.clone(), Arc::clone(&routine))
        {
            let warning = codes::DUPLICATE
                .at(routine.name_span, format!("the function `{}` is defined twice", routine.name));
            self.reader.diagnostics.push(
                warning.related(first.name_span, "first here").help("rename one: the later wins"),
            );
        }
    }

    /// Notes the name that an argument of `spawn` may give its node, and any slip in its keys.
    fn spawn_argument(&mut self, argument: &Expr) {
        let keys = match &argument.kind {
            ExprKind::Body(keys) => &keys.items[..],
            ExprKind::String(_) | ExprKind::List(_) => return,
            _ => return self.declarations.spawned.push(None),
        };
        for item in keys {
            match &item.kind {
                ItemKind::Property(Property { key, value }) if key.text == "name" => {
                    self.declarations.spawned.push(match &value.kind {
                        ExprKind::String(name) => Some(name.clone()),
                        _ => None,
                    })
                }
                ItemKind::Property(Property { key, value }) => {
                    let state = match &value.kind {
                        ExprKind::Body(state) if key.text == "state" => &state.items[..],
                        _ => &[],
                    };
                    self.declarations.given_state.extend(state.iter().filter_map(|item| {
                        match &item.kind {
                            ItemKind::Property(property) => Some((property.key.text.clone(), ())),
                            _ => None,
                        }
                    }));
                    let meant = near_node_keys(&snake_case(&key.text));
                    if !meant.is_empty() {
                        let message = format!("`{}` is not one of a node's own keys", key.text);
                        self.reader.diagnostics.push(suggest(
                            codes::NEAR_MISS.at(key.span, message),
                            key.span,
                            self.reader.text(key.span),
                            &meant,
                        ));
                    }
                }
                ItemKind::Expression(_) => self.declarations.spawned.push(None),
                _ => {}
            }
        }
    }

    pub(super) fn routine(
        &mut self,
        Written { name, is_handler, mut code }: Written,
    ) -> Arc<Routine> {
        let bytes: usize = code.body.iter().map(|item| item.span.range().len()).sum();
        if bytes > MAX_ROUTINE_BYTES {
            let message =
                format!("this code is longer than the limit of {} MB", MAX_ROUTINE_BYTES >> 20);
            let error = holoscript_syntax::codes::LIMIT.at(name.span, message);
            self.reader.diagnostics.push(error.help("split it into functions"));
            code.body = Arc::default();
        }
        let analysis = holoscript_script::analyse(&code);
        self.reader.diagnostics.extend(analysis.diagnostics);
        self.reader.is_in_routine = true;
        for item in code.body.iter() {
            Element::Item(item).walk(&mut |element| {
                routines::spawn_arguments(element)
                    .into_iter()
                    .flatten()
                    .for_each(|one| self.spawn_argument(one));
                if let Some((event, data)) = routines::emitted(element) {
                    let data = data
                        .filter(|data| matches!(data.kind, ExprKind::Body(_)))
                        .map(|data| self.code_value(data));
                    self.declarations.emits.push((event, data));
                }
                true
            });
        }
        self.reader.is_in_routine = false;
        let routine = Arc::new(Routine {
            name: name.text,
            name_span: name.span,
            is_handler,
            code,
            uses: analysis.uses,
        });
        self.declarations.routines.push(Arc::clone(&routine));
        routine
    }
}

/// `place = value`.
pub(super) fn assignment(place: Expr, value: &Expr, span: Span) -> Item {
    let kind = ExprKind::Assign(None, Box::new([place, value.clone()]));
    Item { kind: ItemKind::Expression(Expr { kind, span }), span }
}

/// Whether an expression in a node's body is a statement to run. Setting a bare name is one only if
/// the node has declared that name.
pub(super) fn has_effect(expr: &Expr, node: &Definition) -> bool {
    match &expr.kind {
        ExprKind::Assign(_, sides) => match &sides[0].kind {
            ExprKind::Name(name) => {
                node.behaviour.as_ref().is_some_and(|own| own.declares(name).is_some())
            }
            _ => true,
        },
        ExprKind::Chain(_, links) => {
            links.iter().any(|link| matches!(link.kind, ast::LinkKind::Call(_)))
        }
        ExprKind::Unary(..) => true,
        _ => false,
    }
}

pub(super) fn is_constant(value: &Value) -> bool {
    match &value.data {
        Data::Source(_) => false,
        Data::List(list) => list.iter().all(is_constant),
        Data::Map(map) => map.iter().all(|(_, entry)| is_constant(&entry.value)),
        _ => true,
    }
}

/// Only scalars and short flat lists are folded into other values, so that constants made of
/// constants cannot grow without bound.
fn is_small(value: &Value) -> bool {
    let is_scalar =
        |value: &Value| matches!(value.data, Data::Bool(_) | Data::Number(_) | Data::Text(_));
    is_scalar(value)
        || value.as_list().is_some_and(|list| list.len() <= 16 && list.iter().all(is_scalar))
}
