//! The HoloScript sky as a pure function of settings, seed, clock and forced changes.
//!
//! Asking a [`Sky`] for an instant gives the bits that ticking there would give, on any machine.
//!
//! ```
//! use holoscript_weather::{Change, Clock, Kind, Settings, Sky};
//!
//! let mut sky = Sky::new(Settings { seed: 7, auto_cycle: false, ..Settings::default() });
//! sky.force(Clock::from_seconds(60.0), Change::Set { kind: Kind::Rain })?;
//!
//! let later = sky.at(Clock::from_seconds(90.0));
//! assert_eq!((later.kind, later.precipitation), (Kind::Rain, 0.7));
//! assert!(later.surface_wetness > 0.1);
//! # Ok::<(), holoscript_weather::ChangeError>(())
//! ```

mod blackboard;
mod blend;
mod bolt;
mod change;
mod clock;
mod cycle;
mod events;
mod front;
mod kind;
mod lightning;
mod moment;
mod roll;
mod settings;
mod shape;
mod sky;
mod stretch;
mod sun;
mod timeline;
mod wetness;
mod wind;

pub use blackboard::{Blackboard, Precipitation};
pub use bolt::BoltBox;
pub use change::{Change, ChangeError, Forced, Observation};
pub use clock::{Clock, FLICKS_PER_SECOND};
pub use events::{SkyEvent, Transition};
pub use front::{Cell, Front};
pub use kind::{Kind, Look, UnknownKind};
pub use lightning::{Flashes, Strike, StrikeKind};
pub use moment::Moment;
pub use roll::Roll;
pub use settings::{FrontSettings, Settings};
pub use shape::{Block, Part, Shaft, Shape};
pub use sky::Sky;
pub use timeline::Spell;
pub use wind::wind_from_compass;
