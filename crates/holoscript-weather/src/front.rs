//! The march of a storm front: where it is at an instant, in closed form.

use crate::blend::ease;
use crate::timeline::{Source, Spell, Timeline};
use crate::{Clock, FrontSettings, Kind, Roll, Settings, wind};

/// The most seconds in which a front forms at the start of its crossing, and clears at the end.
const FADE: f64 = 8.0;

/// A storm's series of crossings. Each is planned when the storm starts, so a later change cannot
/// move a front that has already been seen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Storm {
    start: Clock,
    /// How long one crossing takes.
    crossing: Clock,
    /// Seconds in which a front forms. It is short enough for the front to mature in its spell.
    fade: f64,
    /// Whether the first front is fully formed from the start.
    abrupt: bool,
    roll: Roll,
}

impl Storm {
    pub(crate) fn of(
        settings: &Settings,
        timeline: &Timeline,
        spell: Spell,
        source: Source,
    ) -> Option<Storm> {
        if spell.kind != Kind::Storm || !settings.front.enabled {
            return None;
        }
        let (spell, source) = timeline.onset(spell, source);
        let start = spell.start;
        let round = timeline.rounds.last_since(start, start);
        let (purpose, index) = match (source, round) {
            (Source::Cycle(index), _) => ("front of spell", index),
            (_, Some((_, round))) => ("front of round", round),
            (_, None) => ("front of change", start.flicks() as u64),
        };
        let planned_end = match source {
            Source::Cycle(index) => timeline.cycle.boundary(index + 1),
            Source::Held => timeline.cycle.release(start),
            Source::Observed => Clock::MAX,
        };
        let at_speed = |speed| Clock::from_seconds(2.0 * settings.front.range / speed);
        let crossing = match settings.front.speed {
            Some(speed) => at_speed(speed),
            None if planned_end == Clock::MAX => at_speed(FrontSettings::MARCH),
            None => planned_end - start,
        }
        .max(Clock::SECOND);
        Some(Storm {
            start,
            crossing,
            fade: FADE.min(crossing.min(planned_end - start).max(Clock::SECOND).seconds() / 10.0),
            abrupt: start == Clock::ZERO || timeline.turns.last(start) == Some((start, true)),
            roll: Roll::new(settings.seed, purpose).branch(index),
        })
    }

    pub(crate) fn front(&self, settings: &FrontSettings, clock: Clock) -> Front {
        let index = (clock - self.start).flicks() / self.crossing.flicks();
        let start = self.start + self.crossing * index;
        let roll = self.roll.branch(index as u64);
        let (elapsed, duration) = ((clock - start).seconds(), self.crossing.seconds());

        let bearing = roll.between(0, 0.0, 360.0);
        let heading = wind::wind_from_compass(bearing).map(|part| 0.0 - part);
        let track = roll.between(1, -0.12, 0.12) * settings.length;
        let speed = 2.0 * settings.range / duration;
        let travelled = speed * elapsed - settings.range;
        let [x, _, z] = heading;

        let formed = if self.abrupt && index == 0 { self.fade } else { elapsed };
        Front {
            crossing: roll.bits(2),
            start,
            end: start + self.crossing,
            centre: [x * travelled + z * track, 0.0, z * travelled - x * track],
            bearing,
            heading,
            speed,
            strength: ease(formed.min(duration - elapsed) / self.fade),
            length: settings.length,
            depth: settings.depth,
            base: roll.between(3, 550.0, 680.0),
            top: roll.between(4, 2300.0, 2700.0),
            cell_count: settings.cells,
            block_count: settings.blocks,
            roll,
        }
    }
}

