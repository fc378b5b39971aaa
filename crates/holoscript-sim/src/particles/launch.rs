//! An emitter's settings, and the start that they give each particle.

use std::f32::consts::{PI, TAU};

use super::{FASTEST, FURTHEST, MOST_PARTICLES, bounded};
use crate::noise::{Noise, lerp};
use crate::range::within;

/// Where particles appear, evenly, around an emitter's origin. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EmissionShape {
    /// At the origin itself.
    Point,
    /// Anywhere inside a ball.
    Sphere {
        /// Of the ball.
        radius: f32,
    },
    /// On a disc that faces the emitter's direction.
    Disc {
        /// Of the disc.
        radius: f32,
    },
    /// Anywhere inside a box that lies along the axes.
    Box {
        /// The box's sides.
        size: [f32; 3],
    },
}

/// What an [`Emitter`](super::Emitter) is made from. A value out of its range counts as the nearest
/// one in it, and NaN as zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EmitterSettings {
    /// Of everything random.
    pub seed: u64,
    /// Particles a second.
    pub rate: f32,
    /// Particles let out at once, in the first step.
    pub burst: usize,
    /// The most that are alive at once, up to [`MOST_PARTICLES`]. Further ones are not born.
    pub max_count: usize,
    /// The shortest and the longest life, in seconds.
    pub lifetime: [f32; 2],
    /// The lowest and the highest speed at birth, in m/s.
    pub speed: [f32; 2],
    /// The axis of the cone, of any length. Zero is up.
    pub direction: [f32; 3],
    /// The widest angle from `direction`, in radians. π is every way.
    pub cone: f32,
    /// Up to this many m/s are added to or taken from each part of the velocity at birth.
    pub jitter: f32,
    /// Where particles appear.
    pub shape: EmissionShape,
    /// m/s².
    pub gravity: [f32; 3],
    /// How fast a particle takes on the wind's velocity, in 1/s.
    pub drag: f32,
}

impl Default for EmitterSettings {
    fn default() -> Self {
        Self {
            seed: 0,
            rate: 10.0,
            burst: 0,
            max_count: 1000,
            lifetime: [2.0; 2],
            speed: [1.0; 2],
            direction: [0.0, 1.0, 0.0],
            cone: 0.3,
            jitter: 0.0,
            shape: EmissionShape::Point,
            gravity: [0.0; 3],
            drag: 0.5,
        }
    }
}

impl EmitterSettings {
    pub(super) fn within_limits(&self) -> Self {
        let length = |metres| within(metres, 0.0, FURTHEST);
        Self {
            max_count: self.max_count.min(MOST_PARTICLES),
            lifetime: self.lifetime.map(|seconds| within(seconds, 1e-6, 1e9)),
            speed: self.speed.map(|speed| within(speed, -FASTEST, FASTEST)),
            direction: unit(bounded(self.direction, FURTHEST)),
            cone: within(self.cone, 0.0, PI),
            jitter: within(self.jitter, 0.0, FASTEST),
            shape: match self.shape {
                EmissionShape::Point => EmissionShape::Point,
                EmissionShape::Sphere { radius } => {
                    EmissionShape::Sphere { radius: length(radius) }
                }
                EmissionShape::Disc { radius } => EmissionShape::Disc { radius: length(radius) },
                EmissionShape::Box { size } => EmissionShape::Box { size: size.map(length) },
            },
            gravity: bounded(self.gravity, FASTEST),
            drag: within(self.drag, 0.0, 1e6),
            ..*self
        }
    }
}

fn unit(vector: [f32; 3]) -> [f32; 3] {
    let squared: f32 = vector.iter().map(|part| part * part).sum();
    if squared.is_normal() { vector.map(|part| part / squared.sqrt()) } else { [0.0, 1.0, 0.0] }
}

/// How one particle starts.
pub(super) struct Launch {
    /// From the emitter's origin.
    pub(super) offset: [f32; 3],
    pub(super) velocity: [f32; 3],
    pub(super) lifetime: f32,
}

/// Gives each particle its [`Launch`], from nothing but its serial number.
#[derive(Clone, Debug)]
pub(super) struct Launcher {
    pub(super) settings: EmitterSettings,
    noise: Noise,
    /// Two unit vectors at right angles to the direction, and to each other.
    across: [[f32; 3]; 2],
    /// The cosine of the cone's angle.
    rim: f32,
}

impl Launcher {
    pub(super) fn new(settings: &EmitterSettings) -> Self {
        let settings = settings.within_limits();
        // Duff et al. 2017.
        let [x, y, z] = settings.direction;
        let sign = 1.0f32.copysign(z);
        let a = -1.0 / (sign + z);
        let across = [
            [1.0 + sign * x * x * a, sign * x * y * a, -sign * x],
            [x * y * a, sign + y * y * a, -y],
        ];
        Self { noise: Noise::new(settings.seed), across, rim: libm::cosf(settings.cone), settings }
    }

    pub(super) fn launch(&self, serial: u64) -> Launch {
        let EmitterSettings { lifetime, speed, jitter, shape, .. } = self.settings;
        let noise = self.noise.fork(serial);
        let centred = |first: u64| [0, 1, 2].map(|axis| noise.unit(first + axis) - 0.5);
        let scaled = |vector: [f32; 3], by: f32| vector.map(|part| part * by);

        let offset = match shape {
            EmissionShape::Point => [0.0; 3],
            EmissionShape::Sphere { radius } => scaled(
                self.heading(2.0 * noise.unit(0) - 1.0, noise.unit(1)),
                radius * libm::cbrtf(noise.unit(2)),
            ),
            EmissionShape::Disc { radius } => {
                scaled(self.heading(0.0, noise.unit(0)), radius * noise.unit(1).sqrt())
            }
            EmissionShape::Box { size } => [0, 1, 2].map(|axis| centred(0)[axis] * size[axis]),
        };
        let heading = self.heading(lerp(1.0, self.rim, noise.unit(3)), noise.unit(4));
        let speed = lerp(speed[0], speed[1], noise.unit(5));
        let shake = scaled(centred(6), 2.0 * jitter);
        Launch {
            offset,
            velocity: [0, 1, 2].map(|axis| heading[axis] * speed + shake[axis]),
            lifetime: lerp(lifetime[0], lifetime[1], noise.unit(9)),
        }
    }

    /// The unit vector that has `along` of the direction in it, turned about the direction by `turns`.
    fn heading(&self, along: f32, turns: f32) -> [f32; 3] {
        let aside = (1.0 - along * along).max(0.0).sqrt();
        let (sin, cos) = libm::sincosf(TAU * turns);
        let [u, v] = self.across;
        [0, 1, 2].map(|a| along * self.settings.direction[a] + aside * (cos * u[a] + sin * v[a]))
    }
}
