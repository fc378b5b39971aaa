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

mod checkpoints;
#[expect(clippy::disallowed_methods, reason = "this is where saves meet the disk")]
mod file;
mod format;
mod replica;
mod save;

pub use checkpoints::Checkpoints;
pub use file::{FileError, SaveFile};
pub use format::{FORMAT, FormatError};
pub use replica::{Applied, Replica, Version};
pub use save::{Digest, Field, Key, Relief, Save, Written};
