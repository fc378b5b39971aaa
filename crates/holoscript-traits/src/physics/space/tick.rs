//! One tick of the physics: bodies follow what code has moved, take a step, and move their nodes.

use std::collections::BTreeSet;

use holoscript_runtime::{Context, Resource};
use holoscript_scene::glam::DVec3;
use holoscript_scene::{NodeId, priority};
use rapier3d::prelude::*;

use super::Space;
use crate::physics::body::{Body, blow, is_still, resist_rolling};
use crate::physics::contacts::Touches;
use crate::physics::form::{Form, ground_collider};
use crate::weather::Weather;

/// The longest step that the solver takes, in seconds.
const LONGEST_STEP: f64 = 1.0 / 59.0;
/// A body this many metres under everything else has fallen out of the world.
const ABYSS: f64 = 500.0;
/// Code that moves a body faster than this, in m/s, puts it in its new place and pushes nothing on the way.
const JUMP: f64 = 100.0;
/// The same, for one that stood still in the tick before.
const NUDGE: f64 = 10.0;
/// The seconds between one copy of eroding ground into its collider and the next.
const GROUND_REFRESH: f64 = 2.0;

fn wind_on(body: &RigidBody, weather: &Weather, origin: DVec3) -> DVec3 {
    weather.at(origin + body.translation().as_dvec3()).wind_vector.into()
}

impl Space {
    /// Takes a body to where code has put its node. One that stood still becomes kinematic, so that it
    /// pushes what is in its way.
    fn follow(&mut self, node: NodeId, cx: &mut Context) {
        let Some(mut built) = self.bodies.get(&node).and_then(|body| body.built) else { return };
        let ((place, scale), parts) = (self.place(node, cx), &self.bodies[&node].parts);
        let form = Form::new(&cx.scene().node(node).look, scale, parts);
        let carrier =
            built.is_carried.then(|| self.world.bodies[built.body].position().inverse() * place);
        let offset =
            carrier.unwrap_or(Pose::IDENTITY) * Pose::from_translation(form.offset.as_vec3());
        if parts.grounds.is_empty() && built.form != form {
            // Rapier would keep the points of contact that the old shape had, so it gets a new collider.
            let new = parts
                .collider(&form)
                .position(offset)
                .user_data(self.world.colliders[built.collider].user_data);
            self.part(node, cx);
            self.world.remove_collider(built.collider);
            (built.collider, built.form) =
                (self.world.insert_collider(new, Some(built.body)), form);
            self.unsettled = 2;
        } else if parts.grounds.is_empty() && built.is_carried {
            self.world.colliders[built.collider].set_position_wrt_parent(offset);
        }
        let was_moving = built.moved_at.replace(cx.ticks()) == Some(cx.ticks() - 1);
        self.bodies.entry(node).and_modify(|body| body.built = Some(built));
        if built.is_carried {
            return;
        }
        self.dynamic.rouse(node);
        let rigid = &mut self.world.bodies[built.body];
        let speed = f64::from(rigid.translation().distance(place.translation)) / cx.dt();
        let glides = self.driven.contains(&node) || speed < if was_moving { JUMP } else { NUDGE };
        rigid.set_enabled(true);
        if !rigid.is_dynamic() {
            rigid.set_body_type(RigidBodyType::KinematicPositionBased, true);
        }
        if glides && !rigid.is_dynamic() {
            rigid.set_next_kinematic_position(place);
        } else {
            rigid.set_position(place, true);
        }
        self.lowest = self.lowest.min(place.translation.y.into());
        self.unsettled = 2;
    }

    fn refresh_grounds(&mut self) {
        for node in &self.grounded {
            let Some(Body { parts, built: Some(built), .. }) = self.bodies.get_mut(node) else {
                continue;
            };
            if let Some(ground) = parts
                .grounds
                .first()
                .map(|ground| ground.borrow())
                .filter(|ground| ground.version != built.ground_version)
            {
                built.ground_version = ground.version;
                self.world.colliders[built.collider].set_shape(ground_collider(&ground));
            }
        }
    }

    /// Has ticks look again at the bodies that rapier has woken.
    fn rouse_woken(&mut self) {
        for body in self.world.islands.active_bodies() {
            self.dynamic.rouse(NodeId(self.world.bodies[body].user_data as u32));
        }
    }

    /// Notes each body's velocity, and sets aside those that sleep.
    fn settle(&mut self) {
        self.dynamic.settle(|node, mover| {
            let rigid = &self.world.bodies[mover.body];
            self.bodies.entry(node).and_modify(|body| body.velocity = rigid.linvel().as_dvec3());
            is_still(rigid) && rigid.linvel() == Vector::ZERO && !mover.is_nested
        });
    }

    fn rouse_blown(&mut self) {
        let (origin, mut blown) = (self.origin.unwrap_or_default(), Vec::new());
        for (&scope, reader) in &self.weather {
            reader.read(|weather| {
                for (node, mover) in self.dynamic.resting_in(scope) {
                    let wind = wind_on(&self.world.bodies[mover.body], weather, origin);
                    if wind.length_squared() > mover.waking_wind {
                        blown.push(node);
                    } else if weather.moment().is_uniform() {
                        break;
                    }
                }
            });
        }
        blown.into_iter().for_each(|node| self.dynamic.rouse(node));
    }

