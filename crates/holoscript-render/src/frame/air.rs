//! The light and the air: the colours of day, dusk and night, fog, lamps, and the flash.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Mat4, Vec3, Vec4};
use holoscript_runtime::World;
use holoscript_scene::{Config, Map, Node, Role, Setting, Value};
use holoscript_traits::clouds::{self, CloudConfig, Layer, VolumetricClouds};
use holoscript_traits::god_rays::GodRays;
use holoscript_traits::weather::Weather;
use holoscript_weather::{Blackboard, Flashes, Look};

use super::{Cache, is_visible, linear, smoothstep};
use crate::Camera;

/// The lamps nearest to the camera that are lit.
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
}

/// The air at the camera. Colours are in linear light.
pub(crate) struct Air {
    pub(super) here: Blackboard,
    pub(super) look: Look,
    pub(super) flashes: Flashes,
    /// From 0 at night to 1 by day.
    pub(super) day: f32,
    /// The direction and the colour of the light that casts shadows.
    pub(super) key: (Vec3, Vec3),
    pub(super) horizon: Vec3,
    pub(super) ambient: Vec3,
    pub(super) dusk: Vec3,
    zenith: Vec3,
}

/// A light node's type, and its colour times its intensity.
fn light_of(node: &Node) -> (&str, Vec3) {
    let kind = node
        .properties
        .find("type")
        .and_then(Value::as_text)
        .map_or(&*node.kind, |kind| kind)
        .trim_end_matches("_light");
    let intensity =
        node.properties.find("intensity").and_then(Value::as_number).unwrap_or(1.0) as f32;
    // Worlds give intensity as a factor, or in lumens or lux. Either way it should light, and not blind.
    let intensity = if intensity > 4.0 {
        (4.0 + (intensity / 4.0).ln() / 2.0).min(8.0)
    } else {
        intensity.max(0.0)
    };
    (kind, node.look.color.map_or(Vec3::ONE, |color| linear(color).truncate()) * intensity)
}

fn lights(world: &World) -> impl Iterator<Item = (holoscript_scene::Pose, &Node)> {
    world
        .nodes()
        .filter(|(id, node)| node.role == Role::Light && is_visible(world, *id))
        .map(|(id, node)| (world.pose(id), node))
}

