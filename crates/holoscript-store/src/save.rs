//! A save as plain data, and how two of them merge.
//!
//! Every part keeps the greatest, or the greatest few, of all that it was ever given, under an order
//! that depends only on the values. That makes the merge commutative, associative and idempotent.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use holoscript_weather::{Change, Clock, Forced, Sky};
use serde::{Deserialize, Serialize};

/// Stands for the source that an entry depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Digest(u64);

impl Digest {
    /// The digest of a description of that source.
    pub fn of(description: &str) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(description.as_bytes()))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

impl TryFrom<String> for Digest {
    type Error = std::num::ParseIntError;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&hex, 16).map(Self)
    }
}

/// What an entry belongs to. After an edit the key differs, and the old entry lies unused.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    /// The node's path.
    pub path: Arc<str>,
    /// The source that the entry depends on.
    pub digest: Digest,
}

/// A part of a `@persistent` node that merges on its own.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    /// Its position.
    Position,
    /// Its rotation.
    Rotation,
    /// Its scale.
    Scale,
    /// One key of its `state`.
    State(Arc<str>),
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Position => f.write_str("position"),
            Self::Rotation => f.write_str("rotation"),
            Self::Scale => f.write_str("scale"),
            Self::State(name) => write!(f, "state.{name}"),
        }
    }
}

/// The value of a [`Field`]. The later wins, and then the greater text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Written {
    /// When it was recorded.
    pub at: Clock,
    /// The value as JSON.
    pub json: Arc<str>,
}

/// What erosion has done to a terrain. The one that was simulated further wins whole.
#[derive(Clone, Debug)]
pub struct Relief {
    /// How long it has eroded, over all runs.
    pub simulated: Clock,
    /// How far each sample has risen, in metres, row by row.
    pub rise: Arc<[f32]>,
}

impl Ord for Relief {
    fn cmp(&self, other: &Self) -> Ordering {
        let [ours, theirs] = [self, other].map(|side| side.rise.iter().map(|rise| rise.to_bits()));
        self.simulated.cmp(&other.simulated).then_with(|| ours.cmp(theirs))
    }
}

impl PartialOrd for Relief {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Relief {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Relief {}

/// Changes that replace one another. A flood of one sort pushes out no change of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Sort {
    Kind,
    Wind { has_direction: bool, has_speed: bool },
    Time,
    Temperature,
    Round,
    Observation,
}

impl Sort {
    fn of(change: &Change) -> Self {
        match change {
            Change::Set { .. } | Change::SetImmediate { .. } => Self::Kind,
            Change::Wind { direction, speed } => {
                Self::Wind { has_direction: direction.is_some(), has_speed: speed.is_some() }
            }
            Change::Time { .. } => Self::Time,
            Change::Temperature { .. } => Self::Temperature,
            Change::Round { .. } => Self::Round,
            Change::Observation(_) => Self::Observation,
        }
    }
}

/// The latest forced changes of one hub.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Changes(BTreeMap<Sort, BTreeSet<Forced>>);

impl Changes {
    fn add(&mut self, forced: Forced) {
        let kept = self.0.entry(Sort::of(&forced.change)).or_default();
        let is_full = kept.len() == Save::CHANGES_KEPT;
        if is_full && kept.first().is_some_and(|oldest| forced.at < oldest.at) {
            return;
        }
        if kept.insert(forced) && is_full {
            kept.pop_first();
        }
    }

    fn iter(&self) -> impl Iterator<Item = Forced> {
        self.0.values().flatten().copied()
    }
}

/// All that outlasts a run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Save {
    clocks: BTreeMap<Digest, Clock>,
    changes: BTreeMap<Key, Changes>,
    reliefs: BTreeMap<Key, Relief>,
    values: BTreeMap<(Key, Field), Written>,
}

fn keep_greater<K: Ord, V: Ord + Clone>(map: &mut BTreeMap<K, V>, key: K, value: &V) {
    let kept = map.entry(key).or_insert_with(|| value.clone());
    if *value > *kept {
        kept.clone_from(value);
    }
}

impl Save {
    /// How many forced changes of each sort are kept for a hub: the latest.
    pub const CHANGES_KEPT: usize = 2048;

    /// Takes in all that `other` knows.
    pub fn merge(&mut self, other: &Save) {
        other.clocks().for_each(|(sky, clock)| self.advance(sky, clock));
        other.changes().for_each(|(hub, forced)| self.add_change(hub, forced));
        other.reliefs().for_each(|(terrain, relief)| self.add_relief(terrain.clone(), relief));
        for (node, field, written) in other.values() {
            self.add_value(node.clone(), field.clone(), written);
        }
    }

    /// Records that a sky has reached `clock`, unless it has been further.
    pub fn advance(&mut self, sky: Digest, clock: Clock) {
        keep_greater(&mut self.clocks, sky, &clock);
    }

    /// Records those changes forced on a hub's sky that are `wanted`.
    pub fn add_sky(&mut self, hub: &Key, sky: &Sky, wanted: impl Fn(&Change) -> bool) {
        let mut latest_first =
            sky.forced().rev().filter(|forced| wanted(&forced.change)).peekable();
        if latest_first.peek().is_some() {
            let changes = self.changes.entry(hub.clone()).or_default();
            latest_first.for_each(|&forced| changes.add(forced));
        }
    }

    pub(crate) fn add_change(&mut self, hub: &Key, forced: Forced) {
        self.changes.entry(hub.clone()).or_default().add(forced);
    }

    /// Records a terrain's erosion, unless it has been simulated further.
    pub fn add_relief(&mut self, terrain: Key, relief: &Relief) {
        keep_greater(&mut self.reliefs, terrain, relief);
    }

    /// Records a field, unless it has a later value.
    pub fn add_value(&mut self, node: Key, field: Field, written: &Written) {
        keep_greater(&mut self.values, (node, field), written);
    }

    /// How far a sky has run.
    pub fn clock(&self, sky: Digest) -> Option<Clock> {
        self.clocks.get(&sky).copied()
    }

    /// The changes that were forced on a hub.
    pub fn forced(&self, hub: &Key) -> impl Iterator<Item = Forced> + use<'_> {
        self.changes.get(hub).into_iter().flat_map(Changes::iter)
    }

    /// A terrain's erosion.
    pub fn relief(&self, terrain: &Key) -> Option<&Relief> {
        self.reliefs.get(terrain)
    }

    /// Every sky's clock.
    pub fn clocks(&self) -> impl Iterator<Item = (Digest, Clock)> {
        self.clocks.iter().map(|(&sky, &clock)| (sky, clock))
    }

    /// Every forced change, hub by hub.
    pub fn changes(&self) -> impl Iterator<Item = (&Key, Forced)> {
        self.changes.iter().flat_map(|(hub, changes)| changes.iter().map(move |one| (hub, one)))
    }

    /// Every terrain's erosion.
    pub fn reliefs(&self) -> impl Iterator<Item = (&Key, &Relief)> {
        self.reliefs.iter()
    }

    /// Every field of every `@persistent` node.
    pub fn values(&self) -> impl Iterator<Item = (&Key, &Field, &Written)> {
        self.values.iter().map(|((node, field), written)| (node, field, written))
    }
}
