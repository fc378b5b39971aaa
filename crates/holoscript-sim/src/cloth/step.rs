//! Advances a cloth: a step is cut into slices of at most 1/60 s, and each slice into substeps.

use fearless_simd::{Simd, dispatch, prelude::*};
use rayon::prelude::*;

use super::flight::{Air, Flight};
use super::links::{BAND, Links};
use super::obstacle::{Contact, Touch};
use super::pace::Pace;
use super::pose::Frame;
use super::vector::{Lanes, Pack, Points, Vec3};
use super::{Cloth, Pins, Surroundings, measure};
use crate::range::within;

const SLICES_A_SECOND: f32 = 60.0;

/// In m/s. A faster wind would only flutter faster than frames can show.
const MAX_FLOW: f32 = 100.0;

/// Below this many vertices, waking another thread costs more than it saves.
const THREADED_VERTICES: usize = 16_384;

/// Tethers would hide the load from the threads, so they are let go at this share of the strength.
const NEAR_TEARING: f32 = 0.2;

/// The stretch beyond which threads are shortened at the end of a slice.
const MAX_STRAIN: f32 = 0.075;

/// How the world moves through the cloth's frame in each substep.
#[derive(Clone, Copy)]
struct Drift {
    turn: [Vec3; 3],
    shift: Vec3,
}

impl Cloth {
    /// Advances by `dt` seconds, at most one.
    ///
    /// The cloth takes more substeps the harder it is pulled, up to 200 in 1/60 s. It feels no more
    /// wind than it can hold together in at that rate, and never more than 100 m/s.
    pub fn step(&mut self, dt: f32, surroundings: &Surroundings) {
        let dt = within(dt, 0.0, 1.0);
        let node = Frame::new(surroundings.pose);
        let loose = self.settings.pins == Pins::NONE;
        let fastest = MAX_FLOW * self.pace.bearable(0.0, MAX_FLOW, true)[1];
        if self.substeps == 0 || !loose && self.travel(&self.node, &node) > fastest * dt {
            self.frame = node;
        }
        self.node = node;
        if dt < 1e-6 {
            return;
        }
        let slices = libm::ceilf(dt * SLICES_A_SECOND - 0.01).max(1.0) as u32;
        let seconds = dt / slices as f32;
        let run = |cloth: &mut Self| {
            for left in (1..=slices).rev() {
                let end = if loose {
                    cloth.recentred()
                } else {
                    cloth.frame.towards(&node, 1.0 / left as f32)
                };
                cloth.slice(seconds, seconds * left as f32, end, surroundings);
            }
        };
        // Work is handed out much faster from inside the pool than from outside it.
        if self.is_threaded() { rayon::scope(|_| run(self)) } else { run(self) }
    }

    fn is_threaded(&self) -> bool {
        self.grid.columns * self.grid.rows >= THREADED_VERTICES && rayon::current_num_threads() > 1
    }

    /// The furthest that a pin can move between two frames.
    fn travel(&self, from: &Frame, to: &Frame) -> f32 {
        if from == to {
            return 0.0;
        }
        let [width, height] = self.settings.size;
        let turn = from.rotation.inverse().then_locally(to.rotation);
        from.way_to(to).length() + turn.chord() * Vec3([width, height, 0.0]).length()
    }

    /// Moves the frame after a loose cloth, so that its positions stay small and precise.
    fn recentred(&mut self) -> Frame {
        let shift = self.now[0].get(0);
        if shift.length() > 2.0 * (self.settings.size[0] + self.settings.size[1]) {
            self.drift(&Drift { turn: Frame::new(Default::default()).rotation.columns(), shift });
            self.frame = self.frame.moved(self.frame.rotation.apply(shift));
        }
        self.frame
    }

