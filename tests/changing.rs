//! Worlds that change as they run: what is spawned, destroyed, rescaled and attached again.

use crate::harness::*;

fn log_of(seconds: f64, text: &str) -> Vec<String> {
    after(seconds, text).log().iter().cloned().collect()
}

#[test]
fn spawn_takes_the_template_of_its_own_world() {
    let world = |name: &str| {
        format!(
            "world {name} {{ template T {{ state {{ v: \"{name}\" }} }} on_attach {{ log(spawn(\"T\").state.v) }} }}\n"
        )
    };
    assert_eq!(log_of(0.1, &(world("A") + &world("B"))), ["A", "B"]);
}

#[test]
fn a_test_in_a_template_that_no_node_uses_is_reported() {
    let checked = check("template T { test \"never\" { assert(false) } }");
    assert_eq!(
        checked.diagnostics.iter().map(|found| found.code.name).collect::<Vec<_>>(),
        ["no-effect"]
    );
}

#[test]
fn a_trigger_tells_of_one_entry_while_it_pulses_and_of_an_exit_when_the_body_is_destroyed() {
    let log = log_of(
        2.0,
        "object T { @trigger
           on_update { this.scale = 10 + Math.sin(clock) }
           on_trigger_enter(e) { log('in', e.other) }
           on_trigger_exit(e) { log('out', e.other) } }
         object B { @physics { use_gravity: false }  on_attach { setTimeout(() => destroy(), 1s) } }",
    );
    assert_eq!(log, ["in B", "out B"]);
}

#[test]
fn a_body_falls_by_its_own_zones_gravity() {
    let world = after(
        1.0,
        "object A { @physics } zone Moon { environment { gravity: 1.62 } object B { @physics, position: [9, 0, 0] } }",
    );
    assert!((position(&world, "A").y + 9.81 / 2.0).abs() < 0.1);
    assert!((position(&world, "B").y + 1.62 / 2.0).abs() < 0.02);
}

#[test]
fn a_zone_that_is_spawned_again_has_its_wind() {
    let world = after(
        3.0,
        "template S { zone Z { @weather { wind_speed: 20 } object B { @physics { use_gravity: false } } } }
         on_attach { const first = spawn('S'); setTimeout(() => destroy(first), 500); setTimeout(() => spawn('S'), 1000) }",
    );
    assert!(position(&world, "B").length() > 10.0);
}

#[test]
fn a_nodes_keys_reach_the_traits_that_code_gives_it() {
    let world = after(
        1.0,
        "template T { @physics }  template Given { @physics { mass: 2 } }
         object Late { mass: 0, position: [5, 0, 0], on_attach { attach('physics') } }
         on_attach { spawn('T', { name: 'Held', mass: 0 }); spawn('Given', { name: 'Falls', mass: 0, position: [9, 0, 0] }) }",
    );
    assert_eq!([position(&world, "Held").y, position(&world, "Late").y], [0.0; 2]);
    assert!(position(&world, "Falls").y < -4.0);
}

#[test]
fn slow_and_kinematic_bodies_keep_their_velocity() {
    let world = after(
        10.0,
        "object Slow { @physics { use_gravity: false, velocity: [0.03, 0, 0] } }
         object Lift { @physics { type: kinematic, velocity: [0, 1, 0] }, position: [9, 0, 0] }",
    );
    assert!((position(&world, "Slow").x - 0.3).abs() < 0.01);
    assert!((position(&world, "Lift").y - 10.0).abs() < 0.01);
}

#[test]
fn a_resting_child_stays_where_it_is_when_its_parent_flies_off() {
    let world = after(
        12.0,
        "plane { @collidable, scale: [50, 1, 50] }
         object Balloon { @physics { use_gravity: false, velocity: [0, 1, 0] }, position: [0, 3, 0]
           object Crate { @physics, position: [4, -2.5, 0] } }",
    );
    assert!((position(&world, "Crate").y - 0.5).abs() < 0.05);
}

#[test]
fn a_hub_obeys_what_is_addressed_to_it_and_keeps_it_when_attached_again() {
    let log = log_of(
        2.0,
        "zone Z { object Sky { @weather { auto_cycle: false }
           on_attach { setTimeout(() => attach('weather', { auto_cycle: false, wind_speed: 9 }), 500); setTimeout(() => log(weather.kind), 1s) } } }
         on_attach { find('Sky').emit('weather_set_immediate', { type: 'fog' }) }",
    );
    assert_eq!(log, ["fog"]);
}

#[test]
fn a_save_keeps_what_was_detached_or_destroyed_since_its_last_checkpoint() {
    for change in ["detach('erosion')", "attach('erosion', { water: 0, wind: 0 })"] {
        let folder = Folder::with_world(&format!(
            "world W {{ @weather {{ type: rain, auto_cycle: false }}
               object Land {{ @terrain {{ resolution: 32 }} @erosion  on_change {{ {change} }} }}
               object Coin {{ @persistent  state {{ taken: false }}  on_change {{ state.taken = true; destroy() }} }} }}"
        ));
        folder.run("run world.holo --duration 60 --emit 59:change").says(0, "");
        let objects = &folder.run("run world.holo --ticks 0 --json").json(0)["objects"];
        assert!(
            objects["W/Land"]["traits"]["erosion"]["eroded"].as_f64().unwrap() > 1.0,
            "{change}"
        );
        assert_eq!(objects["W/Coin"]["state"]["taken"], true);
    }
}

#[test]
fn a_spawned_node_has_at_once_the_state_that_asks_the_world() {
    let log = log_of(
        0.1,
        "function twice(n) { return 2 * n }
        template T {
          function own(n) { return n > 0 ? own(n - 1) : twice(weather.temperature) }
          state { a: twice(4), b: weather.temperature, c: find('Door').name, d: own(3), e: surface_at(0, 0) }
        }
        world W {
          @weather
          object Door {}
          on_attach {
            const { a, b, c, d, e } = spawn('T').state
            log(a, b == weather.temperature, c, d == 2 * b, e)
          }
        }",
    );
    assert_eq!(log, ["8 true Door true 0"]);
}

#[test]
fn state_that_needs_what_a_spawned_node_brings_waits_for_it() {
    let log = log_of(
        0.1,
        "trait @hub { writes board { n: 0 } on_attach { board.n = 7 } }
        template Door {
          function part() { return find('Knob') }
          state { knob: part().name }
          object Knob {}
          on_attach { log(state.knob) }
        }
        template Cell { zone Inside { @hub state { n: board.n } on_attach { log(state.n) } } }
        world W { on_attach { spawn('Door'); spawn('Cell') } }",
    );
    assert_eq!(log, ["Knob", "7"]);
}
