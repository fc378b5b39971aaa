//! `@cloth`.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use holoscript_runtime::{Context, Job, Reader, Trait};
use holoscript_scene::glam::{DQuat, DVec3};
use holoscript_scene::{Config, Load, Pose, Shape, TraitSchema, choices, config};
use holoscript_sim::cloth::{self as solver, ClothSettings, Pins, Surroundings};
use holoscript_syntax::Dimension::{Length, Mass};
use serde_json::json;

use crate::physics::{Solid, Space};
use crate::weather::Weather;

choices! {
    /// An edge or a corner that a cloth hangs by.
    pub enum Pin {
        Left = "left", Right = "right", Top = "top", Bottom = "bottom", TopLeft = "top_left",
        TopRight = "top_right", BottomLeft = "bottom_left", BottomRight = "bottom_right", None = "none",
    }
}

impl Pin {
    fn pins(self) -> Pins {
        match self {
            Self::Left => Pins::LEFT,
            Self::Right => Pins::RIGHT,
            Self::Top => Pins::TOP,
            Self::Bottom => Pins::BOTTOM,
            Self::TopLeft => Pins::TOP_LEFT,
            Self::TopRight => Pins::TOP_RIGHT,
            Self::BottomLeft => Pins::BOTTOM_LEFT,
            Self::BottomRight => Pins::BOTTOM_RIGHT,
            Self::None => Pins::NONE,
        }
    }
}

config! {
    /// A sheet of fabric that the wind moves and the scene's colliders stop. On a node with no shape it
    /// is a flag whose bottom left corner is the node. On a `plane` it takes the plane's place and size.
    pub struct ClothConfig {
        /// A factor on the wind that it feels.
        wind_sensitivity: f64 = 1.0 => .range(0, 100).needs("weather");
        /// Before the node's scale. Without it, 1.5 m, or the plane's.
        width: Option<f64> = None => .unit(Length).range(0.01, 10_000);
        /// Before the node's scale. Without it, 1 m, or the plane's.
        height: Option<f64> = None => .unit(Length).range(0.01, 10_000);
        /// Vertices along each side.
        resolution: u32 = 32 => .range(2, 2048);
        /// The edge or corner that follows the node.
        pin: Pin = Pin::Left;
        /// Several of them, in place of `pin`.
        pin_corners: Option<Vec<Pin>> = None => .alias("pins");
        /// Of the whole sheet. None is lighter than 20 g/m².
        mass: f64 = 0.2 => .unit(Mass).range(0, 1e6);
        /// From silk to canvas.
        stiffness: f64 = 0.5 => .range(0, 1);
        /// How quickly its motion dies away.
        damping: f64 = 0.05 => .range(0, 1);
        /// A factor on the air's drag and lift.
        wind_drag: f64 = 1.0 => .range(0, 100);
        /// The pull at which threads break, in newtons for each centimetre. Without it they never do.
        tear_threshold: Option<f64> = None => .range(0, 1e9);
    }
}

/// `@cloth`.
pub struct Cloth {
    sheet: Sheet,
    wind_sensitivity: f64,
    /// Turns the solver's upright sheet into the node's plane.
    tilt: DQuat,
    /// How far a pinned sheet can get from its node.
    reach: f64,
    weather: Reader<Weather>,
    space: Rc<RefCell<Space>>,
}

/// The solver, and what it will meet in this tick.
struct Sheet {
    solver: solver::Cloth,
    pose: Pose,
    gravity: DVec3,
    wind: DVec3,
    solids: Vec<Solid>,
}

/// A pose as the solver takes it.
pub(crate) fn solver_pose(position: DVec3, orientation: DQuat) -> solver::Pose {
    solver::Pose { origin: position.into(), rotation: orientation.as_quat().into() }
}

impl Job for Sheet {
    fn run(&mut self, dt: f64) {
        let obstacles: Vec<_> = self.solids.iter().filter_map(Solid::obstacle).collect();
        let pose = solver_pose(self.pose.position, self.pose.orientation);
        let (gravity, wind) = (self.gravity.as_vec3().into(), self.wind.as_vec3().into());
        self.solver.step(dt as f32, &Surroundings { pose, gravity, wind, obstacles: &obstacles });
    }
}