    /// Advances by `seconds` of the step's `remaining` ones, while the frame moves to `end`.
    fn slice(&mut self, seconds: f32, remaining: f32, end: Frame, surroundings: &Surroundings) {
        let inwards = end.rotation.inverse();
        let gravity = inwards.apply(Vec3(surroundings.gravity).at_most(1e4));
        let wind = inwards.apply(Vec3(surroundings.wind).at_most(MAX_FLOW));
        let shift = inwards.apply(self.frame.way_to(&end));
        let pin_speed = self.travel(&self.frame, &end) / seconds;

        let Load { gravity, wind, tethered, near_tearing, substeps } =
            self.load(gravity, wind, pin_speed, seconds);
        let substep = seconds / substeps as f32;
        let share = 1.0 / substeps as f32;
        let drift = (self.frame != end).then(|| Drift {
            turn: inwards.then_locally(self.frame.rotation).part(share).columns(),
            shift: shift * share,
        });
        self.frame = end;
        let thickness = 0.25 * self.grid.spacing[0].max(self.grid.spacing[1]);
        let speed_up = wind.length() + pin_speed + gravity.length() * seconds;
        let contacts =
            self.contacts(surroundings, thickness + speed_up * seconds, seconds, remaining);

        let flow = (wind - shift * (1.0 / seconds)).length();
        let settles = self.settings.damping > 0.0 && tethered;
        let disturbed = !settles || flow > 0.0 || drift.is_some() || !contacts.is_empty();
        let Some(settling) = self.rest.pass(seconds, disturbed, gravity, self.fabric.reach) else {
            return;
        };
        let firming = if self.settings.manual.is_some() { 1.0 } else { Pace::firming(flow) };
        self.links.tune(
            &self.grid,
            self.compliance.map(|compliance| compliance / firming),
            substep,
        );
        let grip = self.pace.grip(flow);
        let keep = (1.0 - (self.settings.damping + settling) * substep).max(0.0);
        let passing = f64::from(flow * substep / self.fabric.reach);
        let passed = [self.passed, self.passed + passing];
        self.passed += passing * f64::from(substeps);
        let mut flight = Flight {
            inertia: 0.0,
            fall: gravity * (keep * substep * substep),
            air: (grip > 0.0).then(|| Air::new(wind, flow, grip, passed, self.noise, substep)),
            tethered,
        };
        for done in 0..substeps {
            if let Some(drift) = &drift {
                self.drift(drift);
            }
            if self.substeps > 0 {
                flight.inertia = keep * (substep / self.substep);
            }
            self.solve(&flight);
            if let Some(air) = &mut flight.air {
                air.blow();
            }
            let touch = Touch {
                substep,
                remaining: remaining - done as f32 * substep,
                frame_lag: shift * (share * (substeps - done - 1) as f32),
                thickness,
            };
            for contact in &contacts {
                dispatch!(self.width.level(), simd => {
                    contact.resolve(simd, &touch, &self.fabric.free, &self.before, &mut self.now)
                });
            }
            self.substep = substep;
            self.substeps += 1;
        }
        if near_tearing {
            self.tear(self.pace.inertia(flow));
        } else if self.settings.manual.is_none() && self.tears.count() == 0 {
            self.limit_strain(8 + 2 * substeps);
        }
    }

    fn load(&self, gravity: Vec3, wind: Vec3, pin_speed: f32, seconds: f32) -> Load {
        let tension = self.pace.tension(gravity.length(), wind.length() + pin_speed);
        let near_tearing =
            self.settings.tear_strength.is_some_and(|strength| tension > NEAR_TEARING * strength);
        if let Some(manual) = self.settings.manual {
            return Load {
                gravity,
                wind,
                tethered: false,
                near_tearing,
                substeps: manual.substeps,
            };
        }
        let loose = self.settings.pins == Pins::NONE;
        let tethered = !loose && !near_tearing && self.tears.count() == 0;
        let bearable = self.pace.bearable(gravity.length(), wind.length(), tethered);
        let (gravity, wind) = (gravity * bearable[0], wind * bearable[1]);
        let substeps =
            self.pace.substeps(seconds, gravity.length(), wind.length() + pin_speed, tethered);
        Load { gravity, wind, tethered, near_tearing, substeps }
    }

