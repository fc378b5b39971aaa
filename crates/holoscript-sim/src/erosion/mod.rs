//! Erosion of a terrain by running water, by crumbling and by wind. Each conserves mass: the ground
//! and the suspended sediment always add up to the original ground.
//!
//! The wear is exaggerated, so that minutes of storm cut channels that can be seen.

mod creep;
mod pipes;
mod rain;
mod settings;
mod sheet;
mod wavefront;

use std::hash::{Hash, Hasher};

use fearless_simd::dispatch;

pub use self::settings::{ErosionSettings, Hydraulics, Weather};
use self::{
    creep::Creep,
    pipes::{CELL_FIELDS, FLOW_FIELDS, Rules},
    rain::Rain,
    sheet::Sheet,
    wavefront::Wavefront,
};
use crate::Width;
use crate::digest::hash_floats;
use crate::range::within;
use crate::terrain::Terrain;

/// Steps of water for each pass of crumbling and wind.
const CREEP_INTERVAL: u64 = 8;

/// A terrain that wears.
#[derive(Clone, Debug)]
pub struct Erosion {
    settings: ErosionSettings,
    width: Width,
    rules: Rules,
    terrain: Terrain,
    original: Vec<f32>,
    cells: Sheet<CELL_FIELDS>,
    flows: Sheet<FLOW_FIELDS>,
    no_flows: Sheet<FLOW_FIELDS>,
    /// Steps taken, and the part of the next that is due.
    steps: u64,
    due: f64,
    /// Whether there is water anywhere, and whether any slope may be too steep.
    wet: bool,
    crumbling: bool,
}

/// A list of height changes that does not fit the terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the changes are not one height within 1,000 km for each sample of the terrain")]
pub struct MisfitChange;

impl Erosion {
    /// The length of a step, in seconds of erosion.
    pub const STEP: f32 = 3.0;

    /// Dry and as yet unworn.
    pub fn new(terrain: Terrain, settings: &ErosionSettings, width: Width) -> Self {
        let (columns, spacing) = (terrain.resolution(), terrain.spacing());
        let mut erosion = Self {
            settings: *settings,
            width,
            rules: Rules {
                hydraulics: Hydraulics::new(settings, spacing),
                columns,
                line_length: sheet::line_length(columns),
                spacing,
                sea_level: settings.sea_level.map_or(f32::MIN, |level| within(level, -1e7, 1e7)),
            },
            original: terrain.heights.clone(),
            terrain,
            cells: Sheet::new(columns, columns),
            flows: Sheet::new(columns, columns),
            no_flows: Sheet::new(columns, 1),
            steps: 0,
            due: 0.0,
            wet: false,
            crumbling: true,
        };
        erosion.restart();
        erosion
    }

    /// Lets `dt` seconds of the world pass, at most one, and takes the steps that fall due. Returns
    /// whether the terrain may have changed.
    pub fn step(&mut self, dt: f32, weather: &Weather) -> bool {
        let seconds =
            f64::from(within(dt, 0.0, 1.0)) * f64::from(within(self.settings.time_scale, 0.0, 1e4));
        self.due += seconds / f64::from(Self::STEP);
        // Ticks that add up to a step but for rounding do take it.
        let steps = (self.due + 1e-4) as u64;
        self.due -= steps as f64;
        if steps == 0 {
            return false;
        }
        let rain = Rain::new(weather.precipitation, self.rules.hydraulics.rain, self.rules.columns);
        let creep = Creep::new(
            &self.settings,
            self.rules.spacing,
            self.rules.sea_level,
            weather.wind,
            rain.mean,
        );
        self.wet |= rain.mean > 0.0;
        let end = self.steps + steps;
        let mut changed = false;
        while self.steps < end {
            let batch = (end - self.steps).min(CREEP_INTERVAL - self.steps % CREEP_INTERVAL);
            self.steps += batch;
            if self.wet {
                self.run_water(&rain, batch as usize);
                changed = true;
            }
            if self.steps.is_multiple_of(CREEP_INTERVAL) {
                changed |= self.run_creep(&creep, rain.mean > 0.0);
            }
        }
        if changed {
            let heights = self.terrain.heights.chunks_exact_mut(self.rules.columns);
            heights
                .zip(self.cells.rows())
                .for_each(|(heights, [ground, ..])| heights.copy_from_slice(ground));
        }
        changed
    }

