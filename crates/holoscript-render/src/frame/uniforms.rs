//! What the shaders are told of a frame: the camera, the air, the shadow map, cloud, rays and lamps.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Mat4, Vec4};
use holoscript_runtime::World;
use holoscript_scene::{Config, Map, Value};
use holoscript_traits::clouds::{self, CloudConfig, Layer, VolumetricClouds};
use holoscript_traits::god_rays::GodRays;
use holoscript_traits::weather::Weather;

use super::air::{light_of, lights};
use super::{Air, Cache, linear, smoothstep};
use crate::Camera;

/// The lamps nearest to the camera's target that are lit.
const LAMPS: usize = 8;
/// The width of the cloud field, in metres, before it repeats.
const CLOUD_TILE: f64 = 14_000.0;
/// Surface detail repeats after this many metres, which keeps its coordinates small.
const DETAIL_TILE: f64 = 8192.0;
/// A front's own pattern and the ripples repeat after this many seconds.
const TIME_TILE: f64 = 3600.0;

/// `Scene` in `scene.wgsl`, which says what each part holds.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Uniforms {
    clip: Mat4,
    shadow: Mat4,
    right: Vec4,
    up: Vec4,
    forward: Vec4,
    eye: Vec4,
    sun: Vec4,
    key: Vec4,
    key_color: Vec4,
    zenith: Vec4,
    horizon: Vec4,
    dusk: Vec4,
    ambient: Vec4,
    cloud_lit: Vec4,
    cloud_shade: Vec4,
    cloud: Vec4,
    front: Vec4,
    rays: Vec4,
    rays_color: Vec4,
    counts: Vec4,
    lamps: [[Vec4; 2]; LAMPS],
}

impl Uniforms {
    pub(crate) fn has_rays(&self) -> bool {
        self.rays.z > 0.03
    }

    pub(crate) fn has_shadows(&self) -> bool {
        self.key_color.truncate().max_element() > 0.02
    }

    fn add_lamps(&mut self, world: &World, camera: &Camera) {
        let mut lamps: Vec<_> = lights(world)
            .filter(|(_, node)| {
                !matches!(light_of(node).0, "directional" | "ambient" | "hemisphere")
            })
            .collect();
        lamps.sort_by(|a, b| {
            a.0.position.distance(camera.target).total_cmp(&b.0.position.distance(camera.target))
        });
        self.counts.z = lamps.len().min(LAMPS) as f32;
        for (slot, (pose, node)) in self.lamps.iter_mut().zip(lamps) {
            let range = node
                .properties
                .find("range")
                .or(node.properties.find("distance"))
                .and_then(Value::as_number)
                .filter(|range| *range > 0.0);
            *slot = [
                (pose.position - camera.eye).extend(range.unwrap_or(20.0)).as_vec4(),
                light_of(node).1.extend(0.0),
            ];
        }
    }
}

impl Air {
    pub(super) fn uniforms(
        &self,
        world: &World,
        weather: &Weather,
        camera: &Camera,
        size: [u32; 2],
        cache: &mut Cache,
    ) -> Uniforms {
        let aspect = f64::from(size[0]) / f64::from(size[1]);
        let ([right, up, forward], spread) = (camera.axes(), camera.spread(aspect));
        let sun = DVec3::from(self.here.sun_position).normalize_or(DVec3::Y);
        let (shadow, texel) = self.shadow(camera);
        let mut uniforms = Uniforms {
            clip: camera.clip(aspect),
            shadow,
            right: (right * spread.x).as_vec3().extend(size[0] as f32),
            up: (up * spread.y).as_vec3().extend(size[1] as f32),
            forward: forward.as_vec3().extend(Camera::NEAR),
            eye: (camera.eye % DETAIL_TILE).extend(world.clock().seconds() % TIME_TILE).as_vec4(),
            sun: sun.as_vec3().extend(self.look.sunlight * self.look.sunlight),
            key: self.key.0.extend(texel),
            key_color: self.key.1.extend(self.here.wind_speed as f32),
            zenith: self.zenith.extend((1.0 - 4.0 * self.day).max(0.0) * self.look.sunlight),
            horizon: self.horizon.extend(1.0 / self.here.visibility_range as f32),
            dusk: self.dusk.extend(self.haze()),
            ambient: self.ambient.extend(
                smoothstep(0.5, -1.0, self.here.temperature as f32)
                    * smoothstep(0.0, 0.3, self.here.precipitation as f32),
            ),
            front: weather.moment().front.map_or(Vec4::ZERO, |front| {
                DVec3::from(front.heading)
                    .with_y(weather.origin().y + front.base - camera.eye.y)
                    .as_vec3()
                    .extend(0.0)
            }),
            ..Zeroable::zeroed()
        };
        self.add_clouds(&mut uniforms, world, weather, camera, cache);
        self.add_rays(&mut uniforms, world, camera, aspect);
        uniforms.add_lamps(world, camera);
        uniforms
    }

