//! What has a surface: shapes, cloth, liquid, land and sea.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3, Vec3, Vec4};
use holoscript_runtime::World;
use holoscript_scene::{Color, Look, Node, NodeId, Pose, Role, Shape};
use holoscript_traits::cloth::Cloth;
use holoscript_traits::erosion::Erosion;
use holoscript_traits::fluid::Fluid;
use holoscript_traits::terrain::{Ground, Landform};
use holoscript_traits::weather::Weather;

use super::{Finish, Frame, Instance, grounds, is_visible, linear};

/// The most and the fewest samples along a side of a terrain that are drawn.
const FINEST_LAND: usize = 513;
const COARSEST_LAND: usize = 65;
/// The angle, in radians, that a cell at the middle of a terrain may be made up to.
const FINEST_ANGLE: f64 = 0.0085;
/// The width of the sea, in metres: further than anyone sees.
const SEA: f64 = 60_000.0;
const PLAIN: Color = Color([190, 190, 190, 255]);
/// Traits that draw their node in their own way.
const OWN_LOOK: [&str; 8] = [
    "cloth",
    "fluid",
    "terrain",
    "erosion",
    "particle_system",
    "volumetric_clouds",
    "god_rays",
    "trigger",
];

/// The shape that a node is drawn as, and its pose. An object with a colour or a body but no shape is a cube.
pub(crate) fn solid(world: &World, id: NodeId, node: &Node) -> Option<(Shape, Pose)> {
    let implied =
        (node.look.color.is_some() || node.trait_named("physics").is_some()).then_some(Shape::Cube);
    let shape = node
        .look
        .shape
        .or(implied)
        .filter(|shape| node.role == Role::Object && *shape != Shape::Foreign)?;
    if node.traits.iter().any(|used| OWN_LOOK.contains(&&*used.name)) {
        return None;
    }
    let mut pose = world.pose(id);
    pose.scale *= node.look.size;
    if node.look.is_upright {
        pose.orientation *= DQuat::from_rotation_x(FRAC_PI_2);
        pose.scale = DVec3::new(pose.scale.x, 1.0, pose.scale.y);
    }
    Some((shape, pose))
}

fn wetness(world: &World, node: NodeId) -> f32 {
    world.read(node, |weather: &Weather| weather.blackboard().surface_wetness as f32)
}

impl Frame {
    pub(super) fn instance(&self, pose: &Pose, look: &Look, wetness: f32) -> Instance {
        let color = linear(look.color.unwrap_or(PLAIN));
        Instance {
            place: self.relative(pose.position).extend(wetness),
            turn: pose.orientation.as_quat().into(),
            scale: pose.scale.as_vec3().extend(look.roughness),
            color: color.with_w(color.w * look.opacity),
            glow: (look.emissive.map_or(Vec3::ZERO, |color| linear(color).truncate())
                * look.emissive_intensity)
                .extend(look.metallic),
        }
    }

    pub(super) fn add_surfaces(&mut self, world: &World) {
        self.add_solids(world);
        for (node, cloth) in world.all::<Cloth>().filter(|found| is_visible(world, found.0)) {
            let (sheet, look) =
                (cloth.solver(), Look { roughness: 0.9, ..world.scene().node(node).look });
            let points: Vec<_> = sheet.positions().map(Vec3::from).collect();
            let indices = self
                .meshes
                .grid(&points, sheet.vertices()[0], |column, row| sheet.has_square(column, row));
            let mut instance = self.instance(
                &Pose { position: cloth.origin(), ..Pose::IDENTITY },
                &look,
                wetness(world, node) / 2.0,
            );
            // Less than no metal: light comes through from behind.
            instance.glow.w = -1.0;
            self.draw(Finish::Solid, indices, instance, true);
        }
        world
            .all::<Fluid>()
            .filter(|found| is_visible(world, found.0))
            .for_each(|(_, fluid)| self.add_liquid(fluid));
        let mut has_sea = false;
        for (node, ground) in grounds(world).filter(|found| is_visible(world, found.0)) {
            let change = world
                .get::<Erosion>(node)
                .and_then(|erosion| Some(erosion.solver()?.height_change()));
            self.add_land(&ground, change.as_deref(), wetness(world, node));
            if ground.has_sea() && !std::mem::replace(&mut has_sea, true) {
                // A little under the land's own water, which is drawn with the land.
                let level = ground.origin.y
                    - 1e-4 * ground.origin.distance(self.eye).max(ground.config.size);
                let pose = Pose {
                    position: self.eye.with_y(level),
                    scale: DVec3::new(SEA, 1.0, SEA),
                    ..Pose::IDENTITY
                };
                let (indices, instance) =
                    (self.shape(Shape::Plane), self.instance(&pose, &Look::default(), 0.0));
                self.draw(
                    Finish::Water,
                    indices,
                    Instance { color: Vec4::ZERO, glow: Vec4::ZERO, ..instance },
                    false,
                );
            }
        }
    }

