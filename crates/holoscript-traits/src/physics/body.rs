//! One node's body: what its traits ask for, and the forces on it.

use std::cell::RefCell;
use std::rc::Rc;

use holoscript_scene::NodeId;
use holoscript_scene::glam::DVec3;
use rapier3d::prelude::*;

use super::form::{Form, Roller, ground_collider};
use super::{
    CollidableConfig, Combine, FRICTION, KinematicConfig, Motion, PhysicsConfig, RESTITUTION,
    StaticConfig, TriggerConfig,
};
use crate::terrain::Ground;

/// In kg/m³.
const AIR_DENSITY: f64 = 1.225;

/// The keys of each physical trait that a node has.
#[derive(Default)]
pub(crate) struct Parts {
    pub(super) physics: Option<PhysicsConfig>,
    pub(super) collidable: Option<CollidableConfig>,
    pub(super) fixed: Option<StaticConfig>,
    pub(super) kinematic: Option<KinematicConfig>,
    pub(super) trigger: Option<TriggerConfig>,
    /// Its ground, once for each trait that holds it.
    pub(crate) grounds: Vec<Rc<RefCell<Ground>>>,
}

impl Parts {
    pub(super) fn is_empty(&self) -> bool {
        let Self { physics, collidable, fixed, kinematic, trigger, grounds } = self;
        physics.is_none()
            && collidable.is_none()
            && fixed.is_none()
            && kinematic.is_none()
            && trigger.is_none()
            && grounds.is_empty()
    }

    pub(super) fn motion(&self) -> Motion {
        let is_held = self.fixed.is_some()
            || !self.grounds.is_empty()
            || self.collidable.as_ref().is_some_and(|keys| keys.r#static);
        match &self.physics {
            _ if is_held => Motion::Static,
            _ if self.kinematic.is_some() => Motion::Kinematic,
            // A trigger that fell would have nothing to stop it.
            Some(keys)
                if !(keys.r#static
                    || keys.mass.or(keys.density) == Some(0.0)
                    || self.is_trigger()) =>
            {
                keys.r#type
            }
            _ => Motion::Static,
        }
    }

    pub(super) fn is_trigger(&self) -> bool {
        self.trigger.is_some() || self.physics.as_ref().is_some_and(|keys| keys.is_trigger)
    }

    pub(super) fn friction(&self) -> f64 {
        self.physics
            .as_ref()
            .and_then(|keys| keys.friction)
            .or(self.collidable.as_ref().map(|keys| keys.friction))
            .unwrap_or(FRICTION)
    }

    /// The factor on the gravity that it feels.
    pub(super) fn gravity_scale(&self) -> f64 {
        self.physics.as_ref().filter(|keys| keys.use_gravity).map_or(0.0, |keys| keys.gravity_scale)
    }

    pub(super) fn rigid_body(&self) -> RigidBodyBuilder {
        match (self.motion(), &self.physics) {
            (Motion::Dynamic, Some(keys)) => RigidBodyBuilder::dynamic()
                .linear_damping(keys.linear_damping as f32)
                .angular_damping(keys.angular_damping as f32)
                .ccd_enabled(true),
            (Motion::Kinematic, _) => RigidBodyBuilder::kinematic_position_based(),
            _ => RigidBodyBuilder::fixed(),
        }
    }

    pub(super) fn collider(&self, form: &Form) -> ColliderBuilder {
        let physics = self.physics.as_ref();
        let shape = self
            .grounds
            .first()
            .map_or_else(|| form.collider(), |ground| ground_collider(&ground.borrow()));
        let restitution = physics
            .and_then(|keys| keys.restitution)
            .or(self.collidable.as_ref().map(|keys| keys.restitution));
        let pairs = if self.is_trigger() {
            ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED
        } else {
            ActiveCollisionTypes::default()
        };
        let collider = ColliderBuilder::new(shape)
            .friction(self.friction() as f32)
            .restitution(restitution.unwrap_or(RESTITUTION) as f32)
            .restitution_combine_rule(
                match physics.map_or(Combine::Average, |keys| keys.bounce_combine) {
                    Combine::Average => CoefficientCombineRule::Average,
                    Combine::Minimum => CoefficientCombineRule::Min,
                    Combine::Maximum => CoefficientCombineRule::Max,
                    Combine::Multiply => CoefficientCombineRule::Multiply,
                },
            )
            .sensor(self.is_trigger())
            .active_collision_types(pairs)
            .active_events(ActiveEvents::COLLISION_EVENTS)
            .active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS);
        match physics
            .filter(|_| self.motion() == Motion::Dynamic)
            .map(|keys| (keys.mass, keys.density))
        {
            Some((None, Some(density))) => collider.density(density.max(1e-3) as f32),
            Some((mass, _)) => collider.mass(mass.unwrap_or(1.0).max(1e-6) as f32),
            None => collider.density(0.0),
        }
    }
}

