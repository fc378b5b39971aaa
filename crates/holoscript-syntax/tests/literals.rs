//! The values that numbers and strings stand for.

use holoscript_syntax::ast::{ExprKind, ItemKind};
use holoscript_syntax::{Quantity, parse, tokenize};

fn literal(text: &str) -> ExprKind {
    match parse(text).items.remove(0).kind {
        ItemKind::Expression(expr) => expr.kind,
        other => panic!("{text} is {other:?}"),
    }
}

#[test]
fn a_number_in_another_radix_keeps_its_sign() {
    for (text, value) in [("0xff", 255), ("-0xFF", -255), ("-0b1_1", -3), ("-0o17", -15)] {
        assert_eq!(literal(text), ExprKind::Number(Quantity::bare(value.into())), "{text}");
    }
}

#[test]
fn a_plus_sign_is_no_digit_of_an_escape() {
    assert_eq!(literal(r#""\x41\x+1\u{+41}""#), ExprKind::String("Ax+1u{+41}".into()));
}

#[test]
fn thousands_of_strings_with_no_end_are_each_cut_at_their_line() {
    for line in ["\\'\r", "\\'\\\n"] {
        let errors = tokenize(&line.repeat(300_000), 0).diagnostics;
        let last = errors.last().unwrap();
        assert_eq!(last.code.name, "unterminated");
        assert_eq!(last.span.range().start, 9_999 * line.len() + 1);
    }
}
