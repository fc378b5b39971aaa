//! One frame as plain data, gathered from a world. Every place in it is relative to the camera.

mod air;
mod occlusion;
mod sprites;
mod storm;
mod surfaces;
mod uniforms;

use std::cell::Ref;
use std::collections::HashMap;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3, Vec4};
use holoscript_runtime::World;
use holoscript_scene::{Color, NodeId, Shape};
use holoscript_sim::clouds::CloudField;
use holoscript_traits::erosion::Erosion;
use holoscript_traits::terrain::{Ground, Terrain};
use holoscript_traits::weather::{Weather, outermost_hub};

use self::air::Air;
pub(crate) use self::surfaces::solid;
pub(crate) use self::uniforms::Uniforms;
use crate::Camera;
use crate::mesh::Meshes;

/// One placed, coloured copy of a mesh.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Instance {
    /// With its wetness.
    place: Vec4,
    /// A quaternion.
    turn: Vec4,
    /// With its roughness.
    scale: Vec4,
    /// In linear light, with its opacity.
    color: Vec4,
    /// What it gives off, with how metallic it is. Land and water use this for their own ends.
    glow: Vec4,
}

/// A box of cloud or of rain in a front.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Puff {
    /// With a number from 0 to 1 of its own.
    place: Vec4,
    /// Half its extent in the front's frame, with its opacity.
    half: Vec4,
    /// As shown, on the side toward the light.
    lit: Vec4,
    /// As shown, on the side away from it.
    shaded: Vec4,
}

/// A spot or a streak that faces the camera.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Sprite {
    /// With its width.
    place: Vec4,
    /// From its middle to its end.
    streak: Vec4,
    /// As shown, times its alpha. With an alpha of 0 it only adds light.
    color: Vec4,
}

/// How a mesh is shaded, in the order of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Finish {
    Solid,
    Land,
    Water,
    Glass,
    Bolt,
}

pub(crate) struct Draw {
    pub(crate) finish: Finish,
    pub(crate) indices: Range<u32>,
    pub(crate) instances: Range<u32>,
    pub(crate) casts_shadow: bool,
}

/// The things that last from frame to frame.
#[derive(Default)]
pub(crate) struct Cache {
    /// The cloud field, with its seed.
    pub(crate) clouds: Option<(u64, CloudField)>,
    /// The front's shape, with the front that it was made for.
    front: Option<(holoscript_weather::Front, holoscript_weather::Shape)>,
}

#[derive(Default)]
pub(crate) struct Frame {
    eye: DVec3,
    pub(crate) meshes: Meshes,
    shapes: HashMap<Shape, Range<u32>>,
    pub(crate) instances: Vec<Instance>,
    pub(crate) draws: Vec<Draw>,
    /// The front's rain, then its cloud from the farthest to the nearest.
    pub(crate) puffs: Vec<Puff>,
    /// How many of them are rain.
    pub(crate) shafts: u32,
    pub(crate) sprites: Vec<Sprite>,
}

impl Frame {
    pub(crate) fn gather(
        world: &World,
        camera: &Camera,
        size: [u32; 2],
        cache: &mut Cache,
    ) -> (Self, Uniforms) {
        let mut gather = |weather: &Weather| {
            let (mut frame, air) =
                (Self { eye: camera.eye, ..Self::default() }, Air::new(world, weather, camera));
            frame.add_surfaces(world);
            frame.add_storm(world, weather, &air, cache);
            let mut blocks = frame.puffs.split_off(frame.shafts as usize);
            occlusion::cull(&mut blocks, camera, f64::from(size[0]) / f64::from(size[1]));
            frame.puffs.extend(blocks.into_iter().rev());
            frame.add_sprites(world, camera, &air);
            frame.draws.sort_by_key(|draw| draw.finish);
            (frame, air.uniforms(world, weather, camera, size, cache))
        };
        match weather_node(world) {
            Some(node) => world.read(node, gather),
            None => gather(&Weather::default()),
        }
    }

    fn relative(&self, position: DVec3) -> Vec3 {
        (position - self.eye).as_vec3()
    }

    fn shape(&mut self, shape: Shape) -> Range<u32> {
        self.shapes.entry(shape).or_insert_with(|| self.meshes.shape(shape)).clone()
    }

    /// Draws a mesh once more. Copies in a row of one mesh share a call.
    fn draw(
        &mut self,
        finish: Finish,
        indices: Range<u32>,
        instance: Instance,
        casts_shadow: bool,
    ) {
        let index = self.instances.len() as u32;
        self.instances.push(instance);
        match self.draws.last_mut() {
            Some(last)
                if (last.finish, &last.indices, last.casts_shadow)
                    == (finish, &indices, casts_shadow) =>
            {
                last.instances.end += 1
            }
            _ => {
                self.draws.push(Draw { finish, indices, instances: index..index + 1, casts_shadow })
            }
        }
    }
}

/// The node whose weather the sky shows: the outermost hub's, or else the first world.
pub(crate) fn weather_node(world: &World) -> Option<NodeId> {
    outermost_hub(world).or_else(|| world.nodes().next().map(|found| found.0))
}

/// The ground of each node that has one.
pub(crate) fn grounds(world: &World) -> impl Iterator<Item = (NodeId, Ref<'_, Ground>)> {
    let implied = world.all::<Erosion>().filter(|(node, _)| world.get::<Terrain>(*node).is_none());
    world
        .all::<Terrain>()
        .map(|(node, terrain)| (node, terrain.ground()))
        .chain(implied.map(|(node, erosion)| (node, erosion.ground())))
}

pub(crate) fn is_visible(world: &World, node: NodeId) -> bool {
    world.scene().ancestors(node).all(|id| world.scene().node(id).look.is_visible)
}

/// A colour in linear light, with its alpha.
fn linear(Color(bytes): Color) -> Vec4 {
    let shares = Vec4::from(bytes.map(f32::from)) / 255.0;
    shares.truncate().powf(2.2).extend(shares.w)
}

/// Linear light as the screen shows it. `shown` in the shaders is the same curve.
fn shown(light: Vec3) -> Vec3 {
    let light = light.max(Vec3::ZERO);
    let eased = light * (1.0 + 0.06 * light) / (light * light + 0.6).map(f32::sqrt);
    (1.138 * eased.map(f32::sqrt) - 0.138 * eased).min(Vec3::ONE)
}

fn smoothstep(from: f32, to: f32, at: f32) -> f32 {
    let share = ((at - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
