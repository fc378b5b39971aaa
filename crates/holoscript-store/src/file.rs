//! A save on disk. A write locks, merges what is there and renames, so a reader always finds a whole
//! save and two writers lose nothing.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::{FormatError, Save};

/// How long to wait for another writer, which holds the lock only while it writes.
const PATIENCE: Duration = Duration::from_secs(30);
/// More symbolic links in a row than any system follows.
const MOST_LINKS: usize = 100;

/// Why a save could not be used. The file is as it was.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    /// The system refused to read it.
    #[error("cannot read the save {}: {cause}", path.display())]
    Read {
        /// The save.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// It is damaged, or of a newer format.
    #[error("cannot open the save {}: {cause}", path.display())]
    Format {
        /// The save.
        path: PathBuf,
        /// What is wrong with it.
        cause: FormatError,
    },
    /// The place is read-only, full or locked.
    #[error("cannot write the save {}: {cause}", path.display())]
    Write {
        /// The save.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
}

/// The place of a save.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SaveFile {
    path: PathBuf,
}

impl SaveFile {
    /// The save at `path`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into() }
    }

    /// The usual save of a source file: `.holoscript/<file name>.loro` beside it.
    pub fn beside(source: &Path) -> Self {
        let name = with_suffix(Path::new(source.file_name().unwrap_or_default()), "loro");
        Self::new(source.with_file_name(".holoscript").join(name))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Reads it, if it exists. This needs no lock and writes nothing.
    pub fn read(&self) -> Result<Option<Save>, FileError> {
        let path = self.path.clone();
        match regular_file(&path).and_then(|_| fs::read(&path)) {
            Ok(bytes) => Save::from_bytes(&bytes)
                .map(Some)
                .map_err(|cause| FileError::Format { path, cause }),
            Err(cause) if is_absent(&cause) => Ok(None),
            Err(cause) => Err(FileError::Read { path, cause }),
        }
    }

    /// Finds out whether it can be written, without changing it.
    pub fn probe(&self) -> Result<(), FileError> {
        let tried = self.lock().and_then(|locked| locked.draft(&Save::default().to_bytes()));
        tried.map_err(|cause| self.unwritable(cause))
    }

    /// Merges `save` into it, and gives the result.
    pub fn merge(&self, save: &Save) -> Result<Save, FileError> {
        let locked = self.lock().map_err(|cause| self.unwritable(cause))?;
        let mut merged = self.read()?.unwrap_or_default();
        merged.merge(save);
        locked.replace(&merged.to_bytes()).map_err(|cause| self.unwritable(cause))?;
        Ok(merged)
    }

    /// Renames it, whatever it holds, to `<name>.1` or the first such number that is free.
    /// Gives that path, or `None` if there was no save.
    pub fn back_up(&self) -> Result<Option<PathBuf>, FileError> {
        let rename = |locked: Locked| {
            let mut names =
                (1..u32::MAX).map(|number| with_suffix(&locked.save, &number.to_string()));
            let free = names.find(|name| name.symlink_metadata().is_err());
            let free = free.filter(|_| locked.save.exists());
            free.map(|backup| fs::rename(&locked.save, &backup).map(|()| backup)).transpose()
        };
        self.lock().and_then(rename).map_err(|cause| self.unwritable(cause))
    }

    fn unwritable(&self, cause: io::Error) -> FileError {
        FileError::Write { path: self.path.clone(), cause }
    }

    /// The lock is a file of its own, because a rename would leave one on the save behind.
    fn lock(&self) -> io::Result<Locked> {
        match regular_file(&self.path) {
            Ok(found) if found.permissions().readonly() => {
                return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
            }
            Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(cause),
            _ => {}
        }
        let save = behind_links(&self.path);
        fs::create_dir_all(folder_of(&save))?;
        let lock = File::options().create(true).append(true).open(with_suffix(&save, "lock"))?;
        let start = Instant::now();
        loop {
            match lock.try_lock() {
                Ok(()) => {
                    return Ok(Locked { draft: with_suffix(&save, "tmp"), save, _lock: lock });
                }
                Err(TryLockError::Error(cause)) => return Err(cause),
                Err(TryLockError::WouldBlock) if start.elapsed() > PATIENCE => {
                    return Err(io::Error::other("another program keeps it locked"));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(2)),
            }
        }
    }
}

/// The right to write a save, until it is dropped.
struct Locked {
    save: PathBuf,
    /// It has one name, so that killed runs leave at most one behind.
    draft: PathBuf,
    _lock: File,
}

impl Locked {
    fn draft(&self, bytes: &[u8]) -> io::Result<()> {
        fs::remove_file(&self.draft).ok();
        let mut file = File::create_new(&self.draft)?;
        if let Ok(old) = self.save.metadata() {
            file.set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_all()
    }

    fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        self.draft(bytes)?;
        fs::rename(&self.draft, &self.save)?;
        // Not every system can sync a folder. Without it a power cut leaves the old save, still whole.
        File::open(folder_of(&self.save)).and_then(|folder| folder.sync_all()).ok();
        Ok(())
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        fs::remove_file(&self.draft).ok();
    }
}

/// Refuses folders, and the pipes and devices that reading would never finish.
fn regular_file(path: &Path) -> io::Result<fs::Metadata> {
    let found = path.metadata()?;
    if found.is_file() { Ok(found) } else { Err(io::Error::other("it is not a regular file")) }
}

/// Where a symbolic link leads, even if nothing is there, as after a backup.
fn behind_links(path: &Path) -> PathBuf {
    let target = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), target);
    chain.take(MOST_LINKS).last().unwrap_or_else(|| path.to_owned())
}

fn is_absent(cause: &io::Error) -> bool {
    matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    OsString::from_iter([path.as_os_str(), ".".as_ref(), suffix.as_ref()]).into()
}
