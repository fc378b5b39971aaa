//! The order of a tick, and what hubs and consumers see of one another.

use crate::rig::{Body, attempt, log, messages, run, state};

#[test]
fn attach_and_update_go_by_priority_and_detach_goes_back() {
    let source = "
        trait @late { priority: 100; on_attach { log('+late') } on_update { log('late') } on_detach { log('-late') } }
        trait @hub { writes board { n: 0 } on_attach { log('+hub') } on_update { log('hub') } on_detach { log('-hub') } }
        world W {
          zone Z { object Inner { on_update { log('inner') } } }
          object A { @late on_attach { log('+a') } on_update { log('a') } on_detach { log('-a') } }
          @hub
        }";
    let mut world = run(source, 1);
    world.stop();
    world.stop();
    world.tick();
    assert_eq!(log(&world), "+hub; +a; +late; hub; a; inner; late; -late; -a; -hub");
}

#[test]
fn events_come_first_then_timers_then_updates_then_changes() {
    let source = "template T { on_attach { log('spawned') } }
        object A {
          on_attach { setTimeout(() => log('timer')); emit('ping') }
          on_update { log('update') }
          on_ping { spawn('T'); log('event') }
        }";
    assert_eq!(log(&run(source, 1)), "event; timer; update; spawned");
}