    fn add_solids(&mut self, world: &World) {
        let (mut opaque, mut clear, mut wet) = (Vec::new(), Vec::new(), None);
        for (id, node) in world.nodes() {
            let Some((shape, pose)) = solid(world, id, node).filter(|_| is_visible(world, id))
            else {
                continue;
            };
            wet.take_if(|(scope, _)| *scope != node.scope);
            let mut instance = self.instance(
                &pose,
                &node.look,
                wet.get_or_insert_with(|| (node.scope, wetness(world, id))).1,
            );
            if shape == Shape::Model {
                // A model file is not loaded: a pale, glassy box stands where it would.
                instance.color =
                    instance.color.truncate().lerp(Vec3::new(0.55, 0.45, 0.9), 0.5).extend(0.45);
            }
            // A dome or a room's shell that the camera is in would shade everything.
            let is_around = !matches!(shape, Shape::Plane | Shape::Disc)
                && pose.local_point(self.eye).abs().max_element() < 0.5;
            if instance.color.w < 0.99 { &mut clear } else { &mut opaque }
                .push((shape, instance, !is_around));
        }
        opaque.sort_by_key(|solid| (solid.0 as u8, solid.2));
        clear.sort_by(|a, b| {
            b.1.place.truncate().length_squared().total_cmp(&a.1.place.truncate().length_squared())
        });
        for (finish, solids) in [(Finish::Solid, opaque), (Finish::Glass, clear)] {
            for (shape, instance, casts_shadow) in solids {
                let indices = self.shape(shape);
                self.draw(finish, indices, instance, casts_shadow && finish == Finish::Solid);
            }
        }
    }

    /// The surface, and a skirt from its rim down to the basin's floor.
    fn add_liquid(&mut self, fluid: &Fluid) {
        let (surface, basin, keys) = (fluid.liquid().surface(), fluid.basin(), fluid.config());
        let ([columns, rows], floor) = (surface.points, -basin.scale.y as f32 / 2.0);
        let point = |column: usize, row: usize| {
            let along = |index: usize, count: usize, side: f32| {
                side * (index as f32 / (count - 1) as f32 - 0.5)
            };
            Vec3::new(
                along(column, columns, surface.size[0]),
                surface.heights[row * columns + column],
                along(row, rows, surface.size[1]),
            )
        };
        let top: Vec<_> =
            (0..rows * columns).map(|index| point(index % columns, index / columns)).collect();
        let first = self.meshes.vertices.len();
        let mut indices = self.meshes.grid(&top, columns, |_, _| true);
        for (vertex, point) in self.meshes.vertices[first..].iter_mut().zip(&top) {
            vertex.mark = 0.3 + 3.0 * (point.y + floor) / -floor;
        }
        let rims: [Vec<_>; 4] = [
            (0..columns).map(|column| point(column, 0)).collect(),
            (0..columns).map(|column| point(column, rows - 1)).collect(),
            (0..rows).map(|row| point(0, row)).collect(),
            (0..rows).map(|row| point(columns - 1, row)).collect(),
        ];
        for rim in rims {
            let skirt: Vec<_> =
                rim.iter().copied().chain(rim.iter().map(|point| point.with_y(floor))).collect();
            indices.end = self.meshes.grid(&skirt, rim.len(), |_, _| true).end;
        }
        let instance = self.instance(&Pose { scale: DVec3::ONE, ..basin }, &Look::default(), 0.0);
        let color = linear(keys.color).with_w(1.0 - 0.5 * keys.transparency as f32);
        self.draw(
            Finish::Water,
            indices,
            Instance { color, glow: linear(keys.color_shallow), ..instance },
            false,
        );
    }

    fn add_land(&mut self, ground: &Ground, change: Option<&[f32]>, wetness: f32) {
        let terrain = ground.terrain();
        // Every second or fourth sample serves from far off. A driver shades whole tiles of pixels for
        // each triangle, so those smaller than that cost many times their area.
        let finest = FINEST_ANGLE * ground.origin.distance(self.eye) / f64::from(terrain.spacing());
        let (side, stride) = (terrain.resolution(), 1 << (finest as u32).clamp(1, 64).ilog2());
        let samples = ((side - 1) / stride + 1).clamp(side.min(COARSEST_LAND), FINEST_LAND);
        let cells = || {
            (0..samples * samples).map(|index| {
                [index % samples, index / samples].map(|step| step * (side - 1) / (samples - 1))
            })
        };
        let along = |step: usize| step as f32 * terrain.spacing() - terrain.size() / 2.0;
        let points: Vec<_> = cells()
            .map(|[x, z]| Vec3::new(along(x), terrain.heights()[z * side + x], along(z)))
            .collect();
        let (first, height) = (self.meshes.vertices.len(), (ground.config.height as f32).max(1e-3));
        // The open sea stands in for the deep.
        let is_deep = |column: usize, row: usize| {
            [0, 1, samples, samples + 1]
                .iter()
                .all(|step| points[row * samples + column + step].y < -0.07 * height)
        };
        let indices = self
            .meshes
            .grid(&points, samples, |column, row| !(ground.has_sea() && is_deep(column, row)));
        if let Some(change) = change {
            self.meshes.vertices[first..].iter_mut().zip(cells()).for_each(|(vertex, [x, z])| {
                vertex.mark = change[z * side + x] / terrain.spacing()
            });
        }
        let instance = self.instance(
            &Pose { position: ground.origin, ..Pose::IDENTITY },
            &Look::default(),
            wetness,
        );
        let [is_sandy, is_alpine] = [Landform::Dunes, Landform::Mountains]
            .map(|form| f32::from(ground.config.shape == form));
        let color = Vec4::new(is_sandy, is_alpine, terrain.size(), 1.0);
        self.draw(
            Finish::Land,
            indices,
            Instance {
                color,
                glow: Vec4::new(height, f32::from(ground.has_sea()), 0.0, 0.0),
                ..instance
            },
            true,
        );
    }
}
