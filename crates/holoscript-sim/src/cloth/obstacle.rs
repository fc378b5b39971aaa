//! What a cloth collides with.
//!
//! A vertex may not cross the plane that touches the obstacle nearest to where the vertex began the
//! substep. So it cannot pass through a thin obstacle, however fast it moves.

use fearless_simd::{Simd, f32x8, prelude::*};

use super::pose::{Frame, Pose};
use super::vector::{LANES, Lanes, Pack, Points, Vec3};
use crate::HeightField;
use crate::range::within;

/// A vertex that starts inside an obstacle leaves at this speed, in m/s, instead of being shot out.
const ESCAPE_SPEED: f32 = 3.0;

/// A solid that a cloth cannot enter, and does not move.
#[derive(Clone, Copy, Debug)]
pub struct Obstacle<'a> {
    /// Its form, centred on its origin.
    pub shape: Shape<'a>,
    /// Where it is at the end of the step.
    pub pose: Pose,
    /// m/s.
    pub velocity: [f32; 3],
    /// Coulomb's coefficient against fabric.
    pub friction: f32,
}

impl<'a> Obstacle<'a> {
    /// At rest, with a friction of 0.5.
    pub fn new(shape: Shape<'a>, pose: Pose) -> Self {
        Self { shape, pose, velocity: [0.0; 3], friction: 0.5 }
    }
}

/// The form of an obstacle. Lengths are in metres.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the variants describe their fields")]
pub enum Shape<'a> {
    /// A ball.
    Sphere { radius: f32 },
    /// Reaches `half_size` each way along each axis.
    Box { half_size: [f32; 3] },
    /// Everything within `radius` of the y axis between `-half_height` and `half_height`.
    Capsule { radius: f32, half_height: f32 },
    /// Along the y axis, with flat ends.
    Cylinder { radius: f32, half_height: f32 },
    /// Everything under the surface.
    HeightField(HeightField<'a>),
}

#[derive(Clone, Copy, Debug)]
enum Solid<'a> {
    /// Everything within `padding` of a box, which is a point for a sphere and a line for a capsule.
    Padded {
        half_size: Vec3,
        padding: f32,
    },
    /// The upright cylinder that fills a box.
    Cylinder {
        half_size: Vec3,
    },
    Ground(HeightField<'a>),
}

/// An obstacle in the frame of a cloth.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact<'a> {
    solid: Solid<'a>,
    /// At the end of the step.
    origin: Vec3,
    to_cloth: [Vec3; 3],
    from_cloth: [Vec3; 3],
    velocity: Vec3,
    friction: f32,
}

impl<'a> Contact<'a> {
    /// `None` unless the obstacle may come within `radius` of `centre` in the `remaining` seconds.
    pub(super) fn near(
        obstacle: &Obstacle<'a>,
        cloth: &Frame,
        (centre, radius): (Vec3, f32),
        remaining: f32,
    ) -> Option<Self> {
        let length = |metres: f32| within(metres.abs(), 0.0, 1e9);
        let padded = |half_size: [f32; 3], padding| Solid::Padded {
            half_size: Vec3(half_size.map(length)),
            padding: length(padding),
        };
        let solid = match obstacle.shape {
            Shape::Sphere { radius } => padded([0.0; 3], radius),
            Shape::Box { half_size } => padded(half_size, 0.0),
            Shape::Capsule { radius, half_height } => padded([0.0, half_height, 0.0], radius),
            Shape::Cylinder { radius, half_height } => {
                Solid::Cylinder { half_size: Vec3([radius, half_height, radius].map(length)) }
            }
            Shape::HeightField(field) => Solid::Ground(field),
        };
        let own = Frame::new(obstacle.pose);
        let velocity = Vec3(obstacle.velocity).at_most(1e3);
        let radius = radius + velocity.length() * remaining;
        let seen = own.rotation.inverse().apply(own.way_to(cloth) + cloth.rotation.apply(centre));
        let beside =
            |half_size: Vec3, gap| (0..3).all(|axis| seen.0[axis].abs() <= half_size.0[axis] + gap);
        let reaches = match solid {
            Solid::Padded { half_size, padding } => beside(half_size, padding + radius),
            Solid::Cylinder { half_size } => beside(half_size, radius),
            Solid::Ground(field) => field.reaches(seen.0, radius),
        };
        reaches.then(|| {
            let into_cloth = cloth.rotation.inverse();
            let rotation = into_cloth.then_locally(own.rotation);
            Self {
                solid,
                origin: into_cloth.apply(cloth.way_to(&own)),
                to_cloth: rotation.columns(),
                from_cloth: rotation.inverse().columns(),
                velocity: into_cloth.apply(velocity),
                friction: within(obstacle.friction, 0.0, 1e3),
            }
        })
    }

