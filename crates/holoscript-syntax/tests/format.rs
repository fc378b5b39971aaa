//! The formatter's style, and what it must never change.

use std::path::Path;

use holoscript_syntax::{TokenKind, format, limits, parse, tokenize};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

/// Most of the grammar, as the formatter leaves it.
const TIDY: &str = r##"// A quay.
import { Crane, Boat as Ship } from "./port.holo"

/**
 * Everything stands on it.
 */
world Quay @weather(seed: 7) {
  finish: pbr-holographic
  maps: [textures/a.png, 16/9, -4°F, - 4°F, 50%]
  version: 1.0.0
  a.b-c: array<map<string, int>> | string[]
  done?: boolean
  mesh: disc radius=2m height=0.1m
  @anchored_to: "pier"
  @sound "gull.ogg" { volume: 0.5 }
  0%: {}

  object "Lamp"
    @glowing
    @physics { mass: 2 }
  {
    colour: #ff8800 // warm
    on: true        # until dawn
  }

  on door.opened -> (event) { play_audio "creak.ogg" }

  function load(cargo: Crate, ...rest): Promise<int> {
    const [first] = rest, half = cargo.mass / 2 >> 1
    let label = cargo.wet ? `wet ${ cargo.name }` : "dry"
    const names = rest
      .filter(crate => !crate?.empty)
      .map(function(crate) {
        return crate.tags[0]
      })
    const total = (
      first.mass * 2 +
      - -half
    )
    if (total > 3 &&
      not cargo.wet) {
      emit("loaded", {
        at: f(/* metres */ 1, 2 /* up */),
      })
    } else if total < 0 {
      // Nothing to lift.
    }
    else
      total--
    for (let i = 0; i < 3; i++) log(i)
    for n in 0..10 { continue }
    switch (label) {
      case "dry":
        break
      default: {
        throw new Error("wet")
      }
    }
    do { half -= 1 } while (half > 0)
    try {
      await lift(async () => typeof first, speed: 2)
    } catch (error) {
      return half
        ? -1
        : null
    }
  }
}
"##;

fn formatted(text: &str) -> String {
    format(text).unwrap_or_else(|errors| panic!("{errors:?} in\n{text}"))
}

/// The tree, without its spans.
fn shape(text: &str) -> Value {
    fn strip(value: &mut Value) {
        match value {
            Value::Object(fields) => {
                fields.retain(|key, _| !["span", "dot", "arrow"].contains(&key.as_str()));
                fields.values_mut().for_each(strip);
            }
            Value::Array(elements) => elements.iter_mut().for_each(strip),
            _ => {}
        }
    }
    let mut tree = serde_json::to_value(parse(text).items).unwrap();
    strip(&mut tree);
    tree
}

fn comment_lines(text: &str) -> Vec<&str> {
    parse(text).comments.iter().flat_map(|span| text[span.range()].lines().map(str::trim)).collect()
}

fn token_texts(text: &str) -> Vec<&str> {
    tokenize(text, 0).tokens.iter().map(|token| &text[token.span.range()]).collect()
}

fn assert_faithful(text: &str, name: &str) {
    let tidy = formatted(text);
    assert!(formatted(&tidy) == tidy, "a second pass changed {name}");
    assert!(token_texts(&tidy) == token_texts(text), "the tokens changed in {name}");
    assert!(shape(&tidy) == shape(text), "the tree changed in {name}");
    assert!(comment_lines(&tidy) == comment_lines(text), "the comments changed in {name}");
}

#[test]
fn a_tidy_file_is_left_alone() {
    assert_eq!(formatted(TIDY), TIDY);
}

#[test]
fn spacing_is_made_consistent() {
    for (messy, tidy) in [
        ("a{b :1 ,c:[ 1,2 ] ;@d ( e:f ){ }}", "a { b: 1, c: [1, 2]; @d(e: f) {} }"),
        ("x=a*b+ - c%d**2", "x = a * b + -c % d ** 2"),
        ("x=f (a) . b ?. [ 0 ]?y:! z", "x = f(a).b?.[0] ? y : !z"),
        ("if(a<b){i ++}else{f(w/2)}", "if (a < b) { i++ } else { f(w / 2) }"),
        ("on_update (dt){for(;;){}}", "on_update(dt) { for (;;) {} }"),
        ("f:function (a){},g:async(a)=>a", "f: function(a) {}, g: async (a) => a"),
        ("let a:list< b< c > > =d", "let a: list<b<c>> = d"),
        ("import*as a from'b'", "import * as a from 'b'"),
    ] {
        assert_eq!(formatted(messy), format!("{tidy}\n"));
    }
}

#[test]
fn spacing_that_has_a_meaning_is_kept() {
    for text in [
        "a[0]",
        "a [0]",
        "k: a-b",
        "k: a - b",
        "a >>> 2",
        "set 50%  2",
        "x = 1.. .5",
        "a .b. 1 {}",
        "log a++[1]",
        "a . b.5: 1",
        "a. b: {}",
    ] {
        assert_eq!(formatted(text), format!("{text}\n"));
    }
}

#[test]
fn the_space_after_a_comma_has_no_meaning() {
    assert_eq!(shape("move a,[1, 2]"), shape("move a, [1, 2]"));
    assert_faithful("jst fs =a \n,[ ]tble =c", "a list as a later argument");
}

#[test]
fn one_blank_line_is_kept_but_none_at_the_edge_of_a_body() {
    assert_eq!(formatted("\n\na {\n\nb: 1  \n\n\n\nc: 2\n\n}\n\n\n"), "a {\n  b: 1\n\n  c: 2\n}\n");
    assert_eq!(formatted(" \n\n"), "");
    assert_eq!(formatted("\n  // alone"), "// alone\n");
}

