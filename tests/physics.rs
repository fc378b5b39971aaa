//! Rigid bodies in worlds, against known answers.

use holoscript::glam::DVec3;
use holoscript::{Clock, World};

use crate::harness::*;

const GRAVITY: f64 = 9.81;

fn on_ground(weather: &str, objects: &str, seconds: f64) -> World {
    after(
        seconds,
        &format!(
            "@weather {{ auto_cycle: false, wind_speed: 0 }} @weather {{ {weather} }}
             object Ground {{ @collidable geometry: plane, scale: [200, 1, 200] }} {objects}"
        ),
    )
}

fn speed(world: &World, node: &str) -> f64 {
    vector(&summary(world, node, "physics")["velocity"]).length()
}

#[test]
fn a_crate_stops_in_the_textbook_distance_wet_and_dry() {
    let a_crate = "object Crate {
        @physics position: [0, 0.25, 0], scale: [1, 0.5, 1]
        on_attach { setTimeout(() => this.velocity = [5, 0, 0], 15s) }
    }";
    for (weather, friction) in [("type: clear", 0.5), ("type: rain", 0.5 * 0.7)] {
        let world = on_ground(weather, a_crate, 19.0);
        assert_within(0.05, position(&world, "Crate").x, 25.0 / (2.0 * friction * GRAVITY));
        assert_within(1e-6, measure(&world, "Crate", "physics", "friction"), friction);
    }
}

#[test]
fn a_gale_pushes_a_light_crate_downwind() {
    let a_crate = "object Crate { @physics { mass: 2 } position: [0, 0.5, 0] }";
    let [calm, gale] = ["", "wind_speed: 20, wind_direction: [0, 0, -1]"]
        .map(|weather| position(&on_ground(weather, a_crate, 2.0), "Crate").z);
    assert!(calm.abs() < 0.01 && gale < -2.0, "{calm} {gale}");
}

#[test]
fn a_velocity_set_on_attach_takes_effect() {
    for code in
        ["this.velocity = [3, 0, 0]", "this.velocity.x = 3", "find('Puck').velocity = [3, 0, 0]"]
    {
        let text = format!(
            "@weather {{ wind_speed: 0 }} object Puck {{ @physics {{ use_gravity: false, velocity: [1, 0, 0] }} on_attach {{ {code} }} }}"
        );
        assert_within(1e-3, position(&after(1.0, &text), "Puck").x, 3.0);
    }
}

#[test]
fn round_bodies_roll_to_a_stop_in_the_textbook_distance() {
    for (shape, inertia) in [("sphere", 0.4), ("cylinder", 0.5), ("capsule", 0.5)] {
        let length = if shape == "sphere" { 1 } else { 2 };
        let object = format!(
            "object It {{ @physics {{ velocity: [6, 0, 0], rolling_friction: 0.05, angular_damping: 0 }}
               geometry: {shape}, position: [0, 0.5, 0], rotation: [90, 0, 0], scale: [1, {length}, 1] }}"
        );
        // Whether it slides or rolls, the torque takes its momentum about the ground at one rate.
        let (rolling, braking) = (6.0 / (1.0 + inertia), 0.05 * GRAVITY / (1.0 + inertia));
        let world = on_ground("", &object, 20.0);
        assert_within(0.1, position(&world, "It").x, rolling * rolling / (2.0 * braking));
        assert!(speed(&world, "It") < 0.01, "{shape}");
    }
}

#[test]
fn the_balls_of_the_quickstart_ramp_bounce_and_come_to_rest_on_its_ground() {
    let Some(path) = shared("corpus/examples/quickstart/3-ball-ramp-with-bouncy-spheres.holo")
    else {
        return;
    };
    let mut world = after(0.0, &std::fs::read_to_string(path).unwrap());
    let balls = ["RedBall", "BlueBall", "GreenBall"];
    let mut has_risen = [false; 3];
    for _ in 0..60 {
        world.tick();
        for (ball, has_risen) in balls.iter().zip(&mut has_risen) {
            *has_risen |= vector(&summary(&world, ball, "physics")["velocity"]).y > 0.3;
        }
    }
    assert_eq!(has_risen, [true; 3]);
    world.advance(Clock::SECOND * 9);
    for ball in balls {
        let DVec3 { x, y, z } = position(&world, ball);
        assert!((y - 0.075).abs() < 0.01 && x.abs().max(z.abs()) < 2.5, "{ball} at {x}, {y}, {z}");
        assert!(speed(&world, ball) < 0.01, "{ball}");
    }
}

#[test]
fn a_falling_body_passes_a_trigger_and_meets_the_ground() {
    let world = on_ground(
        "",
        "object Gate {
           @trigger position: [0, 3, 0]
           on_trigger_enter(e) { log('in', e.other) }
           on_trigger_exit(e) { log('out', e.other) }
         }
         object Stone { @physics position: [0, 6, 0] on_collision(e) { log('hit', e.other) } }",
        3.0,
    );
    assert_eq!(
        world.log().iter().take(3).collect::<Vec<_>>(),
        ["in Stone", "out Stone", "hit Ground"]
    );
}

