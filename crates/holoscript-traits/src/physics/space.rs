//! The one physics world of a world, kept in step with its nodes.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use holoscript_runtime::{Context, Reader, Resource};
use holoscript_scene::glam::{DQuat, DVec3};
use holoscript_scene::{Data, NodeId, OrderedMap, priority};
use rapier3d::prelude::*;

use super::Motion;
use super::body::{Body, Built, Parts, blow, resist_rolling};
use super::contacts::{Touch, Touches, Wetness, node_of, tag};
use super::form::{Form, Outline, Solid, ground_collider};
use crate::terrain::Ground;
use crate::weather::Weather;

/// The longest step that the solver takes, in seconds.
const LONGEST_STEP: f64 = 1.0 / 59.0;
/// A body this many metres under everything else has fallen out of the world.
const ABYSS: f64 = 500.0;
/// The seconds between one copy of eroding ground into its collider and the next.
const GROUND_REFRESH: f64 = 2.0;

pub(crate) struct Space {
    world: PhysicsWorld,
    /// Rapier's places are relative to this, so that a world far from the origin keeps its precision.
    origin: Option<DVec3>,
    bodies: BTreeMap<NodeId, Body>,
    /// Those that forces move.
    dynamic: BTreeSet<NodeId>,
    /// Those that have a ground.
    grounded: BTreeSet<NodeId>,
    /// Those whose traits have changed since they were built.
    stale: BTreeSet<NodeId>,
    /// Each node with each body that is it or lies inside it.
    followers: BTreeSet<(NodeId, NodeId)>,
    /// For each scope that has a body.
    weather: OrderedMap<NodeId, Reader<Weather>>,
    wetness: Wetness,
    /// Steps to take even if nothing is dynamic, since something was added or moved.
    unsettled: u8,
    lowest: f64,
    until_ground_refresh: f64,
}