/// What a node is in rapier.
#[derive(Clone, Copy)]
pub(super) struct Built {
    pub(super) form: Form,
    /// Its own, or that of the dynamic ancestor which carries it.
    pub(super) body: RigidBodyHandle,
    pub(super) is_carried: bool,
    /// Of its own `environment`, in m/s².
    pub(super) gravity: DVec3,
    pub(super) collider: ColliderHandle,
    /// The tick in which code last moved it.
    pub(super) moved_at: Option<u64>,
    /// The version of the ground that the collider has.
    pub(super) ground_version: u64,
}

pub(super) struct Body {
    pub(super) parts: Parts,
    pub(super) scope: NodeId,
    pub(super) built: Option<Built>,
    /// As of the start of the last step, or as it was last set.
    pub(super) velocity: DVec3,
}

impl Body {
    /// The square of the wind whose drag overcomes its grip on the ground.
    pub(super) fn waking_wind(&self, mass: f32) -> f64 {
        let (Some(built), Some(keys)) = (self.built, &self.parts.physics) else {
            return f64::INFINITY;
        };
        let hold = built.form.ball().map_or(0.5 * self.parts.friction(), |_| keys.rolling_friction);
        built.gravity.length() * hold
            / (drag(&built.form, mass) * keys.wind_sensitivity * keys.wind_sensitivity)
    }
}

/// Whether a body sleeps, or has fallen out of the world.
pub(super) fn is_still(body: &RigidBody) -> bool {
    body.is_sleeping() || !body.is_enabled()
}

/// The acceleration that a wind of 1 m/s gives a body at rest.
fn drag(form: &Form, mass: f32) -> f64 {
    0.5 * AIR_DENSITY * form.drag_area() / f64::from(mass).max(1e-6)
}

/// Drags a body toward the wind's speed, along the wind only: still air does nothing, so a body falls
/// and slides as the textbook says. The step is implicit, so a feather in a gale stays stable.
pub(super) fn blow(body: &mut RigidBody, form: &Form, wind: DVec3, dt: f64) {
    let Some(direction) = wind.try_normalize() else { return };
    let rate = drag(form, body.mass()) * wind.length();
    let lag = wind.length() - body.linvel().as_dvec3().dot(direction);
    let gain = direction * lag * (rate * dt / (1.0 + rate * dt));
    body.set_linvel(body.linvel() + gain.as_vec3(), body.is_sleeping());
}

/// Slows a round body's spin by an angular impulse of `coefficient` × radius × `pressed`, the impulse
/// of its contacts. So a bounce takes spin away too, and a light touch hardly any.
pub(super) fn resist_rolling(body: &mut RigidBody, roller: Roller, coefficient: f64, pressed: f64) {
    let spin = body.angvel().as_dvec3();
    let rolling = roller
        .axis
        .map_or(spin, |axis| spin.project_onto_normalized(body.rotation().as_dquat() * axis));
    let loss =
        coefficient * pressed / (roller.inertia * f64::from(body.mass()).max(1e-6) * roller.radius);
    body.set_angvel((spin - rolling.clamp_length_max(loss)).as_vec3(), false);
}
