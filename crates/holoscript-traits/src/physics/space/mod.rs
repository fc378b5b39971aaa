//! The one physics world of a world, and the bodies that its nodes' traits build in it.

mod build;
mod movers;
mod tick;
mod tidings;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use holoscript_runtime::{Context, Reader};
use holoscript_scene::glam::{DQuat, DVec3};
use holoscript_scene::{NodeId, OrderedMap};
use rapier3d::prelude::*;

use self::movers::Movers;
use self::tidings::Tidings;
use super::body::{Body, Parts, is_still};
use super::contacts::{Touch, Wetness, node_of};
use super::form::{Outline, Solid};
use super::{FASTEST, Motion};
use crate::terrain::Ground;
use crate::weather::Weather;

pub(crate) struct Space {
    world: PhysicsWorld,
    /// Rapier's places are relative to this, so that a world far from the origin keeps its precision.
    origin: Option<DVec3>,
    bodies: BTreeMap<NodeId, Body>,
    /// Those that forces move.
    dynamic: Movers,
    /// Those that have a ground.
    grounded: BTreeSet<NodeId>,
    /// Those whose traits have changed since they were built.
    stale: BTreeSet<NodeId>,
    /// Each node with each body that is it or lies inside it.
    followers: BTreeSet<(NodeId, NodeId)>,
    /// For each scope that has a body.
    weather: OrderedMap<NodeId, Reader<Weather>>,
    wetness: Wetness,
    /// Kinematic bodies that have been given a velocity.
    driven: BTreeSet<NodeId>,
    /// Contacts that a change of traits or of shape has broken, with what their nodes are told unless
    /// they meet again at once.
    parted: OrderedMap<Touch, Tidings>,
    /// Steps to take even if nothing is dynamic, since something was added or moved.
    unsettled: u8,
    lowest: f64,
    until_ground_refresh: f64,
}

impl Space {
    pub(crate) fn new(cx: &Context) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = cx.gravity(cx.root(cx.id())).as_vec3();
        world.integration_parameters.normalized_max_linear_velocity = FASTEST as f32;
        Self {
            world,
            origin: None,
            bodies: BTreeMap::new(),
            dynamic: Movers::default(),
            grounded: BTreeSet::new(),
            stale: BTreeSet::new(),
            followers: BTreeSet::new(),
            weather: OrderedMap::default(),
            wetness: Wetness::default(),
            driven: BTreeSet::new(),
            parted: OrderedMap::default(),
            unsettled: 0,
            lowest: f64::INFINITY,
            until_ground_refresh: 0.0,
        }
    }

    /// The space of a trait's world, ready for a body in the trait's scope.
    pub(crate) fn join(cx: &mut Context) -> Result<Rc<RefCell<Self>>, String> {
        let (space, scope) = (cx.resource(|cx| Self::new(cx)), cx.node().scope);
        // Anew each time, since a scope's id may once have been another's.
        space.borrow_mut().weather.insert(scope, cx.reader()?);
        Ok(space)
    }

    /// Changes what a trait's node asks for. Its body is built anew in the next tick.
    pub(crate) fn edit(&mut self, cx: &mut Context, change: impl FnOnce(&mut Parts)) {
        let (node, scope) = (cx.id(), cx.node().scope);
        for node in self.followers(node).collect::<Vec<_>>() {
            if self.stale.insert(node) {
                self.part(node, cx);
            }
        }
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
        self.rigid_body(node)
            .filter(|_| !self.driven.contains(&node))
            .map_or_else(given, |body| body.linvel().as_dvec3())
    }

    pub(super) fn set_velocity(&mut self, node: NodeId, velocity: DVec3) {
        let Some(body) = self.bodies.get_mut(&node) else { return };
        body.velocity = velocity;
        self.dynamic.rouse(node);
        if body.parts.motion() == Motion::Kinematic && velocity != DVec3::ZERO {
            self.driven.insert(node);
        } else {
            self.driven.remove(&node);
        }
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
        self.rigid_body(node).is_some_and(is_still)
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
    fn place(&self, node: NodeId, cx: &mut Context) -> (Pose, DVec3) {
        let mut pose = cx.pose(node);
        if let Some(ground) = self.ground(node) {
            ground.borrow_mut().origin = pose.position;
            cx.add_surface(&ground);
            pose.orientation = DQuat::IDENTITY;
        }
        let position = (pose.position - self.origin.unwrap_or_default()).clamp_length_max(1e12);
        (Pose::from_parts(position.as_vec3(), pose.orientation.as_quat().normalize()), pose.scale)
    }
}
