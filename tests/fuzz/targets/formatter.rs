//! What formats once formats to the same again, with the same tree, the same tokens and as many comments.
#![no_main]

use holoscript_syntax::{format, parse, tokenize};
use serde_json::Value;

fn drop_spans(tree: &mut Value) {
    match tree {
        Value::Array(list) => list.iter_mut().for_each(drop_spans),
        Value::Object(map) => {
            map.retain(|key, _| !["span", "dot", "arrow"].contains(&key.as_str()));
            map.values_mut().for_each(drop_spans);
        }
        _ => {}
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(formatted) = format(text) else { return };
    assert_eq!(format(&formatted).as_ref(), Ok(&formatted));
    let [before, after] = [text, &formatted].map(|text| {
        let file = tokenize(text, 0);
        let mut tree = serde_json::to_value(parse(text).items).unwrap();
        drop_spans(&mut tree);
        (tree, file.tokens.iter().map(|token| token.kind).collect::<Vec<_>>(), file.comments.len())
    });
    assert_eq!(before, after);
});