/// A line of thunderheads at one instant. Distances are in metres.
///
/// The front's own frame has its origin at `centre`, X along the line, Y up and Z the way it marches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Front {
    /// Names this crossing. [`Front::shape`] stays the same for as long as this does.
    pub crossing: u64,
    /// When the crossing began.
    pub start: Clock,
    /// When it ends, unless the storm ends first.
    pub end: Clock,
    /// The point at height 0 under the middle of the line.
    pub centre: [f64; 3],
    /// Where it marches to, in degrees clockwise from north.
    pub bearing: f64,
    /// The bearing as a unit vector.
    pub heading: [f64; 3],
    /// Metres a second.
    pub speed: f64,
    /// From 0 to 1: less than 1 while it forms and clears. Multiply opacities by it.
    pub strength: f64,
    /// From one end of the line to the other.
    pub length: f64,
    /// From the leading edge to the trailing edge.
    pub depth: f64,
    /// The height of the cloud base.
    pub base: f64,
    /// The height of the anvil.
    pub top: f64,
    pub(crate) cell_count: u32,
    pub(crate) block_count: u32,
    pub(crate) roll: Roll,
}

/// One thunderhead of a front.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// Where the point light in its belly is, from the scope's origin.
    pub light: [f64; 3],
    /// How far that light reaches.
    pub reach: f64,
    /// The radius of the core under the light, where it hails.
    pub core: f64,
}

impl Front {
    /// The turn about +Y, in radians, that takes the front's frame to the scope's.
    pub fn yaw(&self) -> f64 {
        libm::atan2(self.heading[0], self.heading[2])
    }

    /// A point of the front's frame, from the scope's origin.
    pub fn to_world(&self, [across, up, ahead]: [f64; 3]) -> [f64; 3] {
        let [x, _, z] = self.heading;
        [self.centre[0] + z * across + x * ahead, up, self.centre[2] - x * across + z * ahead]
    }

    /// A point of the scope, in the front's frame.
    pub fn to_local(&self, position: [f64; 3]) -> [f64; 3] {
        let [x, _, z] = self.heading;
        let (dx, dz) = (position[0] - self.centre[0], position[2] - self.centre[2]);
        [z * dx - x * dz, position[1], x * dx + z * dz]
    }

    /// The thunderheads, from one end of the line to the other.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Cell> + '_ {
        (0..self.cell_count).map(|index| Cell {
            light: self.to_world(self.belly(index)),
            reach: self.cell_width().max(self.depth),
            core: self.core(),
        })
    }

    /// How far inside the front `position` is: 0 at its edge and beyond, 1 along its middle.
    pub fn depth_at(&self, position: [f64; 3]) -> f64 {
        let [across, up, ahead] = self.to_local(position);
        let reach = self.depth.min(self.length) / 2.0;
        let depths = [
            1.0 - ahead.abs() / (self.depth / 2.0),
            (self.length / 2.0 - across.abs()) / reach,
            (self.top - up) / self.base,
        ];
        // `max` also turns the NaN of a place that is nowhere into 0.
        depths.into_iter().fold(1.0, |least, depth| depth.max(0.0).min(least)) * self.strength
    }

    /// Whether it is formed enough to throw hail and ground bolts.
    pub(crate) fn is_mature(&self) -> bool {
        self.strength >= 0.5
    }

    pub(crate) fn hails_at(&self, position: [f64; 3]) -> bool {
        let [across, _, ahead] = self.to_local(position);
        let [x, _, z] = self.belly(self.cell_at(across));
        self.is_mature() && wind::length([across - x, 0.0, ahead - z]) < self.core()
    }

    pub(crate) fn cell_width(&self) -> f64 {
        self.length / f64::from(self.cell_count)
    }

    pub(crate) fn cell_at(&self, across: f64) -> u32 {
        (((across + self.length / 2.0) / self.cell_width()) as u32).min(self.cell_count - 1)
    }

    /// A cell's light, in the front's frame.
    pub(crate) fn belly(&self, index: u32) -> [f64; 3] {
        let roll = self.roll.branch(5).branch(u64::from(index));
        let place = f64::from(index) + roll.between(0, 0.35, 0.65);
        [
            place * self.cell_width() - self.length / 2.0,
            self.base + roll.between(1, 0.12, 0.22) * (self.top - self.base),
            roll.between(2, 0.0, 0.15) * self.depth,
        ]
    }

    fn core(&self) -> f64 {
        0.2 * self.cell_width().min(self.depth)
    }
}
