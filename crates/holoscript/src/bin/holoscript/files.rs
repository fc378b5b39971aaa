//! Finding, reading and rewriting the files that a command is given.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, num::NonZeroUsize};

use holoscript::scene::{OrderedMap, is_source_path};
use miette::{IntoDiagnostic, WrapErr, miette};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::terminal::safe_path;

/// The deepest source and the deepest calls need more stack than a thread has by default.
const STACK: usize = 16 << 20;

pub(crate) fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// The name that diagnostics give a file.
pub(crate) fn label(path: &Path) -> &Path {
    if is_standard_input(path) { Path::new("<stdin>") } else { path }
}

pub(crate) fn cannot_read(path: &Path, cause: &io::Error) -> miette::Report {
    let message = format!("cannot read {}: {cause}", safe_path(label(path)));
    match cause.kind() {
        io::ErrorKind::IsADirectory => miette!(help = "name one `.holo` file in it", "{message}"),
        io::ErrorKind::NotFound => {
            miette!(help = "`holoscript init` writes a world to start from", "{message}")
        }
        _ => miette!("{message}"),
    }
}

pub(crate) fn read(path: &Path) -> miette::Result<String> {
    let text = if is_standard_input(path) {
        holoscript::read_source(io::stdin().lock())
    } else {
        fs::File::open(path).and_then(holoscript::read_source)
    };
    text.map_err(|cause| cannot_read(path, &cause))
}

/// Each file once: those named, and the `.holo` files in the folders named, by name. Hidden folders,
/// `node_modules` and links to folders are not entered.
pub(crate) fn find(paths: &[PathBuf]) -> miette::Result<Vec<PathBuf>> {
    let mut found = OrderedMap::<PathBuf, ()>::default();
    for path in paths {
        if !path.is_dir() {
            found.insert(path.clone(), ());
            continue;
        }
        let is_wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules")
        };
        for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_wanted) {
            let file = match entry {
                Ok(entry) => entry.into_path(),
                // Reading it fails in turn, which says why, and the other files still get theirs.
                Err(error) => {
                    found.insert(error.path().unwrap_or(path).to_owned(), ());
                    continue;
                }
            };
            if is_source_path(&file) && (file.is_file() || !file.exists()) {
                found.insert(file.strip_prefix(".").unwrap_or(&file).to_owned(), ());
            }
        }
    }
    if found.is_empty() {
        let folders: Vec<_> = paths.iter().map(|path| safe_path(path)).collect();
        return Err(miette!(
            help = "`holoscript init` writes a world to start from",
            "there is no `.holo` file in {}",
            folders.join(", ")
        ));
    }
    Ok(found.into_keys().collect())
}

/// Starts the threads that solvers, folders and large files are shared among, with this one as the first.
pub(crate) fn start_threads(count: Option<NonZeroUsize>) -> miette::Result<()> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(count.map_or(0, NonZeroUsize::get))
        .stack_size(STACK);
    pool.use_current_thread().build_global().into_diagnostic().wrap_err("cannot start threads")
}

/// Does something to each file: in parallel if there are several, with the results in order.
pub(crate) fn each<R: Send>(
    files: &[PathBuf],
    work: impl Fn(&Path) -> R + Sync,
) -> miette::Result<Vec<R>> {
    if let [only] = files {
        return Ok(vec![work(only)]);
    }
    start_threads(None)?;
    Ok(files.par_iter().map(|file| work(file)).collect())
}

/// Replaces a file whole or not at all. It keeps its permissions and its owner, and a symbolic link to it stays one.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> miette::Result<()> {
    let replace = || -> io::Result<()> {
        let Ok(target) = fs::canonicalize(path) else {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            return fs::write(path, bytes);
        };
        let old = fs::metadata(&target)?;
        if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let new = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target));
        let mut new = new.map_err(|cause| {
            io::Error::other(format!("its folder takes no new file ({})", cause.kind()))
        })?;
        new.write_all(bytes)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root can give a file away, and only a member can give it to a group.
            fchown(new.as_file(), Some(old.uid()), Some(old.gid()))
                .or_else(|_| fchown(new.as_file(), None, Some(old.gid())))
                .ok();
        }
        new.as_file().set_permissions(old.permissions())?;
        new.as_file().sync_data()?;
        new.persist(target)?;
        Ok(())
    };
    replace().map_err(|cause| miette!("cannot write {}: {cause}", safe_path(path)))
}
