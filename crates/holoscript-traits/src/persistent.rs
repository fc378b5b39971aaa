//! `@persistent`. It only marks a node: the host's saves do the keeping.

use holoscript_runtime::{Context, Trait};
use holoscript_scene::{TraitSchema, config};

config! {
    /// Keeps the node's position, rotation, scale and `state` from one run to the next, and shares them
    /// with live peers. Only nodes that are written in the source are kept, not spawned ones.
    pub struct PersistentConfig {}
}

/// `@persistent`.
pub struct Persistent;

impl Trait for Persistent {
    type Config = PersistentConfig;
    const UPDATES: bool = false;

    fn schema() -> TraitSchema {
        TraitSchema::new::<PersistentConfig>("persistent")
    }

    fn attach(_: PersistentConfig, _: &mut Context) -> Result<Self, String> {
        Ok(Self)
    }
}
