//! Between a running world and a [`Save`]: starting from one, recording into one, and keeping in step
//! with peers. `docs/saves.md` is the manual.
//!
//! ```
//! use holoscript::saves::{self, Recorder};
//! use holoscript::store::Save;
//! use holoscript::{Clock, NoImports, Options};
//!
//! let source = "@weather  object Door { @persistent  state { uses: 0 }  on_knock { state.uses += 1 } }";
//! let engine = holoscript::engine();
//! let scene = engine.check("hall.holo", source, &NoImports).scene;
//!
//! let (mut world, mut recorder) = Recorder::start(&engine, scene.clone(), Options::default(), Save::default());
//! world.emit("knock", &Default::default());
//! world.advance(Clock::SECOND);
//! let bytes = recorder.capture(&world).to_bytes();
//!
//! let save = Save::from_bytes(&bytes)?;
//! let start = saves::clock(&scene, None, &save).unwrap();
//! let (world, _) = Recorder::start(&engine, scene, Options { start, ..Options::default() }, save);
//! assert_eq!(world.clock(), Clock::SECOND);
//! assert_eq!(world.state(world.find("Door").unwrap()).get("uses"), Some(&1.0.into()));
//! # Ok::<(), holoscript::store::FormatError>(())
//! ```

mod peer;
mod persistent;
mod skies;

use std::rc::Rc;
use std::sync::Arc;

use holoscript_scene::OrderedMap;
use holoscript_store::{Digest, Key, Relief, Save};
use holoscript_traits::erosion::{Erosion, Wear};
use holoscript_traits::persistent::Persistent;
use holoscript_traits::weather::ForcedChanges;

pub use self::peer::Peer;
use self::persistent::Kept;
use self::skies::Hub;
use crate::{Clock, Engine, NodeId, Options, Scene, World};

/// The clock at which a save left a scene. `None` if it never ran it, or if `seed`, `start_time` or
/// `initial_weather` has changed since. `seed` is that of [`Options`].
pub fn clock(scene: &Scene, seed: Option<u64>, save: &Save) -> Option<Clock> {
    save.clock(skies::digest(scene, seed))
}

/// Whether a scene asks to be saved: by a hub's `persist_to_crdt`, or by a `@persistent` that no hub serves.
pub fn is_wanted(scene: &Scene) -> bool {
    let is_unserved = |node| skies::persists(scene, node).is_none();
    skies::hubs(scene).any(|(_, config)| config.persist_to_crdt)
        || marked(scene, "persistent").any(is_unserved)
}

fn marked<'a>(scene: &'a Scene, name: &'a str) -> impl Iterator<Item = NodeId> + 'a {
    scene.iter().filter(move |(_, node)| node.trait_named(name).is_some()).map(|(id, _)| id)
}

/// Keeps track of what one world has to save.
pub struct Recorder {
    /// What the world started from, and all that has been captured since.
    known: Save,
    sky: Digest,
    hubs: Vec<Hub>,
    terrains: Vec<(NodeId, Arc<str>)>,
    kept: OrderedMap<Arc<str>, Kept>,
    /// Whether a hub asks to be saved. If so, what is under a hub that does not is left out.
    is_selective: bool,
}

impl Recorder {
    /// Starts a world at `options.start`, with each entry of `save` that still matches the scene.
    pub fn start(
        engine: &Engine,
        mut scene: Scene,
        mut options: Options,
        save: Save,
    ) -> (World, Self) {
        let path = |node| Arc::from(scene.path(node));
        let is_skipped = options.skip.iter().any(|name| name == "persistent");
        let kept = marked(&scene, "persistent").filter(|_| !is_skipped);
        let sky = skies::digest(&scene, options.seed);
        let mut recorder = Self {
            sky,
            hubs: Hub::all(&scene, sky),
            terrains: marked(&scene, "erosion").map(|node| (node, path(node))).collect(),
            kept: kept.map(|node| (path(node), Kept::new(&scene, node))).collect(),
            is_selective: is_wanted(&scene),
            known: save,
        };
        for (key, field, written) in recorder.known.values() {
            if let Some(kept) = recorder.kept.get_mut(&key.path)
                && let Some(value) = kept.accept(key, field, written)
            {
                persistent::preset(&mut scene, kept.node, field, value);
            }
        }
        let forced = (recorder.hubs.iter())
            .map(|hub| (scene.node(hub.node).scope, hub.saved(&recorder.known).collect()));
        options.inputs.push(Rc::new(ForcedChanges(forced.collect())));
        let mut world = World::new(engine, scene, options);
        recorder.absorb_terrains(&mut world, &recorder.known);
        (world, recorder)
    }

