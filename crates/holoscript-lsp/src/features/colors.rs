//! The colours that a file writes.

use holoscript_scene::{Color, Setting, Type, Value};
use holoscript_syntax::ast::{Expr, ExprKind, Item, ItemKind};
use holoscript_syntax::{Element, Span};

use crate::analysis::{Analysis, Inside};

/// A hexadecimal colour counts anywhere. A name such as `"red"` does only under a key for a colour.
pub(crate) fn colors(analysis: &Analysis) -> Vec<(Span, Color)> {
    let mut found = Vec::new();
    let mut add = |expr: &Expr, is_expected: bool| {
        let (ExprKind::Color(text) | ExprKind::String(text) | ExprKind::Name(text)) = &expr.kind
        else {
            return;
        };
        if text.starts_with('#') != is_expected {
            found.extend(Color::from_value(&Value::from(&**text)).map(|color| (expr.span, color)));
        }
    };
    analysis.walk(analysis.whole(), &mut |visit| match visit.element {
        Element::Expr(expr) => add(expr, false),
        Element::Item(Item { kind: ItemKind::Property(property), .. }) => {
            let name = property.key.text.to_lowercase();
            let is_variable =
                visit.inner.is_code && matches!(property.value.kind, ExprKind::Name(_));
            let is_expected = match visit.inner.inside {
                Inside::Value(key) => matches!(key.kind, Type::Color),
                _ => ["color", "colour", "emissive"].iter().any(|end| name.ends_with(end)),
            };
            if is_expected && !is_variable {
                add(&property.value, true);
            }
        }
        _ => {}
    });
    found
}

/// The text of a colour that takes the place of `old`, with its quotes if it has any.
pub(crate) fn written_as(old: &str, color: Color) -> String {
    let quote = match old.chars().next() {
        Some('#') => "",
        Some('\'') => "'",
        _ => "\"",
    };
    format!("{quote}{}{quote}", color.to_value().as_text().map_or("", |text| text))
}