#[test]
fn what_a_hub_writes_reaches_its_consumers_in_the_same_tick() {
    let source = "
        trait @tide {
          config { range: 2.0 }
          reads weather
          writes tide { height: 0.0, flow: [0, 0, 0] }
          on_update(dt) { tide.height = config.range * weather.timeOfDay; tide.flow.x += 1 }
        }
        trait @floats { reads tide; state { lifts: 0 } on_update(dt) { this.position = [tide.flow.x, tide.height, 0]; lifts++ } }
        world Harbour { object Boat { @floats } @tide { range: 3 } @weather }";
    let world = run(source, 60);
    let boat = world.find("Boat").unwrap();
    assert_eq!(world.scene().node(boat).transform.position.to_array(), [60.0, 3.0, 0.0]);
    assert_eq!(world.summaries(boat)["floats"].to_string(), r#"{"lifts":60}"#);
}

#[test]
fn each_node_reads_the_nearest_hub_at_its_own_place() {
    let source =
        "template Gauge { state { rain: -1 } on_update { state.rain = weather.precipitation } }
        world Dry { object Alone using Gauge { on_attach { log(weather.time_of_day, weather) } } }
        world Wet {
          @weather { rain: 0.25 }
          object Outside using Gauge { @physics }
          zone Hill {
            @weather { slope: 0.125 }
            group Tower { position: [2, 0, 0]; object Inside using Gauge { position: [2, 0, 0] } }
            on_attach { log(weather.at([6, 0, 0])) }
          }
        }";
    let world = run(source, 1);
    let rain = ["Alone", "Outside", "Tower/Inside"].map(|name| state(&world, name));
    assert_eq!(rain, [r#"{"rain":0}"#, r#"{"rain":0.25}"#, r#"{"rain":0.75}"#]);
    assert_eq!(world.get::<Body>(world.find("Outside").unwrap()).unwrap().rain, 0.25);
    assert_eq!(log(&world), r#"12 {"precipitation":0,"time_of_day":12}; 1"#);
}

#[test]
fn a_crowd_that_runs_together_ends_as_its_members_would_alone() {
    let source = |extra: &str| {
        format!(
            "trait @grows {{ on_update {{ this.scale.x += this.position.y; {extra} }} }}
            template A {{ @grows state {{ t: 0 }} on_update(dt) {{ t += dt * pace; position.y = Math.sin(t + scale.x) * weather.precipitation; {extra} }} }}
            template B {{ lift: 1; on_update(dt) {{ this.lift *= 1.01; this.position.y += this.lift * clock; {extra} }} }}
            world W {{
              @weather {{ rain: 0.5, slope: 0 }}
              state {{ pace: 1 }}
              on_update {{ pace += 1 }}
              on_attach {{ for (let i = 0; i < 200; i++) spawn(i % 3 ? 'A' : 'B', {{ position: [0, i, 0] }}) }}
            }}"
        )
    };
    // A loop keeps a handler from running together with others.
    assert_eq!(run(&source(""), 20).digest(), run(&source("while (false) {}"), 20).digest());
    assert_ne!(run(&source(""), 20).digest(), run(&source("this.position.z = 1"), 20).digest());
}

#[test]
fn a_failing_handler_is_reported_once_and_switched_off_for_its_object_alone() {
    let source = "template T {
          state { n: 0, divisor: 1, pings: 0 }
          on_update { state.n++; emit('ping'); this.position.y = 0 / state.divisor }
          on_ping { state.pings++ }
        }
        world W { object Bad using T { state { divisor: 0 } } object Good using T {} }";
    let world = attempt(source, 3);
    assert_eq!(messages(&world), ["in `W/Bad`: `position` cannot be NaN"]);
    assert_eq!(world.scene().sources.text(world.failures()[0].span), "this.position.y");
    let number =
        |name, key| world.state(world.find(name).unwrap()).get(key).unwrap().as_number().unwrap();
    assert_eq!([number("Bad", "n"), number("Bad", "pings"), number("Good", "n")], [1.0, 3.0, 3.0]);
}

#[test]
fn updates_keep_their_order_as_nodes_come_and_go() {
    let source = |extra: &str| {
        format!(
            "trait @doubles {{ on_update {{ this.position.x *= 2; {extra} }} }}
            template Leaf {{ @doubles on_update {{ this.position.x += pace; {extra} }} }}
            template Pacer {{ on_update {{ pace = pace % 7 + 1 }} }}
            world W {{
              state {{ pace: 1, all: [] }}
              on_update {{
                for i in 0..30 {{ all.push(spawn(Math.random() < 0.05 ? 'Pacer' : 'Leaf')) }}
                for i in 0..20 {{ destroy(all.splice(Math.random() * all.length, 1)[0]) }}
                all[0].attach('doubles'); all[1].detach('doubles')
              }}
            }}"
        )
    };
    let (together, singly) = (run(&source(""), 40), run(&source("while (false) {}"), 40));
    assert_eq!(together.nodes().count(), 401);
    assert_eq!(together.digest(), singly.digest());
}

#[test]
fn a_listener_that_comes_or_goes_hears_just_while_it_is_there() {
    let source = "template Ear { on_ping { log(this.name) } }
        world W { state { tick: 0 } object A using Ear {} on_update {
          emit('ping')
          if (++tick == 2) spawn('Ear', { name: 'B' })
          if (tick == 3) destroy('A')
        } }";
    assert_eq!(log(&run(source, 4)), "A; A; B; B");
}

#[test]
fn handlers_that_call_functions_end_as_they_would_one_by_one() {
    let source = |extra: &str| {
        format!(
            "const RATE = 3
            function wave(t, shift) {{ if (t > 0.5) return -t; return Math.sin(t * RATE + (shift ?? 1)) }}
            function nothing() {{}}
            function count() {{ calls += 1 }}
            state {{ calls: 0, wind: 1 }}
            let hook = wave
            on_update {{ wind += 0.1; if (clock > 0.2) hook = find('Odd').bob }}
            template A {{
              state {{ t: 0, sum: 0 }}
              let gain = 2
              function bob(by) {{ t += by; gain *= 1.01; this.position.y = gust(t) * gain; return t }}
              on_update(dt) {{ sum += bob(this.position.x * dt) > 0.3 ? bob(dt) : nothing() + wave(t, 2); {extra} }}
            }}
            template B using A {{ function bob(by) {{ log(this.name) }} }}
            template C {{ state {{ sum: 0 }} on_update {{ sum += hook(0.1); {extra} }} }}
            template D {{ on_update {{ count(); this.position.x = calls; {extra} }} }}
            zone Z {{
              function gust(t) {{ return wave(t) * wind }}
              object Odd using A {{}}
              on_attach {{
                for i in 0..90 {{ spawn(i % 40 == 39 ? 'B' : 'A', {{ position: [i / 20, 0, 0] }}) }}
                for i in 0..20 {{ spawn(i < 10 ? 'C' : 'D') }}
                setTimeout(() => find('A#5').bob = by => 7, 100)
              }}
            }}"
        )
    };
    let (together, singly) = (run(&source(""), 30), run(&source("while (false) {}"), 30));
    assert_eq!((together.digest(), log(&together)), (singly.digest(), log(&singly)));
}
