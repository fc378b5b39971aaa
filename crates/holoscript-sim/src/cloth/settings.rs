//! What a cloth is made of, and what acts on it.

use std::ops::BitOr;

use super::{Obstacle, Pose};
use crate::range::within;

/// A rectangle of fabric in its node's XY plane. Values out of range are brought into it.
#[derive(Clone, Debug, PartialEq)]
pub struct ClothSettings {
    /// Width and height in metres, 1 cm to 10 km.
    pub size: [f32; 2],
    /// Vertices across and up, 2 to 4,096.
    pub vertices: [usize; 2],
    /// Where the node's origin is, as shares of the size: `[0, 0]` is the bottom left corner and
    /// `[0.5, 0.5]` the middle.
    pub pivot: [f32; 2],
    /// The vertices that follow the node.
    pub pins: Pins,
    /// Of the whole cloth, in kilograms. No fabric is lighter than 20 g/m².
    pub mass: f32,
    /// Resistance to shear and bending, from silk (0) to canvas (1). The threads never give.
    pub stiffness: f32,
    /// The rate at which velocity decays, in 1/s.
    pub damping: f32,
    /// Multiplies the air's drag and lift; 0 is a vacuum.
    pub drag: f32,
    /// The tension at which threads break, in newtons for each metre of fabric.
    pub tear_strength: Option<f32>,
    /// Makes otherwise equal cloths flutter and fold differently.
    pub seed: u64,
    /// Takes the solver's choices away from it, to reproduce another XPBD set-up.
    pub manual: Option<Manual>,
}

impl Default for ClothSettings {
    /// A flag.
    fn default() -> Self {
        Self {
            size: [1.5, 1.0],
            vertices: [32, 32],
            pivot: [0.0, 0.0],
            pins: Pins::LEFT,
            mass: 0.2,
            stiffness: 0.5,
            damping: 0.5,
            drag: 1.0,
            tear_strength: None,
            seed: 0,
            manual: None,
        }
    }
}

impl ClothSettings {
    pub(super) fn in_range(&self) -> Self {
        let size = self.size.map(|side| within(side.abs(), 0.01, 1e4));
        let area = size[0] * size[1];
        Self {
            size,
            vertices: self.vertices.map(|count| count.clamp(2, 4096)),
            pivot: self.pivot.map(|share| within(share, 0.0, 1.0)),
            mass: within(self.mass, 0.02 * area, 1e6 * area),
            stiffness: within(self.stiffness, 0.0, 1.0),
            damping: within(self.damping, 0.0, 1e6),
            drag: within(self.drag, 0.0, 100.0),
            tear_strength: self.tear_strength.map(|strength| within(strength, 0.0, 1e30)),
            manual: self.manual.map(|manual| Manual {
                substeps: manual.substeps.clamp(1, 1000),
                compliance: manual.compliance.map(|compliance| within(compliance, 0.0, 1e6)),
            }),
            ..*self
        }
    }

    /// kg/m².
    pub(super) fn density(&self) -> f32 {
        self.mass / (self.size[0] * self.size[1])
    }
}

/// Plain XPBD: the cloth starts perfectly flat, and nothing but its links holds it together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Manual {
    /// For each step of up to 1/60 s.
    pub substeps: u32,
    /// Of stretch, shear and bending links between vertices of unit mass. Replaces `stiffness`.
    pub compliance: [f32; 3],
}

/// A set of pinned edges and corners. Combine them with `|`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pins(u8);

impl Pins {
    /// A loose sheet.
    pub const NONE: Self = Self(0);
    /// The edge of least x.
    pub const LEFT: Self = Self(1);
    /// The edge of greatest x.
    pub const RIGHT: Self = Self(2);
    /// The edge of least y.
    pub const BOTTOM: Self = Self(4);
    /// The edge of greatest y.
    pub const TOP: Self = Self(8);
    /// The corner of least x and least y.
    pub const BOTTOM_LEFT: Self = Self(16);
    /// The corner of greatest x and least y.
    pub const BOTTOM_RIGHT: Self = Self(32);
    /// The corner of least x and greatest y.
    pub const TOP_LEFT: Self = Self(64);
    /// The corner of greatest x and greatest y.
    pub const TOP_RIGHT: Self = Self(128);

    /// For each pinned edge or corner, its vertex nearest to `[column, row]`.
    pub(super) fn near(
        self,
        [column, row]: [usize; 2],
        [columns, rows]: [usize; 2],
    ) -> impl Iterator<Item = [usize; 2]> {
        let (right, top) = (columns - 1, rows - 1);
        let edges = [[0, row], [right, row], [column, 0], [column, top]];
        let corners = [[0, 0], [right, 0], [0, top], [right, top]];
        let all = edges.into_iter().chain(corners).enumerate();
        all.filter(move |(bit, _)| self.0 >> bit & 1 == 1).map(|(_, vertex)| vertex)
    }
}

impl BitOr for Pins {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The world around a cloth during one step, in the world's axes.
#[derive(Clone, Copy, Debug)]
pub struct Surroundings<'a> {
    /// The cloth's node at the end of the step. The pins travel there and drag the cloth along. The
    /// first step, and a jump too fast to follow, put the whole cloth there instead.
    pub pose: Pose,
    /// m/s².
    pub gravity: [f32; 3],
    /// The air's velocity, in m/s.
    pub wind: [f32; 3],
    /// What the cloth may touch. One that is out of reach costs a distance test.
    pub obstacles: &'a [Obstacle<'a>],
}

impl Default for Surroundings<'_> {
    /// Still air on Earth.
    fn default() -> Self {
        Self { pose: Pose::default(), gravity: [0.0, -9.81, 0.0], wind: [0.0; 3], obstacles: &[] }
    }
}
