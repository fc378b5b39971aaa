//! Builds in rapier the bodies whose traits have changed.

use holoscript_runtime::Context;
use holoscript_scene::NodeId;
use rapier3d::prelude::*;

use super::Space;
use super::movers::Mover;
use crate::physics::Motion;
use crate::physics::body::{Body, Built};
use crate::physics::contacts::tag;
use crate::physics::form::Form;

/// More bodies than this are built from the smallest up. For each new pair, rapier searches all the
/// pairs of the collider that came first, so a floor that came before a crowd would cost its square.
const CROWD: usize = 1000;

impl Space {
    pub(super) fn rebuild(&mut self, cx: &mut Context) {
        let mut stale = std::mem::take(&mut self.stale);
        stale.extend(stale.iter().flat_map(|&node| self.followers(node)).collect::<Vec<_>>());
        for &node in &stale {
            self.unbuild(node);
        }
        let first = stale.iter().find(|&&node| self.is_dynamic(node)).or(stale.first());
        self.origin =
            self.origin.or(first.map(|&node| (cx.pose(node).position / 4096.0).round() * 4096.0));
        let mut order = Vec::from_iter(stale);
        let is_crowd = order.len() > CROWD;
        // A carrier goes before what it carries.
        order.sort_by_cached_key(|&node| {
            let breadth = is_crowd.then(|| self.breadth(node, cx).to_bits());
            (breadth, cx.scene().ancestors(node).count())
        });
        order.into_iter().for_each(|node| self.build(node, cx));
        self.unsettled = 2;
    }

    /// The greatest extent of the outermost dynamic body that a node is in, or else of its own.
    fn breadth(&self, node: NodeId, cx: &Context) -> f64 {
        let carrier = cx.scene().ancestors(node).filter(|&node| self.is_dynamic(node)).last();
        let node = carrier.unwrap_or(node);
        let parts = self.bodies.get(&node).map(|body| &body.parts);
        parts.filter(|parts| parts.grounds.is_empty()).map_or(f64::INFINITY, |parts| {
            Form::new(&cx.scene().node(node).look, cx.pose(node).scale, parts).breadth()
        })
    }

    fn is_dynamic(&self, node: NodeId) -> bool {
        self.bodies.get(&node).is_some_and(|body| body.parts.motion() == Motion::Dynamic)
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
            self.driven.remove(&node);
        }
        self.dynamic.remove(node);
        self.grounded.remove(&node);
    }

    fn build(&mut self, node: NodeId, cx: &mut Context) {
        let Some(Body { parts, scope, velocity, .. }) = self.bodies.get(&node) else { return };
        let (place, scale) = self.place(node, cx);
        let (form, motion) = (Form::new(&cx.scene().node(node).look, scale, parts), parts.motion());
        let offset = Pose::from_translation(if parts.grounds.is_empty() {
            form.offset.as_vec3()
        } else {
            Vector::ZERO
        });
        let collider = parts.collider(&form).user_data(tag(node, *scope));
        let outer = cx.scene().ancestors(node).find(|&ancestor| self.dynamic.contains(ancestor));
        let (carrier, gravity) = (outer.filter(|_| motion != Motion::Dynamic), cx.gravity(node));
        // Any other gravity than the world's is applied as a force.
        let gravity_scale =
            if gravity.as_vec3() == self.world.gravity { parts.gravity_scale() } else { 0.0 };
        let (body, offset) = match carrier.and_then(|carrier| self.bodies[&carrier].built) {
            Some(built) => {
                (built.body, self.world.bodies[built.body].position().inverse() * place * offset)
            }
            None => {
                let velocity =
                    if motion == Motion::Dynamic { velocity.as_vec3() } else { Vector::ZERO };
                (
                    self.world.bodies.insert(
                        parts
                            .rigid_body()
                            .gravity_scale(gravity_scale as f32)
                            .pose(place)
                            .linvel(velocity)
                            .user_data(node.0.into()),
                    ),
                    offset,
                )
            }
        };
        let ground_version = parts.grounds.first().map(|ground| ground.borrow().version);
        let collider = self.world.insert_collider(collider.position(offset), Some(body));
        self.world.bodies[body].recompute_mass_properties_from_colliders(&self.world.colliders);
        self.lowest = self.lowest.min(self.world.colliders[collider].compute_aabb().mins.y.into());

        self.grounded.extend(ground_version.map(|_| node));
        let built = Built {
            form,
            body,
            is_carried: carrier.is_some(),
            gravity,
            collider,
            moved_at: None,
            ground_version: ground_version.unwrap_or(0),
        };
        if motion == Motion::Dynamic {
            let (scope, is_nested) = (*scope, outer.is_some());
            self.dynamic.stirring.insert(node, Mover { body, scope, is_nested, waking_wind: 0.0 });
        }
        self.bodies.entry(node).and_modify(|body| body.built = Some(built));
    }
}
