//! The HoloScript sky as a pure function of seed and clock.

mod clock;
mod roll;

pub use clock::{Clock, FLICKS_PER_SECOND};
pub use roll::Roll;
