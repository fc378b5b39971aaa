//! The hubs of a scene, as a save knows them.

use std::collections::BTreeSet;

use holoscript_scene::OrderedMap;
use holoscript_store::{Digest, Key, Save};
use holoscript_traits::weather::{WeatherConfig, WeatherHub};
use holoscript_traits::weather_sync::WeatherSyncConfig;
use holoscript_weather::{Change, Forced};

use crate::{NodeId, Scene, World};

/// The node and the keys of each use of a trait of which a scope has one.
fn scoped<C: holoscript_scene::Config>(
    scene: &Scene,
    name: &'static str,
) -> impl Iterator<Item = (NodeId, C)> {
    let carriers = scene.scopes.values().filter_map(move |scope| scope.traits.get(name));
    carriers.filter_map(move |&node| Some((node, scene.node(node).trait_named(name)?.config())))
}

pub(super) fn hubs(scene: &Scene) -> impl Iterator<Item = (NodeId, WeatherConfig)> {
    scoped(scene, "weather")
}

/// The `persist_to_crdt` of the hub that serves a node.
pub(super) fn persists(scene: &Scene, node: NodeId) -> Option<bool> {
    let (_, hub) = scene.serving(node, "weather")?;
    Some(hub.keys.get("persist_to_crdt").and_then(|value| value.as_bool()) != Some(false))
}

/// Stands for the keys that would not show at a later clock. A file has one clock, so this covers all its hubs.
pub(super) fn digest(scene: &Scene, seed: Option<u64>) -> Digest {
    let lines: BTreeSet<_> = hubs(scene)
        .map(|(node, config)| {
            let (path, seed) =
                (scene.path(scene.node(node).scope), seed.unwrap_or(config.seed.cast_unsigned()));
            format!("{path} {seed} {} {}\n", config.start_time, config.initial_weather.0.name())
        })
        .collect();
    Digest::of(&String::from_iter(lines))
}

pub(super) struct Hub {
    pub(super) node: NodeId,
    forced: Key,
    /// Observations hold for ever, so they also depend on the place that `@weather_sync` names.
    observed: Key,
}

impl Hub {
    pub(super) fn all(scene: &Scene, sky: Digest) -> Vec<Self> {
        let mut places = OrderedMap::<_, String>::default();
        for (node, sync) in scoped::<WeatherSyncConfig>(scene, "weather_sync") {
            *places.entry(scene.hub(node, "weather")).or_default() += &format!(" {}", sync.place());
        }
        let hub = |node| {
            let forced = Key { path: scene.path(scene.node(node).scope).into(), digest: sky };
            let digest =
                places.get(&Some(node)).map_or(sky, |place| Digest::of(&format!("{sky}{place}")));
            Self { node, observed: Key { digest, ..forced.clone() }, forced }
        };
        hubs(scene).map(|(node, _)| hub(node)).collect()
    }

    pub(super) fn saved(&self, save: &Save) -> impl Iterator<Item = Forced> {
        let observed = save.forced(&self.observed).filter(|_| self.observed != self.forced);
        save.forced(&self.forced).chain(observed)
    }

    pub(super) fn capture(&self, world: &World, save: &mut Save) {
        let Some(weather) = world.get::<WeatherHub>(self.node).map(WeatherHub::weather) else {
            return;
        };
        let is_observed = |change: &Change| matches!(change, Change::Observation(_));
        if let Some(sky) = weather.sky() {
            save.add_sky(&self.forced, sky, |change| !is_observed(change));
            save.add_sky(&self.observed, sky, is_observed);
        }
    }

    pub(super) fn absorb(&self, world: &mut World, save: &Save) {
        world.with::<WeatherHub, _>(self.node, |hub, cx| {
            let mut news: BTreeSet<_> = self.saved(save).collect();
            for known in hub.weather().sky().into_iter().flat_map(|sky| sky.forced()) {
                news.remove(known);
            }
            for Forced { at, change } in news {
                // Every peer's sky refuses the same values, so they still agree.
                hub.force(at, change, cx).ok();
            }
        });
    }
}
