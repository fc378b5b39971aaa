//! Any text parses, every span is a piece of it, and every part of the tree lies inside its parent.
#![no_main]

use holoscript_syntax::{Element, apply_fixes, parse};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let parsed = parse(text);
    for diagnostic in &parsed.diagnostics {
        assert!(text.get(diagnostic.span.range()).is_some());
    }
    for item in &parsed.items {
        Element::Item(item).walk(&mut |element| {
            assert!(text.get(element.span().range()).is_some());
            element.children(&mut |child| assert!(element.span().contains(child.span())));
            true
        });
    }
    apply_fixes(text, &parsed.diagnostics);
});
