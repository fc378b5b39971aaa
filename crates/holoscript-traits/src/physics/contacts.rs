//! What happens where two colliders touch: wet friction, even bounces, and events.

use std::sync::Mutex;

use holoscript_scene::{NodeId, OrderedMap};
use rapier3d::prelude::*;

/// A collider's node and that node's scope, as rapier carries them.
pub(super) fn tag(node: NodeId, scope: NodeId) -> u128 {
    u128::from(node.0) | u128::from(scope.0) << 32
}

pub(super) fn node_of(collider: &Collider) -> NodeId {
    NodeId(collider.user_data as u32)
}

/// The factor on friction in each scope whose ground is wet.
#[derive(Default)]
pub(super) struct Wetness(pub(super) OrderedMap<NodeId, f64>);

impl Wetness {
    /// The factor for a contact: applied once, if either side is wet.
    pub(super) fn factor(&self, sides: [&Collider; 2]) -> f64 {
        let factors =
            sides.into_iter().filter_map(|side| self.0.get(&NodeId((side.user_data >> 32) as u32)));
        factors.copied().reduce(f64::min).unwrap_or(1.0)
    }
}

impl PhysicsHooks for Wetness {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let sides = [context.collider1, context.collider2].map(|handle| &context.colliders[handle]);
        let bodies =
            [context.rigid_body1, context.rigid_body2].map(|handle| context.bodies.get(handle?));
        if let Some(contact) = context.rigid_mut() {
            *contact.friction =
                (sides[0].friction() + sides[1].friction()) / 2.0 * self.factor(sides) as f32;
            if let [Some(first), Some(second)] = bodies {
                even_out_bounce(contact, [first, second]);
            }
        }
    }
}

/// Rapier bounces the points of a contact one after another, which sets a box that lands flat spinning.
/// So a face that lands squarely under its body's centre of mass is given one point, there.
fn even_out_bounce(contact: &mut ModifiableManifold, bodies: [&RigidBody; 2]) {
    /// In m/s. Anything slower is settling, and needs the whole face to rest on.
    const SLOWEST: f32 = 0.3;
    /// What counts as level and as centred, in metres for each metre of the face.
    const SQUARELY: f32 = 1e-3;
    let (points, normal) = (&mut *contact.solver_contacts, *contact.normal);
    let closing = (bodies[0].linvel() - bodies[1].linvel()).dot(normal);
    if points.len() < 2 || *contact.restitution == 0.0 || closing < SLOWEST {
        return;
    }
    let mean = |part: fn(&SolverContact) -> Vector| {
        points.iter().map(part).sum::<Vector>() / points.len() as f32
    };
    let (anchor1, anchor2) = (mean(|point| point.anchor1), mean(|point| point.anchor2));
    let slack = SQUARELY * points[0].anchor1.distance(anchor1);
    let is_level = points.iter().all(|point| (point.dist - points[0].dist).abs() <= slack);
    let is_centred = |body: &&RigidBody| {
        !body.is_dynamic()
            || (body.center_of_mass() - anchor1).reject_from_normalized(normal).length() <= slack
    };
    if is_level && bodies.iter().all(is_centred) {
        points.truncate(1);
        (points[0].anchor1, points[0].anchor2) = (anchor1, anchor2);
    }
}

/// Two nodes that have met or parted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Touch {
    /// The earlier first.
    pub(super) nodes: [NodeId; 2],
    pub(super) is_trigger: bool,
    pub(super) has_begun: bool,
}

impl Touch {
    pub(super) fn new([a, b]: [NodeId; 2], is_trigger: bool, has_begun: bool) -> Self {
        Self { nodes: [a.min(b), a.max(b)], is_trigger, has_begun }
    }

    pub(super) fn event(self) -> &'static str {
        match (self.is_trigger, self.has_begun) {
            (false, true) => "collision",
            (false, false) => "collision_exit",
            (true, true) => "trigger_enter",
            (true, false) => "trigger_exit",
        }
    }
}

#[derive(Default)]
pub(super) struct Touches(Mutex<Vec<Touch>>);

impl Touches {
    pub(super) fn into_vec(self) -> Vec<Touch> {
        self.0.into_inner().unwrap_or_default()
    }
}

impl EventHandler for Touches {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        if let (Some(first), Some(second), Ok(mut touches)) =
            (colliders.get(event.collider1()), colliders.get(event.collider2()), self.0.lock())
        {
            touches.push(Touch::new([first, second].map(node_of), event.sensor(), event.started()));
        }
    }

    fn handle_contact_force_event(
        &self,
        _: Real,
        _: &RigidBodySet,
        _: &ColliderSet,
        _: &ContactPair,
        _: Real,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}