    /// Wind and rolling friction, over `dt` seconds.
    fn push_bodies(&mut self, dt: f64) {
        let origin = self.origin.unwrap_or_default();
        // The wind of the last scope, if it is the same all over it.
        let mut even = None;
        let mut pushed = Vec::new();
        for (node, mover) in &mut self.dynamic.stirring {
            let rigid = &self.world.bodies[mover.body];
            let wind = match even {
                Some((scope, wind)) if scope == mover.scope => wind,
                _ => self.weather[&mover.scope].read(|weather| {
                    let wind = wind_on(rigid, weather, origin);
                    even = weather.moment().is_uniform().then_some((mover.scope, wind));
                    wind
                }),
            };
            let is_blown = wind.length_squared() > mover.waking_wind;
            if rigid.is_enabled() && (is_blown || !rigid.is_sleeping()) {
                let body = &self.bodies[node];
                mover.waking_wind = body.waking_wind(rigid.mass());
                pushed.push((body, wind));
            }
        }
        for (body, wind) in pushed {
            let (Some(built), Some(keys)) = (&body.built, &body.parts.physics) else { continue };
            let rigid = &self.world.bodies[built.body];
            let rolling = built.form.roller().filter(|_| !rigid.is_sleeping());
            let rolling = rolling.map(|roller| (roller, self.pressed(built.collider)));

            // Rapier would stop a slow body in mid-air.
            let is_adrift =
                rigid.linvel() != Vector::ZERO && self.touching(built.collider).is_none();
            let rigid = &mut self.world.bodies[built.body];
            if is_adrift {
                rigid.wake_up(true);
            }
            if built.gravity.as_vec3() != self.world.gravity {
                rigid.reset_forces(false);
                rigid.add_force(
                    (built.gravity * body.parts.gravity_scale()).as_vec3() * rigid.mass(),
                    false,
                );
            }
            blow(rigid, &built.form, wind * keys.wind_sensitivity, dt);
            if let Some((roller, pressed)) = rolling {
                resist_rolling(rigid, roller, keys.rolling_friction, pressed);
            }
        }
    }

    fn move_nodes(&mut self, cx: &mut Context) {
        for (node, mover) in &self.dynamic.stirring {
            let rigid = &self.world.bodies[mover.body];
            if is_still(rigid) && !mover.is_nested || !rigid.translation().is_finite() {
                continue;
            }
            let own = cx.scene().node(*node);
            let (parent, mut transform) = (
                own.parent.map_or(holoscript_scene::Pose::IDENTITY, |parent| cx.pose(parent)),
                own.transform,
            );
            transform.position = parent
                .local_point(self.origin.unwrap_or_default() + rigid.translation().as_dvec3());
            transform.set_orientation(
                (parent.orientation.inverse() * rigid.rotation().as_dquat()).normalize(),
            );
            cx.place(*node, transform);
            if f64::from(rigid.translation().y) < self.lowest - ABYSS {
                let rigid = &mut self.world.bodies[mover.body];
                rigid.set_linvel(Vector::ZERO, false);
                rigid.set_enabled(false);
            }
        }
    }

    /// Moves each kinematic node by its velocity.
    fn drive(&self, cx: &mut Context) {
        for &node in &self.driven {
            let (own, reached) =
                (cx.scene().node(node), cx.pose(node).position + self.velocity(node) * cx.dt());
            let position =
                own.parent.map_or(reached, |parent| cx.pose(parent).local_point(reached));
            cx.place(node, holoscript_scene::Transform { position, ..own.transform });
        }
    }
}

impl Resource for Space {
    fn priority(&self) -> i32 {
        priority::PHYSICS
    }

    fn update(&mut self, cx: &mut Context) {
        self.drive(cx);
        let moved = cx.take_moved().into_iter().chain(self.driven.iter().copied());
        let mut moved =
            Vec::from_iter(moved.flat_map(|node| self.followers(node)).collect::<BTreeSet<_>>());
        // A carried collider is placed against its carrier, so that goes first.
        moved.sort_by_key(|node| {
            self.bodies.get(node).and_then(|body| body.built).is_some_and(|built| built.is_carried)
        });
        moved.into_iter().for_each(|node| self.follow(node, cx));
        if !self.stale.is_empty() {
            self.rebuild(cx);
        }
        if self.dynamic.is_empty() && self.unsettled == 0 {
            return;
        }
        self.unsettled = self.unsettled.saturating_sub(1);
        let wet = |weather: &Weather| {
            let modifier = weather.sky().map(|sky| sky.settings().wetness_friction_modifier);
            modifier.filter(|_| weather.blackboard().surface_wetness > 0.1)
        };
        self.wetness.0 = self
            .weather
            .iter()
            .filter_map(|(&scope, reader)| Some((scope, reader.read(wet)?)))
            .collect();
        self.until_ground_refresh -= cx.dt();
        if self.until_ground_refresh <= 0.0 {
            self.until_ground_refresh = GROUND_REFRESH;
            self.refresh_grounds();
        }
        self.rouse_woken();
        self.settle();
        let (steps, touches) = ((cx.dt() / LONGEST_STEP).ceil(), Touches::default());
        self.world.integration_parameters.dt = (cx.dt() / steps) as f32;
        for _ in 0..steps as u32 {
            self.rouse_blown();
            self.push_bodies(cx.dt() / steps);
            self.world.step_with_events(&self.wetness, &touches);
            self.rouse_woken();
            self.move_nodes(cx);
        }
        self.tell(touches.into_vec(), cx);
    }
}
