//! `@fluid`.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::OnceLock;

use holoscript_runtime::{Context, Job, Reader, Stage, Surface, Trait};
use holoscript_scene::glam::{DVec3, Vec3};
use holoscript_scene::{Color, Config, Load, NodeId, Pose, TraitSchema, choices, config};
use holoscript_sim::Width;
use holoscript_sim::liquid::{Liquid, LiquidSettings};
use serde_json::json;

use crate::weather::Weather;

choices! {
    /// What fills a basin.
    pub enum FluidType { Liquid = "liquid" }
}

config! {
    /// Liquid in a basin, whose surface the wind drags into waves. At rest it fills a box of the node's
    /// `scale` around the node, or 8 × 1 × 8 m if the node has none. A change of scale fills it anew.
    pub struct FluidConfig {
        /// What it is. `"water"` is the same.
        r#type: FluidType = FluidType::Liquid =>
            .synonym(&["water"], "liquid").stand_in(&["gas", "smoke", "fire", "lava", "oil", "honey", "mud", "sph"], "liquid");
        /// Every one is simulated. More give finer waves.
        particle_count: u32 = 10_000 => .range(1, 10_000_000);
        /// Kinematic, in m²/s.
        viscosity: f64 = 0.0 => .range(0, 1000);
        /// A factor on the wind that it feels.
        wind_sensitivity: f64 = 1.0 => .range(0, 100).needs("weather");
        /// Of deep water.
        color: Color = Color([13, 72, 102, 255]) => .alias("color_deep");
        /// Of crests.
        color_shallow: Color = Color([46, 150, 176, 255]);
        /// How much shows through it.
        transparency: f64 = 0.15 => .range(0, 1);
    }
}

/// `@fluid`.
pub struct Fluid {
    config: FluidConfig,
    pool: Pool,
    basin: Rc<RefCell<Basin>>,
    /// The node has, or has had, a scale or a shape of its own.
    is_sized: bool,
    weather: Reader<Weather>,
}

struct Pool {
    settings: LiquidSettings,
    width: Width,
    /// Filled when it is first needed, since `holoscript sky` asks only for the water's level.
    liquid: OnceLock<Liquid>,
    wind: Vec3,
}

impl Pool {
    fn new(config: &FluidConfig, Basin(basin): &Basin, cx: &Context) -> Self {
        let settings = LiquidSettings {
            particles: config.particle_count as usize,
            size: basin.scale.as_vec3().into(),
            gravity: (basin.orientation.inverse() * cx.gravity(cx.id())).as_vec3().into(),
            viscosity: config.viscosity as f32,
        };
        Self { settings, width: crate::width(cx), liquid: OnceLock::new(), wind: Vec3::ZERO }
    }

    fn liquid(&self) -> &Liquid {
        self.liquid.get_or_init(|| Liquid::new(&self.settings, self.width))
    }
}

impl Job for Pool {
    fn run(&mut self, dt: f64) {
        self.liquid();
        self.liquid
            .get_mut()
            .into_iter()
            .for_each(|liquid| liquid.step(dt as f32, self.wind.into()));
    }
}

/// The box that the liquid fills at rest, as a pose whose scale is its size.
struct Basin(Pose);

fn is_sized(stage: &Stage, node: NodeId) -> bool {
    let node = stage.scene().node(node);
    node.transform.scale != DVec3::ONE || node.look.shape.is_some()
}

impl Basin {
    fn of(stage: &Stage, node: NodeId, is_sized: bool) -> Self {
        let (pose, usual) = (stage.pose(node), LiquidSettings::default().size.map(f64::from));
        let size = if is_sized { stage.scene().node(node).look.size } else { usual.into() };
        Self(Pose { scale: (pose.scale.abs() * size).max(DVec3::splat(1e-3)), ..pose })
    }
}

impl Surface for Basin {
    fn height_at(&self, x: f64, z: f64) -> Option<f64> {
        let level = self.0.position.y + self.0.scale.y / 2.0;
        let local = self.0.local_point(DVec3::new(x, level, z));
        (local.x.abs().max(local.z.abs()) <= 0.5).then_some(level)
    }

    fn reach(&self) -> Option<(DVec3, f64)> {
        // The level of a tilted basin cuts its sides further out.
        let upright = (self.0.orientation * DVec3::Y).y.abs();
        let reach = self.0.scale.length() / upright;
        reach.is_finite().then_some((self.0.position, reach))
    }
}

impl Fluid {
    /// Its keys.
    pub fn config(&self) -> &FluidConfig {
        &self.config
    }

    /// The liquid. Its positions are in metres along the axes of the [`basin`](Self::basin).
    pub fn liquid(&self) -> &Liquid {
        self.pool.liquid()
    }

    /// The box that it fills at rest, as a pose in the world whose scale is its size.
    pub fn basin(&self) -> Pose {
        self.basin.borrow().0
    }
}

impl Trait for Fluid {
    type Config = FluidConfig;

    fn schema() -> TraitSchema {
        TraitSchema::new::<FluidConfig>("fluid")
            .reads("weather", &["wind_vector"])
            .load(|keys| Some(Load::Particles(FluidConfig::from_keys(keys).particle_count.into())))
    }

    fn foreseen_surface(stage: &Stage, node: NodeId) -> Option<Rc<RefCell<dyn Surface>>> {
        Some(Rc::new(RefCell::new(Basin::of(stage, node, is_sized(stage, node)))))
    }

    fn attach(config: FluidConfig, cx: &mut Context) -> Result<Self, String> {
        let is_sized = is_sized(cx, cx.id());
        let basin = Basin::of(cx, cx.id(), is_sized);
        let (pool, basin) = (Pool::new(&config, &basin, cx), Rc::new(RefCell::new(basin)));
        cx.add_surface(&basin);
        Ok(Self { config, pool, basin, is_sized, weather: cx.reader()? })
    }

    fn update(&mut self, cx: &mut Context) {
        self.is_sized |= is_sized(cx, cx.id());
        let basin @ Basin(pose) = Basin::of(cx, cx.id(), self.is_sized);
        if pose.scale != self.basin().scale {
            self.pool = Pool::new(&self.config, &basin, cx);
        }
        if self.basin.replace(basin).0 != pose {
            cx.add_surface(&self.basin);
        }
        let wind = DVec3::from(self.weather.read(|weather| weather.at(pose.position).wind_vector));
        self.pool.wind =
            (pose.orientation.inverse() * wind * self.config.wind_sensitivity).as_vec3();
    }

    fn job(&mut self) -> Option<&mut dyn Job> {
        Some(&mut self.pool)
    }

    fn summary(&self) -> serde_json::Value {
        let liquid = self.liquid();
        let [wave_height, volume_ratio] =
            [liquid.wave_height(), liquid.volume_ratio()].map(crate::shown);
        json!({ "particles": liquid.len(), "wave_height": wave_height, "volume_ratio": volume_ratio })
    }

    fn digest(&self, mut hasher: &mut dyn Hasher) {
        self.liquid().hash(&mut hasher);
    }
}
