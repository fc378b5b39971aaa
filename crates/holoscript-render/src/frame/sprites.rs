//! Particles, and the rain, snow, hail or sand around the camera.

use glam::{DVec3, Vec3, Vec4};
use holoscript_runtime::World;
use holoscript_sim::particles::{Emitter, PrecipitationKind};
use holoscript_traits::particles::{Blend, ParticleSystem, Particles, downfall};
use holoscript_weather::Roll;

use super::{Air, Frame, Sprite, is_visible, linear, shown};
use crate::Camera;

/// The particles of one system that are drawn.
const MOST_DRAWN: usize = 40_000;
/// The specks around the camera at full intensity, and the side of the box that they fill, in metres.
const NEAR_SPECKS: f64 = 7000.0;
const NEAR_BOX: f64 = 22.0;
/// Metres ahead. Nearer, a speck would be a beam across the picture. Further off, it is too faint.
const SPECK_DEPTHS: std::ops::Range<f32> = 2.0..150.0;
/// A streak is half this many seconds of travel each way.
const EXPOSURE: f32 = 1.0 / 28.0;

/// A speck's width in metres, its colour, its opacity, and how much it streaks.
fn look(kind: PrecipitationKind) -> (f32, Vec3, f32, f32) {
    match kind {
        PrecipitationKind::Rain => (0.008, Vec3::new(1.7, 1.85, 2.1), 0.5, 1.0),
        PrecipitationKind::Snow => (0.05, Vec3::splat(3.0), 0.95, 0.15),
        PrecipitationKind::Hail => (0.03, Vec3::splat(3.0), 0.9, 0.25),
        PrecipitationKind::Sand => (0.012, Vec3::new(2.0, 1.6, 1.2), 0.5, 0.8),
    }
}

impl Air {
    /// The light on a thing too small to have sides.
    fn on_specks(&self) -> Vec3 {
        self.ambient + self.key.1 * 0.4
    }

    fn speck(&self, kind: PrecipitationKind, place: Vec3, velocity: Vec3, size: f32) -> Sprite {
        let (width, color, opacity, streak) = look(kind);
        let alpha = opacity * (1.0 - self.fog(place.length()));
        Sprite {
            place: place.extend(width * size),
            streak: (velocity * streak * EXPOSURE / 2.0).extend(0.0),
            color: (shown(color * self.on_specks()) * alpha).extend(alpha),
        }
    }
}

impl Frame {
    pub(super) fn add_sprites(&mut self, world: &World, camera: &Camera, air: &Air) {
        let (eye, forward) = (self.eye.as_vec3(), camera.axes()[2]);
        for (_, system) in world.all::<ParticleSystem>().filter(|found| is_visible(world, found.0))
        {
            match system.particles() {
                Particles::Falling(falling) => {
                    let Some(kind) = falling.kind() else { continue };
                    for one in falling.particles().take(MOST_DRAWN) {
                        let place = Vec3::from(one.position) - eye;
                        if SPECK_DEPTHS.contains(&place.dot(forward.as_vec3())) {
                            self.sprites.push(air.speck(
                                kind,
                                place,
                                one.velocity.into(),
                                one.size,
                            ));
                        }
                    }
                }
                Particles::Emitted(emitter) => self.add_emitted(system, emitter, air),
            }
        }
        self.add_downfall(world, forward, air);
    }

    fn add_emitted(&mut self, system: &ParticleSystem, emitter: &Emitter, air: &Air) {
        let (keys, eye) = (system.config(), self.eye.as_vec3());
        let colors = [keys.color, keys.color_end.unwrap_or(keys.color)].map(linear);
        let growth = keys.size_end.unwrap_or(keys.size) - keys.size;
        let is_glowing = keys.blend_mode == Blend::Additive;
        let light = if is_glowing { Vec3::ONE } else { air.on_specks() };
        for one in emitter.particles().step_by(emitter.len().div_ceil(MOST_DRAWN).max(1)) {
            let place = Vec3::from(one.position) - eye;
            let color = colors[0].lerp(colors[1], one.age);
            let fade = (5.0 * (1.0 - one.age)).min(1.0);
            let alpha = color.w * keys.opacity as f32 * fade * (1.0 - air.fog(place.length()));
            let size = keys.size + growth * f64::from(one.age);
            let cover = if is_glowing { 0.0 } else { alpha };
            self.sprites.push(Sprite {
                place: place.extend(1.5 * size as f32),
                streak: Vec4::ZERO,
                color: (shown(color.truncate() * light) * alpha).extend(cover),
            });
        }
    }

    /// What falls around the camera. Each speck is a function of the clock, so that a picture of any
    /// instant has them.
    fn add_downfall(&mut self, world: &World, forward: DVec3, air: &Air) {
        let ((kind, intensity), roll) = (downfall(&air.here), Roll::new(0, "specks"));
        let (wind, fall) = (DVec3::from(air.here.wind_vector), f64::from(kind.fall_speed()));
        let (seconds, centre) = (world.clock().seconds() % 600.0, forward * NEAR_BOX * 0.48);
        // Gusts slant the streaks, but do not move the specks, which would leap with each one.
        let drift = match kind {
            PrecipitationKind::Sand => wind.normalize_or_zero().round() * 14.0,
            _ => DVec3::ZERO,
        };
        for index in 0..(NEAR_SPECKS * intensity) as u64 {
            let [x, y, z, pace] = [0, 1, 2, 3].map(|part| roll.unit(4 * index + part));
            let velocity = DVec3::NEG_Y * fall * (0.8 + 0.4 * pace);
            let travelled =
                DVec3::new(x, y, z) + ((velocity + drift) * seconds - self.eye - centre) / NEAR_BOX;
            let place = (centre + (travelled.fract_gl() - 0.5) * NEAR_BOX).as_vec3();
            if SPECK_DEPTHS.contains(&place.dot(forward.as_vec3())) {
                let slanted = (velocity + 0.5 * wind).as_vec3();
                self.sprites.push(air.speck(kind, place, slanted, 0.7 + 0.6 * pace as f32));
            }
        }
    }
}