    /// The obstacles that the cloth may touch within `seconds`, if it strays `slack` from its course.
    fn contacts<'a>(
        &self,
        surroundings: &Surroundings<'a>,
        slack: f32,
        seconds: f32,
        remaining: f32,
    ) -> Vec<Contact<'a>> {
        if surroundings.obstacles.is_empty() {
            return Vec::new();
        }
        let bounds = dispatch!(self.width.level(), simd => measure::bounds(simd, &self.grid, &self.now, &self.before));
        let course = if self.substeps == 0 { 0.0 } else { bounds.motion * seconds / self.substep };
        let sphere = (bounds.centre, bounds.radius + course + slack);
        let near = |obstacle| Contact::near(obstacle, &self.frame, sphere, remaining);
        surroundings.obstacles.iter().filter_map(near).collect()
    }

    /// One substep of flight and links.
    fn solve(&mut self, flight: &Flight) {
        let (level, threaded) = (self.width.level(), self.is_threaded());
        let (band, links): (usize, &Links) = (BAND * self.grid.strip, &self.links);
        let fly = |(index, (packs, spare)): (usize, (&mut [Pack], &mut [Pack]))| {
            dispatch!(level, simd => {
                flight.advance(simd, (&self.grid, &self.fabric), &self.now, index * BAND, packs, spare);
                links.solve_band(simd, index, packs);
            });
        };
        if threaded {
            self.before
                .par_chunks_mut(band)
                .zip(self.spare.par_chunks_mut(band))
                .enumerate()
                .for_each(fly);
        } else {
            self.before.chunks_mut(band).zip(self.spare.chunks_mut(band)).enumerate().for_each(fly);
        }
        std::mem::swap(&mut self.now, &mut self.before);
        if self.grid.columns > BAND {
            let sew =
                |(index, packs)| dispatch!(level, simd => links.solve_seam(simd, index, packs));
            if threaded {
                self.now[band / 2..].par_chunks_mut(band).enumerate().for_each(sew);
            } else {
                self.now[band / 2..].chunks_mut(band).enumerate().for_each(sew);
            }
        }
    }

    fn drift(&mut self, drift: &Drift) {
        for packs in [&mut self.now, &mut self.before] {
            dispatch!(self.width.level(), simd => leave_behind(simd, drift, &self.fabric.free, packs));
        }
    }

    /// Spreads out the stretch that gathers where a cloth cracks like a whip or hangs from a corner
    /// (Provot 1995), and leaves velocities as they are.
    fn limit_strain(&mut self, most_sweeps: u32) {
        let overstretched = |cloth: &Self| cloth.strain().iter().any(|&strain| strain > MAX_STRAIN);
        if !overstretched(self) {
            return;
        }
        self.spare.copy_from_slice(&self.now);
        for _ in 0..most_sweeps {
            dispatch!(self.width.level(), simd => self.links.shorten(simd, 0.5 * MAX_STRAIN, &mut self.now));
            if !overstretched(self) {
                break;
            }
        }
        let [now, start] =
            [&self.now, &self.spare].map(|packs| bytemuck::cast_slice::<_, f32>(packs));
        for ((before, now), start) in
            bytemuck::cast_slice_mut::<_, f32>(&mut self.before).iter_mut().zip(now).zip(start)
        {
            *before += now - start;
        }
    }

    /// A thread under tension T ends a sweep stretched by 2·T·h²/m, for substep h and vertex mass m.
    fn tear(&mut self, inertia: f32) {
        let Some(strength) = self.settings.tear_strength else { return };
        let limit = self.grid.spacing.map(|spacing| {
            let substep = self.substep / spacing;
            (2.0 * strength * substep * substep / inertia).max(1e-3)
        });
        let strain = self.strain();
        if (strain[0] > limit[0] || strain[1] > limit[1])
            && self.tears.tear(&self.grid, &self.now, limit)
        {
            self.links = Links::new(&self.grid, &self.tears);
        }
    }
}

/// What pulls on a cloth during one slice, in its own axes, and how it copes.
struct Load {
    gravity: Vec3,
    wind: Vec3,
    tethered: bool,
    near_tearing: bool,
    substeps: u32,
}

/// Keeps the free vertices where they are in the world while the frame moves on.
#[inline(always)]
fn leave_behind<S: Simd>(simd: S, drift: &Drift, free: &[Lanes], packs: &mut [Pack]) {
    let (turn, shift) = (Points::matrix(simd, drift.turn), Points::splat(simd, drift.shift));
    for (pack, free) in packs.iter_mut().zip(free) {
        let here = pack.load(simd);
        pack.store(Points::select(free.load(simd).simd_gt(0.0), here.through(&turn) - shift, here));
    }
}
