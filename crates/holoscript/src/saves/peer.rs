//! One machine's part in a shared world. The host carries the bytes, over whatever it already uses.

use holoscript_store::{Applied, FormatError, Replica, Save, Version};

use super::Recorder;
use crate::{Engine, Options, Scene, World};

/// Shares a world's forced weather, erosion and `@persistent` nodes. `examples/multiplayer.rs` has a
/// server, a client and a late joiner.
pub struct Peer {
    recorder: Recorder,
    replica: Replica,
}

impl Peer {
    /// Starts a world at `options.start` from a save, which may be empty.
    pub fn start(engine: &Engine, scene: Scene, options: Options, save: Save) -> (World, Self) {
        let mut replica = Replica::default();
        replica.record(&save);
        Self::with(engine, scene, options, replica)
    }

    /// Starts a world at `options.start` from another peer's [`snapshot`](Self::snapshot).
    pub fn join(
        engine: &Engine,
        scene: Scene,
        options: Options,
        snapshot: &[u8],
    ) -> Result<(World, Self), FormatError> {
        let mut replica = Replica::default();
        replica.apply(snapshot)?;
        Ok(Self::with(engine, scene, options, replica))
    }

    fn with(engine: &Engine, scene: Scene, options: Options, replica: Replica) -> (World, Self) {
        let (world, recorder) = Recorder::start(engine, scene, options, replica.save().clone());
        (world, Self { recorder, replica })
    }

    /// Takes in what has changed in the world, for the next snapshot or updates to carry.
    pub fn record(&mut self, world: &World) {
        self.replica.record(&self.recorder.capture(world));
    }

    /// All that has been recorded or applied, for a file.
    pub fn save(&self) -> &Save {
        self.replica.save()
    }

    /// Everything, for a peer that joins.
    pub fn snapshot(&self) -> Vec<u8> {
        self.replica.snapshot()
    }

    /// How much this peer has seen.
    pub fn version(&self) -> Version {
        self.replica.version()
    }

    /// What a peer at `since` lacks.
    pub fn updates(&self, since: &Version) -> Vec<u8> {
        self.replica.updates(since)
    }

    /// Merges a snapshot or updates into the world, in any order and any number of times. The world's
    /// clock stays as it is. After an error nothing has changed.
    pub fn apply(&mut self, world: &mut World, bytes: &[u8]) -> Result<Applied, FormatError> {
        let applied = self.replica.apply(bytes)?;
        self.recorder.absorb(world, self.replica.save());
        Ok(applied)
    }
}
