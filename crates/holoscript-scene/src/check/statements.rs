//! The code in a node's body: its variables, its statements, and the routines that it defines.

use std::sync::Arc;

use holoscript_syntax::ast::{self, Expr, ExprKind, Item, ItemKind, Let, LetKeyword};
use holoscript_syntax::{Element, Span};
use smol_str::SmolStr;

use super::definition::Definition;
use super::gather::Gatherer;
use super::routines::{self, Written, word_of};
use crate::{Data, Role, Routine, Value, codes};

impl Gatherer<'_> {
    /// A `let` in a body is a variable of the node. A value that needs code to run is set on attach.
    pub(super) fn declaration(
        &mut self,
        declaration: &Let,
        span: Span,
        into: &mut Definition,
        statements: &mut Vec<Item>,
        constants: &mut Vec<SmolStr>,
    ) {
        for binding in &declaration.bindings {
            let Some(name) = word_of(&binding.pattern) else {
                let lone = Let { keyword: declaration.keyword, bindings: vec![binding.clone()] };
                statements.push(Item { kind: ItemKind::Let(Box::new(lone)), span });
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
                    let kind =
                        ExprKind::Assign(None, Box::new([binding.pattern.clone(), expr.clone()]));
                    statements.push(Item { kind: ItemKind::Expression(Expr { kind, span }), span });
                }
            }
            if declaration.keyword == LetKeyword::Const && is_small(&value) {
                self.reader
                    .constants
                    .entry(name.text.clone())
                    .or_default()
                    .push(value.data.clone());
                constants.push(name.text.clone());
                if into.role == Role::World {
                    self.offered.insert(name.text.clone(), value.data.clone());
                }
            } else if into.role == Role::World {
                self.offered.swap_remove(&name.text);
            }
            self.reader.insert(&mut into.behaviour_mut().variables, &name, value);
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

    pub(super) fn routine(&mut self, Written { name, is_handler, code }: Written) -> Arc<Routine> {
        let analysis = holoscript_script::analyse(&code);
        self.reader.diagnostics.extend(analysis.diagnostics);
        // A local may hide a constant, so none is folded inside code.
        let constants = std::mem::take(&mut self.reader.constants);
        for item in &code.body {
            Element::Item(item).walk(&mut |element| {
                self.declarations.spawned.extend(routines::spawned_name(element));
                if let Some((event, data)) = routines::emitted(element) {
                    let data = data
                        .filter(|data| matches!(data.kind, ExprKind::Body(_)))
                        .map(|data| self.code_value(data));
                    self.declarations.emits.push((event, data));
                }
                true
            });
        }
        self.reader.constants = constants;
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
