//! Nodes and traits that come and go.

use crate::rig::{Body, attempt, log, messages, run, state};

#[test]
fn a_spawned_node_joins_the_spawners_scope_at_the_end_of_the_tick() {
    let source = "template Boat {
          state { hp: 1, crew: 2 }
          object Mast { on_attach { log(this.id, weather.precipitation) } }
          on_attach { log(this.name, state, this.position, this.flag) }
        }
        world W { zone Bay { @weather { rain: 1 } on_attach {
          const boat = spawn('Boat', { name: 'Ada', position: [1, 2, 3], hp: 9, flag: 'red', @physics(mass: 5) })
          boat.state.crew++
          log(find('Ada'))
          spawn('Boat', { name: 'Ada' }); spawn('sphere')
        } } }";
    let world = run(source, 1);
    let expected = [
        "null",
        r#"Ada {"hp":9,"crew":3} [1,2,3] red; W/Bay/Ada/Mast 1"#,
        r#"Ada#2 {"hp":1,"crew":2} [0,0,0] null; W/Bay/Ada#2/Mast 1"#,
    ];
    assert_eq!(log(&world), expected.join("; "));
    assert_eq!(world.get::<Body>(world.find("Bay/Ada").unwrap()).unwrap().rain, 1.0);
    assert_eq!(world.scene().children(None).count(), 1);
    assert!(world.find("sphere#3").is_some());
}

#[test]
fn destroying_a_node_detaches_all_inside_it_once() {
    let source = "template T { on_detach { log('spawned') } }
        world W {
          zone Z { on_attach { spawn('T') } on_detach { log('zone') } object A { @physics on_detach { log('a') } } }
          on_attach { state.z = find('Z') }
          on_update { log(state.z.exists); destroy(state.z); destroy('Z') }
        }";
    let mut world = run(source, 2);
    world.stop();
    assert_eq!(log(&world), "true; spawned; a; zone; false");
    assert_eq!(world.nodes().count(), 1);
    assert_eq!(world.events().iter().filter(|event| event.name == "body_removed").count(), 1);
}

#[test]
fn a_world_that_spawns_and_destroys_for_ever_reuses_its_room() {
    let source = "template Spark {
          object Glow { @physics }
          on_attach { emit('lit'); setTimeout(() => destroy(), 100); setTimeout(log, 1h) }
        }
        world W {
          on_attach { state.first = spawn('Spark') }
          on_update { spawn('Spark'); state.stale = state.first.exists }
        }";
    let world = run(source, 2000);
    assert!(world.scene().nodes.len() < 40, "{}", world.scene().nodes.len());
    assert_eq!(state(&world, "W"), r#"{"first":"(destroyed)","stale":false}"#);
    assert_eq!(serde_json::to_value(world.report()).unwrap()["events"][0]["source"], "W/Spark#1");
    assert!(world.find("Spark#2001/Glow").is_some() && world.find("Spark#3").is_none());
}

#[test]
fn traits_attach_and_detach_while_the_world_runs() {
    let source = "trait @glow { config { watts: 1 } on_attach { log('on', config.watts) } on_update { log('.') } on_detach { log('off') } }
        object A { state { tick: 0 } on_update {
          tick++
          if (tick < 3) attach('glow', { watts: 40 })
          if (tick == 3) this.attach(@glow(watts: 60))
          if (tick == 4) { detach('glow'); attach('grabbable') }
        } }";
    let world = run(source, 6);
    assert_eq!(log(&world), "on 40; .; .; off; on 60; .; off");
    assert_eq!(world.scene().not_simulated["grabbable"], 1);
}

#[test]
fn consumers_follow_a_hub_as_it_comes_and_goes() {
    let source = "world W { @weather { rain: 0.5 } zone Z { state { tick: 0 } on_update {
          log(weather.precipitation)
          if (++tick == 1) attach('weather', { rain: 1 }); else detach('weather')
        } } }";
    assert_eq!(log(&run(source, 3)), "0.5; 1; 0");
}

#[test]
fn what_the_checker_would_refuse_is_refused_at_run_time() {
    for (code, message) in [
        ("attach('physics', { mass: -1 })", "mass"),
        ("attach('physcs')", "there is no trait `@physcs`"),
        ("attach('weather')", "`W` already has one"),
        ("attach('floats')", "no hub in scope writes `tide`"),
        ("spawn('Nothing')", "there is no template `Nothing`"),
        ("destroy(parent)", "a world cannot be destroyed"),
        ("advance(1s)", "only the code of a `test` block"),
    ] {
        let traits = "trait @tide { writes tide { h: 0 } }\ntrait @floats { reads tide }";
        let world = attempt(
            &format!("{traits}\nworld W {{ @weather object A {{ on_attach {{ {code} }} }} }}"),
            1,
        );
        assert!(
            matches!(messages(&world)[..], [only] if only.contains(message)),
            "{code}: {:?}",
            messages(&world)
        );
    }
}

#[test]
fn no_two_siblings_come_to_share_a_name() {
    let source = "template T {}
        world W {
          object A {} object A {} object 'A#1' {} object 'A#1#1#1' {}
          on_attach { spawn('T', { name: 'A' }); spawn('T', { name: 'T#3' }); spawn('T') }
        }";
    let world = run(source, 1);
    let names: Vec<_> = world.nodes().skip(1).map(|(_, node)| &*node.name).collect();
    assert_eq!(names, ["A", "A#1#1", "A#1", "A#1#1#1", "A#1#1#1#1", "T#3", "T#3#3"]);
}

#[test]
fn a_path_is_found_in_its_own_world_whichever_of_its_names_is_rarest() {
    let source = "template House { object Hall { object Door {} } }
        world V { object North using House {} }
        world W {
          object North using House {} object South using House { object Key {} }
          on_attach { destroy('North/Hall'); spawn('House', { name: 'East' }) }
          on_update {
            const paths = ['Door', 'North/Hall/Door', 'East/Hall/Door', 'W/South/Key', 'Hall/Key', 'V']
            log(paths.map(path => find(path)?.id))
          }
        }";
    let found = r#"["W/South/Hall/Door",null,"W/East/Hall/Door","W/South/Key",null,null]"#;
    assert_eq!(log(&run(source, 1)), found);
}

#[test]
fn the_first_living_camera_of_its_own_world_is_a_nodes_camera() {
    let source = "world V { camera Other {} }
        world W { camera A {} camera B {} on_attach { destroy('A') } } world X {}";
    let world = run(source, 1);
    let camera = |name| world.camera(world.find(name).unwrap());
    assert_eq!([camera("W"), camera("X")], [world.find("B"), None]);
}
