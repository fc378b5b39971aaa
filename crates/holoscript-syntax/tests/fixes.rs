//! What the fixes of syntax errors make of a file.

use holoscript_syntax::{apply_fixes, parse};

fn assert_mended(slip: &str, meant: &str) {
    assert_eq!(apply_fixes(slip, &parse(slip).diagnostics).0, meant);
    assert_eq!(parse(meant).diagnostics, []);
}

#[test]
fn brackets_that_end_together_are_closed_from_the_inside_out() {
    assert_mended("log([1, 2", "log([1, 2])");
    assert_mended("a {\n  b {\n    c: [0, 1\n", "a {\n  b {\n    c: [0, 1]\n  }\n}\n");
}

#[test]
fn a_closer_leaves_a_comment_on_its_line() {
    assert_mended("a {\n  b: 1 // c\n", "a {\n  b: 1 // c\n}\n");
    assert_mended("a {\n  b: 1 # c\n", "a {\n  b: 1 # c\n}\n");
}

#[test]
fn no_closer_is_added_after_text_that_has_no_end() {
    for opening in ["`", "\"\"\"", "1 /*"] {
        let text = format!("a {{\n  b: {opening}c\n}}\nd {{ }}\n");
        let errors = parse(&text).diagnostics;
        assert_ne!(errors, []);
        assert_eq!(apply_fixes(&text, &errors), (text, Vec::new()));
    }
}

#[test]
fn typographic_quotes_are_straightened_around_the_whole_text() {
    assert_mended("a: “Don’t go”", "a: \"Don’t go\"");
    assert_mended("a: ‘Don’t go’, b: „so“", "a: \"Don’t go\", b: \"so\"");
    assert_mended("a: ‘say \"hi\"’", r#"a: "say \"hi\"""#);
}

#[test]
fn full_width_punctuation_becomes_plain() {
    assert_mended("a｛ b：［1，2］｝", "a{ b:[1,2]}");
}
