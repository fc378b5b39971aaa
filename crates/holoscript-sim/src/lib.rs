//! Cloth, liquid, particle and erosion solvers for HoloScript.
//!
//! Each solver is plain data with an explicit `step`, and gives the same bits on any number of
//! threads and at every [`Width`]. Threads come from the ambient rayon pool.

mod lanes;
pub mod liquid;
pub mod particles;

pub use lanes::Width;
