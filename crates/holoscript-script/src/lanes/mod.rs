//! One handler for many nodes at once. Code that only does arithmetic on its own node's state and
//! transform runs an instruction at a time over a column of nodes, which spreads the cost of decoding
//! it and lets the arithmetic be vectorised.
//!
//! Nothing is written until a batch ends. So a lane that meets anything unusual is simply dropped, and
//! its call is made again in the ordinary way, which makes the two ways agree to the bit.

mod batch;
mod plan;
mod planner;
mod records;
mod vector;
mod wave;

pub(crate) use self::batch::Batch;
pub(crate) use self::plan::{Plan, Site};
use crate::Value;

/// The nodes in a batch.
pub(crate) const LANES: usize = Mask::BITS as usize;

/// One bit for each lane.
type Mask = u64;

/// One value for each lane.
pub(crate) type Column = [Value; LANES];

/// The lanes whose bits are set.
pub(crate) fn lanes(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % LANES)?;
        mask &= mask - 1;
        Some(lane)
    })
}
