//! Lightning: a hashed schedule of three kinds of strike, and the light and sound of each.

use std::fmt;

use serde::Serialize;

use crate::blend::Mix;
use crate::{Clock, FLICKS_PER_SECOND, Front, Roll, Settings, wind};

/// Metres a second.
const SPEED_OF_SOUND: f64 = 340.0;
/// The share of its slots in which a belly glows.
const GLOW_CHANCE: f64 = 0.85;
/// Milliseconds and brightness: a main stroke, then two weaker return strokes.
const ENVELOPE: [(i64, f32); 7] =
    [(0, 0.0), (50, 1.0), (150, 0.35), (220, 0.8), (350, 0.25), (420, 0.5), (650, 0.0)];

const fn milliseconds(count: i64) -> Clock {
    Clock::from_flicks(count * (FLICKS_PER_SECOND / 1000))
}

/// Where lightning goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StrikeKind {
    /// Within one cell's belly.
    Glow,
    /// From a cell to its neighbour.
    Arc,
    /// From the cloud base to the surface.
    Ground,
}

impl StrikeKind {
    /// Every kind of strike.
    pub const ALL: [StrikeKind; 3] = [StrikeKind::Glow, StrikeKind::Arc, StrikeKind::Ground];

    /// The name, in lower case.
    pub const fn name(self) -> &'static str {
        ["glow", "arc", "ground"][self as usize]
    }

    /// How much of a full flash it throws on the whole scene.
    const fn flood(self) -> f32 {
        [0.06, 0.2, 1.0][self as usize]
    }
}

impl fmt::Display for StrikeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One stroke of lightning. Places are in metres from the scope's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Strike {
    /// When it starts.
    pub at: Clock,
    /// Where it goes.
    pub kind: StrikeKind,
    /// Where it starts, in the cloud.
    pub from: [f64; 3],
    /// Where it ends. A ground bolt ends at height 0 until it is [`Strike::grounded`].
    pub position: [f64; 3],
    /// The cells that it lights, as indices into [`Front::cells`]. Only an arc's differ.
    pub cells: [usize; 2],
    pub(crate) roll: Roll,
}

impl Strike {
    /// How long a flash lasts.
    pub const FLASH: Clock = milliseconds(ENVELOPE[ENVELOPE.len() - 1].0);

    /// The instant at which its brightness is 1.
    pub fn brightest_at(&self) -> Clock {
        self.at + milliseconds(ENVELOPE[1].0)
    }

    /// Its brightness at `clock`, from 0 to 1.
    pub fn brightness(&self, clock: Clock) -> f32 {
        let age = (clock - self.at).flicks() as f64 / milliseconds(1).flicks() as f64;
        let between = |pair: &[(i64, f32)]| {
            let progress = (age - pair[0].0 as f64) / (pair[1].0 - pair[0].0) as f64;
            (0.0..1.0).contains(&progress).then(|| pair[0].1.mix(pair[1].1, progress))
        };
        ENVELOPE.windows(2).find_map(between).unwrap_or(0.0)
    }

    /// The strike with a ground bolt's end moved onto `surface`, which gives the height at x and z.
    pub fn grounded(mut self, surface: &dyn Fn(f64, f64) -> f64) -> Strike {
        if self.kind == StrikeKind::Ground {
            let height = surface(self.position[0], self.position[2]);
            self.position[1] = if height.is_finite() { height } else { 0.0 };
            // A summit that stands in the cloud is still struck from above.
            self.from[1] = self.from[1].max(self.position[1] + 100.0);
        }
        self
    }

    /// Metres from `position` to `listener`.
    pub fn distance(&self, listener: [f64; 3]) -> f64 {
        wind::length([0, 1, 2].map(|axis| self.position[axis] - listener[axis]))
    }

    /// How long after `at` its thunder reaches `listener`.
    pub fn thunder_delay(&self, listener: [f64; 3]) -> Clock {
        Clock::from_seconds(self.distance(listener) / SPEED_OF_SOUND)
    }
}