    /// Keeps the vertices, which moved from `before` to `now`, clear of the obstacle.
    #[inline(always)]
    pub(super) fn resolve<S: Simd>(
        &self,
        simd: S,
        touch: &Touch,
        free: &[Lanes],
        before: &[Pack],
        now: &mut [Pack],
    ) {
        let origin = self.origin + touch.frame_lag - self.velocity * touch.remaining;
        let origin = Points::splat(simd, origin);
        let carried = Points::splat(simd, self.velocity * touch.substep);
        let to_cloth = Points::matrix(simd, self.to_cloth);
        let from_cloth = Points::matrix(simd, self.from_cloth);
        for ((now, before), free) in now.iter_mut().zip(before).zip(free) {
            let (here, start) = (now.load(simd), before.load(simd));
            let (distance, normal) =
                self.solid.surface(simd, (start - origin).through(&from_cloth));
            let normal = normal.through(&to_cloth);
            let motion = here - start - carried;
            let outwards = motion.dot(normal);
            let needed = (-distance + touch.thickness).min(ESCAPE_SPEED * touch.substep);
            let depth = (needed - outwards) * free.load(simd);
            let touches = depth.simd_gt(0.0);
            if touches.any_true() {
                let slip = motion - normal * outwards;
                let held = (depth * self.friction / slip.length()).min(1.0);
                now.store(Points::select(touches, here + normal * depth - slip * held, here));
            }
        }
    }
}

/// What all the contacts of one substep share.
#[derive(Clone, Copy, Debug)]
pub(super) struct Touch {
    pub substep: f32,
    /// Seconds from the start of the substep to the end of the step.
    pub remaining: f32,
    /// How far the cloth's frame has yet to move to where the contacts were worked out.
    pub frame_lag: Vec3,
    /// The gap that vertices keep, so that the fabric between them stays outside too.
    pub thickness: f32,
}

impl Solid<'_> {
    /// The signed distance from each point to the surface, and the outward normal there.
    #[inline(always)]
    fn surface<S: Simd>(&self, simd: S, points: Points<S>) -> (f32x8<S>, Points<S>) {
        let zero = f32x8::splat(simd, 0.0);
        match *self {
            Self::Padded { half_size, padding } => {
                let (distance, normal) = box_surface(simd, points, half_size);
                (distance - padding, normal)
            }
            // In the plane through its axis, a cylinder is a rectangle.
            Self::Cylinder { half_size: Vec3([radius, half_height, _]) } => {
                let radial = Points { x: points.x + 1e-9, y: zero, z: points.z };
                let out = radial.length();
                let section = Vec3([radius, half_height, f32::MAX]);
                let (distance, normal) =
                    box_surface(simd, Points { x: out, y: points.y, z: zero }, section);
                (distance, Points { y: normal.y, ..radial * (normal.x / out) })
            }
            Self::Ground(field) => {
                let (mut above, mut uphill) = ([1e9; LANES], [[0.0; LANES]; 2]);
                for lane in 0..LANES {
                    let surface = field.surface_at(points.x[lane], points.z[lane]);
                    if let Some((height, slope)) = surface.filter(|(height, _)| height.abs() < 1e9)
                    {
                        above[lane] = points.y[lane] - height;
                        [uphill[0][lane], uphill[1][lane]] = slope;
                    }
                }
                let (x, z) =
                    (f32x8::load_array(simd, uphill[0]), f32x8::load_array(simd, uphill[1]));
                let normal = Points { x: -x, y: zero + 1.0, z: -z };
                let level = normal.length().recip();
                (f32x8::load_array(simd, above) * level, normal * level)
            }
        }
    }
}

#[inline(always)]
fn box_surface<S: Simd>(simd: S, points: Points<S>, half_size: Vec3) -> (f32x8<S>, Points<S>) {
    let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
    let Points { x, y, z } = points;
    let beyond = Points { x: x.abs(), y: y.abs(), z: z.abs() } - Points::splat(simd, half_size);
    let outside = beyond.max(Points { x: zero, y: zero, z: zero });
    let nearest_face = beyond.x.max(beyond.y).max(beyond.z);
    let inside = nearest_face.simd_lt(1e-9);
    let by_y = beyond.y.simd_eq(nearest_face);
    let by_x = beyond.x.simd_eq(nearest_face) & !by_y;
    let face = Points {
        x: by_x.select(one, zero),
        y: by_y.select(one, zero),
        z: (by_x | by_y).select(zero, one),
    };
    let gap = outside.length();
    let normal = Points::select(inside, face, outside * gap.recip());
    let signed = Points {
        x: x.simd_lt(0.0).select(-normal.x, normal.x),
        y: y.simd_lt(0.0).select(-normal.y, normal.y),
        z: z.simd_lt(0.0).select(-normal.z, normal.z),
    };
    (inside.select(nearest_face, gap), signed)
}
