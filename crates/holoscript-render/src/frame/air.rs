//! The light and the air: the colours of day, dusk and night, fog, lamps, and the flash.

use glam::{DVec3, Vec3};
use holoscript_runtime::World;
use holoscript_scene::{Node, Pose, Role, Setting, Value};
use holoscript_traits::weather::Weather;
use holoscript_weather::{Blackboard, Flashes, Look};

use super::{is_visible, linear, smoothstep};
use crate::Camera;

/// The air at the camera. Colours are in linear light.
pub(super) struct Air {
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
    pub(super) zenith: Vec3,
}

/// A light node's type, and its colour times its intensity.
pub(super) fn light_of(node: &Node) -> (&str, Vec3) {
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

pub(super) fn lights(world: &World) -> impl Iterator<Item = (Pose, &Node)> {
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
    pub(super) fn haze(&self) -> f32 {
        0.25 / self.here.visibility_range as f32 + 0.02 * (self.here.fog_density as f32).powi(4)
    }
}
