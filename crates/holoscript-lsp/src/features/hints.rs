//! What the text leaves unsaid: the unit of a bare number, and the hub that a consumer reads.

use holoscript_scene::snake_case;
use holoscript_syntax::ast::{Expr, ExprKind, UnaryOp};
use holoscript_syntax::{Element, Span, Unit};

use crate::analysis::{Analysis, Inside};

/// Each hint, with the offset that it is shown at.
pub(crate) fn hints(analysis: &Analysis, range: Span) -> Vec<(u32, String)> {
    let mut hints = Vec::new();
    analysis.walk(range, &mut |visit| match (visit.element, visit.outer.inside) {
        (Element::Expr(expr), Inside::Value(key)) if is_bare_number(expr) => {
            let unit = key.unit.map(|unit| unit.base_unit()).filter(|unit| !unit.is_empty());
            hints.extend(unit.map(|unit| (expr.span.end, unit.to_owned())));
        }
        (Element::Trait(used), _) => {
            let schema = analysis.registry().get(&snake_case(&used.name.text));
            for read in schema.iter().flat_map(|schema| &schema.reads) {
                let Some((carrier, _)) = analysis.hub(visit.inner.node, &read.board) else {
                    continue;
                };
                let scope = &analysis.scene.node(analysis.scene.node(carrier).scope).name;
                let at = used.arguments.as_ref().map_or(used.name.span, |given| given.span).end;
                hints.push((at, format!("← {} of {scope}", read.board)));
            }
        }
        _ => {}
    });
    hints.retain(|hint| range.touches(hint.0));
    hints
}

fn is_bare_number(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Number(number) => number.unit == Unit::Bare,
        ExprKind::Unary(UnaryOp::Negate, operand) => is_bare_number(operand),
        _ => false,
    }
}
