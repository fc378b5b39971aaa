//! A running world: the clock, the schedule, blackboards, events, and the [`Trait`] interface.

mod board;
pub mod codes;
mod context;
mod delivery;
mod engine;
mod event;
mod lifecycle;
mod names;
mod native;
mod plan;
mod population;
mod report;
mod schedule;
mod script;
mod simulation;
mod stage;
mod surfaces;
mod testing;
mod timers;
mod world;

pub use board::{Board, Reader, Writer};
pub use context::Context;
pub use engine::Engine;
pub use event::{Event, MAX_PENDING, Recent};
pub use holoscript_script::run_codes as handler_codes;
pub use native::{Job, Resource, Trait};
pub use report::Report;
pub use script::tagged;
pub use stage::Stage;
pub use surfaces::Surface;
pub use testing::{TestOutcome, run_test};
pub use world::{Options, World};
