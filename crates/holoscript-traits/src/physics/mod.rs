//! `@physics`, `@collidable`, `@static`, `@kinematic` and `@trigger`. Those on one node together make
//! one body in the world's one physics space.

mod body;
mod contacts;
mod form;
mod space;

use std::cell::RefCell;
use std::hash::Hasher;
use std::rc::Rc;

use holoscript_runtime::{Context, Trait};
use holoscript_scene::glam::DVec3;
use holoscript_scene::{NodeId, Setting, TraitSchema, Value, choices, config, priority};
use holoscript_syntax::Dimension::{Length, Mass, Speed};
use serde_json::json;

pub(crate) use self::form::Solid;
pub(crate) use self::space::Space;

const FRICTION: f64 = 0.5;
const RESTITUTION: f64 = 0.3;
/// Metres a second.
const FASTEST: f64 = 1e4;

choices! {
    /// What moves a body.
    pub enum Motion { Dynamic = "dynamic", Static = "static", Kinematic = "kinematic" }
}

choices! {
    /// How the restitutions of two sides make that of their contact.
    pub enum Combine { Average = "average", Minimum = "minimum", Maximum = "maximum", Multiply = "multiply" }
}

choices! {
    /// A collider's shape.
    pub enum ColliderShape { Auto = "auto", Box = "box", Sphere = "sphere", Capsule = "capsule", Cylinder = "cylinder", Plane = "plane" }
}

config! {
    /// A rigid body, with a collider of the node's shape. It falls, collides, slides further when wet,
    /// and is pushed by the wind. Handlers can read and set `this.velocity`.
    pub struct PhysicsConfig {
        /// Moved by forces, never, or only by code.
        r#type: Motion = Motion::Dynamic => .synonym(&["rigid", "rigidbody"], "dynamic").synonym(&["fixed"], "static")
            .stand_in(&["soft", "soft_body", "cloth", "fluid", "ragdoll", "rope", "chain", "character", "vehicle"], "dynamic");
        /// The same as `type: "static"`.
        r#static: bool = false;
        /// A mass of 0 makes it static. Without it, `density` decides, or else it is 1 kg.
        mass: Option<f64> = None => .alias("mass_kg").unit(Mass).range(0, 1e12);
        /// In kg/m³.
        density: Option<f64> = None => .range(0, 1e6);
        /// A contact's is the mean of its two sides.
        friction: Option<f64> = None => .range(0, 100);
        /// The share of its speed that a bounce keeps.
        restitution: Option<f64> = None => .alias("bounciness").range(0, 1);
        /// How two sides' restitutions combine.
        bounce_combine: Combine = Combine::Average => .synonym(&["min"], "minimum").synonym(&["max"], "maximum");
        /// Slows a ball, a cylinder, a capsule or a cone that rolls, as friction slows what slides. The default is that of rough ground; a hard floor has 0.01.
        rolling_friction: f64 = 0.25 => .range(0, 10);
        /// At the start.
        velocity: DVec3 = DVec3::ZERO => .unit(Speed).range(-FASTEST, FASTEST);
        /// How quickly its speed dies away, in 1/s.
        linear_damping: f64 = 0.0 => .alias("drag").range(0, 1e4);
        /// How quickly its spin dies away, in 1/s.
        angular_damping: f64 = 0.05 => .alias("angular_drag").range(0, 1e4);
        /// Whether it falls.
        use_gravity: bool = true;
        /// A factor on the gravity of its `environment`.
        gravity_scale: f64 = 1.0 => .range(-100, 100);
        /// A factor on the wind that it feels.
        wind_sensitivity: f64 = 1.0 => .range(0, 100).needs("weather");
        /// The same as adding `@trigger`.
        is_trigger: bool = false;
    }
}

config! {
    /// A collider of the node's shape, for bodies and cloth. With no `@physics` it stays where it is put.
    pub struct CollidableConfig {
        /// A contact's is the mean of its two sides.
        friction: f64 = FRICTION => .range(0, 100);
        /// The share of its speed that a bounce keeps.
        restitution: f64 = RESTITUTION => .range(0, 1);
        /// In place of the node's own shape.
        shape: ColliderShape = ColliderShape::Auto => .alias("collider_type").synonym(&["cube"], "box").synonym(&["ball"], "sphere")
            .stand_in(&["mesh", "convex", "convex_hull", "trimesh", "compound", "capsule_chain", "heightfield", "cone", "torus"], "auto");
        /// Before the node's scale, in place of the shape's own.
        radius: Option<f64> = None => .unit(Length).range(0, 1e6);
        /// Before the node's scale, in place of the shape's own.
        height: Option<f64> = None => .unit(Length).range(0, 1e6);
        /// Where it is in the node.
        center: DVec3 = DVec3::ZERO => .unit(Length).range(-1e6, 1e6);
        /// Keeps even a node with `@physics` where it is.
        r#static: bool = false;
    }
}

