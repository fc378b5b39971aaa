//! Cloth, liquid, particle and erosion solvers for HoloScript.
//!
//! Each solver is plain data with an explicit `step`, and gives the same bits on any number of
//! threads and at every [`Width`]. Threads come from the ambient rayon pool.

pub mod cloth;
mod digest;
mod height_field;
mod lanes;
pub mod liquid;
mod noise;
pub mod particles;
mod range;

pub use height_field::HeightField;
pub use lanes::Width;
