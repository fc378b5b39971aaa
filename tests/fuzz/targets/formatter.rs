//! What formats once formats to the same again, with the same tokens and as many comments.
#![no_main]

use holoscript_syntax::{format, tokenize};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(formatted) = format(text) else { return };
    assert_eq!(format(&formatted).as_ref(), Ok(&formatted));
    let [before, after] = [text, &formatted].map(|text| {
        let file = tokenize(text, 0);
        (file.tokens.iter().map(|token| token.kind).collect::<Vec<_>>(), file.comments.len())
    });
    assert_eq!(before, after);
});
