//! Where a cloth's node or an obstacle is, and which way it faces.

use super::vector::Vec3;
use crate::noise::lerp;

/// A place and an orientation in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Metres. Only differences between origins reach the solver, so distance costs no precision.
    pub origin: [f64; 3],
    /// A quaternion `[x, y, z, w]`.
    pub rotation: [f32; 4],
}

impl Pose {
    /// At `origin`, not rotated.
    pub const fn at(origin: [f64; 3]) -> Self {
        Self { origin, rotation: Rotation::NONE.0 }
    }
}

impl Default for Pose {
    fn default() -> Self {
        Self::at([0.0; 3])
    }
}

/// A pose that is known to be finite and to have a unit quaternion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frame {
    pub origin: [f64; 3],
    pub rotation: Rotation,
}

impl Frame {
    pub(super) fn new(pose: Pose) -> Self {
        let origin = pose.origin.map(|at| if at.is_nan() { 0.0 } else { at.clamp(-1e15, 1e15) });
        Self { origin, rotation: Rotation::unit(pose.rotation) }
    }

    /// From this origin to that of `other`, in the world's axes.
    pub(super) fn way_to(&self, other: &Self) -> Vec3 {
        Vec3([0, 1, 2].map(|axis| (other.origin[axis] - self.origin[axis]) as f32))
    }

    /// `share` of the way to `other`.
    pub(super) fn towards(&self, other: &Self, share: f32) -> Self {
        if share >= 1.0 || self == other {
            return *other;
        }
        let turn = self.rotation.inverse().then_locally(other.rotation);
        let rotation = self.rotation.then_locally(turn.part(share));
        Self { rotation, ..self.moved(self.way_to(other) * share) }
    }

    pub(super) fn moved(&self, by: Vec3) -> Self {
        Self { origin: [0, 1, 2].map(|axis| self.origin[axis] + f64::from(by.0[axis])), ..*self }
    }
}

/// A unit quaternion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rotation(pub [f32; 4]);

impl Rotation {
    const NONE: Self = Self([0.0, 0.0, 0.0, 1.0]);

    /// Of the two quaternions for a rotation, takes the one that goes the short way round.
    fn unit(parts: [f32; 4]) -> Self {
        let length = parts.iter().map(|part| part * part).sum::<f32>().sqrt();
        let length = if parts[3] < 0.0 { -length } else { length };
        if length.is_normal() { Self(parts.map(|part| part / length)) } else { Self::NONE }
    }

    fn axis(self) -> Vec3 {
        Vec3([self.0[0], self.0[1], self.0[2]])
    }

    pub(super) fn inverse(self) -> Self {
        let [x, y, z, w] = self.0;
        Self([-x, -y, -z, w])
    }

    /// This rotation followed by `turn` about the rotated axes.
    pub(super) fn then_locally(self, turn: Self) -> Self {
        let (a, b) = (self.axis(), turn.axis());
        let Vec3([x, y, z]) = b * self.0[3] + a * turn.0[3] + a.cross(b);
        let along: f32 = a.0.iter().zip(b.0).map(|(a, b)| a * b).sum();
        Self::unit([x, y, z, self.0[3] * turn.0[3] - along])
    }

    /// About `share` of this rotation; the closer the smaller it is.
    pub(super) fn part(self, share: f32) -> Self {
        Self::unit([0, 1, 2, 3].map(|part| lerp(Self::NONE.0[part], self.0[part], share)))
    }

    /// The furthest that this moves a point at unit distance from the origin.
    pub(super) fn chord(self) -> f32 {
        2.0 * self.axis().length()
    }

    pub(super) fn apply(self, point: Vec3) -> Vec3 {
        let twice = self.axis().cross(point) * 2.0;
        point + twice * self.0[3] + self.axis().cross(twice)
    }

    /// The columns of this rotation's matrix.
    pub(super) fn columns(self) -> [Vec3; 3] {
        [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|axis| self.apply(Vec3(axis)))
    }
}
