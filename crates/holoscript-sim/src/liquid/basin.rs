//! Chooses the grid, the stiffness and the substep for a basin, and fills it evenly.

use super::LiquidSettings;
use super::grid::Walls;
use super::tank::{COURANT, Parcel, TankSettings};

/// Substeps come at a multiple of this rate, so that the usual tick always has the same number.
const TICK_RATE: f32 = 60.0;

/// The most substeps in a second.
const MOST_SUBSTEPS: f32 = 32.0 * TICK_RATE;

/// The speed of sound is from the first to the second of these times that of the fastest wave. The
/// liquid at the bottom is then squeezed by 2 to 3%.
const SOUND_OVER_WAVES: [f32; 2] = [5.5, 7.0];

/// The least and the most layers of particles, where there are enough of them.
const LAYERS: [f64; 2] = [6.0, 256.0];

/// The most particles along a level side.
const MOST_ALONG_SIDE: f64 = 4096.0;

/// The least gravity, in m/s², that the liquid is made stiff enough for.
const LEAST_GRAVITY: f32 = 0.1;

/// A basin at rest. Its particles lie in rows along z, about two to a cell along each axis. Rows
/// differ in length by a particle, and their particles in mass to match, so that any number of
/// them fills the basin to a flat surface.
pub(super) struct Basin {
    pub(super) tank: TankSettings,
    /// Substeps in a second of the world's time.
    pub(super) rate: f32,
    size: [f32; 3],
    particles: usize,
    layers: usize,
    rows_in_layer: usize,
}

impl Basin {
    /// `settings` must be within their limits.
    pub(super) fn new(settings: &LiquidSettings) -> Self {
        let LiquidSettings { particles, size, gravity, viscosity } = *settings;
        let (layers, rows_in_layer) = lattice(particles as f64, size.map(f64::from));
        let in_row = particles / (layers * rows_in_layer);
        let cells = [rows_in_layer.div_ceil(2), layers + 2, in_row.div_ceil(2)];
        let cell =
            [size[0] / cells[0] as f32, 2.0 * size[1] / layers as f32, size[2] / cells[2] as f32];

        let fall: f32 = gravity.iter().zip(size).map(|(pull, side)| pull.abs() * side).sum();
        let wave_speed = fall.max(LEAST_GRAVITY * size[1]).sqrt();
        let [softest, stiffest] = SOUND_OVER_WAVES.map(|times| times * wave_speed);
        let reach = COURANT * cell.into_iter().fold(f32::MAX, f32::min);
        let needed = (softest / reach / TICK_RATE).ceil() * TICK_RATE;
        let tank = TankSettings {
            cells,
            cell,
            substep: 1.0 / needed,
            gravity,
            sound_speed: stiffest.min(reach * needed),
            viscosity,
            mending: TankSettings::USUAL_MENDING,
            walls: Walls::Mirror,
        };
        Self { tank, rate: needed.min(MOST_SUBSTEPS), size, particles, layers, rows_in_layer }
    }

    /// The particles, each squeezed by the weight of those above it.
    pub(super) fn parcels(&self) -> impl Iterator<Item = Parcel> + '_ {
        let rows = self.layers * self.rows_in_layer;
        let [length, depth, breadth] = self.size;
        let weight = (-self.tank.gravity[1]).max(0.0);
        let bulk = self.tank.sound_speed * self.tank.sound_speed;
        let middle = |index: usize, of: usize| (index as f32 + 0.5) / of as f32;
        (0..rows).flat_map(move |row| {
            let before = |row: usize| row as u64 * self.particles as u64 / rows as u64;
            let count = (before(row + 1) - before(row)) as usize;
            let x = length * middle(row % self.rows_in_layer, self.rows_in_layer);
            let y = depth * middle(row / self.rows_in_layer, self.layers);
            let stretch = (1.0 - 2.0 * weight * (depth - y) / bulk).sqrt();
            let volume = length * depth * breadth / (rows * count) as f32 / stretch;
            (0..count).map(move |index| Parcel {
                position: [x, y, breadth * middle(index, count)],
                volume,
                stretch,
            })
        })
    }
}

/// The number of layers, and of rows in each, that spaces the particles most evenly.
fn lattice(particles: f64, [length, depth, breadth]: [f64; 3]) -> (usize, usize) {
    let spacing = libm::cbrt(length * depth * breadth / particles);
    let least = LAYERS[0].min(libm::cbrt(particles).floor());
    let most = LAYERS[1].min((particles / 4.0).floor()).max(least);
    let layers = (depth / spacing).round().clamp(least, most);
    let in_layer = (particles / layers).floor();
    let rows = (in_layer * length / breadth).sqrt();
    let rows = rows.clamp(in_layer / MOST_ALONG_SIDE, MOST_ALONG_SIDE).min(in_layer / 2.0);
    // An even number of rows gives every cell the same two.
    let rows = (2.0 * (rows / 2.0).round()).max(2.0).min(in_layer);
    (layers as usize, rows as usize)
}
