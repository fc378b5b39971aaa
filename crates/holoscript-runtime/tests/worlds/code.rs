//! What the names in code mean.

use holoscript_runtime::{Options, World};

use crate::rig::{attempt, engine, log, messages, run, scene, state};

#[test]
fn a_bare_name_is_the_nearest_declaration_or_else_a_property() {
    let source = "world W {
          const limit = 3
          let calls = limit - Math.abs(3)
          state { score: 0 }
          function award(points) { calls++; state.score += Math.min(points, limit); return this.name }
          object A {
            speed: 2
            state { hp: 5 }
            on_attach { hp--; speed *= 2; position.y = 1; log(award(speed), this.award(1), score, calls, this.hp, this.speed, parent.name) }
          }
        }";
    let world = run(source, 0);
    assert_eq!(log(&world), "W W 4 2 4 4 W");
    assert_eq!([state(&world, "W"), state(&world, "A")], [r#"{"score":4}"#, r#"{"hp":4}"#]);
}

#[test]
fn one_template_means_different_things_in_different_places() {
    let source = "template T { on_attach { log(word) } }
        world W { const word = 'outer'; object A using T {} group G { const word = 'inner'; object B using T {} } }";
    assert_eq!(log(&run(source, 0)), "outer; inner");
}

#[test]
fn other_nodes_are_values() {
    let source = "world W {
          object Door { state { open: false } label: 'front'; function push() { state.open = true } object Knob {} }
          object Plain {}
          on_attach {
            const door = find('Door')
            door.push(); door.position.x += 2; door.scale = 3; find('Plain').state.seen = door.label
            log(door.state.open, door.children, door.id, find('Door/Knob').parent == door, find('Nothing'), door.scale)
          }
        }";
    let world = run(source, 0);
    assert_eq!(log(&world), r#"true ["Knob"] W/Door true null [3,3,3]"#);
    assert_eq!(state(&world, "Plain"), r#"{"seen":"front"}"#);
}

#[test]
fn what_code_does_to_a_look_reaches_the_renderer() {
    let source = "object Lamp { material { roughness: 1 } on_update { this.visible = !this.visible; this.material.roughness /= 2; this.color = 'red' } }";
    let world = run(source, 3);
    let look = world.scene().node(world.find("Lamp").unwrap()).look;
    assert_eq!((look.is_visible, look.roughness, look.color.is_some()), (false, 0.125, true));
}

#[test]
fn velocity_reaches_physics_even_if_it_is_set_before_physics_attaches() {
    let source = "object Crate { @physics on_attach { this.velocity.x = 60 } on_update { this.velocity.y += 60 } }";
    let world = run(source, 2);
    assert_eq!(
        world.scene().node(world.find("Crate").unwrap()).transform.position.to_array(),
        [2.0, 3.0, 0.0]
    );
}

#[test]
fn random_numbers_follow_the_seed_and_no_node_shifts_anothers() {
    let draws = |others: &str, seed| {
        let source = format!(
            "world W {{ {others} object A {{ on_attach {{ log(Math.random(), Math.random()) }} }} }}"
        );
        log(&World::new(&engine(), scene(&source), Options { seed, ..Options::default() }))
    };
    assert_eq!(draws("", None), draws("object B { on_attach { Math.random() } }", Some(0)));
    assert_ne!(draws("", None), draws("", Some(1)));
}

#[test]
fn the_host_reads_and_sets_live_state() {
    let mut world =
        run("object A { state { n: 1, items: [] } on_update { n *= 2; items.push(n) } }", 1);
    world.set_state(world.find("A").unwrap(), "n", &5.0.into());
    world.tick();
    assert_eq!(state(&world, "A"), r#"{"n":10,"items":[2,10]}"#);
}

#[test]
fn a_name_that_the_runtime_lacks_fails_only_when_it_is_reached() {
    let world =
        attempt("world W { on_attach { if (clock > 1) beep() } on_update { haptics.buzz() } }", 2);
    assert_eq!(messages(&world), ["in `W`: `haptics` is not defined"]);
}

#[test]
fn every_documented_name_is_defined() {
    for name in holoscript_scene::RUNTIME_NAMES.iter().map(|known| known.name) {
        let name = if name == "console" { "console.log" } else { name };
        let source =
            format!("trait @t {{ on_attach {{ assert({name} != null) }} }}\nobject A {{ @t }}");
        run(&source, 0);
    }
}

#[test]
fn a_colour_that_is_set_again_after_another_shows_again() {
    let source = "object A { on_attach { this.color = 'red'; this.material = { color: 'blue' }; this.color = 'red' } }";
    let world = run(source, 0);
    assert_eq!(
        world.scene().node(world.find("A").unwrap()).look.color.unwrap().0,
        [255, 0, 0, 255]
    );
}
