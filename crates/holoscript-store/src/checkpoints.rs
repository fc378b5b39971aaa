//! Writes saves on a thread of its own, so that a tick never waits for the disk.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use crate::{FileError, Save, SaveFile};

/// A writer of one save. Dropping it waits for what it was given.
#[derive(Debug)]
pub struct Checkpoints {
    running: Option<(Sender<Save>, JoinHandle<()>)>,
    outcomes: Receiver<Result<(), FileError>>,
}

impl Checkpoints {
    /// Checks that the file can be written, and starts the thread.
    pub fn start(file: SaveFile) -> Result<Self, FileError> {
        file.probe()?;
        let ((saves, queue), (report, outcomes)) = (mpsc::channel(), mpsc::channel());
        let path = file.path().to_owned();
        let work = move || {
            // What a failed write left out goes in with the next.
            let mut unwritten = Save::default();
            while let Ok(save) = queue.recv() {
                unwritten.merge(&save);
                queue.try_iter().for_each(|later| unwritten.merge(&later));
                let outcome = file.merge(&unwritten).map(|_| unwritten = Save::default());
                report.send(outcome).ok();
            }
        };
        let thread = thread::Builder::new().name("checkpoints".into()).spawn(work);
        let thread = thread.map_err(|cause| FileError::Write { path, cause })?;
        Ok(Self { running: Some((saves, thread)), outcomes })
    }

    /// Has `save` merged into the file, and returns at once.
    pub fn submit(&self, save: Save) {
        if let Some((saves, _)) = &self.running {
            saves.send(save).ok();
        }
    }

    /// How the latest write went, if one has ended since the last call.
    pub fn poll(&self) -> Option<Result<(), FileError>> {
        self.outcomes.try_iter().last()
    }

    /// Merges in a last save, and waits until everything is on disk.
    pub fn finish(mut self, last: Save) -> Result<(), FileError> {
        self.submit(last);
        self.join();
        self.poll().unwrap_or(Ok(()))
    }

    fn join(&mut self) {
        if let Some((saves, thread)) = self.running.take() {
            drop(saves);
            if let Err(panic) = thread.join()
                && !thread::panicking()
            {
                std::panic::resume_unwind(panic);
            }
        }
    }
}

impl Drop for Checkpoints {
    fn drop(&mut self) {
        self.join();
    }
}
