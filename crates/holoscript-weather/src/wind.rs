//! Directions of the wind, and its gusts.

use crate::blend::{Mix, ease};
use crate::{Clock, FLICKS_PER_SECOND, Roll};

/// The direction in which a wind blows that comes from `degrees` clockwise from north.
pub fn wind_from_compass(degrees: f64) -> [f64; 3] {
    let (sin, cos) = libm::sincos(degrees.to_radians());
    [cos, 0.0, sin]
}

pub(crate) fn is_direction(vector: [f64; 3]) -> bool {
    vector.iter().all(|part| part.is_finite()) && vector != [0.0; 3]
}

pub(crate) fn length([x, y, z]: [f64; 3]) -> f64 {
    (x * x + y * y + z * z).sqrt()
}

/// `direction` at unit length.
pub(crate) fn unit(direction: [f64; 3]) -> [f64; 3] {
    // Scaled first, so that the squares neither overflow nor vanish.
    let largest = direction.iter().fold(0.0, |most, part| part.abs().max(most));
    let scaled = direction.map(|part| part / largest);
    let length = length(scaled);
    scaled.map(|part| part / length)
}

/// `direction` turned about the vertical.
pub(crate) fn veer([x, y, z]: [f64; 3], radians: f64) -> [f64; 3] {
    let (sin, cos) = libm::sincos(radians);
    [x * cos - z * sin, y, x * sin + z * cos]
}

/// The push of a gust along the wind and across it, each as a share of the wind.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Gust([f64; 2]);

impl Gust {
    /// Two octaves of value noise in time: a swell of seconds, and a flutter on top of it.
    pub(crate) fn at(roll: Roll, clock: Clock, turbulence: f64) -> Gust {
        let swell = noise::<{ FLICKS_PER_SECOND * 3 }>(roll.branch(0), clock);
        let flutter = noise::<{ FLICKS_PER_SECOND * 7 / 10 }>(roll.branch(1), clock);
        let [along, across] = swell.mix(flutter, 0.3);
        Gust([along * turbulence, across * turbulence * 0.5])
    }

    /// The `steady` wind with this gust in it, `strength` times over.
    pub(crate) fn blow(self, [x, y, z]: [f64; 3], strength: f64) -> [f64; 3] {
        let along = (1.0 + self.0[0] * strength).max(0.0);
        let across = self.0[1] * strength;
        // Adding zero turns the −0 of a calm into 0.
        [x * along - z * across, y * along, z * along + x * across].map(|part| part + 0.0)
    }
}

/// Two smooth signals from −1 to 1, which take new values every `PERIOD` flicks.
fn noise<const PERIOD: i64>(roll: Roll, clock: Clock) -> [f64; 2] {
    let knot = |index: i64| {
        let bits = roll.bits(index as u64);
        [(bits >> 32) as i32, bits as i32].map(|half| f64::from(half) / 2_147_483_648.0)
    };
    let (index, past) = (clock.flicks() / PERIOD, clock.flicks() % PERIOD);
    knot(index).mix(knot(index + 1), ease(past as f64 / PERIOD as f64))
}
