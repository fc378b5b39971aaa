//! Rain, snow, hail and sand, filling a box that can follow a camera.
//!
//! The box wraps round: what leaves by one face comes in by the other, so it is evenly full in any
//! wind. Particles keep their place in the world when the box moves.

use std::hash::{Hash, Hasher};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{dispatch, f32x8, prelude::*};

use super::{FASTEST, FURTHEST, LANES, LONGEST_STEP, MOST_PARTICLES, Row, bounded, in_tasks};
use crate::Width;
use crate::digest::hash_floats;
use crate::noise::{Noise, lerp};
use crate::range::within;

/// m/s².
const GRAVITY: f32 = 9.81;

/// The smallest and the largest particles fall at these times the speed of their kind.
const SPREAD: [f32; 2] = [0.7, 1.3];

/// A swing goes up and down by this part of what it goes from side to side.
const BOB: f32 = 0.3;

/// What falls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PrecipitationKind {
    /// Fast and nearly straight.
    Rain,
    /// Slow, in wide swings.
    Snow,
    /// The fastest, and the slowest to follow a gust.
    Hail,
    /// Hardly falls, and is thrown about.
    Sand,
}

impl PrecipitationKind {
    /// How fast one of the middle size falls through still air, in m/s.
    pub fn fall_speed(self) -> f32 {
        match self {
            Self::Rain => 7.0,
            Self::Snow => 1.0,
            Self::Hail => 14.0,
            Self::Sand => 0.4,
        }
    }

    /// The speed of its swings in m/s, and how many it makes in a second.
    fn flutter(self) -> (f32, f32) {
        match self {
            Self::Rain => (0.1, 1.5),
            Self::Snow => (0.6, 0.5),
            Self::Hail => (0.2, 2.0),
            Self::Sand => (1.2, 1.1),
        }
    }
}

/// What a [`Precipitation`] is made from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PrecipitationSettings {
    /// Of everything random.
    pub seed: u64,
    /// The number alive at full intensity, up to [`MOST_PARTICLES`].
    pub max_count: usize,
    /// The sides of the box, in metres. Each counts as a centimetre at least.
    pub size: [f32; 3],
}

impl Default for PrecipitationSettings {
    fn default() -> Self {
        Self { seed: 0, max_count: 20_000, size: [40.0, 25.0, 40.0] }
    }
}

/// The weather during a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Downfall {
    /// What falls.
    pub kind: PrecipitationKind,
    /// From 0 to 1: the part of `max_count` that is alive.
    pub intensity: f32,
    /// m/s.
    pub wind: [f32; 3],
    /// The centre of the box, in metres.
    pub centre: [f32; 3],
}

/// One drop, flake, stone or grain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Speck {
    /// Metres, in the space of [`Downfall::centre`].
    pub position: [f32; 3],
    /// m/s.
    pub velocity: [f32; 3],
    /// Against the middle size of its kind: 0.7 to 1.3.
    pub size: f32,
}

/// Eight particles.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
struct Pack {
    /// From 0 to 1 across the box.
    place: [Row; 3],
    /// From 0 to 1 through a swing.
    phase: Row,
    size: Row,
}

/// What the particles have in common.
#[derive(Clone, Copy, Debug)]
struct Air {
    kind: PrecipitationKind,
    /// The wind, as far as the particles have caught up with it.
    drift: [f32; 3],
    centre: [f32; 3],
}

impl Air {
    /// The velocities of a pack, in m/s.
    #[inline(always)]
    fn velocity<S: Simd>(&self, simd: S, pack: &Pack) -> [f32x8<S>; 3] {
        let (phase, size) = (f32x8::simd_from(simd, pack.phase), f32x8::simd_from(simd, pack.size));
        let flutter = self.kind.flutter().0;
        let (sine, cosine) = (swing(phase), swing(wrap(phase + 0.25)));
        // The size gives each its own ellipse, and its own way round it.
        let twist = (size - 1.0) * (2.0 * flutter / (SPREAD[1] - 1.0));
        [
            sine * flutter + self.drift[0],
            cosine * (BOB * flutter) - size * self.kind.fall_speed() + self.drift[1],
            cosine * twist + self.drift[2],
        ]
    }

    /// Moves the packs on by `dt`, in a box of sides `size` that has moved by `shift` of them.
    #[inline(always)]
    fn fall<S: Simd>(&self, simd: S, packs: &mut [Pack], dt: f32, size: [f32; 3], shift: [f32; 3]) {
        let swings = self.kind.flutter().1 * dt;
        let reach = size.map(|side| dt / side);
        for pack in packs {
            let mut place = self.velocity(simd, pack);
            for axis in 0..3 {
                let was = f32x8::simd_from(simd, pack.place[axis]);
                place[axis] = was + (place[axis] * reach[axis] - shift[axis]);
            }
            // One that comes in at the top does so somewhere new, or the pattern would repeat.
            let (phase, size) =
                (f32x8::simd_from(simd, pack.phase), f32x8::simd_from(simd, pack.size));
            let laps = place[1].floor();
            pack.place[0] = wrap(place[0] + laps * phase).into();
            pack.place[1] = (place[1] - laps).into();
            pack.place[2] = wrap(place[2] + laps * size).into();
            pack.phase = wrap(phase + (2.0 - size) * swings).into();
        }
    }
}

