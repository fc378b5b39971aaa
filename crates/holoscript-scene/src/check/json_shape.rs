//! Files that are one JSON object: `root`, `entities` and `children` hold nodes.

use std::sync::Arc;

use holoscript_syntax::Span;
use holoscript_syntax::ast::{Body, Expr, ExprKind, ItemKind, Name, Property};

use super::definition::Definition;
use super::gather::{Gatherer, unchecked};
use super::routines::word_of;
use crate::{Map, Role, TraitUse, snake_case};

fn properties(body: &Body) -> impl Iterator<Item = &Property> {
    body.items.iter().filter_map(|item| {
        if let ItemKind::Property(property) = &item.kind { Some(property) } else { None }
    })
}

/// The value of the first of these keys that the object has.
fn field<'a>(body: &'a Body, keys: &[&str]) -> Option<&'a Expr> {
    keys.iter()
        .find_map(|key| properties(body).find(|property| property.key.text == *key))
        .map(|property| &property.value)
}

/// The objects of a list that holds nothing else, or the one object.
fn objects<'a>(value: &'a Expr) -> Option<Vec<&'a Body>> {
    let object =
        |expr: &'a Expr| if let ExprKind::Body(body) = &expr.kind { Some(body) } else { None };
    match &value.kind {
        ExprKind::List(list) => list.iter().map(object).collect(),
        _ => object(value).map(|body| vec![body]),
    }
}

impl Gatherer<'_> {
    pub(super) fn json_node(&mut self, body: &Body, role: Role) -> Definition {
        let metadata = field(body, &["metadata"])
            .and_then(objects)
            .and_then(|found| field(found.first()?, &["name"]));
        let name = field(body, &["name", "id"]).or(metadata).and_then(word_of);
        let span =
            name.as_ref().map_or(Span::new(body.span.start, body.span.start + 1), |name| name.span);
        let kind = if role == Role::World { "world" } else { "object" };
        let mut node = Definition::new(kind.into(), role, name.map(|name| name.text), span);
        for item in body.items.iter() {
            let ItemKind::Property(property) = &item.kind else {
                self.body(std::slice::from_ref(item), body.span, &mut node);
                continue;
            };
            match (&*snake_case(&property.key.text), objects(&property.value)) {
                ("root" | "entities" | "objects" | "children", Some(children)) => {
                    node.children.extend(
                        children
                            .into_iter()
                            .map(|child| Arc::new(self.json_node(child, Role::Object))),
                    );
                }
                ("traits", Some(traits))
                    if traits.iter().all(|used| trait_name(used).is_some()) =>
                {
                    node.traits.extend(traits.into_iter().filter_map(|used| self.json_trait(used)));
                }
                ("components", Some(components)) => {
                    components.into_iter().for_each(|component| self.script(component, &mut node));
                    self.property(property, &mut node);
                }
                _ => self.property(property, &mut node),
            }
        }
        node
    }

    /// `{ "type": "physics" }`, with its keys under `config` or beside its name.
    fn json_trait(&mut self, used: &Body) -> Option<TraitUse> {
        let (name, mut keys) = (trait_name(used)?, Map::default());
        for Property { key, value } in properties(used).filter(|one| one.value.span != name.span) {
            let value = self.reader.value(value);
            match value.as_map().filter(|_| key.text == "config") {
                Some(config) => keys.merge(config),
                None => self.reader.insert(&mut keys, key, value),
            }
        }
        Some(unchecked(&name, keys))
    }

    /// The code of a `{ "type": "script", "source": "..." }`. It is read where it stands, so that its
    /// mistakes point into the file; a source with escapes in it stays data.
    fn script(&mut self, component: &Body, node: &mut Definition) {
        let is_script =
            field(component, &["type"]).and_then(word_of).is_some_and(|kind| kind.text == "script");
        let Some(Expr { kind: ExprKind::String(code), span }) =
            field(component, &["source"]).filter(|_| is_script)
        else {
            return;
        };
        let written =
            self.reader.text(*span).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        if let Some(text) = written.filter(|text| text.replace("\r\n", "\n") == *code) {
            let parsed = holoscript_syntax::parse_at(text, span.start + 1);
            self.reader.diagnostics.extend(parsed.diagnostics);
            self.body(&parsed.items, *span, node);
        }
    }
}

fn trait_name(used: &Body) -> Option<Name> {
    field(used, &["trait", "type", "name"]).and_then(word_of)
}
