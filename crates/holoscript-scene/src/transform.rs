//! A node's place.

use glam::{DQuat, DVec3, EulerRot};

/// A place relative to the parent node. Y is up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Metres.
    pub position: DVec3,
    /// Degrees about X, Y and Z, as intrinsic turns in that order.
    pub rotation: DVec3,
    /// A factor along each of the node's own axes.
    pub scale: DVec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self { position: DVec3::ZERO, rotation: DVec3::ZERO, scale: DVec3::ONE }
    }
}

impl Transform {
    /// The same place, with the rotation as a quaternion.
    pub fn pose(&self) -> Pose {
        let [x, y, z] = self.rotation.to_array().map(f64::to_radians);
        let orientation = if self.rotation == DVec3::ZERO {
            DQuat::IDENTITY
        } else {
            DQuat::from_euler(EulerRot::XYZ, x, y, z)
        };
        Pose { position: self.position, orientation, scale: self.scale }
    }

    /// Sets the rotation from a unit quaternion. Two sets of angles give each orientation, and this takes
    /// the one nearer to the present, so that code can go on turning one angle past 90°.
    pub fn set_orientation(&mut self, orientation: DQuat) {
        // Near 90° about Y, a rounding error would swing the other two angles far.
        if self.pose().orientation.dot(orientation).abs() > 1.0 - 1e-13 {
            return;
        }
        let wrapped =
            |angles: DVec3| angles.map(|angle| angle - 360.0 * (angle / 360.0).round() + 0.0);
        let first =
            DVec3::from(orientation.to_euler(EulerRot::XYZ)).map(|angle| angle.to_degrees() + 0.0);
        let second = wrapped(DVec3::new(first.x + 180.0, 180.0 - first.y, first.z + 180.0));
        let distance = |angles: DVec3| wrapped(angles - self.rotation).length_squared();
        self.rotation = if distance(second) < distance(first) { second } else { first };
    }
}

/// A place in a form that composes. Scales multiply axis by axis, so a child is never sheared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Metres.
    pub position: DVec3,
    /// A unit quaternion.
    pub orientation: DQuat,
    /// A factor along each of the node's own axes.
    pub scale: DVec3,
}

impl Pose {
    /// The origin, unturned and unscaled.
    pub const IDENTITY: Self =
        Self { position: DVec3::ZERO, orientation: DQuat::IDENTITY, scale: DVec3::ONE };

    /// The pose of a child that stands at `child` relative to this.
    pub fn then(&self, child: &Self) -> Self {
        Self {
            position: self.position + self.orientation * (self.scale * child.position),
            orientation: self.orientation * child.orientation,
            scale: self.scale * child.scale,
        }
    }

    /// A point, as seen from this pose. Along an axis with no extent it is 0.
    pub fn local_point(&self, point: DVec3) -> DVec3 {
        let local = self.orientation.inverse() * (point - self.position);
        DVec3::select(self.scale.cmpeq(DVec3::ZERO), DVec3::ZERO, local / self.scale)
    }
}
