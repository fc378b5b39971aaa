//! The sky at one instant, ready to be read at any place.

use crate::blackboard::visibility;
use crate::blend::{Mix, ease};
use crate::wind::{self, Gust};
use crate::{Blackboard, Front, Precipitation};

/// The natural logarithm of 0.02, the share of visibility that is left at the heart of a front.
const LOG_HEART_VISIBILITY: f64 = -3.912_023_005_428_146;
/// Rain and gusts are at their height from this depth on.
const SQUALL_DEPTH: f64 = 0.3;
const HEART_FOG: f64 = 0.5;

/// The sky at one instant. The default is that of a scope with no hub.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moment {
    /// The weather at the scope's origin.
    pub blackboard: Blackboard,
    /// The front, if one is crossing.
    pub front: Option<Front>,
    ambient: Blackboard,
    steady_wind: [f64; 3],
    gust: Gust,
}

impl Moment {
    pub(crate) fn new(
        ambient: Blackboard,
        steady_wind: [f64; 3],
        gust: Gust,
        front: Option<Front>,
    ) -> Moment {
        let mut moment = Moment { blackboard: ambient, front, ambient, steady_wind, gust };
        if !moment.is_uniform() {
            moment.blackboard = moment.at([0.0; 3]);
        }
        moment
    }

    /// Whether every place has the weather of the origin.
    #[inline]
    pub fn is_uniform(&self) -> bool {
        self.front.is_none()
    }

    /// The weather away from the front.
    #[inline]
    pub fn ambient(&self) -> &Blackboard {
        &self.ambient
    }

    /// The weather at `position`, in metres from the scope's origin. Only wind, precipitation, fog
    /// and visibility differ from place to place.
    #[inline]
    pub fn at(&self, position: [f64; 3]) -> Blackboard {
        match &self.front {
            Some(front) => self.near(front, position),
            None => self.ambient,
        }
    }

    fn near(&self, front: &Front, position: [f64; 3]) -> Blackboard {
        let ambient = &self.ambient;
        let depth = front.depth_at(position);
        if depth <= 0.0 {
            return *ambient;
        }
        let squall = ease(depth / SQUALL_DEPTH);
        let steady = self.steady_wind.map(|part| part * (1.0 + 0.6 * squall));
        let wind_vector = self.gust.blow(steady, 1.0 + 0.5 * squall);
        let precipitation = ambient.precipitation.mix(1.0, squall);
        let fog_density = ambient.fog_density.mix(ambient.fog_density.max(HEART_FOG), depth);
        Blackboard {
            wind_vector,
            wind_speed: wind::length(wind_vector),
            precipitation,
            precipitation_type: match front.hails_at(position) {
                true => Precipitation::Hail,
                false => Precipitation::falling(precipitation, ambient.temperature),
            },
            fog_density,
            visibility_range: visibility(fog_density, precipitation)
                * libm::exp(LOG_HEART_VISIBILITY * depth),
            ..*ambient
        }
    }
}
