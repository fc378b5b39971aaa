//! Handler code, analysed and run against a small host.

mod analysis;
mod generator;
mod lanes;
mod limits;
mod node_js;
mod semantics;
mod stage;
