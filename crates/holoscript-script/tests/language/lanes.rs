//! A handler does the same for many nodes at once as for each in turn.

use crate::generator::self_contained_handler;
use crate::stage::Play;

const SET_UP: &str = "if (e % 2) state.b = e / 7
    state.a = e % 5 - 1; state.b = e / 3; this.position.y = e % 4
    if (e % 11) state.odd = [1, 2, 90°, 3s, 'idle', '4', null, NaN, true, [1, 2, 3]][e % 10]";

/// Everything that three rounds of the handler leave behind.
fn outcome(handler: &str, together: bool) -> Vec<String> {
    let mut play = Play::default();
    let (set_up, code) = (play.compile(SET_UP), play.compile(handler));
    let show = play.compile("log(Object.entries(state).join(), this.position)");
    let contexts: Vec<_> = (0..150).map(|node| play.context(node)).collect();
    let Play { machine, stage } = &mut play;
    assert!(machine.is_self_contained(stage, code, &contexts[0]), "{handler}");
    for (index, context) in contexts.iter().enumerate() {
        machine.call(stage, set_up, context, &[index.into()]).unwrap();
    }
    for _ in 0..3 {
        for (start, some) in contexts.chunks(if together { 150 } else { 1 }).enumerate() {
            for (index, failure) in machine.call_each(stage, code, some, &[0.25.into()]) {
                stage.log.push(format!("{}: {:?}", start + index, failure.into_diagnostic()));
            }
        }
    }
    assert!(machine.call_each(stage, show, &contexts, &[]).is_empty());
    play.stage.log
}

#[test]
fn lanes_agree_with_single_calls_on_generated_handlers() {
    for handler in (0..300).map(self_contained_handler) {
        assert_eq!(outcome(&handler, true), outcome(&handler, false), "{handler}");
    }
}

#[test]
fn code_that_could_affect_another_node_stays_out_of_lanes() {
    let mut play = Play::default();
    for handler in ["log(1)", "state.friend.hp = 1", "state.a = Math.random()", "while (e) {}"] {
        let (code, context) = (play.compile(handler), play.context(0));
        assert!(!play.machine.is_self_contained(&mut play.stage, code, &context), "{handler}");
    }
}