config! {
    /// A collider that forces never move.
    pub struct StaticConfig {}
}

config! {
    /// A collider that only code moves, and that pushes the bodies in its way.
    pub struct KinematicConfig {}
}

config! {
    /// A region of the node's shape that stops nothing, and tells of the bodies that enter and leave it.
    /// Forces do not move it, even with `@physics`.
    pub struct TriggerConfig {
        /// Makes it a ball.
        radius: Option<f64> = None => .unit(Length).range(0, 1e6);
    }
}

mod sent {
    holoscript_scene::config! {
        /// Two bodies have met or parted. Each of the two nodes gets it.
        pub(super) struct Contact {
            /// The other node's name.
            other: Option<String> = None;
            /// Its path.
            path: Option<String> = None;
            /// How fast they were closing, in m/s.
            speed: Option<f64> = None;
        }
    }
}

fn schema<C: holoscript_scene::Config>(name: &str) -> TraitSchema {
    TraitSchema::new::<C>(name).priority(priority::PHYSICS).reads("weather", &["surface_wetness"])
}

/// Defines a trait that only adds its keys to its node's body.
macro_rules! part {
    ($(#[$doc:meta])* $type:ident, $config:ty, $field:ident, $schema:expr) => {
        $(#[$doc])*
        pub struct $type(Rc<RefCell<Space>>);

        impl Trait for $type {
            type Config = $config;
            const UPDATES: bool = false;

            fn schema() -> TraitSchema {
                $schema
            }

            fn attach(config: $config, cx: &mut Context) -> Result<Self, String> {
                let space = Space::join(cx)?;
                space.borrow_mut().edit(cx, |parts| parts.$field = Some(config));
                Ok(Self(space))
            }

            fn detach(&mut self, cx: &mut Context) {
                self.0.borrow_mut().edit(cx, |parts| parts.$field = None);
            }
        }
    };
}

part! {
    /// `@collidable`.
    Collidable, CollidableConfig, collidable, schema::<CollidableConfig>("collidable")
}
part! {
    /// `@static`.
    Static, StaticConfig, fixed, schema::<StaticConfig>("static")
}
part! {
    /// `@kinematic`.
    Kinematic, KinematicConfig, kinematic, schema::<KinematicConfig>("kinematic")
}
part! {
    /// `@trigger`.
    Trigger, TriggerConfig, trigger,
    schema::<TriggerConfig>("trigger").sends::<sent::Contact>("trigger_enter").sends::<sent::Contact>("trigger_exit")
}

/// `@physics`.
pub struct Physics {
    space: Rc<RefCell<Space>>,
    node: NodeId,
    /// The summary as it stood when the body left the world.
    last: Option<serde_json::Value>,
}

impl Physics {
    /// In m/s.
    pub fn velocity(&self) -> DVec3 {
        self.space.borrow().velocity(self.node)
    }
}

impl Trait for Physics {
    type Config = PhysicsConfig;
    const UPDATES: bool = false;

    fn schema() -> TraitSchema {
        let schema = TraitSchema::new::<PhysicsConfig>("physics").priority(priority::PHYSICS);
        schema
            .reads("weather", &["surface_wetness", "wind_vector"])
            .sends::<sent::Contact>("collision")
            .sends::<sent::Contact>("collision_exit")
    }

    fn attach(config: PhysicsConfig, cx: &mut Context) -> Result<Self, String> {
        let (space, velocity) = (Space::join(cx)?, config.velocity);
        space.borrow_mut().edit(cx, |parts| parts.physics = Some(config));
        space.borrow_mut().set_velocity(cx.id(), velocity);
        Ok(Self { space, node: cx.id(), last: None })
    }

    fn detach(&mut self, cx: &mut Context) {
        self.last = Some(self.summary());
        self.space.borrow_mut().edit(cx, |parts| parts.physics = None);
    }

    fn get(&self, property: &str) -> Option<Value> {
        (property == "velocity").then(|| self.velocity().to_value())
    }

    fn set(&mut self, property: &str, value: &Value) -> Option<Result<(), String>> {
        (property == "velocity").then(|| {
            let velocity = DVec3::from_value(value).filter(|velocity| velocity.is_finite());
            let velocity = velocity
                .ok_or_else(|| format!("`velocity` takes three finite numbers, not {value}"))?;
            self.space.borrow_mut().set_velocity(self.node, velocity.clamp_length_max(FASTEST));
            Ok(())
        })
    }

    fn summary(&self) -> serde_json::Value {
        self.last.clone().unwrap_or_else(|| {
            let space = self.space.borrow();
            let velocity = self.velocity().as_vec3().to_array().map(crate::shown);
            json!({ "velocity": velocity, "friction": space.friction(self.node), "asleep": space.is_asleep(self.node) })
        })
    }

    fn digest(&self, hasher: &mut dyn Hasher) {
        hasher.write(self.summary().to_string().as_bytes());
    }
}
