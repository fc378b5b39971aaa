//! An emitter: particles are born at a rate, fly under gravity and drag, and die of age.

use std::hash::{Hash, Hasher};
use std::ops::{Add, Mul};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{dispatch, f32x8, prelude::*};

use super::launch::{EmitterSettings, Launch, Launcher};
use super::{FASTEST, FURTHEST, LANES, LONGEST_STEP, Row, bounded, in_tasks};
use crate::Width;
use crate::digest::hash_floats;
use crate::noise::lerp;
use crate::range::within;

/// One living particle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Particle {
    /// Metres, in the space of the origins that the emitter was given.
    pub position: [f32; 3],
    /// m/s.
    pub velocity: [f32; 3],
    /// The part of its life that it has lived, from 0 to 1.
    pub age: f32,
}

/// Eight particles. A lane without one does not age.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
struct Pack {
    position: [Row; 3],
    velocity: [Row; 3],
    age: Row,
    /// One over the lifetime.
    ageing: Row,
}

impl Pack {
    fn rows(&mut self) -> &mut [Row; 8] {
        bytemuck::cast_mut(self)
    }
}

/// The exact motion over some time under steady gravity, and drag toward a steady wind. So a path
/// does not depend on the tick rate, and no drag is too strong.
#[derive(Clone, Copy)]
struct Flight {
    seconds: f32,
    /// The part of its velocity that a particle keeps.
    kept: f32,
    /// How far each m/s of its velocity takes it.
    glide: f32,
    /// The velocity that it gains.
    gained: [f32; 3],
    /// How far it would go from rest.
    carried: [f32; 3],
}

impl Flight {
    fn new(seconds: f32, settings: &EmitterSettings, wind: [f32; 3]) -> Self {
        let (time, drag) = (f64::from(seconds), f64::from(settings.drag));
        let decay = drag * time;
        // The series, where the closed form would cancel.
        let fall = if decay < 0.05 {
            time * time * (0.5 - decay * (1.0 / 6.0 - decay * (1.0 / 24.0 - decay / 120.0)))
        } else {
            (decay + libm::expm1(-decay)) / (drag * drag)
        };
        let glide = time - drag * fall;
        let pull = [0, 1, 2].map(|axis| settings.gravity[axis] + settings.drag * wind[axis]);
        Self {
            seconds,
            kept: (1.0 - drag * glide) as f32,
            glide: glide as f32,
            gained: pull.map(|pull| pull * glide as f32),
            carried: pull.map(|pull| pull * fall as f32),
        }
    }

    /// The position and the velocity along an axis afterwards, of one particle or of eight.
    #[inline(always)]
    fn fly<T>(&self, axis: usize, position: T, velocity: T) -> (T, T)
    where
        T: Copy + Add<Output = T> + Add<f32, Output = T> + Mul<f32, Output = T>,
    {
        (
            position + (velocity * self.glide + self.carried[axis]),
            velocity * self.kept + self.gained[axis],
        )
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, packs: &mut [Pack]) {
        for pack in packs {
            for axis in 0..3 {
                let position = f32x8::simd_from(simd, pack.position[axis]);
                let velocity = f32x8::simd_from(simd, pack.velocity[axis]);
                let (position, velocity) = self.fly(axis, position, velocity);
                (pack.position[axis], pack.velocity[axis]) = (position.into(), velocity.into());
            }
            let older = f32x8::simd_from(simd, pack.ageing) * self.seconds;
            pack.age = (f32x8::simd_from(simd, pack.age) + older).into();
        }
    }
}

/// A source of particles. Once born they are free of it, so one that moves leaves a trail.
#[derive(Clone, Debug)]
pub struct Emitter {
    launcher: Launcher,
    packs: Vec<Pack>,
    len: usize,
    /// Particles born so far.
    born: u64,
    /// Particles a second.
    rate: f32,
    /// The part of the next particle that the rate has paid for.
    owed: f64,
    /// Particles to let out in the next step.
    burst: usize,
    /// Where the last step ended.
    origin: Option<[f32; 3]>,
    width: Width,
}

impl Emitter {
    /// An emitter that has let out nothing yet. It takes memory only for particles that are alive.
    pub fn new(settings: &EmitterSettings, width: Width) -> Self {
        Self {
            launcher: Launcher::new(settings),
            packs: Vec::new(),
            len: 0,
            born: 0,
            rate: within(settings.rate, 0.0, 1e12),
            owed: 0.0,
            burst: settings.burst,
            origin: None,
            width,
        }
    }

