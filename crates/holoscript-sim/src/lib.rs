//! Cloth, liquid, particle and erosion solvers for HoloScript.
//!
//! Each solver is plain data with an explicit `step`, and gives the same bits on any number of
//! threads and at every [`Width`]. Threads come from the ambient rayon pool.

pub mod cloth;
pub mod clouds;
mod digest;
pub mod erosion;
mod height_field;
mod lanes;
pub mod liquid;
mod noise;
pub mod particles;
mod range;
pub mod terrain;

pub use height_field::HeightField;
pub use lanes::Width;
