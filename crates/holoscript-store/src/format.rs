//! A save as a Loro document. `docs/saves.md` describes the format.
//!
//! Each entry lies under the hash of its content, so two peers never write different values to one
//! key. Loro's merge therefore loses no entry, and reading them all into a [`Save`] picks the winners.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use holoscript_weather::{Change, Clock, Forced};
use loro::{ExportMode, LoroDoc, LoroValue, PeerID};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::{Digest, Field, Key, Relief, Save, Written};

/// The version of the format that is written, and the latest that can be read.
pub const FORMAT: u32 = 1;

/// The root map whose keys are the formats that have been written into a document.
const FORMATS: &str = "holoscript_format";
/// The root map of entries.
const ENTRIES: &str = "entries";
/// The low bits of a peer id, which are random. The rest are a live replica's generation.
pub(crate) const RANDOM_BITS: u32 = 42;

/// Why bytes could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    /// They are cut short, altered, or something else altogether.
    #[error("it is damaged or is not a save ({0})")]
    Damaged(String),
    /// They were written in this later format.
    #[error("it has format {0}, and this version of holoscript reads up to format {FORMAT}")]
    Newer(u32),
}

pub(crate) fn damaged(cause: impl Display) -> FormatError {
    FormatError::Damaged(cause.to_string())
}

/// The JSON part of an entry.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Record {
    Clock { sky: Digest, at: Clock },
    Forced { hub: Key, at: Clock, change: Change },
    Relief { terrain: Key, simulated: Clock },
    Value { node: Key, field: Field, at: Clock, json: Arc<str> },
}

/// One line of JSON. A relief's samples follow it, as little-endian floats.
fn encode(record: &Record, samples: &[f32]) -> Vec<u8> {
    let mut bytes = serde_json::to_vec(record).expect("a record has no map that JSON could refuse");
    bytes.push(b'\n');
    bytes.extend(samples.iter().flat_map(|sample| sample.to_le_bytes()));
    bytes
}

fn decode(bytes: &[u8], save: &mut Save) -> Result<(), FormatError> {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
    let (line, tail) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    match serde_json::from_slice(line).map_err(damaged)? {
        Record::Clock { sky, at } => save.advance(sky, at),
        Record::Forced { hub, at, change } => save.add_change(&hub, Forced { at, change }),
        Record::Value { node, field, at, json } => {
            save.add_value(node, field, &Written { at, json });
        }
        Record::Relief { terrain, simulated } => {
            let (samples, []) = tail.as_chunks() else {
                return Err(damaged("a terrain ends in the middle of a sample"));
            };
            let rise = samples.iter().copied().map(f32::from_le_bytes).collect();
            save.add_relief(terrain, &Relief { simulated, rise });
        }
    }
    Ok(())
}

fn name_of(entry: &[u8]) -> String {
    format!("{:032x}", xxh3_128(entry))
}

/// The entries of a save, by name.
pub(crate) fn entries(save: &Save) -> BTreeMap<String, Vec<u8>> {
    let clocks = save.clocks().map(|(sky, at)| Record::Clock { sky, at });
    let changes = save.changes().map(|(hub, Forced { at, change })| Record::Forced {
        hub: hub.clone(),
        at,
        change,
    });
    let values = save.values().map(|(node, field, written)| Record::Value {
        node: node.clone(),
        field: field.clone(),
        at: written.at,
        json: written.json.clone(),
    });
    let reliefs = save.reliefs().map(|(terrain, Relief { simulated, rise })| {
        encode(&Record::Relief { terrain: terrain.clone(), simulated: *simulated }, rise)
    });
    let plain = clocks.chain(changes).chain(values).map(|record| encode(&record, &[]));
    plain.chain(reliefs).map(|entry| (name_of(&entry), entry)).collect()
}

/// An empty document of a generation, with a random peer id.
pub(crate) fn document(generation: u64) -> LoroDoc {
    let random = RandomState::new().hash_one(generation) >> (PeerID::BITS - RANDOM_BITS);
    let doc = LoroDoc::new();
    doc.set_peer_id(generation << RANDOM_BITS | random).expect("it is not the reserved peer id");
    doc
}

/// Makes `entries` the whole content of a document. Gives the bytes that this adds to its history.
pub(crate) fn write(doc: &LoroDoc, mut entries: BTreeMap<String, Vec<u8>>) -> usize {
    const EDITABLE: &str = "a root map of a document at its latest version can be edited";
    let (formats, map) = (doc.get_map(FORMATS), doc.get_map(ENTRIES));
    formats.insert(&FORMAT.to_string(), true).expect(EDITABLE);
    for name in map.keys().filter(|name| entries.remove(name.as_str()).is_none()) {
        map.delete(&name).expect(EDITABLE);
    }
    let added = entries.values().map(Vec::len).sum();
    for (name, entry) in entries {
        map.insert(&name, LoroValue::from(entry)).expect(EDITABLE);
    }
    doc.commit();
    added
}

/// The names of a document's entries.
pub(crate) fn names(doc: &LoroDoc) -> HashSet<String> {
    doc.get_map(ENTRIES).keys().map(|name| name.to_string()).collect()
}

/// The entries of a document, but for those that are `known`.
pub(crate) fn read(doc: &LoroDoc, known: &HashSet<String>) -> Result<Save, FormatError> {
    let formats = doc.get_map(FORMATS).keys().filter_map(|format| format.parse().ok()).max();
    match formats {
        Some(FORMAT) => {}
        Some(newer) if newer > FORMAT => return Err(FormatError::Newer(newer)),
        _ => return Err(damaged("it names no format")),
    }
    let (mut save, all) = (Save::default(), doc.get_map(ENTRIES).get_value());
    let all = all.as_map().into_iter().flat_map(|map| map.iter());
    for (name, value) in all.filter(|(name, _)| !known.contains(*name)) {
        match value {
            LoroValue::Binary(entry) if name_of(entry) == *name => decode(entry, &mut save)?,
            _ => return Err(damaged("an entry does not match its hash")),
        }
    }
    Ok(save)
}

pub(crate) fn export(doc: &LoroDoc, mode: ExportMode) -> Vec<u8> {
    doc.export(mode).expect("a document with its whole history can be exported")
}

impl Save {
    /// A Loro document with no history, whose size follows the save's alone.
    pub fn to_bytes(&self) -> Vec<u8> {
        let doc = document(0);
        write(&doc, entries(self));
        // A Loro snapshot would hold each terrain twice: once as state and once as an operation.
        export(&doc, ExportMode::all_updates())
    }

    /// Reads [`Save::to_bytes`] or a [`Replica::snapshot`](crate::Replica::snapshot).
    pub fn from_bytes(bytes: &[u8]) -> Result<Save, FormatError> {
        let doc = LoroDoc::new();
        if doc.import(bytes).map_err(damaged)?.pending.is_some() {
            return Err(damaged("it holds updates without what came before them"));
        }
        read(&doc, &HashSet::new())
    }
}
