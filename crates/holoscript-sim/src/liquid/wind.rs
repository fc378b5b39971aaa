//! The wind on the surface: a drag, and a pattern of pressure that runs with it.
//!
//! The pattern is a few trains that each travel at the speed of the waves of their own length, so
//! those waves grow by resonance (Phillips 1957). Real ripples are far smaller than a cell, so the
//! trains are as long as the grid needs, and pressed harder than real air could.

use std::f32::consts::TAU;

use super::grid::Shape;
use super::tank::TankSettings;

/// The length of each train, over the mean. Their bearings go evenly round the compass.
const LENGTHS: [f32; 12] = [1.0, 1.23, 0.87, 1.11, 0.93, 1.31, 1.04, 0.84, 1.17, 0.97, 1.27, 0.9];

/// The mean length of a train in cells, and in depths, whichever is more.
const LENGTH_IN_CELLS: f32 = 12.0;
const LENGTH_IN_DEPTHS: f32 = 2.0;

/// In light wind the pressure is that of a head of liquid this many times U²/g.
const HEAD_IN_BREEZE: f32 = 0.01;

/// In a storm the head nears this part of a train's length, or of three depths if that is less.
const HEAD_IN_STORM: f32 = 0.018;

/// The drag piles the liquid against the far wall by about this many heads.
const PILE: f32 = 0.5;

/// A sine wave across the basin.
#[derive(Clone, Debug)]
struct Train {
    /// A unit vector in x and z.
    bearing: [f32; 2],
    /// Turns in a substep.
    frequency: f64,
    /// The sine and cosine of the phase at each node along x, and along z.
    phases: [Vec<(f32, f32)>; 2],
}

/// Works out the wind's push on each column of a tank.
#[derive(Clone, Debug)]
pub(super) struct Wind {
    tank: TankSettings,
    trains: Vec<Train>,
    /// Downward gravity, in m/s².
    weight: f32,
    /// Metres.
    most_head: f32,
    /// The drag on the surface, over the pressure on it.
    drag: f32,
    pattern: Vec<f32>,
    push: Vec<[f32; 3]>,
}

impl Wind {
    pub(super) fn new(tank: &TankSettings, [length, depth, breadth]: [f32; 3]) -> Self {
        let weight = (-tank.gravity[1]).max(0.0);
        let longest = length.max(breadth);
        let resolved = LENGTH_IN_CELLS * tank.cell[0].max(tank.cell[2]);
        let mean_length = resolved.max(LENGTH_IN_DEPTHS * depth).min(2.0 * longest);
        let sides = Shape { cells: tank.cells }.sides();
        let train = |(index, relative): (usize, f32)| {
            let (sin, cos) = libm::sincosf(TAU * index as f32 / LENGTHS.len() as f32);
            let wavenumber = TAU / (relative * mean_length);
            let pulse = (weight * wavenumber * libm::tanhf(wavenumber * depth)).sqrt();
            let phases = [(0, cos), (2, sin)].map(|(axis, part)| {
                let step = wavenumber * part * tank.cell[axis];
                (0..sides[axis]).map(|node| libm::sincosf(step * node as f32)).collect()
            });
            Train { bearing: [cos, sin], frequency: f64::from(pulse * tank.substep / TAU), phases }
        };
        Self {
            tank: *tank,
            trains: LENGTHS.into_iter().enumerate().map(train).collect(),
            weight,
            most_head: HEAD_IN_STORM * mean_length.min(3.0 * depth),
            drag: PILE * (depth / longest).min(1.0),
            pattern: vec![0.0; sides[2]],
            push: vec![[0.0; 3]; sides[0] * sides[2]],
        }
    }

    /// The push of `wind` (m/s) during a substep, as [`Forces`](super::grid::Forces) takes it.
    pub(super) fn push(&mut self, wind: [f32; 3], substep: u64) -> &[[f32; 3]] {
        let squared = wind[0] * wind[0] + wind[2] * wind[2];
        if !squared.is_normal() || self.weight == 0.0 {
            return &[];
        }
        let heading = [wind[0], wind[2]].map(|part| part / squared.sqrt());
        let head = 1.0 / (self.weight / (HEAD_IN_BREEZE * squared) + 1.0 / self.most_head);
        // The surface takes the load over a depth of about one cell.
        let load = self.weight * head / self.tank.cell[1];
        let [drag_x, press, drag_z] = self.tank.acceleration([
            load * self.drag * heading[0],
            -load,
            load * self.drag * heading[1],
        ]);

        let mut waves = [(0.0, 0.0); LENGTHS.len()];
        for (index, (train, wave)) in self.trains.iter().zip(&mut waves).enumerate() {
            let along = train.bearing[0] * heading[0] + train.bearing[1] * heading[1];
            if along > 0.0 {
                let turns = (train.frequency * substep as f64).fract() as f32;
                let (sin, cos) = libm::sincosf((index * index) as f32 - TAU * turns);
                *wave = (along * along * sin, along * along * cos);
            }
        }
        for (x, columns) in self.push.chunks_exact_mut(self.pattern.len()).enumerate() {
            self.pattern.fill(0.0);
            for (train, wave) in self.trains.iter().zip(waves).filter(|(_, w)| *w != (0.0, 0.0)) {
                let (sin, cos) = turn(wave, train.phases[0][x]);
                for (total, &phase) in self.pattern.iter_mut().zip(&train.phases[1]) {
                    *total += turn((sin, cos), phase).0;
                }
            }
            for (push, gust) in columns.iter_mut().zip(&self.pattern) {
                *push = [drag_x * (1.0 + gust), press * gust, drag_z * (1.0 + gust)];
            }
        }
        &self.push
    }
}

/// The sine and cosine of the sum of two angles.
fn turn((sin_a, cos_a): (f32, f32), (sin_b, cos_b): (f32, f32)) -> (f32, f32) {
    (sin_a * cos_b + cos_a * sin_b, cos_a * cos_b - sin_a * sin_b)
}
