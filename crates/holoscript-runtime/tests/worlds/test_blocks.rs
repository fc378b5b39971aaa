//! `test` blocks.

use holoscript_runtime::{Options, run_test};

use crate::rig::{engine, scene};

/// The messages of each test's failures.
fn outcomes(source: &str) -> Vec<String> {
    let scene = scene(source);
    let outcomes =
        scene.tests.iter().map(|test| run_test(&engine(), &scene, test, Options::default()));
    outcomes
        .map(|outcome| outcome.failures.into_iter().map(|failure| failure.message).collect())
        .collect()
}

#[test]
fn each_test_moves_the_clock_of_a_fresh_world() {
    let source = "world W {
          object Lift { on_update(dt) { this.position.y += 1 } }
          test 'rises' { const start = find('Lift').position; advance(2s); assert(find('Lift').position.y - start.y == 120) }
          test 'waits' { assert(advance_until(() => find('Lift').position.y >= 30, 1min) == 0.5) }
          test 'fails' { advance(0.5); assert(find('Lift').position.y > 100) }
          test 'gives up' { advance_until(() => false, 2s) }
          test 'nests' { advance_until(() => advance(1), 1s) }
        }";
    let expected = [
        "",
        "",
        "assertion failed at clock 0.5s: `find(\"Lift\").position.y` is 30",
        "the condition still does not hold after 2s, at clock 2s",
        "only the code of a `test` block can move the clock",
    ];
    assert_eq!(outcomes(source), expected);
}

#[test]
fn a_handler_that_fails_meanwhile_fails_the_test() {
    assert_eq!(
        outcomes("world W { on_update { null.x } test 't' { advance(1s) } }"),
        ["in `W`: cannot read `x` of null"]
    );
}