#[test]
fn a_body_rests_on_terrain_and_one_that_falls_out_of_the_world_sleeps() {
    let world = after(
        20.0,
        "object Land { @terrain { height: 3 } }
         object Crate { @physics { mass: 50 } position: [5, 6, 5] }
         object Lost { @physics position: [500, 0, 0] }",
    );
    let at = position(&world, "Crate");
    assert_within(0.2, at.y - world.surface_at(world.find("Land").unwrap(), at.x, at.z), 0.5);
    assert_eq!(summary(&world, "Lost", "physics")["asleep"], true);
}

#[test]
fn what_is_dropped_flat_lands_where_it_was_dropped() {
    for shape in ["cube", "cube, scale: [2, 0.3, 1]", "cube, rotation: 30", "pyramid"] {
        let body = format!("object It {{ @physics position: [3, 5, 2], geometry: {shape} }}");
        let at = position(&on_ground("", &body, 5.0), "It");
        assert!(at.with_y(0.0).distance(DVec3::new(3.0, 0.0, 2.0)) < 0.002, "{shape}: {at}");
    }
}

#[test]
fn a_bullet_keeps_its_speed() {
    let world = after(
        1.0,
        "sphere Bullet { @physics { velocity: [900, 0, 0], use_gravity: false, wind_sensitivity: 0 } } @weather",
    );
    assert_within(1e-3, position(&world, "Bullet").x, 900.0);
}

#[test]
fn code_can_turn_a_body_all_the_way_round() {
    let world = after(
        5.0,
        "object A { @physics(use_gravity: false), on_update(dt) { this.rotation.y += 30 * dt } }",
    );
    let rotation = world.scene().node(world.find("A").unwrap()).transform.rotation;
    assert!(rotation.distance(DVec3::new(0.0, 150.0, 0.0)) < 0.01, "{rotation}");
}

#[test]
fn a_resting_body_that_grows_rises_and_stays_in_touch() {
    let a_crate = "object Crate { @physics position: [0, 0.5, 0]
        on_update(dt) { if (clock > 3 && clock < 5) this.scale = clock - 2 }
        on_collision { log('met') } on_collision_exit { log('parted') } }";
    let world = on_ground("", a_crate, 8.0);
    assert_within(0.02, position(&world, "Crate").y, 1.5);
    assert_eq!(world.log().iter().collect::<Vec<_>>(), ["met"]);
}

#[test]
fn a_wall_that_jumps_throws_nothing_and_one_that_slides_pushes() {
    let pushed = |code: &str| {
        let wall = format!(
            "object Wall {{ @static position: [0, 0.5, 0], on_update(dt) {{ if (clock > 3) {code} }} }}"
        );
        position(
            &on_ground("", &(wall + "object Crate { @physics position: [0, 0.5, 1] }"), 5.0),
            "Crate",
        )
        .z - 1.0
    };
    assert!(pushed("this.position.z = 20").abs() < 0.01);
    assert_within(0.1, pushed("this.position.z += dt"), 2.0);
}

#[test]
fn a_sleeping_body_answers_all_that_disturbs_it() {
    for disturbance in [
        "emit('weather_set_wind', { speed: 30 })",
        "this.velocity = [4, 0, 0]",
        "this.position.x += 3",
        "destroy(find('Table'))",
        "find('Table').position.x += 9",
        "spawn('Ram', { position: [-1.5, 2.7, 0] })",
    ] {
        let objects = format!(
            "template Ram {{ @physics {{ mass: 50, velocity: [9, 0, 0] }} }}
             object Table {{ @static position: [0, 1, 0], scale: [3, 2, 3] }}
             object Rock {{ @physics {{ mass: 9000 }} position: [0, 0.5, 20] }}
             object Crate {{ @physics {{ mass: 2 }} position: [0, 2.5, 0]
                 on_attach {{ setTimeout(() => {disturbance}, 6s) }} }}"
        );
        let [before, later] = [5.9, 30.0].map(|seconds| on_ground("", &objects, seconds));
        assert_eq!(summary(&before, "Crate", "physics")["asleep"], true);
        assert!(position(&later, "Crate").y < 1.0, "{disturbance}");
        assert_eq!(position(&before, "Rock"), position(&later, "Rock"), "{disturbance}");
    }
}

#[test]
fn a_body_in_a_crowd_carries_a_part_that_is_smaller_than_itself() {
    let crowd = (0..1100).map(|index| {
        format!("cube {{ @physics position: [{}, 0.5, {}] }}", index % 40 * 2, 9 + index / 40 * 2)
    });
    let stool = "object Stool { @physics position: [0, 2, 0]
        object Foot { @collidable position: [0, -1, 0], scale: 0.8 } }";
    let world = on_ground("", &crowd.chain([stool.to_owned()]).collect::<String>(), 1.0);
    assert_within(0.02, position(&world, "Stool").y, 1.4);
}
