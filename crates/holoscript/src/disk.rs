//! Worlds on disk.
#![allow(clippy::disallowed_methods, reason = "this is where sources are read")]

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use holoscript_runtime::Engine;
use holoscript_scene::{Checked, Imports};
use holoscript_syntax::limits::MAX_FILE_BYTES;

/// Reads the text of a world, and stops at the limit on its size.
pub fn read_source(input: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    if input.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_FILE_BYTES {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {} MB",
            MAX_FILE_BYTES >> 20
        )));
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        let message = format!(
            "it is not UTF-8 text at byte {}, on line {line}; save it as UTF-8",
            valid.len()
        );
        io::Error::new(io::ErrorKind::InvalidData, message)
    })
}

/// When a file was last written, and its length. `None` if it is not there.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// Reads files for the checker, and remembers which it has read.
#[derive(Debug, Default)]
pub struct Disk {
    asked: RefCell<Vec<(PathBuf, Stamp)>>,
}

impl Disk {
    /// Reads and checks the world at `path`, with what it imports.
    pub fn check(&self, engine: &Engine, path: &Path) -> io::Result<Checked> {
        Ok(engine.check(path, self.text(path)?, self))
    }

    /// Whether any file that was asked for has since been saved, replaced, made or removed. It goes by
    /// path, so an editor that saves by renaming is seen too.
    pub fn has_changed(&self) -> bool {
        self.asked.borrow().iter().any(|(path, then)| stamp(path) != *then)
    }

    fn text(&self, path: &Path) -> io::Result<String> {
        self.asked.borrow_mut().push((path.to_owned(), stamp(path)));
        read_source(File::open(path)?)
    }
}

impl Imports for Disk {
    fn read(&self, path: &Path) -> io::Result<Arc<str>> {
        // A world must not be able to make the checker wait on a pipe or a device.
        if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            return Err(io::Error::other("it is not a file"));
        }
        self.text(path).map(Arc::from)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }
}
