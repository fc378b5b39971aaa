//! Who hears an event, and when timers fire.

use crate::rig::{attempt, log, messages, run};

#[test]
fn an_event_reaches_its_own_world_or_the_one_node_that_it_is_sent_to() {
    let source = "template Ear { onDoorOpened(e) { log(this.name, e.n, e.by?.name) } }
        world Here {
          object A using Ear {}
          object B using Ear {
            on_attach {
              const data = { n: 1, by: this }
              emit('doorOpened', data); data.n = 2
              find('A').emit('door_opened', data)
              emit door_opened to B { n: 3 }
            }
          }
        }
        world There { object C using Ear {} }";
    let mut world = run(source, 1);
    assert_eq!(log(&world), "A 1 B; B 1 B; A 2 B; B 3 null");
    let report = serde_json::to_value(world.report()).unwrap();
    assert_eq!(
        report["events"][0].to_string(),
        r#"{"clock":0.0,"name":"door_opened","source":"Here/B","data":{"n":1,"by":"B"}}"#
    );
    world.emit("door_opened", &Default::default());
    world.tick();
    assert!(log(&world).ends_with("A null null; B null null; C null null"));
}

#[test]
fn a_hub_obeys_and_tells_only_the_nodes_that_it_serves() {
    let source = "trait @bell { writes chime { n: 0 } on_attach { emit('rung') } }
        template Ear { on_weather_changed(e) { log(this.name, weather.precipitation, e.timeOfDay > 0) } on_rung { log(this.name) } }
        world W {
          @weather
          object Outside using Ear {}
          zone Z { @weather @bell object Inside using Ear { on_attach { emit('weather_set', { rain: 50% }) } } }
        }";
    assert_eq!(log(&run(source, 2)), "Inside; Inside 0.5 true");
}

#[test]
fn data_that_a_trait_cannot_take_is_blamed_on_the_emit() {
    let world = attempt("@weather\non_attach { let rain = 7; emit('weather_set', { rain }) }", 1);
    assert!(messages(&world)[0].starts_with("`@weather` cannot obey `weather_set`"));
    assert_eq!(
        world.scene().sources.text(world.failures()[0].span),
        "emit('weather_set', { rain })"
    );
}

#[test]
fn a_bare_delay_is_in_milliseconds_and_a_unit_is_kept() {
    let source = "state { wait: 1.5s }
        on_attach {
          setTimeout(() => log('state', clock), state.wait)
          setTimeout(log, 500, 'bare')
          clearTimeout(setTimeout(() => log('never'), 1))
          let n = 0
          const timer = setInterval(() => { log(clock); if (++n == 3) clearInterval(timer) }, 0.4s)
        }";
    assert_eq!(log(&run(source, 200)), "0.4; bare; 0.8; 1.2; state 1.5");
}

#[test]
fn a_timer_ends_with_its_node_or_its_first_failure() {
    let source = "object A { on_attach { setInterval(() => { log('a'); destroy() }, 1) } }
        object B { on_attach { setInterval(() => { log('b'); null.x }, 1) } }";
    let world = attempt(source, 5);
    assert_eq!((&*log(&world), world.failures().len()), ("a; b", 1));
}
