//! A save that peers keep in step while they run, through Loro's own updates.
//!
//! Loro keeps all history, and shallow snapshots that were cut at different points do not merge. So
//! once the history outgrows the save, a replica starts a new document: the next generation. Peers
//! follow when they hear of it, and write into it whatever it lacks. Documents of one generation always
//! merge, whoever started them. The generation is the top of the peer id, so every update carries it.

use loro::{ExportMode, LoroDoc, PeerID, VersionVector};

use crate::format::{self, RANDOM_BITS, damaged};
use crate::{FormatError, Save};

/// Loro reserves the largest peer id.
const LAST_GENERATION: u64 = (PeerID::MAX >> RANDOM_BITS) - 1;
/// A generation ends when its history is this many times the save, plus [`HISTORY_ALLOWANCE`].
const HISTORY_RATIO: usize = 4;
/// Bytes.
const HISTORY_ALLOWANCE: usize = 1 << 20;

/// How much a replica has seen. The default is nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Version(VersionVector);

impl Version {
    /// Bytes to send to a peer.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.encode()
    }

    /// Reads [`Version::to_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        VersionVector::decode(bytes).map(Self).map_err(damaged)
    }
}

/// What came of [`Replica::apply`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Applied {
    /// All of it is in.
    Whole,
    /// Some of it builds on updates that have not come. Those since [`Replica::version`] fill the gap.
    Waiting,
}

/// The document of one generation.
#[derive(Debug)]
struct Generation {
    number: u64,
    doc: LoroDoc,
    /// Roughly its bytes.
    history: usize,
}

impl Generation {
    fn new(number: u64) -> Self {
        Self { number, doc: format::document(number), history: 0 }
    }

    /// Imports bytes and gives their new entries. After an error the document is as it was.
    fn import(&mut self, bytes: &[u8]) -> Result<(Save, Applied), FormatError> {
        let (known, before) = (format::names(&self.doc), self.doc.oplog_vv());
        let status = self.doc.import(bytes).map_err(damaged)?;
        let applied = if status.pending.is_some() { Applied::Waiting } else { Applied::Whole };
        if self.doc.oplog_vv() == before {
            return Ok((Save::default(), applied));
        }
        let news = format::read(&self.doc, &known);
        if news.is_err() {
            let spans: Vec<_> = before.sub_iter(&VersionVector::new()).collect();
            let sound = format::export(&self.doc, ExportMode::updates_in_range(spans));
            *self = Self { history: self.history, ..Self::new(self.number) };
            self.doc.import(&sound).map_err(damaged)?;
        } else {
            self.history += bytes.len();
        }
        Ok((news?, applied))
    }
}

/// One peer's copy of a shared save.
#[derive(Debug)]
pub struct Replica {
    save: Save,
    current: Generation,
    /// Kept for the updates that were on their way when it ended.
    previous: Option<Generation>,
}

impl Default for Replica {
    fn default() -> Self {
        let mut replica =
            Self { save: Save::default(), current: Generation::new(0), previous: None };
        replica.publish();
        replica
    }
}

impl Replica {
    /// All that it knows.
    pub fn save(&self) -> &Save {
        &self.save
    }

    /// Merges in what has happened on this peer.
    pub fn record(&mut self, save: &Save) {
        self.save.merge(save);
        self.publish();
    }

    /// How much it has seen.
    pub fn version(&self) -> Version {
        Version(self.current.doc.oplog_vv())
    }

    /// Everything, for a peer that joins.
    pub fn snapshot(&self) -> Vec<u8> {
        self.updates(&Version::default())
    }

    /// What a peer at `since` lacks.
    pub fn updates(&self, since: &Version) -> Vec<u8> {
        format::export(&self.current.doc, ExportMode::updates(&since.0))
    }

    /// Merges in a peer's snapshot or updates, in any order and any number of times. After an error
    /// nothing has changed.
    pub fn apply(&mut self, bytes: &[u8]) -> Result<Applied, FormatError> {
        let blob = LoroDoc::decode_import_blob_meta(bytes, true).map_err(damaged)?;
        let Some(number) = blob.partial_end_vv.keys().map(|peer| peer >> RANDOM_BITS).max() else {
            return Ok(Applied::Whole);
        };
        let held = [Some(&mut self.current), self.previous.as_mut()];
        let held = held.into_iter().flatten().find(|held| held.number == number);
        let (news, applied) = match held {
            Some(generation) => generation.import(bytes)?,
            None => {
                let mut generation = Generation::new(number.min(LAST_GENERATION));
                let imported = generation.import(bytes)?;
                if generation.number > self.current.number {
                    self.enter(generation);
                }
                imported
            }
        };
        self.record(&news);
        Ok(applied)
    }

    fn enter(&mut self, generation: Generation) {
        self.previous = Some(std::mem::replace(&mut self.current, generation));
    }

    /// Brings the document up to the save.
    fn publish(&mut self) {
        let entries = format::entries(&self.save);
        let size: usize = entries.values().map(Vec::len).sum();
        let is_overgrown = self.current.history > HISTORY_RATIO * size + HISTORY_ALLOWANCE;
        if is_overgrown && self.current.number < LAST_GENERATION {
            self.enter(Generation::new(self.current.number + 1));
        }
        self.current.history += format::write(&self.current.doc, entries);
    }
}