#[inline(always)]
fn wrap<S: Simd>(value: f32x8<S>) -> f32x8<S> {
    value - value.floor()
}

/// Two parabolas that are close to the sine of `turns`, from 0 to 1.
#[inline(always)]
fn swing<S: Simd>(turns: f32x8<S>) -> f32x8<S> {
    let half = 1.0 - turns * 2.0;
    half * (1.0 - half.abs()) * 4.0
}

/// A box of falling particles.
#[derive(Clone, Debug)]
pub struct Precipitation {
    settings: PrecipitationSettings,
    packs: Vec<Pack>,
    len: usize,
    /// Of the last step, if anything is falling.
    air: Option<Air>,
    width: Width,
}

impl Precipitation {
    /// An empty box. It takes memory only while something falls.
    pub fn new(settings: &PrecipitationSettings, width: Width) -> Self {
        let settings = PrecipitationSettings {
            seed: settings.seed,
            max_count: settings.max_count.min(MOST_PARTICLES),
            size: settings.size.map(|side| within(side, 0.01, FURTHEST)),
        };
        Self { settings, packs: Vec::new(), len: 0, air: None, width }
    }

    /// Moves on by `dt` seconds, a minute at most.
    pub fn step(&mut self, dt: f32, downfall: &Downfall) {
        let intensity = f64::from(within(downfall.intensity, 0.0, 1.0));
        self.resize((intensity * self.settings.max_count as f64 + 0.5) as usize);
        if self.len == 0 {
            (self.packs, self.air) = (Vec::new(), None);
            return;
        }
        let (dt, kind, size) = (within(dt, 0.0, LONGEST_STEP), downfall.kind, self.settings.size);
        let (wind, centre) = (bounded(downfall.wind, FASTEST), bounded(downfall.centre, FURTHEST));
        let before = self.air.unwrap_or(Air { kind, drift: wind, centre });
        // The drag that holds a particle to its fall speed also brings it to the wind's.
        let caught_up = -libm::expm1f(-dt * GRAVITY / kind.fall_speed());
        let drift = [0, 1, 2].map(|axis| lerp(before.drift[axis], wind[axis], caught_up));
        let shift = [0, 1, 2].map(|a| ((centre[a] - before.centre[a]) / size[a]).fract());

        let (air, level) = (Air { kind, drift, centre }, self.width.level());
        in_tasks(&mut self.packs, |_, packs| {
            dispatch!(level, simd => air.fall(simd, packs, dt, size, shift));
        });
        self.air = Some(air);
    }

    /// The number of particles alive.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether nothing is falling.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// What is falling, if anything is.
    pub fn kind(&self) -> Option<PrecipitationKind> {
        self.air.map(|air| air.kind)
    }

    /// The living particles. Any first few of them are spread evenly through the box.
    pub fn particles(&self) -> impl Iterator<Item = Speck> + '_ {
        let (sides, level) = (self.settings.size, self.width.level());
        let unpack = move |air: &Air, pack: &Pack| -> [Speck; LANES] {
            let velocity = dispatch!(level, simd => air.velocity(simd, pack).map(Row::from));
            std::array::from_fn(|lane| Speck {
                position: [0, 1, 2].map(|a| air.centre[a] + (pack.place[a][lane] - 0.5) * sides[a]),
                velocity: velocity.map(|row| row[lane]),
                size: pack.size[lane],
            })
        };
        let all = move |air| self.packs.iter().flat_map(move |pack| unpack(air, pack));
        self.air.iter().flat_map(all).take(self.len)
    }

    /// New particles appear all through the box, so a world that starts in rain starts wet.
    fn resize(&mut self, len: usize) {
        let old = self.packs.len().min(len.div_ceil(LANES));
        self.len = len;
        self.packs.resize(len.div_ceil(LANES), Pack::zeroed());
        let noise = Noise::new(self.settings.seed);
        in_tasks(&mut self.packs[old..], |first, packs| {
            for (index, pack) in (old + first..).zip(packs) {
                let row = |purpose| -> Row {
                    let noise = noise.fork(purpose);
                    std::array::from_fn(|lane| noise.unit((index * LANES + lane) as u64))
                };
                let size = row(4).map(|part| lerp(SPREAD[0], SPREAD[1], part));
                *pack = Pack { place: [0, 1, 2].map(row), phase: row(3), size };
            }
        });
    }
}

impl Hash for Precipitation {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(&(self.len as u64).to_le_bytes());
        if let Some(Air { kind, drift, centre }) = self.air {
            hasher.write_u8(kind as u8);
            hash_floats([drift, centre].as_flattened(), hasher);
        }
        hash_floats(bytemuck::cast_slice(&self.packs), hasher);
    }
}
