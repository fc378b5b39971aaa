//! A list that is long enough for several threads reads as its parts do, one by one.

use holoscript_syntax::ast::{Item, ItemKind};
use holoscript_syntax::limits::MAX_SYNTAX_ERRORS;
use holoscript_syntax::{Diagnostic, parse, parse_at};

const NODE: &str = "object A { @physics { mass: 2 } position: [1, 2, 3] on_a { n += 1 } }\n";
const BROKEN: &str = "object B { position: , color: red }\n";
/// A word follows its first brace, but does not begin an item.
const MISLEADING: &str = "object C @cloth { size: [1, 2, 3, 4, 5, 6] } using T { }\n";

fn messages(diagnostics: &[Diagnostic]) -> Vec<(u32, String)> {
    diagnostics.iter().map(|found| (found.span.start, found.message.clone())).collect()
}

#[test]
fn the_tree_and_the_errors_are_those_of_the_parts() {
    let mixes: [&[&str]; 4] = [
        &[NODE],
        &[NODE, BROKEN],
        &[MISLEADING],
        &[NODE, "if a { b() } else { c() }\n", MISLEADING],
    ];
    for (mix, opening) in mixes.into_iter().flat_map(|mix| [(mix, ""), (mix, "world W {\n")]) {
        let (mut text, mut items, mut errors) =
            (opening.to_owned(), Vec::<Item>::new(), Vec::new());
        for part in mix.iter().cycle().take(4000) {
            let parsed = parse_at(part, text.len() as u32);
            items.extend(parsed.items);
            errors.extend(messages(&parsed.diagnostics));
            text += part;
        }
        let whole = parse(&(text + if opening.is_empty() { "" } else { "}" }));
        let read = match &whole.items[0].kind {
            ItemKind::Block(world) if !opening.is_empty() => &world.body.items[..],
            _ => &whole.items,
        };
        assert!(read == items, "{opening}{mix:?}");
        assert_eq!(errors.len(), if mix.contains(&BROKEN) { 2000 } else { 0 });
        assert_eq!(messages(&whole.diagnostics), errors);
    }
}

#[test]
fn the_limit_on_errors_holds_for_the_whole_list() {
    let errors = parse(&BROKEN.repeat(2 * MAX_SYNTAX_ERRORS)).diagnostics.len();
    assert_eq!(errors, MAX_SYNTAX_ERRORS);
}
