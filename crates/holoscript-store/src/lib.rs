//! Saves of HoloScript worlds: the data, its merge, its Loro encoding, files and live replicas.
//!
//! ```
//! use holoscript_store::{Digest, Save};
//! use holoscript_weather::Clock;
//!
//! let sky = Digest::of("seed 7");
//! let (mut ours, mut theirs) = (Save::default(), Save::default());
//! ours.advance(sky, Clock::SECOND * 60);
//! theirs.advance(sky, Clock::SECOND * 90);
//!
//! ours.merge(&Save::from_bytes(&theirs.to_bytes())?);
//! assert_eq!(ours.clock(sky), Some(Clock::SECOND * 90));
//! # Ok::<(), holoscript_store::FormatError>(())
//! ```

mod format;
mod save;

pub use format::{FORMAT, FormatError};
pub use save::{Digest, Field, Key, Relief, Save, Written};