    /// The ground as it is now.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// The depth of water on each sample of the terrain, in metres.
    pub fn water(&self) -> impl Iterator<Item = f32> {
        self.cells.rows().flat_map(|[_, water, _]| water).copied()
    }

    /// The volume by which the ground is lower than it first was, in m³.
    pub fn eroded(&self) -> f64 {
        self.volume(
            self.original.iter().zip(&self.terrain.heights).map(|(was, is)| (was - is).max(0.0)),
        )
    }

    /// The volume by which the ground is higher than it first was, in m³.
    pub fn deposited(&self) -> f64 {
        self.volume(
            self.original.iter().zip(&self.terrain.heights).map(|(was, is)| (is - was).max(0.0)),
        )
    }

    /// The volume of sediment in the water, in m³: what is eroded and not yet deposited.
    pub fn suspended(&self) -> f64 {
        self.volume(self.sediment())
    }

    /// For a save: how far each sample has risen, in metres, if all sediment settled where it is.
    pub fn height_change(&self) -> Vec<f32> {
        let heights = self.terrain.heights.iter().zip(&self.original);
        heights.zip(self.sediment()).map(|((is, was), sediment)| is - was + sediment).collect()
    }

    /// Starts again, dry, from the original ground plus a [`height_change`](Self::height_change).
    ///
    /// # Errors
    /// If `change` has another length or an impossible value. Nothing is altered then.
    pub fn set_height_change(&mut self, change: &[f32]) -> Result<(), MisfitChange> {
        if change.len() != self.original.len() || !change.iter().all(|rise| rise.abs() <= 1e6) {
            return Err(MisfitChange);
        }
        for ((height, was), rise) in self.terrain.heights.iter_mut().zip(&self.original).zip(change)
        {
            *height = was + rise;
        }
        self.restart();
        Ok(())
    }

    fn sediment(&self) -> impl Iterator<Item = f32> {
        self.cells.rows().flat_map(|[.., sediment]| sediment).copied()
    }

    fn volume(&self, depths: impl Iterator<Item = f32>) -> f64 {
        let spacing = f64::from(self.rules.spacing);
        depths.fold(0.0, |sum, depth| sum + f64::from(depth)) * spacing * spacing
    }

    fn restart(&mut self) {
        self.dry();
        for ([ground, _, sediment], heights) in
            self.cells.rows_mut().zip(self.terrain.heights.chunks_exact(self.rules.columns))
        {
            ground.copy_from_slice(heights);
            sediment.fill(0.0);
        }
        self.level_margins();
        self.crumbling = true;
    }

    fn dry(&mut self) {
        if std::mem::take(&mut self.wet) {
            self.cells.rows_mut().for_each(|[_, water, _]| water.fill(0.0));
            self.flows.all_mut().fill(0.0);
        }
    }

    fn level_margins(&mut self) {
        let stride = self.cells.stride();
        for row in self.cells.all_mut().chunks_exact_mut(stride) {
            let [ground, water, _] = sheet::lines_mut(row);
            pipes::level_margins(self.rules.columns, [ground, water]);
        }
    }

    fn run_water(&mut self, rain: &Rain, steps: usize) {
        let wavefront = Wavefront {
            level: self.width.level(),
            rules: &self.rules,
            rain,
            no_flows: self.no_flows.all(),
            steps,
        };
        wavefront.run(&mut self.cells, &mut self.flows);
        self.crumbling = true;
    }

    /// Returns whether the ground may have changed.
    fn run_creep(&mut self, creep: &Creep, raining: bool) -> bool {
        let damp = 0.1 * self.rules.hydraulics.rain;
        let dries = self.wet && !raining && self.water().all(|depth| depth <= damp);
        if dries {
            self.dry();
        }
        let crumbles = self.crumbling && self.settings.repose < 90.0;
        if !(dries || crumbles || creep.blows()) {
            return false;
        }
        let (columns, settle) = (self.rules.columns, !self.wet);
        self.crumbling =
            dispatch!(self.width.level(), _ => creep.run(&mut self.cells, columns, settle));
        self.level_margins();
        true
    }
}

impl Hash for Erosion {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.cells
            .rows()
            .flatten()
            .chain(self.flows.rows().flatten())
            .for_each(|line| hash_floats(line, hasher));
        hasher.write(&self.steps.to_le_bytes());
        hasher.write(&self.due.to_le_bytes());
    }
}