#[test]
fn trailing_comments_on_neighbouring_lines_make_a_column() {
    let messy = "a: 1 // one\nlonger: 2      // two\n\nb: 3      // three\n";
    assert_eq!(formatted(messy), "a: 1      // one\nlonger: 2 // two\n\nb: 3 // three\n");
}

#[test]
fn strings_and_templates_are_untouched() {
    let value = "\"\"\"one  \n\n\n\t two\"\"\" + `${a+b /* c */}  \n   d`";
    assert_eq!(formatted(&format!("a {{\nb:{value}\n}}")), format!("a {{\n  b: {value}\n}}\n"));
}

#[test]
fn line_endings_and_a_byte_order_mark_are_kept_and_tabs_are_not() {
    let windows = format!("\u{feff}{}", TIDY.replace('\n', "\r\n"));
    assert_eq!(formatted(&windows.replace("\n  ", "\n\t")), windows);
    assert_eq!(formatted("a {\rb: 1\r}"), "a {\r  b: 1\r}\r");
    assert_eq!(formatted("a\r\nb\nc"), "a\r\nb\r\nc\r\n");
}

#[test]
fn a_file_with_syntax_errors_is_refused() {
    let broken = "object A { position: [1, 2 }";
    assert_eq!(format(broken).unwrap_err().len(), parse(broken).diagnostics.len());
}

#[test]
fn the_deepest_and_longest_files_that_parse_are_formatted() {
    let depth = limits::MAX_NESTING;
    let deep = format!("x = {}1{}\n", "f(a || b && c + d * -".repeat(depth), ")".repeat(depth));
    let long = format!("x = a{}\n", ".b() + a".repeat(limits::MAX_CHAIN));
    for text in [deep, long] {
        assert_eq!(formatted(&text), text);
    }
}

#[test]
#[allow(clippy::disallowed_methods, reason = "the test reads real files")]
fn real_files_keep_their_tree_and_comments() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    if !shared.join("corpus").is_dir() {
        return eprintln!("skipped: there is no ../shared/corpus");
    }
    let mut count = 0;
    for entry in ["corpus", "worlds"].iter().flat_map(|f| walkdir::WalkDir::new(shared.join(f))) {
        let path = entry.unwrap().into_path();
        let Ok(text) = std::fs::read_to_string(&path) else { continue };
        if path.extension().is_some_and(|e| e == "holo") && parse(&text).diagnostics.is_empty() {
            assert_faithful(&text, &path.display().to_string());
            count += 1;
        }
        if path.ends_with("worlds/my-world.holo") {
            assert_eq!(formatted(&text), text.replace("    //", " //"));
        }
    }
    assert!(count > 400, "only {count} files were formatted");
}

/// The ranges between the tokens of [`TIDY`], apart from those that hold a comment or lie in a template.
fn gaps() -> Vec<std::ops::Range<usize>> {
    let (tokens, mut in_template) = (tokenize(TIDY, 0).tokens, false);
    let all = tokens.windows(2).filter(|pair| {
        in_template ^= matches!(pair[0].kind, TokenKind::TemplateOpen | TokenKind::TemplateClose);
        !in_template
    });
    all.map(|pair| pair[0].span.end as usize..pair[1].span.start as usize)
        .filter(|gap| TIDY[gap.clone()].trim().is_empty())
        .collect()
}

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(6);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded(64))]
    #[test]
    fn the_width_of_white_space_makes_no_difference(
        fills in prop::collection::vec("[ \t]{1,5}", gaps().len()),
    ) {
        let mut text = TIDY.to_owned();
        for (gap, fill) in gaps().into_iter().zip(fills).rev().filter(|(gap, _)| !gap.is_empty()) {
            let breaks = format!("\n{fill}").repeat(TIDY[gap.clone()].matches('\n').count());
            text.replace_range(gap, &(fill + &breaks));
        }
        prop_assert_eq!(formatted(&text), TIDY);
    }
}

proptest! {
    #![proptest_config(seeded(1000))]
    #[test]
    fn any_layout_that_parses_keeps_its_meaning(
        edits in prop::collection::btree_map(
            0..gaps().len(),
            prop::sample::select(&["", " ", "\t ", "\n", "\n\n\n", "/* c */", " // c\n", "/*\n*/"][..]),
            1..12,
        ),
    ) {
        let (mut text, gaps) = (TIDY.to_owned(), gaps());
        for (index, fill) in edits.into_iter().rev() {
            text.replace_range(gaps[index].clone(), fill);
        }
        prop_assume!(parse(&text).diagnostics.is_empty());
        assert_faithful(&text, &text);
    }
}

const BEGINNINGS: [&str; 8] = ["", "x = ", "k: ", "a", "a ", "log ", "@t ", "let a: "];
const PIECES: &str = "a b e s 1 .5 2m 5% 's' @t #f () (a) [] [1] {} , ; : . .. ... ? ?. -> => + - * / % \
    ++ -- ! < > = not in new";

proptest! {
    #![proptest_config(seeded(30_000))]
    #[test]
    fn any_run_of_tokens_that_parses_keeps_its_meaning(
        beginning in prop::sample::select(&BEGINNINGS[..]),
        pieces in prop::collection::vec(
            (
                prop::sample::select(&["", " ", " ", "\n"][..]),
                prop::sample::select(Vec::from_iter(PIECES.split(' '))),
            ),
            1..6,
        ),
        ending in prop::sample::select(&["", " {}", ": 1"][..]),
    ) {
        let middle: String = pieces.into_iter().flat_map(<[&str; 2]>::from).collect();
        let text = [beginning, &middle, ending].concat();
        if parse(&text).diagnostics.is_empty() {
            assert_faithful(&text, &text);
        }
    }
}
