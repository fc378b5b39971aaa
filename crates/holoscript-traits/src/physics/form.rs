//! The shape of a collider: from a node's look, for rapier, and for cloth.

use std::f64::consts::{PI, TAU};

use holoscript_scene::glam::{DQuat, DVec3};
use holoscript_scene::{Look, Shape};
use holoscript_sim::HeightField;
use holoscript_sim::cloth::{self, Obstacle};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{SharedShape, Vector};

use super::ColliderShape;
use super::body::Parts;
use crate::terrain::Ground;

/// The least that a collider measures along any axis, in metres.
const THINNEST: f64 = 0.002;
/// A flat plane is a slab this deep under its surface, so that nothing slips through.
const SLAB: f64 = 0.2;
/// The samples along a side of the piece of ground that a cloth is given.
const PATCH: usize = 9;

/// A shape, with its size and its place in its node in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Form {
    shape: Shape,
    size: DVec3,
    pub(super) offset: DVec3,
}

/// How a round shape rolls.
#[derive(Clone, Copy)]
pub(super) struct Roller {
    pub(super) radius: f64,
    /// Its moment of inertia, over mass × radius².
    pub(super) inertia: f64,
    /// Its own axis, unless it rolls every way.
    pub(super) axis: Option<DVec3>,
}

impl Form {
    pub(super) fn new(look: &Look, scale: DVec3, parts: &Parts) -> Self {
        let collidable = parts.collidable.as_ref();
        let trigger_radius = parts.trigger.as_ref().and_then(|trigger| trigger.radius);
        let shape = match collidable.map_or(ColliderShape::Auto, |keys| keys.shape) {
            ColliderShape::Auto => look.shape.unwrap_or(if trigger_radius.is_some() {
                Shape::Sphere
            } else {
                Shape::Cube
            }),
            ColliderShape::Box => Shape::Cube,
            ColliderShape::Sphere => Shape::Sphere,
            ColliderShape::Capsule => Shape::Capsule,
            ColliderShape::Cylinder => Shape::Cylinder,
            ColliderShape::Plane => Shape::Plane,
        };
        let mut size = look.size * shape.extent();
        if let Some(radius) = trigger_radius.or(collidable.and_then(|keys| keys.radius)) {
            size = DVec3::new(
                2.0 * radius,
                if shape == Shape::Sphere { 2.0 * radius } else { size.y },
                2.0 * radius,
            );
        }
        size.y = collidable
            .and_then(|keys| keys.height)
            .filter(|_| shape != Shape::Sphere)
            .unwrap_or(size.y);
        let (mut size, mut offset) =
            (size * scale.abs(), collidable.map_or(DVec3::ZERO, |keys| keys.center) * scale);
        match shape {
            Shape::Plane | Shape::Disc if look.is_upright => size.z = SLAB / 10.0,
            Shape::Plane | Shape::Disc => (size.y, offset.y) = (SLAB, offset.y - SLAB / 2.0),
            _ => {}
        }
        let shape = match shape {
            Shape::Disc if !look.is_upright => Shape::Cylinder,
            Shape::Torus => Shape::Cylinder,
            Shape::Icosahedron => Shape::Sphere,
            Shape::Plane | Shape::Disc | Shape::Model | Shape::Foreign => Shape::Cube,
            other => other,
        };
        Self { shape, size: size.clamp(DVec3::splat(THINNEST), DVec3::splat(1e7)), offset }
    }

    pub(super) fn breadth(&self) -> f64 {
        self.size.max_element()
    }

    /// The radius, if it is a true ball.
    pub(super) fn ball(&self) -> Option<f64> {
        (self.shape == Shape::Sphere && self.size.max_element() < 1.02 * self.size.min_element())
            .then_some(self.size.x / 2.0)
    }

    pub(super) fn roller(&self) -> Option<Roller> {
        let (inertia, axis) = match self.shape {
            _ if self.ball().is_some() => (0.4, None),
            Shape::Capsule if self.round().1 == 0.0 => (0.4, None),
            Shape::Cylinder | Shape::Capsule => (0.5, Some(DVec3::Y)),
            Shape::Cone => (0.3, Some(DVec3::Y)),
            _ => return None,
        };
        Some(Roller { radius: self.round().0.into(), inertia, axis })
    }

    /// The area that it shows to a level wind, times its drag coefficient.
    pub(super) fn drag_area(&self) -> f64 {
        let outline = self.size.y * (self.size.x + self.size.z) / 2.0;
        outline * if self.shape == Shape::Sphere { 0.47 * PI / 4.0 } else { 1.0 }
    }

