//! Saves of HoloScript worlds: the data and its merge.

mod save;

pub use save::{Digest, Field, Key, Relief, Save, Written};