/// The lightning that is alight at one instant.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Flashes {
    /// How far fog and key light are flooded with [`Flashes::TINT`], from 0 to 1.
    pub scene: f32,
    /// The brightness of each light of [`Front::cells`], from 0 to 1. Empty with no front.
    pub cell_glow: Vec<f32>,
    /// The strikes, each with its brightness.
    pub strikes: Vec<(Strike, f32)>,
}

impl Flashes {
    /// The cold blue-white of lightning, in linear RGB.
    pub const TINT: [f32; 3] = [0.72, 0.82, 1.0];

    pub(crate) fn add(&mut self, strike: Strike, clock: Clock) {
        let brightness = strike.brightness(clock);
        self.scene = self.scene.max(brightness * strike.kind.flood());
        for cell in strike.cells {
            if let Some(glow) = self.cell_glow.get_mut(cell) {
                *glow = glow.max(brightness);
            }
        }
        self.strikes.push((strike, brightness));
    }
}

/// The instants at which one kind of lightning strikes if a front is there: one in each slot.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slots {
    kind: StrikeKind,
    length: Clock,
    roll: Roll,
}

impl Slots {
    pub(crate) fn new(settings: &Settings, kind: StrikeKind) -> Slots {
        let seconds = [5.0, 8.0, settings.front.ground_strike_interval][kind as usize];
        let roll = Roll::new(settings.seed, "lightning").branch(kind as u64);
        Slots { kind, length: Clock::from_seconds(seconds), roll }
    }

    fn slot(&self, clock: Clock) -> i64 {
        clock.flicks().max(0) / self.length.flicks()
    }

    /// Strikes keep to the middle of their slots, so that two do not run together.
    fn instant(&self, slot: i64) -> Clock {
        let margin = self.length.flicks() / 10;
        let offset = margin + self.roll.branch(slot as u64).below(0, 8 * margin as u64) as i64;
        self.length * slot + Clock::from_flicks(offset)
    }

    /// The first instant after `clock`.
    pub(crate) fn next(&self, clock: Clock) -> Clock {
        let slot = self.slot(clock);
        let instant = self.instant(slot);
        if instant > clock { instant } else { self.instant(slot + 1) }
    }

    /// The strike that `front` throws at exactly `at`.
    pub(crate) fn strike(&self, front: &Front, at: Clock) -> Option<Strike> {
        let slot = self.slot(at);
        if self.instant(slot) != at {
            return None;
        }
        let roll = self.roll.branch(slot as u64);
        let (cells, from, to) = match self.kind {
            StrikeKind::Glow if roll.unit(1) >= GLOW_CHANCE => return None,
            StrikeKind::Glow => {
                let cell = roll.below(2, u64::from(front.cell_count)) as u32;
                ([cell; 2], front.belly(cell), front.belly(cell))
            }
            StrikeKind::Arc => {
                let last = front.cell_count - 1;
                let first = roll.below(2, u64::from(last)) as u32;
                let cells = [first, last.min(first + 1)];
                let [mut from, mut to] = cells.map(|cell| front.belly(cell));
                if last == 0 {
                    (from[0], to[0]) = (-front.length / 4.0, front.length / 4.0);
                }
                (cells, from, to)
            }
            StrikeKind::Ground if !front.is_mature() => return None,
            StrikeKind::Ground => {
                let across = (roll.unit(1) - roll.unit(2)) * 0.4 * front.length;
                let behind = roll.unit(3);
                let ahead = (0.45 - 0.85 * behind * behind * behind) * front.depth;
                let foot = [across, 0.0, ahead];
                let head = [across + roll.between(4, -0.2, 0.2) * front.base, front.base, ahead];
                ([front.cell_at(across); 2], head, foot)
            }
        };
        Some(Strike {
            at,
            kind: self.kind,
            from: front.to_world(from),
            position: front.to_world(to),
            cells: cells.map(|cell| cell as usize),
            roll: roll.branch(5),
        })
    }
}