impl Space {
    pub(crate) fn new(cx: &Context) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = cx.gravity(cx.root(cx.id())).as_vec3();
        Self {
            world,
            origin: None,
            bodies: BTreeMap::new(),
            dynamic: BTreeSet::new(),
            grounded: BTreeSet::new(),
            stale: BTreeSet::new(),
            followers: BTreeSet::new(),
            weather: OrderedMap::default(),
            wetness: Wetness::default(),
            unsettled: 0,
            lowest: f64::INFINITY,
            until_ground_refresh: 0.0,
        }
    }

    /// The space of a trait's world, ready for a body in the trait's scope.
    pub(crate) fn join(cx: &mut Context) -> Result<Rc<RefCell<Self>>, String> {
        let (space, scope) = (cx.resource(|cx| Self::new(cx)), cx.node().scope);
        if !space.borrow().weather.contains_key(&scope) {
            space.borrow_mut().weather.insert(scope, cx.reader()?);
        }
        Ok(space)
    }

    /// Changes what a trait's node asks for. Its body is built anew in the next tick.
    pub(crate) fn edit(&mut self, cx: &mut Context, change: impl FnOnce(&mut Parts)) {
        let (node, scope) = (cx.id(), cx.node().scope);
        let body = self.bodies.entry(node).or_insert_with(|| Body {
            parts: Parts::default(),
            scope,
            built: None,
            velocity: DVec3::ZERO,
        });
        change(&mut body.parts);
        let is_gone = body.parts.is_empty();
        body.scope = scope;
        for ancestor in cx.scene().ancestors(node).collect::<Vec<_>>() {
            cx.watch(ancestor);
            if is_gone {
                self.followers.remove(&(ancestor, node))
            } else {
                self.followers.insert((ancestor, node))
            };
        }
        self.stale.insert(node);
    }

    fn followers(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.followers.range((node, NodeId(0))..=(node, NodeId(u32::MAX))).map(|pair| pair.1)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.bodies.is_empty()
    }

    pub(crate) fn ground(&self, node: NodeId) -> Option<Rc<RefCell<Ground>>> {
        self.bodies.get(&node)?.parts.grounds.first().cloned()
    }

    fn rigid_body(&self, node: NodeId) -> Option<&RigidBody> {
        self.world.bodies.get(self.bodies.get(&node)?.built?.body)
    }

    pub(super) fn velocity(&self, node: NodeId) -> DVec3 {
        let given = || self.bodies.get(&node).map_or(DVec3::ZERO, |body| body.velocity);
        self.rigid_body(node).map_or_else(given, |body| body.linvel().as_dvec3())
    }

    pub(super) fn set_velocity(&mut self, node: NodeId, velocity: DVec3) {
        let Some(body) = self.bodies.get_mut(&node) else { return };
        body.velocity = velocity;
        if let Some(rigid) = body
            .built
            .filter(|built| !built.is_carried)
            .and_then(|built| self.world.bodies.get_mut(built.body))
        {
            rigid.set_enabled(true);
            rigid.set_linvel(velocity.as_vec3(), true);
        }
    }

    pub(super) fn is_asleep(&self, node: NodeId) -> bool {
        self.rigid_body(node).is_some_and(|body| body.is_sleeping() || !body.is_enabled())
    }

    /// The first collider that a collider touches.
    fn touching(&self, collider: ColliderHandle) -> Option<&Collider> {
        let pair = self
            .world
            .narrow_phase
            .contact_pairs_with(collider)
            .find(|pair| pair.has_any_active_contact())?;
        self.world.colliders.get(if pair.collider1 == collider {
            pair.collider2
        } else {
            pair.collider1
        })
    }

    /// The impulse with which a collider's contacts pushed it in the last step.
    fn pressed(&self, collider: ColliderHandle) -> f64 {
        let pairs = self.world.narrow_phase.contact_pairs_with(collider);
        let touching = pairs.filter(|pair| pair.has_any_active_contact());
        touching.map(|pair| f64::from(pair.total_impulse_magnitude())).sum()
    }

    /// The friction of a body's contact, or with none, its own as the weather leaves it.
    pub(super) fn friction(&self, node: NodeId) -> f64 {
        let friction = |node| self.bodies.get(&node).map_or(0.0, |body| body.parts.friction());
        let Some(built) = self.bodies.get(&node).and_then(|body| body.built) else {
            return friction(node);
        };
        let Some(own) = self.world.colliders.get(built.collider) else { return friction(node) };
        let other = self.touching(built.collider).unwrap_or(own);
        (friction(node) + friction(node_of(other))) / 2.0 * self.wetness.factor([own, other])
    }

    /// What a cloth on `node` could touch within `reach` of `centre`.
    pub(crate) fn solids_near(&self, centre: DVec3, reach: f64, node: NodeId) -> Vec<Solid> {
        let origin = self.origin.unwrap_or_default();
        let region =
            Aabb::from_half_extents((centre - origin).as_vec3(), Vector::splat(reach as f32));
        let mut near: Vec<_> = self
            .world
            .intersect_aabb_conservative(region, QueryFilter::default().exclude_sensors())
            .map(|found| found.1)
            .collect();
        near.sort_by_key(|collider| node_of(collider));
        let solids =
            near.into_iter().filter(|collider| node_of(collider) != node).filter_map(|collider| {
                let (body, place) = (self.bodies.get(&node_of(collider))?, collider.position());
                let (outline, position, orientation) = match body.parts.grounds.first() {
                    Some(ground) => {
                        (Outline::patch(&ground.borrow(), centre, reach)?, centre, DQuat::IDENTITY)
                    }
                    None => (
                        Outline::Form(body.built?.form),
                        origin + place.translation.as_dvec3(),
                        place.rotation.as_dquat(),
                    ),
                };
                Some(Solid {
                    outline,
                    position,
                    orientation,
                    velocity: self.velocity(node_of(collider)),
                    friction: body.parts.friction(),
                })
            });
        solids.collect()
    }

    /// Where a node is, as rapier has it, and its scale.
    fn place(&self, node: NodeId, cx: &Context) -> (Pose, DVec3) {
        let mut pose = cx.pose(node);
        if let Some(ground) = self.ground(node) {
            ground.borrow_mut().origin = pose.position;
            pose.orientation = DQuat::IDENTITY;
        }
        let position = (pose.position - self.origin.unwrap_or_default()).clamp_length_max(1e12);
        (Pose::from_parts(position.as_vec3(), pose.orientation.as_quat().normalize()), pose.scale)
    }

    fn rebuild(&mut self, cx: &Context) {
        let mut stale = std::mem::take(&mut self.stale);
        stale.extend(stale.iter().flat_map(|&node| self.followers(node)).collect::<Vec<_>>());
        for &node in &stale {
            self.unbuild(node);
        }
        let first = stale
            .iter()
            .filter(|node| {
                self.bodies.get(node).is_some_and(|body| body.parts.motion() == Motion::Dynamic)
            })
            .chain(&stale)
            .next();
        self.origin =
            self.origin.or(first.map(|&node| (cx.pose(node).position / 4096.0).round() * 4096.0));
        let mut outermost_first: Vec<_> = stale.into_iter().collect();
        outermost_first.sort_by_cached_key(|&node| cx.scene().ancestors(node).count());
        outermost_first.into_iter().for_each(|node| self.build(node, cx));
        self.unsettled = 2;
    }

    fn unbuild(&mut self, node: NodeId) {
        let velocity = self.velocity(node);
        let Some(body) = self.bodies.get_mut(&node) else { return };
        body.velocity = velocity;
        match body.built.take() {
            Some(built) if built.is_carried => drop(self.world.remove_collider(built.collider)),
            Some(built) => drop(self.world.remove_body(built.body)),
            None => {}
        }
        if body.parts.is_empty() {
            self.bodies.remove(&node);
        }
        self.dynamic.remove(&node);
        self.grounded.remove(&node);
    }

    fn build(&mut self, node: NodeId, cx: &Context) {
        let Some(Body { parts, scope, velocity, .. }) = self.bodies.get(&node) else { return };
        let (place, scale) = self.place(node, cx);
        let (form, motion) = (Form::new(&cx.scene().node(node).look, scale, parts), parts.motion());
        let offset = Pose::from_translation(if parts.grounds.is_empty() {
            form.offset.as_vec3()
        } else {
            Vector::ZERO
        });
        let collider = parts.collider(&form).user_data(tag(node, *scope));
        let carrier = cx
            .scene()
            .ancestors(node)
            .find(|ancestor| motion != Motion::Dynamic && self.dynamic.contains(ancestor));
        let (body, offset) = match carrier.and_then(|carrier| self.bodies[&carrier].built) {
            Some(built) => {
                (built.body, self.world.bodies[built.body].position().inverse() * place * offset)
            }
            None => {
                let velocity =
                    if motion == Motion::Dynamic { velocity.as_vec3() } else { Vector::ZERO };
                (
                    self.world.bodies.insert(
                        parts.rigid_body().pose(place).linvel(velocity).user_data(node.0.into()),
                    ),
                    offset,
                )
            }
        };
        let ground_version = parts.grounds.first().map(|ground| ground.borrow().version);
        let collider = self.world.insert_collider(collider.position(offset), Some(body));
        self.world.bodies[body].recompute_mass_properties_from_colliders(&self.world.colliders);
        self.lowest = self.lowest.min(self.world.colliders[collider].compute_aabb().mins.y.into());
        self.dynamic.extend((motion == Motion::Dynamic).then_some(node));
        self.grounded.extend(ground_version.map(|_| node));
        let built = Built {
            form,
            body,
            is_carried: carrier.is_some(),
            collider,
            ground_version: ground_version.unwrap_or(0),
        };
        self.bodies.entry(node).and_modify(|body| body.built = Some(built));
    }

    /// Takes a body to where code has put its node. One that stood still becomes kinematic, so that it
    /// pushes what is in its way.
    fn follow(&mut self, node: NodeId, cx: &Context) {
        let Some((body, built)) = self.bodies.get(&node).and_then(|body| Some((body, body.built?)))
        else {
            return;
        };
        let (place, scale) = self.place(node, cx);
        if built.is_carried
            || built.form != Form::new(&cx.scene().node(node).look, scale, &body.parts)
        {
            self.stale.insert(node);
            return;
        }
        let rigid = &mut self.world.bodies[built.body];
        rigid.set_enabled(true);
        if rigid.is_dynamic() {
            rigid.set_position(place, true);
        } else {
            rigid.set_body_type(RigidBodyType::KinematicPositionBased, true);
            rigid.set_next_kinematic_position(place);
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

    /// Wind and rolling friction, over `dt` seconds.
    fn push_bodies(&mut self, dt: f64) {
        let (origin, gravity) =
            (self.origin.unwrap_or_default(), f64::from(self.world.gravity.length()));
        for node in &self.dynamic {
            let Some(body @ Body { built: Some(built), .. }) = self.bodies.get(node) else {
                continue;
            };
            let Some(keys) =
                body.parts.physics.as_ref().filter(|_| self.world.bodies[built.body].is_enabled())
            else {
                continue;
            };
            let rigid = &self.world.bodies[built.body];
            let position = origin + rigid.translation().as_dvec3();
            let wind = DVec3::from(
                self.weather[&body.scope].read(|weather| weather.at(position).wind_vector),
            ) * keys.wind_sensitivity;
            let rolling = built.form.roller().filter(|_| !rigid.is_sleeping());
            let rolling = rolling.map(|roller| (roller, self.pressed(built.collider)));
            if rigid.is_sleeping() && wind == DVec3::ZERO {
                continue;
            }
            let grip = gravity
                * built.form.ball().map_or(0.5 * body.parts.friction(), |_| keys.rolling_friction);
            let rigid = &mut self.world.bodies[built.body];
            blow(rigid, &built.form, wind, grip, dt);
            if let Some((roller, pressed)) = rolling {
                resist_rolling(rigid, roller, keys.rolling_friction, pressed);
            }
        }
    }

    fn move_nodes(&mut self, cx: &mut Context) {
        for node in &self.dynamic {
            let Some(built) = self.bodies.get(node).and_then(|body| body.built) else { continue };
            let rigid = &self.world.bodies[built.body];
            if rigid.is_sleeping() || !rigid.is_enabled() || !rigid.translation().is_finite() {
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
                let rigid = &mut self.world.bodies[built.body];
                rigid.set_linvel(Vector::ZERO, false);
                rigid.set_enabled(false);
            }
        }
    }

    fn announce(&self, Touch { event, nodes: [first, second] }: Touch, cx: &mut Context) {
        let [a, b] = [first, second]
            .map(|node| self.bodies.get(&node).map_or(DVec3::ZERO, |body| body.velocity));
        for (node, other) in [(first, second), (second, first)] {
            let (name, path) = (
                cx.scene().node(other).name.as_str().into(),
                cx.scene().path(other).as_str().into(),
            );
            let data = [
                ("other", name),
                ("path", path),
                ("speed", crate::shown(a.distance(b) as f32).into()),
            ];
            cx.emit_to(node, event, Data::Map(data.into_iter().collect()).into());
        }
    }
}

impl Resource for Space {
    fn priority(&self) -> i32 {
        priority::PHYSICS
    }

    fn update(&mut self, cx: &mut Context) {
        let moved: BTreeSet<_> =
            cx.take_moved().into_iter().flat_map(|node| self.followers(node)).collect();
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
        for node in &self.dynamic {
            let velocity = self.velocity(*node);
            self.bodies.entry(*node).and_modify(|body| body.velocity = velocity);
        }
        let (steps, touches) = ((cx.dt() / LONGEST_STEP).ceil(), Touches::default());
        self.world.integration_parameters.dt = (cx.dt() / steps) as f32;
        for _ in 0..steps as u32 {
            self.push_bodies(cx.dt() / steps);
            self.world.step_with_events(&self.wetness, &touches);
            self.move_nodes(cx);
        }
        touches.into_vec().into_iter().for_each(|touch| self.announce(touch, cx));
    }
}