    /// Lets out `count` more particles at the end of the next step, or as many as there is room for.
    pub fn burst(&mut self, count: usize) {
        self.burst = self.burst.saturating_add(count);
    }

    /// Moves on by `dt` seconds, a minute at most, in which the emitter goes straight to `origin`.
    /// `wind` is in m/s.
    pub fn step(&mut self, dt: f32, origin: [f32; 3], wind: [f32; 3]) {
        let dt = within(dt, 0.0, LONGEST_STEP);
        let (origin, wind) = (bounded(origin, FURTHEST), bounded(wind, FASTEST));
        let start = self.origin.replace(origin).unwrap_or(origin);
        if self.len > 0 {
            let (flight, level) =
                (Flight::new(dt, &self.launcher.settings, wind), self.width.level());
            in_tasks(
                &mut self.packs,
                |_, packs| dispatch!(level, simd => flight.apply(simd, packs)),
            );
            self.remove_dead();
        }
        for _ in 0..std::mem::take(&mut self.burst).min(self.room()) {
            self.emit(origin, 0.0, wind);
        }

        // Births are spread through the step, but for those that could not live to its end.
        let [first, second] = self.launcher.settings.lifetime;
        let span = dt.min(first.max(second));
        self.owed += f64::from(self.rate) * f64::from(span);
        if self.owed >= 1.0 {
            let due = self.owed.floor();
            self.owed -= due;
            let count = (due as usize).min(self.room());
            for index in (0..count).rev() {
                let later_births = self.owed + index as f64 * due / count as f64;
                let ago = ((later_births / f64::from(self.rate)) as f32).min(span);
                self.emit(
                    [0, 1, 2].map(|axis| lerp(origin[axis], start[axis], ago / dt)),
                    ago,
                    wind,
                );
            }
        }
    }

    /// The number of particles alive.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether no particle is alive.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The living particles. Their order changes as they die.
    pub fn particles(&self) -> impl ExactSizeIterator<Item = Particle> + '_ {
        (0..self.len).map(|index| {
            let (pack, lane) = (&self.packs[index / LANES], index % LANES);
            Particle {
                position: pack.position.map(|row| row[lane]),
                velocity: pack.velocity.map(|row| row[lane]),
                age: pack.age[lane],
            }
        })
    }

    fn room(&self) -> usize {
        self.launcher.settings.max_count - self.len
    }

    /// Adds a particle that left `origin` some seconds `ago`, if it is still alive.
    fn emit(&mut self, origin: [f32; 3], ago: f32, wind: [f32; 3]) {
        let Launch { offset, velocity, lifetime } = self.launcher.launch(self.born);
        self.born += 1;
        if ago >= lifetime {
            return;
        }
        let lane = self.len % LANES;
        if lane == 0 {
            self.packs.push(Pack::zeroed());
        }
        let pack = &mut self.packs[self.len / LANES];
        let flight = Flight::new(ago, &self.launcher.settings, wind);
        for axis in 0..3 {
            (pack.position[axis][lane], pack.velocity[axis][lane]) =
                flight.fly(axis, origin[axis] + offset[axis], velocity[axis]);
        }
        (pack.age[lane], pack.ageing[lane]) = (ago / lifetime, 1.0 / lifetime);
        self.len += 1;
    }

    /// Puts the last particle in the place of each dead one, working down from the end.
    fn remove_dead(&mut self) {
        for index in (0..self.packs.len()).rev() {
            let ages = self.packs[index].age;
            if !ages.iter().fold(false, |any, &age| any | (age >= 1.0)) {
                continue;
            }
            for lane in (0..LANES).rev().filter(|&lane| ages[lane] >= 1.0) {
                self.len -= 1;
                for row in 0..8 {
                    let last = self.packs[self.len / LANES].rows()[row][self.len % LANES];
                    self.packs[index].rows()[row][lane] = last;
                    self.packs[self.len / LANES].rows()[row][self.len % LANES] = 0.0;
                }
            }
        }
        self.packs.truncate(self.len.div_ceil(LANES));
    }
}

impl Hash for Emitter {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for count in [self.len as u64, self.born, self.burst as u64, self.owed.to_bits()] {
            hasher.write(&count.to_le_bytes());
        }
        hash_floats(&[self.rate], hasher);
        hash_floats(self.origin.as_slice().as_flattened(), hasher);
        hash_floats(bytemuck::cast_slice(&self.packs), hasher);
    }
}