impl Air {
    pub(super) fn new(world: &World, weather: &Weather, camera: &Camera) -> Self {
        let (here, sky) = (weather.at(camera.eye), weather.sky());
        let (look, flashes) = sky
            .map(|sky| (sky.look(world.clock()), sky.flashes(world.clock())))
            .unwrap_or_default();
        let sun = DVec3::from(here.sun_position).as_vec3().normalize_or(Vec3::Y);
        let (day, lowness) =
            (smoothstep(-0.22, 0.3, sun.y), (-((sun.y - 0.02) / 0.17).powi(2)).exp());
        let sunlight = Vec3::new(1.0, 0.42, 0.16)
            .lerp(Vec3::new(1.0, 0.95, 0.86), smoothstep(0.0, 0.45, sun.y));
        let clearness = look.sunlight * look.sunlight;
        let mut key = if sun.y > -0.03 {
            (
                sun.with_y(sun.y.max(0.04)).normalize(),
                sunlight * 1.9 * look.sunlight.powf(1.3) * smoothstep(-0.03, 0.1, sun.y),
            )
        } else {
            (
                (Vec3::Y * 0.3 - sun).normalize(),
                Vec3::new(0.05, 0.07, 0.12) * look.sunlight * smoothstep(0.03, 0.25, -sun.y),
            )
        };
        let night = Vec3::new(0.022, 0.028, 0.05);
        let (zenith, horizon) = (
            Vec3::from(look.sky_tint).lerp(Vec3::from(look.sky_tint).powf(1.45), clearness),
            Vec3::from(look.fog_tint),
        );
        let [zenith, horizon] = [zenith, horizon].map(|tint| {
            tint * night
                .lerp(Vec3::splat(0.82 - 0.5 * look.cloud_darkness.powi(2)), day * day.sqrt())
        });
        let dusk = Vec3::new(1.0, 0.33, 0.09) * lowness * (0.1 + 0.9 * clearness);
        let mut ambient =
            (zenith + horizon) * 0.36 + Vec3::splat(0.07 * day) + dusk * 0.07 + night * 0.35;
        if sky.is_none() {
            // With no weather, the world's own lights decide.
            let mut directional =
                lights(world).filter(|(_, node)| light_of(node).0 == "directional");
            if let Some((pose, node)) = directional.next() {
                let given = node
                    .properties
                    .find("direction")
                    .and_then(DVec3::from_value)
                    .map(|direction| -direction);
                let turned =
                    (node.transform.rotation != DVec3::ZERO).then(|| pose.orientation * DVec3::Z);
                key = (
                    given.or(turned).unwrap_or(pose.position).as_vec3().normalize_or(sun),
                    light_of(node).1.min(Vec3::splat(1.6)) * 1.7,
                );
            }
            let environment = world.nodes().next().and_then(|(_, root)| root.block("environment"));
            let given = environment.and_then(|keys| {
                keys.find("ambient_light").or(keys.find("ambient_intensity"))?.as_number()
            });
            ambient = given.map_or(ambient, |level| {
                Vec3::new(0.9, 0.97, 1.1) * (0.1 + level.clamp(0.0, 2.0) as f32)
            });
        }
        ambient += lights(world)
            .map(|light| light_of(light.1))
            .filter(|light| matches!(light.0, "ambient" | "hemisphere"))
            .map(|light| light.1 * 0.3)
            .sum::<Vec3>()
            .min(Vec3::ONE);
        let flash = Vec3::from(Flashes::TINT) * flashes.scene;
        key.1 += flash * 0.6;
        Self {
            here,
            look,
            day,
            key,
            horizon: horizon + flash * 0.07,
            ambient: ambient + flash * 0.1,
            dusk,
            zenith: zenith + flash * 0.02,
            flashes,
        }
    }

    /// The share of a thing this far away that fog hides. `fog` in the shaders is the same curve.
    pub(super) fn fog(&self, distance: f32) -> f32 {
        1.0 - (-3.0 * (distance / self.here.visibility_range as f32).powi(3)
            - distance * self.haze())
        .exp()
    }

    /// What each metre takes away, so that fog shows close by too.
    fn haze(&self) -> f32 {
        0.25 / self.here.visibility_range as f32 + 0.02 * (self.here.fog_density as f32).powi(4)
    }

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
        if let Some(((_, rays), place)) =
            world.all::<GodRays>().next().zip(camera.project(camera.eye + sun, aspect))
        {
            let facing = smoothstep(0.2, 0.6, forward.dot(sun) as f32)
                * f64::from(self.look.sunlight) as f32;
            let strength =
                (rays.intensity * rays.config.weight * rays.config.exposure) as f32 * 7.0 * facing;
            uniforms.rays = Vec4::new(
                place.x as f32,
                place.y as f32,
                strength,
                rays.config.decay.powf(32.0 / f64::from(rays.config.samples)) as f32,
            );
            uniforms.rays_color =
                (linear(rays.config.color).truncate() * self.key.1.normalize_or_zero() * 1.7)
                    .map(f32::sqrt)
                    .extend(rays.config.samples as f32);
        }
        let mut lamps: Vec<_> = lights(world)
            .filter(|(_, node)| {
                !matches!(light_of(node).0, "directional" | "ambient" | "hemisphere")
            })
            .collect();
        lamps.sort_by(|a, b| {
            a.0.position.distance(camera.target).total_cmp(&b.0.position.distance(camera.target))
        });
        uniforms.counts.z = lamps.len().min(LAMPS) as f32;
        for (slot, (pose, node)) in uniforms.lamps.iter_mut().zip(lamps) {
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
