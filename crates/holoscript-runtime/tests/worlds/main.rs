//! Small worlds, run with a stand-in for the weather and for physics.

mod code;
mod events;
mod hostile;
mod population;
mod rig;
mod schedule;
mod test_blocks;
