//! Which save a command uses, and its checkpoints.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use holoscript::store::{Checkpoints, FileError, FormatError, Save, SaveFile};
use holoscript::{Scene, saves};
use miette::miette;

use crate::files;
use crate::terminal::{self, safe, safe_path};

/// The wall time between checkpoints.
const INTERVAL: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[group(id = "saving")]
pub(crate) struct Args {
    /// Start over, and keep the old save as a numbered backup
    #[arg(long)]
    fresh: bool,
    /// Neither read nor write a save
    #[arg(long, conflicts_with = "state")]
    no_persist: bool,
    /// Use this save [default: .holoscript/<file name>.loro beside the world, except with --at or --seed]
    #[arg(long, value_name = "FILE")]
    pub(crate) state: Option<PathBuf>,
}

impl Args {
    /// The save to resume and write. A run that `departs` from the world's own clock or seed has none
    /// unless one is named.
    pub(crate) fn file(&self, source: &Path, scene: &Scene, departs: bool) -> Option<SaveFile> {
        let has_folder =
            !files::is_standard_input(source) && !source.starts_with("/dev") && source.is_file();
        let is_usual = !self.no_persist && !departs && has_folder && saves::is_wanted(scene);
        self.state
            .as_ref()
            .map(SaveFile::new)
            .or_else(|| is_usual.then(|| SaveFile::beside(source)))
    }

    /// The save that is named, for a command that only reads it.
    pub(crate) fn named(&self) -> Option<&Path> {
        self.state.as_deref().filter(|_| !self.fresh)
    }

    /// Reads a save or backs it up, and makes sure that it can be written.
    pub(crate) fn open(&self, file: SaveFile) -> miette::Result<(Save, Saving)> {
        if self.fresh
            && let Some(backup) = file.back_up().map_err(explain)?
        {
            terminal::say(format!("Starting over. The old save is now {}.", safe_path(&backup)));
        }
        let save = file.read().map_err(explain)?.unwrap_or_default();
        let writer = Checkpoints::start(file).map_err(explain)?;
        Ok((save, Saving { writer, last: Instant::now(), is_failing: false }))
    }
}

pub(crate) fn plain(error: &FileError) -> miette::Report {
    miette!("{}", safe(&error.to_string()))
}

/// An error of a run's save, with the ways around it.
fn explain(error: FileError) -> miette::Report {
    let first = match error {
        FileError::Format { cause: FormatError::Newer(_), .. } => "update holoscript; or ",
        FileError::Format { .. } => "`--fresh` starts over and keeps it as a backup; ",
        _ => "",
    };
    let help =
        format!("{first}`--state FILE` saves elsewhere, and `--no-persist` runs without a save");
    miette!(help = help, "{}", plain(&error))
}

/// Reads a save that must exist.
pub(crate) fn read(file: &SaveFile) -> miette::Result<Save> {
    let save = file.read().map_err(|error| plain(&error))?;
    save.ok_or_else(|| miette!("there is no save at {}", safe_path(file.path())))
}

/// The checkpoints of a run.
pub(crate) struct Saving {
    writer: Checkpoints,
    last: Instant,
    is_failing: bool,
}

impl Saving {
    /// Writes a checkpoint in the background.
    pub(crate) fn submit(&mut self, save: Save) {
        self.last = Instant::now();
        self.writer.submit(save);
    }

    /// Takes a checkpoint if one is due. Gives a line to say when they begin to fail.
    pub(crate) fn tend(&mut self, capture: impl FnOnce() -> Save) -> Option<String> {
        if self.last.elapsed() >= INTERVAL {
            self.submit(capture());
        }
        let outcome = self.writer.poll()?;
        let was_failing = std::mem::replace(&mut self.is_failing, outcome.is_err());
        let error = outcome.err().filter(|_| !was_failing)?;
        Some(format!("A checkpoint failed, and will be tried again: {error}."))
    }

    pub(crate) fn finish(self, last: Save) -> miette::Result<()> {
        self.writer.finish(last).map_err(explain)
    }
}