    /// The world's clock, forced changes and terrains, with the `@persistent` values that have changed
    /// since the last call. Merge it into a file or a replica.
    pub fn capture(&mut self, world: &World) -> Save {
        let mut saves = [Save::default(), Save::default()];
        let is_selective = self.is_selective;
        let side =
            |node| usize::from(is_selective && skies::persists(world.scene(), node) == Some(false));
        for hub in &self.hubs {
            hub.capture(world, &mut saves[side(hub.node)]);
        }
        for (node, path) in &self.terrains {
            let wear = world.get::<Erosion>(*node).map(Erosion::wear);
            if let Some(wear) = wear.or_else(|| world.left(*node).cloned()) {
                saves[side(*node)].add_relief(terrain_key(path, &wear.ground), &relief_of(wear));
            }
        }
        for (path, kept) in &mut self.kept {
            if world.get::<Persistent>(kept.node).is_some() || world.is_gone(kept.node) {
                kept.capture(path, world, &mut saves[side(kept.node)]);
            }
        }
        let [mut shared, private] = saves;
        shared.advance(self.sky, world.clock());
        self.known.merge(&shared);
        self.known.merge(&private);
        shared
    }

    /// Gives a running world whatever `save` has that is newer than its own. Its clock stays as it is.
    pub fn absorb(&mut self, world: &mut World, save: &Save) {
        self.hubs.iter().for_each(|hub| hub.absorb(world, save));
        self.absorb_terrains(world, save);
        for (key, field, written) in save.values() {
            if let Some(kept) = self.kept.get_mut(&key.path)
                && world.get::<Persistent>(kept.node).is_some()
                && let Some(value) = kept.accept(key, field, written)
            {
                persistent::set(world, kept.node, field, &value);
                self.known.add_value(key.clone(), field.clone(), written);
            }
        }
    }

    /// What the world started from and all that has been captured since, whatever `persist_to_crdt`
    /// says: what a reload starts from.
    pub fn known(&self) -> &Save {
        &self.known
    }

    /// How many nodes are `@persistent` but are not kept, because the source does not say so.
    pub fn left_out(&self, world: &World) -> usize {
        let is_kept =
            |node| self.kept.get(&*world.scene().path(node)).is_some_and(|kept| kept.node == node);
        world.all::<Persistent>().filter(|&(node, _)| !is_kept(node)).count()
    }

    fn absorb_terrains(&self, world: &mut World, save: &Save) {
        for (node, path) in &self.terrains {
            world.with::<Erosion, _>(*node, |erosion, _| {
                let relief =
                    save.relief(&terrain_key(path, &erosion.ground().config.identity()))?;
                // The heights break a tie, so that peers in step settle on one terrain.
                let wins =
                    relief.simulated >= erosion.simulated() && *relief > relief_of(erosion.wear());
                // One that does not fit lies unused, like any entry that does not match.
                wins.then(|| erosion.resume(&relief.rise, relief.simulated))
            });
        }
    }
}

fn relief_of(wear: Wear) -> Relief {
    Relief { simulated: wear.simulated, rise: wear.change.into() }
}

fn terrain_key(path: &Arc<str>, ground: &str) -> Key {
    Key { path: path.clone(), digest: Digest::of(ground) }
}