impl Cloth {
    /// The sheet. Its positions are relative to [`origin`](Self::origin), along the world's axes.
    pub fn solver(&self) -> &solver::Cloth {
        &self.sheet.solver
    }

    /// Where its node is in the world.
    pub fn origin(&self) -> DVec3 {
        self.sheet.pose.position
    }

    /// The mean of its vertices, in the world.
    pub fn centre(&self) -> DVec3 {
        self.origin() + DVec3::from(self.solver().centre().map(crate::shown))
    }
}

impl Trait for Cloth {
    type Config = ClothConfig;

    fn schema() -> TraitSchema {
        TraitSchema::new::<ClothConfig>("cloth").reads("weather", &["wind_vector"]).load(|keys| {
            Some(Load::Vertices(u64::from(ClothConfig::from_keys(keys).resolution).pow(2)))
        })
    }

    fn attach(config: ClothConfig, cx: &mut Context) -> Result<Self, String> {
        let (look, mut pose) = (cx.node().look, cx.pose(cx.id()));
        let is_plane = look.shape == Some(Shape::Plane);
        let is_flat = is_plane && !look.is_upright;
        let (scale, own) =
            (pose.scale.abs(), if is_plane { look.size } else { DVec3::new(1.5, 1.0, 1.0) });
        let (up_scale, up) = if is_flat { (scale.z, own.z) } else { (scale.y, own.y) };
        let size =
            [config.width.unwrap_or(own.x) * scale.x, config.height.unwrap_or(up) * up_scale];
        let settings = ClothSettings {
            size: size.map(|side| side as f32),
            vertices: [config.resolution as usize; 2],
            pivot: [if is_plane { 0.5 } else { 0.0 }; 2],
            pins: config
                .pin_corners
                .unwrap_or(vec![config.pin])
                .into_iter()
                .fold(Pins::NONE, |pins, pin| pins | pin.pins()),
            mass: config.mass as f32,
            stiffness: config.stiffness as f32,
            damping: (config.damping * 10.0) as f32,
            drag: config.wind_drag as f32,
            tear_strength: config.tear_threshold.map(|pull| (pull * 100.0) as f32),
            seed: cx.seed(),
            manual: None,
        };
        let tilt = if is_flat {
            DQuat::from_rotation_x(-std::f64::consts::FRAC_PI_2)
        } else {
            DQuat::IDENTITY
        };
        pose.orientation *= tilt;
        let solver = solver::Cloth::new(&settings, crate::width(cx));
        let sheet = Sheet {
            solver,
            pose,
            gravity: cx.gravity(cx.id()),
            wind: DVec3::ZERO,
            solids: Vec::new(),
        };
        let (weather, space) = (cx.reader()?, cx.resource(|cx| Space::new(cx)));
        Ok(Self {
            sheet,
            wind_sensitivity: config.wind_sensitivity,
            tilt,
            reach: size[0] + size[1],
            weather,
            space,
        })
    }

    fn update(&mut self, cx: &mut Context) {
        let pose = cx.pose(cx.id());
        self.sheet.pose = Pose { orientation: pose.orientation * self.tilt, ..pose };
        self.sheet.wind =
            DVec3::from(self.weather.read(|weather| weather.at(pose.position).wind_vector))
                * self.wind_sensitivity;
        let space = self.space.borrow();
        self.sheet.solids = if space.is_empty() {
            Vec::new()
        } else {
            space.solids_near(self.centre(), self.reach, cx.id())
        };
    }

    fn job(&mut self) -> Option<&mut dyn Job> {
        Some(&mut self.sheet)
    }

    fn summary(&self) -> serde_json::Value {
        json!({ "centre": self.centre(), "max_stretch": crate::shown(self.solver().max_stretch()) })
    }

    fn digest(&self, mut hasher: &mut dyn Hasher) {
        self.solver().hash(&mut hasher);
    }
}