    /// From places relative to the eye into the shadow map, which covers what is around the camera's
    /// target, and the metres in one of its texels.
    fn shadow(&self, camera: &Camera) -> (Mat4, f32) {
        let reach = 2f64.powf(
            (camera.eye.distance(camera.target) * 1.1).max(2.0).log2().mul_add(2.0, 1.0).floor()
                / 2.0,
        );
        let (toward, texel) =
            (self.key.0.as_dvec3(), 2.0 * reach / f64::from(crate::gpu::SHADOW_SIDE));
        let (across, up) = toward.any_orthonormal_pair();
        // On whole texels, so that shadows hold still as the camera moves.
        let row = |axis: DVec3| {
            (axis / reach).extend(
                (axis.dot(camera.eye) - (axis.dot(camera.target) / texel).round() * texel) / reach,
            )
        };
        let depth = (toward / (8.0 * reach))
            .extend(0.5 + toward.dot(camera.eye - camera.target) / (8.0 * reach));
        (
            Mat4::from_cols(row(across).as_vec4(), row(up).as_vec4(), depth.as_vec4(), Vec4::W)
                .transpose(),
            texel as f32,
        )
    }

    /// The world's `@god_rays`, while the sun is in front of the camera.
    fn add_rays(&self, uniforms: &mut Uniforms, world: &World, camera: &Camera, aspect: f64) {
        let Some((_, rays)) = world.all::<GodRays>().next() else { return };
        let sun = DVec3::from(self.here.sun_position).normalize_or(DVec3::Y);
        let Some(place) = camera.project(camera.eye + sun, aspect) else { return };
        let keys = &rays.config;
        let facing = smoothstep(0.2, 0.6, camera.axes()[2].dot(sun) as f32) * self.look.sunlight;
        let strength = (rays.intensity * keys.weight * keys.exposure) as f32 * 7.0 * facing;
        let decay = keys.decay.powf(32.0 / f64::from(keys.samples)) as f32;
        let color = linear(keys.color).truncate() * self.key.1.normalize_or_zero() * 1.7;
        uniforms.rays = place.as_vec2().extend(strength).extend(decay);
        uniforms.rays_color = color.map(f32::sqrt).extend(keys.samples as f32);
    }

    /// The world's `@volumetric_clouds`, or the layer that its defaults would give.
    fn add_clouds(
        &self,
        uniforms: &mut Uniforms,
        world: &World,
        weather: &Weather,
        camera: &Camera,
        cache: &mut Cache,
    ) {
        let seed = weather.sky().map_or(0, |sky| sky.settings().seed);
        cache.clouds.take_if(|cached| cached.0 != seed);
        let (_, field) = cache.clouds.get_or_insert_with(|| (seed, clouds::field(weather)));
        let config = world.all::<VolumetricClouds>().next().map_or_else(
            || CloudConfig::from_keys(&Map::default()),
            |found| found.1.config.clone(),
        );
        let layer = Layer::new(&config, field, weather, camera.eye, world.clock());
        let light = self.ambient * 0.75 + self.key.1 * 0.5 + self.dusk * 0.45;
        let darkness = self.look.cloud_darkness;
        let offset = ((camera.eye - layer.drift) / CLOUD_TILE).fract_gl().as_vec3();
        uniforms.cloud_lit = (linear(config.lit_color).truncate()
            * light.lerp(self.horizon * 1.05, darkness))
        .extend(layer.cover.threshold);
        uniforms.cloud_shade = (linear(config.shadow_color).truncate()
            * (self.ambient * 1.55 + self.dusk * 0.1)
            * (1.0 - 0.45 * darkness))
            .extend(config.density as f32);
        uniforms.cloud = Vec4::new(
            (layer.altitude - camera.eye.y) as f32,
            config.thickness as f32,
            offset.x,
            offset.z,
        );
        uniforms.counts =
            Vec4::new(config.max_steps as f32, config.phase_g as f32, 0.0, 1.0 / CLOUD_TILE as f32);
    }
}
