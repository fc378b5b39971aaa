//! A box around each thing that is drawn, and finding the one under a pointer.

use glam::{DVec2, DVec3};
use holoscript_runtime::World;
use holoscript_scene::{NodeId, Pose, Shape};
use holoscript_traits::cloth::Cloth;
use holoscript_traits::fluid::Fluid;
use holoscript_traits::particles::{ParticleSystem, Particles};

use crate::Camera;
use crate::frame::{grounds, is_visible, solid};

/// A box around something that is drawn: the pose of a cube 1 m across.
pub(crate) struct Extent {
    pub(crate) node: NodeId,
    pub(crate) pose: Pose,
    pub(crate) is_floor: bool,
}

impl Extent {
    /// How far along a ray its surface is.
    pub(crate) fn hit(&self, eye: DVec3, ray: DVec3) -> Option<f64> {
        let inward = self.pose.orientation.inverse();
        let (from, along, half) =
            (inward * (eye - self.pose.position), inward * ray, self.pose.scale.abs() / 2.0 + 1e-3);
        let (first, second) = ((-half - from) / along, (half - from) / along);
        let (enters, leaves) = (first.min(second).max_element(), first.max(second).min_element());
        (0.0 < leaves && enters <= leaves).then_some(if enters > 0.0 { enters } else { leaves })
    }

    pub(crate) fn corners(&self) -> impl Iterator<Item = DVec3> {
        let corner = |index: u32| {
            DVec3::from([1, 2, 4].map(|bit| if index & bit == 0 { -0.5 } else { 0.5 }))
        };
        (0..8).map(move |index| {
            self.pose.position + self.pose.orientation * (self.pose.scale * corner(index))
        })
    }
}

pub(crate) fn bounds(points: impl Iterator<Item = DVec3>) -> Option<[DVec3; 2]> {
    points
        .map(|point| [point; 2])
        .reduce(|[low, high], [point, _]| [low.min(point), high.max(point)])
}

pub(crate) fn extents(world: &World) -> Vec<Extent> {
    let upright = |node, [low, high]: [DVec3; 2]| Extent {
        node,
        pose: Pose { position: (low + high) / 2.0, scale: high - low, ..Pose::IDENTITY },
        is_floor: false,
    };
    let solids = world.nodes().filter_map(|(node, own)| {
        let (shape, mut pose) = solid(world, node, own)?;
        let is_flat = matches!(shape, Shape::Plane | Shape::Disc);
        pose.scale *= if is_flat { DVec3::new(1.0, 0.0, 1.0) } else { shape.extent() };
        let level = (pose.orientation * DVec3::Y).y.abs() > 0.99;
        Some(Extent {
            node,
            pose,
            is_floor: level
                && pose.scale.y.abs() * 12.0 < pose.scale.x.abs().min(pose.scale.z.abs()),
        })
    });
    let cloths = world.all::<Cloth>().filter_map(|(node, cloth)| {
        Some(upright(
            node,
            bounds(
                cloth
                    .solver()
                    .positions()
                    .map(|point| cloth.origin() + DVec3::from(point.map(f64::from))),
            )?,
        ))
    });
    let fluids = world.all::<Fluid>().map(|(node, fluid)| Extent {
        node,
        pose: fluid.basin(),
        is_floor: false,
    });
    let emitters = world.all::<ParticleSystem>().filter_map(|(node, system)| {
        let Particles::Emitted(emitter) = system.particles() else { return None };
        Some(upright(
            node,
            bounds(
                emitter
                    .particles()
                    .take(200)
                    .map(|particle| particle.position.map(f64::from).into()),
            )?,
        ))
    });
    let lands = grounds(world).map(|(node, ground)| {
        let half = ground.config.size * if ground.has_sea() { 0.27 } else { 0.36 };
        upright(
            node,
            [
                ground.origin - DVec3::new(half, 0.0, half),
                ground.origin + DVec3::new(half, ground.config.height, half),
            ],
        )
    });
    solids
        .chain(cloths)
        .chain(fluids)
        .chain(emitters)
        .chain(lands)
        .filter(|extent| is_visible(world, extent.node))
        .collect()
}

/// The nearest node at a place in a picture, from (0, 0) at the top left to (1, 1).
pub fn pick(world: &World, camera: &Camera, place: DVec2, aspect: f64) -> Option<NodeId> {
    let (ray, lands) =
        (camera.ray(place, aspect), grounds(world).map(|found| found.0).collect::<Vec<_>>());
    // The box of a terrain holds all that stands on it, so that comes first.
    let hits = extents(world).into_iter().filter_map(|extent| {
        let distance = extent.hit(camera.eye, ray)?;
        Some((extent.node, if lands.contains(&extent.node) { f64::MAX } else { distance }))
    });
    hits.min_by(|a, b| a.1.total_cmp(&b.1)).map(|hit| hit.0)
}
