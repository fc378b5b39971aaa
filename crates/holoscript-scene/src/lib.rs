//! What a HoloScript file means: the schemas of traits, the checker, and the scene graph that it builds.

pub mod catalogue;
mod check;
mod code;
pub mod codes;
mod graph;
mod json;
mod look;
mod map;
mod registry;
mod schedule;
mod schema;
mod spelling;
mod transform;
mod value;

pub use check::{
    Checked, Imports, NODE_KEYS, NoImports, Reference, check, check_tree, emitted, is_source_path,
};
pub use code::{
    Behaviour, Declared, Purpose, RUNTIME_NAMES, Routine, RuntimeName, SetUp, lifecycle,
};
pub use glam;
pub use graph::{
    DataBlock, MAX_NODES, Node, NodeId, Role, Scene, Scope, Test, TraitUse, indexed_name,
};
pub use look::{Color, Look, SHAPE_NAMES, Shape};
pub use map::{Entry, Map};
pub use registry::Registry;
pub use schedule::{Order, Ranks, Step};
pub use schema::{
    BoardSchema, Config, Conflict, EventSchema, Key, Load, Loads, MAX_LOAD, NumberOrVector, Reads,
    Setting, Site, TraitSchema, Type, priority,
};
pub use spelling::{near_misses, snake_case, trait_name};
pub use transform::{Pose, Transform};
pub use value::{Data, Plain, Value};

/// A map that iterates in the order of insertion, as everything that reaches a result must.
pub type OrderedMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;

/// Every diagnostic code of the parser, the checker and the interpreter.
pub fn all_codes() -> impl Iterator<Item = &'static holoscript_syntax::Code> + Clone {
    holoscript_syntax::codes::ALL
        .iter()
        .chain(codes::ALL)
        .chain(holoscript_script::codes::ALL)
        .copied()
}
