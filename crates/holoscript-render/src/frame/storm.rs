//! A storm front: its blocks of cloud, lit from within; its rain; and its bolts.

use glam::{DVec3, Vec3, Vec4};
use holoscript_runtime::World;
use holoscript_scene::{Look, Pose, Shape};
use holoscript_traits::weather::Weather;
use holoscript_weather::{Flashes, Front, Part, Roll};

use super::{Air, Cache, Finish, Frame, Instance, Puff, Sprite, shown, weather_node};

impl Frame {
    pub(super) fn add_storm(
        &mut self,
        world: &World,
        weather: &Weather,
        air: &Air,
        cache: &mut Cache,
    ) {
        if let Some(front) = weather.moment().front {
            cache.front.take_if(|(old, shape)| {
                (old.crossing, old.length, old.depth, old.cells().len())
                    != (front.crossing, front.length, front.depth, front.cells().len())
                    || weather.sky().is_some_and(|sky| {
                        sky.settings().front.blocks as usize != shape.blocks.len()
                    })
            });
            let (_, shape) = cache.front.get_or_insert_with(|| (front, front.shape()));
            self.add_front(&front, shape, weather.origin(), air);
        }
        let (origin, Some(node)) = (weather.origin(), weather_node(world)) else { return };
        for (strike, brightness) in &air.flashes.strikes {
            for piece in
                strike.bolt(&|x, z| world.surface_at(node, x + origin.x, z + origin.z) - origin.y)
            {
                let (low, high) =
                    (origin + DVec3::from(piece.min), origin + DVec3::from(piece.max));
                let (centre, size) = ((low + high) / 2.0, high - low);
                // Lightning carries much further through rain than daylight does.
                let strength = brightness
                    * if piece.fork { 0.7 } else { 1.0 }
                    * (1.0 - air.fog(0.3 * centre.distance(self.eye) as f32));
                let instance = self.instance(
                    &Pose { position: centre, scale: size, ..Pose::IDENTITY },
                    &Look::default(),
                    0.0,
                );
                let indices = self.shape(Shape::Cube);
                self.draw(
                    Finish::Bolt,
                    indices,
                    Instance { color: Vec3::new(0.93, 0.96, 1.0).extend(strength), ..instance },
                    false,
                );
                let run = DVec3::select(
                    size.cmpeq(DVec3::splat(size.max_element())),
                    size / 2.0,
                    DVec3::ZERO,
                )
                .as_vec3();
                for (width, glow) in [(3.5, 0.16), (34.0, 0.045)] {
                    let color = (Vec3::from(Flashes::TINT) * glow * strength).extend(0.0);
                    self.sprites.push(Sprite {
                        place: self.relative(centre).extend(width * size.min_element() as f32),
                        streak: run.extend(0.0),
                        color,
                    });
                }
            }
        }
    }

    fn add_front(
        &mut self,
        front: &Front,
        shape: &holoscript_weather::Shape,
        origin: DVec3,
        air: &Air,
    ) {
        let eye = self.eye;
        let place = |centre: [f32; 3]| {
            (origin + DVec3::from(front.to_world(centre.map(f64::from))) - eye).as_vec3()
        };
        let cells = front.cells().zip(&air.flashes.cell_glow).filter(|(_, glow)| **glow > 0.0);
        let lights: Vec<_> = cells
            .map(|(cell, &glow)| {
                ((origin + DVec3::from(cell.light) - eye).as_vec3(), cell.reach as f32, glow)
            })
            .collect();
        let glow = |at: Vec3| {
            let falling = lights.iter().map(|&(light, reach, glow)| {
                glow / (1.0 + (at.distance(light) / (0.4 * reach)).powi(2)).powi(2)
            });
            Vec3::from(Flashes::TINT) * falling.sum::<f32>()
        };
        // The top of a thunderhead stands in clearer air and stronger light than the ground under it.
        let daylight = Vec3::new(0.72, 0.8, 0.98) * (0.012 + air.day * air.day) + air.dusk * 2.5;
        let (strength, own) = (front.strength as f32, Roll::new(front.crossing, "cloud"));

        for (index, shaft) in [&shape.veil].into_iter().chain(&shape.curtains).enumerate() {
            let at = place(shaft.centre);
            let color =
                shown(air.horizon * Vec3::new(0.22, 0.24, 0.28) + glow(at) * 0.1).extend(0.0);
            let half = (Vec3::from(shaft.size) * Vec3::new(0.62, 0.5, 0.62))
                .extend(shaft.opacity * strength);
            self.puffs.push(Puff {
                place: at.extend(own.unit(index as u64) as f32),
                half,
                lit: color,
                shaded: color,
            });
        }
        self.shafts = self.puffs.len() as u32;
        for (index, block) in shape.blocks.iter().enumerate() {
            let at = place(block.centre);
            let haze = air.fog(at.length() * if block.part == Part::Base { 0.36 } else { 0.3 });
            let albedo = 0.018 + 0.8 * block.shade.powf(2.3);
            let tone = |light: f32, inner: f32| {
                shown((daylight * albedo * light + glow(at) * inner).lerp(air.horizon * 0.8, haze))
                    .extend(0.0)
            };
            let half =
                (Vec3::from(block.size) * 0.66).extend((block.opacity * 1.7).min(0.97) * strength);
            self.puffs.push(Puff {
                place: at.extend(own.unit(index as u64) as f32),
                half,
                lit: tone(1.0, 0.55),
                shaded: tone(0.2, 0.95),
            });
        }
        let distance = |puff: &Puff| Vec4::truncate(puff.place).length_squared();
        self.puffs[self.shafts as usize..].sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    }
}
