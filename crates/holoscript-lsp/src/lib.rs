//! The HoloScript language server.
//!
//! ```text
//! protocol ─▶ workspace ─▶ features ─▶ analysis ─▶ the one parser and checker
//! ```
//!
//! `analysis` says what each name in a checked file means. `features` are plain functions of such a
//! file and an offset. `workspace` holds the open texts and reads the disk. Only `protocol` knows of
//! JSON, URIs, lines and columns.

mod analysis;
mod features;
mod protocol;
mod workspace;

use std::io;

use holoscript_scene::Registry;

/// Why the server did not end well.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Standard input or output failed.
    #[error("cannot talk to the editor: {0}")]
    Io(#[from] io::Error),
    /// The protocol asks for exit status 1 in this case.
    #[error("the editor sent `exit` without `shutdown`")]
    ExitWithoutShutdown,
}

/// Serves an editor over standard input and output, until it says `exit` or goes away.
pub fn serve(registry: Registry) -> Result<(), Error> {
    match protocol::run(registry, io::stdin(), io::stdout().lock()) {
        Err(Error::Io(cause)) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}