    /// The radius and the half height of an upright round shape.
    fn round(&self) -> (f32, f32) {
        let radius = self.size.x.max(self.size.z) / 2.0;
        let caps = if self.shape == Shape::Capsule { radius } else { 0.0 };
        (radius as f32, (self.size.y / 2.0 - caps).max(0.0) as f32)
    }

    pub(super) fn collider(&self) -> SharedShape {
        let (half, (radius, half_height)) = ((self.size / 2.0).as_vec3(), self.round());
        let ring = |count: u32, radius: f64, y: f64, phase: f64| {
            let angles =
                (0..count).map(move |index| TAU * (f64::from(index) + phase) / f64::from(count));
            angles.map(move |angle| {
                DVec3::new(radius * libm::cos(angle), y, radius * libm::sin(angle))
            })
        };
        let corners: Vec<DVec3> = match self.shape {
            _ if self.ball().is_some() => return SharedShape::ball(half.x),
            Shape::Capsule => return SharedShape::capsule_y(half_height, radius),
            Shape::Cylinder => return SharedShape::cylinder(half_height, radius),
            Shape::Cone => return SharedShape::cone(half_height, radius),
            Shape::Pyramid => ring(4, 2f64.sqrt(), -1.0, 0.5).chain([DVec3::Y]).collect(),
            Shape::Octahedron => ring(4, 1.0, 0.0, 0.0).chain([DVec3::Y, DVec3::NEG_Y]).collect(),
            Shape::Sphere => {
                let rings = (1..6)
                    .map(|level| PI * f64::from(level) / 6.0)
                    .flat_map(|tilt| ring(10, libm::sin(tilt), libm::cos(tilt), 0.0));
                rings.chain([DVec3::Y, DVec3::NEG_Y]).collect()
            }
            _ => Vec::new(),
        };
        let corners: Vec<Vector> =
            corners.into_iter().map(|corner| corner.as_vec3() * half).collect();
        let hull = (!corners.is_empty()).then(|| SharedShape::convex_hull(&corners)).flatten();
        hull.unwrap_or_else(|| SharedShape::cuboid(half.x, half.y, half.z))
    }
}

pub(super) fn ground_collider(ground: &Ground) -> SharedShape {
    let terrain = ground.terrain();
    let (side, heights) = (terrain.resolution(), terrain.heights());
    SharedShape::heightfield(
        Array2::from_fn(side, side, |z, x| heights[z * side + x]),
        Vector::new(terrain.size(), 1.0, terrain.size()),
    )
}

/// A collider as a cloth meets it, owned so that the cloth can take it to another thread.
pub(crate) struct Solid {
    pub(super) outline: Outline,
    pub(super) position: DVec3,
    pub(super) orientation: DQuat,
    pub(super) velocity: DVec3,
    pub(super) friction: f64,
}

pub(super) enum Outline {
    Form(Form),
    /// Heights over a square of this side.
    Patch(Vec<f32>, f32),
}

impl Outline {
    /// The ground within `reach` of `centre`, relative to it, if any comes that near.
    pub(super) fn patch(ground: &Ground, centre: DVec3, reach: f64) -> Option<Self> {
        let offset = |index: usize| reach * (2.0 * index as f64 / (PATCH - 1) as f64 - 1.0);
        let height = |index| {
            ground.land_at(centre.x + offset(index % PATCH), centre.z + offset(index / PATCH))
        };
        let heights: Vec<_> = (0..PATCH * PATCH)
            .map(|index| height(index).map_or(-2.0 * reach, |land| land - centre.y) as f32)
            .collect();
        heights
            .iter()
            .any(|&height| f64::from(height).abs() < reach)
            .then_some(Self::Patch(heights, 2.0 * reach as f32))
    }
}

impl Solid {
    pub(crate) fn obstacle(&self) -> Option<Obstacle<'_>> {
        let shape = match &self.outline {
            Outline::Patch(heights, side) => {
                cloth::Shape::HeightField(HeightField::new(heights, PATCH, [*side; 2])?)
            }
            Outline::Form(form) => match (form.shape, form.round()) {
                (Shape::Sphere | Shape::Octahedron, _) => {
                    cloth::Shape::Sphere { radius: (form.size.element_sum() / 6.0) as f32 }
                }
                (Shape::Capsule, (radius, half_height)) => {
                    cloth::Shape::Capsule { radius, half_height }
                }
                (Shape::Cylinder | Shape::Cone, (radius, half_height)) => {
                    cloth::Shape::Cylinder { radius, half_height }
                }
                _ => cloth::Shape::Box { half_size: (form.size / 2.0).as_vec3().into() },
            },
        };
        let pose = crate::cloth::solver_pose(self.position, self.orientation);
        Some(Obstacle {
            shape,
            pose,
            velocity: self.velocity.as_vec3().into(),
            friction: self.friction as f32,
        })
    }
}
