//! Particles, and the rain, snow, hail or sand around the camera.

use glam::{DVec3, Vec3};
use holoscript_runtime::World;
use holoscript_sim::particles::PrecipitationKind;
use holoscript_traits::particles::{Blend, ParticleSystem, Particles, downfall};
use holoscript_weather::Roll;

use super::{Air, Frame, Sprite, is_visible, linear, shown};
use crate::Camera;

/// The particles of one system that are drawn.
const MOST_DRAWN: usize = 40_000;
/// The specks around the camera at full intensity, and the side of the box that they fill, in metres.
const NEAR_SPECKS: f64 = 7000.0;
const NEAR_BOX: f64 = 22.0;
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

impl Frame {
    pub(super) fn add_sprites(&mut self, world: &World, camera: &Camera, air: &Air) {
        let light = air.ambient + air.key.1 * 0.4;
        let speck = |kind, place: Vec3, velocity: Vec3, size: f32| {
            let (width, color, opacity, streak) = look(kind);
            let alpha = opacity * (1.0 - air.fog(place.length()));
            Sprite {
                place: place.extend(width * size),
                streak: (velocity * streak * EXPOSURE / 2.0).extend(0.0),
                color: (shown(color * light) * alpha).extend(alpha),
            }
        };
        // Nearer, a speck would be a beam across the picture. Further off, it is too faint to see.
        let (eye, forward) = (self.eye.as_vec3(), camera.axes()[2].as_vec3());
        let is_in_view = |place: Vec3| (2.0..150.0).contains(&place.dot(forward));
        for (_, system) in world.all::<ParticleSystem>().filter(|found| is_visible(world, found.0))
        {
            match system.particles() {
                Particles::Falling(falling) => {
                    let specks = falling.kind().into_iter().flat_map(|kind| {
                        falling.particles().take(MOST_DRAWN).map(move |one| (kind, one))
                    });
                    let near = specks.filter(|(_, one)| is_in_view(Vec3::from(one.position) - eye));
                    self.sprites.extend(near.map(|(kind, one)| {
                        speck(kind, Vec3::from(one.position) - eye, one.velocity.into(), one.size)
                    }));
                }
                Particles::Emitted(emitter) => {
                    let keys = system.config();
                    let (colors, sizes) = (
                        [keys.color, keys.color_end.unwrap_or(keys.color)].map(linear),
                        [keys.size, keys.size_end.unwrap_or(keys.size)],
                    );
                    let is_glowing = keys.blend_mode == Blend::Additive;
                    self.sprites.extend(
                        emitter.particles().step_by(emitter.len().div_ceil(MOST_DRAWN).max(1)).map(
                            |one| {
                                let (place, color) = (
                                    Vec3::from(one.position) - eye,
                                    colors[0].lerp(colors[1], one.age),
                                );
                                let alpha = color.w
                                    * keys.opacity as f32
                                    * (5.0 * (1.0 - one.age)).min(1.0)
                                    * (1.0 - air.fog(place.length()));
                                let shown = shown(
                                    color.truncate() * if is_glowing { Vec3::ONE } else { light },
                                );
                                let size = sizes[0] + (sizes[1] - sizes[0]) * f64::from(one.age);
                                Sprite {
                                    place: place.extend(1.5 * size as f32),
                                    streak: glam::Vec4::ZERO,
                                    color: (shown * alpha).extend(if is_glowing {
                                        0.0
                                    } else {
                                        alpha
                                    }),
                                }
                            },
                        ),
                    );
                }
            }
        }

        // Each of these is a function of the clock, so that a picture of any instant has them.
        let ((kind, intensity), roll) = (downfall(&air.here), Roll::new(0, "specks"));
        let (wind, fall) = (DVec3::from(air.here.wind_vector), f64::from(kind.fall_speed()));
        let (seconds, centre) =
            (world.clock().seconds() % 600.0, camera.axes()[2] * NEAR_BOX * 0.48);
        for index in 0..(NEAR_SPECKS * intensity) as u64 {
            let [x, y, z, pace] = [0, 1, 2, 3].map(|part| roll.unit(4 * index + part));
            let velocity = DVec3::NEG_Y * fall * (0.8 + 0.4 * pace);
            // Gusts slant the streaks, but do not move the specks, which would leap with each one.
            let drift = if kind == PrecipitationKind::Sand {
                wind.normalize_or_zero().round() * 14.0
            } else {
                DVec3::ZERO
            };
            let travelled =
                DVec3::new(x, y, z) + ((velocity + drift) * seconds - self.eye - centre) / NEAR_BOX;
            let place = centre + (travelled.fract_gl() - 0.5) * NEAR_BOX;
            if is_in_view(place.as_vec3()) {
                self.sprites.push(speck(
                    kind,
                    place.as_vec3(),
                    (velocity + 0.5 * wind).as_vec3(),
                    0.7 + 0.6 * pace as f32,
                ));
            }
        }
    }
}
