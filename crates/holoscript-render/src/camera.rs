//! Where the world is seen from.

use glam::{DVec2, DVec3, Mat4};

/// A point of view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where it is in the world.
    pub eye: DVec3,
    /// What is in the middle of the picture.
    pub target: DVec3,
    /// From the bottom of the picture to the top, in degrees.
    pub field_of_view: f64,
}

impl Camera {
    /// The nearest that anything is drawn, in metres.
    pub(crate) const NEAR: f32 = 0.05;

    /// A camera with the usual lens.
    pub fn new(eye: DVec3, target: DVec3) -> Self {
        Self { eye, target, field_of_view: 50.0 }
    }

    /// Unit vectors to the right, up and forward.
    pub(crate) fn axes(&self) -> [DVec3; 3] {
        let forward = (self.target - self.eye).normalize_or(DVec3::NEG_Z);
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        [right, right.cross(forward), forward]
    }

    /// Half the width and half the height of the picture, at a distance of 1.
    pub(crate) fn spread(&self, aspect: f64) -> DVec2 {
        DVec2::new(aspect, 1.0) * (self.field_of_view.to_radians() / 2.0).tan()
    }

    /// Where a point is in a picture of this width over height, from (0, 0) at the top left to (1, 1).
    /// `None` if it is behind the camera.
    pub fn project(&self, point: DVec3, aspect: f64) -> Option<DVec2> {
        let [right, up, depth] = self.axes().map(|axis| axis.dot(point - self.eye));
        (depth > 0.0).then(|| DVec2::new(right, -up) / (2.0 * depth * self.spread(aspect)) + 0.5)
    }

    /// The direction through a place in the picture.
    pub(crate) fn ray(&self, place: DVec2, aspect: f64) -> DVec3 {
        let ([right, up, forward], offset) =
            (self.axes(), (2.0 * place - 1.0) * self.spread(aspect));
        (forward + right * offset.x - up * offset.y).normalize()
    }

    /// From places relative to the eye to clip space. Depth is `NEAR / distance`, which keeps its
    /// precision from a blade of grass to the horizon.
    pub(crate) fn clip(&self, aspect: f64) -> Mat4 {
        let ([right, up, forward], spread) = (self.axes(), self.spread(aspect));
        let rows = [
            (right / spread.x).extend(0.0),
            (up / spread.y).extend(0.0),
            DVec3::ZERO.extend(Self::NEAR.into()),
            forward.extend(0.0),
        ];
        Mat4::from_cols_array_2d(&rows.map(|row| row.as_vec4().into())).transpose()
    }
}
