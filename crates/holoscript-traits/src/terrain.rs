//! `@terrain`, and the ground that it shares with `@erosion` and the physics.

use std::cell::{Ref, RefCell};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use holoscript_runtime::{Context, Surface, Trait};
use holoscript_scene::glam::DVec3;
use holoscript_scene::{Config, Load, Map, TraitSchema, choices, config, priority};
use holoscript_sim::erosion::Erosion;
use holoscript_sim::terrain::{self as solver, TerrainSettings};
use holoscript_syntax::Dimension::Length;
use serde_json::json;

use crate::physics::Space;
use crate::weather::LARGEST_SEED;

choices! {
    /// A kind of land.
    pub enum Landform { Hills = "hills", Mountains = "mountains", Island = "island", Dunes = "dunes", Flat = "flat" }
}

config! {
    /// Seeded, level ground around the node's position. It is a collider, and answers `surface_at`. An
    /// island has sea around it at the height of the node.
    pub struct TerrainConfig {
        /// The length of a side.
        size: f64 = 200.0 => .unit(Length).range(0.01, 1e7);
        /// Of its highest point.
        height: f64 = 15.0 => .unit(Length).range(0, 1e6);
        /// Samples along a side. It changes the detail, not the landscape.
        resolution: u32 = 128 => .range(2, 3162);
        /// The kind of land.
        shape: Landform = Landform::Hills;
        /// Chooses one landscape of that kind.
        seed: i64 = 0 => .range(-LARGEST_SEED, LARGEST_SEED);
    }
}

impl TerrainConfig {
    /// Text that is the same for two sets of keys just when they give the same ground.
    pub fn identity(&self) -> String {
        let Self { size, height, resolution, shape, seed } = self;
        format!("{size} {height} {resolution} {} {seed}", shape.name())
    }

    /// The keys of the `@terrain` on a trait's node, or the defaults if `@erosion` implies it.
    fn of_node(cx: &Context) -> Self {
        cx.node()
            .trait_named("terrain")
            .map_or_else(|| Self::from_keys(&Map::default()), |used| used.config())
    }

    pub(crate) fn generate(&self) -> solver::Terrain {
        let shape = match self.shape {
            Landform::Hills => solver::Landform::Hills,
            Landform::Mountains => solver::Landform::Mountains,
            Landform::Island => solver::Landform::Island,
            Landform::Dunes => solver::Landform::Dunes,
            Landform::Flat => solver::Landform::Flat,
        };
        let (size, height, resolution) =
            (self.size as f32, self.height as f32, self.resolution as usize);
        solver::Terrain::new(&TerrainSettings {
            size,
            height,
            resolution,
            shape,
            seed: self.seed.cast_unsigned(),
        })
    }
}

pub(crate) enum Land {
    Still(solver::Terrain),
    Eroding(Box<Erosion>),
}

/// The ground of one node.
pub struct Ground {
    /// The keys that it was made from.
    pub config: TerrainConfig,
    /// Where its centre is in the world. Its heights are above this.
    pub origin: DVec3,
    /// Goes up whenever its heights may have changed.
    pub version: u64,
    pub(crate) land: Land,
}

impl Ground {
    /// The ground of a trait's node, which is made if the node has none yet.
    pub(crate) fn claim(cx: &mut Context) -> Result<Claim, String> {
        let space = Space::join(cx)?;
        let found = space.borrow().ground(cx.id());
        let ground = found.unwrap_or_else(|| {
            let config = TerrainConfig::of_node(cx);
            let (origin, land) = (cx.pose(cx.id()).position, Land::Still(config.generate()));
            let ground = Rc::new(RefCell::new(Self { config, origin, version: 0, land }));
            cx.add_surface(&ground);
            ground
        });
        space.borrow_mut().edit(cx, |parts| parts.grounds.push(Rc::clone(&ground)));
        Ok(Claim { ground, space })
    }

    /// Its heights as they are now.
    pub fn terrain(&self) -> &solver::Terrain {
        match &self.land {
            Land::Still(terrain) => terrain,
            Land::Eroding(erosion) => erosion.terrain(),
        }
    }

    /// Whether water covers all that lies below its origin.
    pub fn has_sea(&self) -> bool {
        self.config.shape == Landform::Island
    }

    /// The height of the land in the world, under water or not.
    pub(crate) fn land_at(&self, x: f64, z: f64) -> Option<f64> {
        Some(
            self.origin.y
                + f64::from(
                    self.terrain()
                        .height_at((x - self.origin.x) as f32, (z - self.origin.z) as f32)?,
                ),
        )
    }
}

impl Surface for Ground {
    fn height_at(&self, x: f64, z: f64) -> Option<f64> {
        self.land_at(x, z)
            .into_iter()
            .chain(self.has_sea().then_some(self.origin.y))
            .reduce(f64::max)
    }

    fn reach(&self) -> Option<(DVec3, f64)> {
        // Its edge is found in single precision, which may round it outward.
        (!self.has_sea()).then_some((self.origin, 0.501 * self.config.size))
    }
}

/// One trait's hold on its node's ground, which lasts as long as any does.
pub(crate) struct Claim {
    pub(crate) ground: Rc<RefCell<Ground>>,
    space: Rc<RefCell<Space>>,
}

impl Claim {
    pub(crate) fn release(&self, cx: &mut Context) {
        self.space.borrow_mut().edit(cx, |parts| drop(parts.grounds.pop()));
    }
}

/// `@terrain`.
pub struct Terrain(Claim);

impl Terrain {
    /// Its ground.
    pub fn ground(&self) -> Ref<'_, Ground> {
        self.0.ground.borrow()
    }
}

impl Trait for Terrain {
    type Config = TerrainConfig;
    const UPDATES: bool = false;

    fn schema() -> TraitSchema {
        // It attaches before handlers do, so that `surface_at` answers them from the start.
        TraitSchema::new::<TerrainConfig>("terrain")
            .priority(priority::HANDLER + 1)
            .reads("weather", &["surface_wetness"])
            .implied_by("erosion")
            .load(|keys| {
                Some(Load::Cells(u64::from(TerrainConfig::from_keys(keys).resolution).pow(2)))
            })
    }

    fn attach(config: TerrainConfig, cx: &mut Context) -> Result<Self, String> {
        let claim = Ground::claim(cx)?;
        if claim.ground.borrow().config.identity() != config.identity() {
            claim.release(cx);
            return Err("its node's `@erosion` is wearing other ground; detach that first".into());
        }
        Ok(Self(claim))
    }

    fn detach(&mut self, cx: &mut Context) {
        self.0.release(cx);
    }

    fn summary(&self) -> serde_json::Value {
        let ground = self.ground();
        let heights = ground.terrain().heights().iter().copied();
        let [lowest, highest] = [f32::min, f32::max].map(|pick| {
            ground.origin.y + crate::shown(heights.clone().reduce(pick).unwrap_or(0.0))
        });
        json!({ "lowest": lowest, "highest": highest })
    }

    fn digest(&self, mut hasher: &mut dyn Hasher) {
        self.ground().terrain().hash(&mut hasher);
    }
}
