//! Finds the files of a workspace, and those among them that share a name.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use walkdir::{DirEntry, WalkDir};

use super::Workspace;
use crate::analysis::{Analysis, Symbol};

/// Which files are imported together.
#[derive(Default)]
struct Worlds {
    files: Vec<Vec<PathBuf>>,
    /// Indexes into `files`.
    having: HashMap<PathBuf, Vec<usize>>,
}

impl Worlds {
    fn add(&mut self, world: &Analysis) {
        let paths: Vec<PathBuf> =
            world.scene.sources.files().iter().map(|file| file.path().into()).collect();
        for path in &paths {
            self.having.entry(path.clone()).or_default().push(self.files.len());
        }
        self.files.push(paths);
    }

    /// The files of each world that has this one. No world is given twice.
    fn take_those_with(&mut self, path: &Path) -> impl Iterator<Item = PathBuf> {
        let worlds = self.having.remove(path).into_iter().flatten();
        worlds.flat_map(|world| std::mem::take(&mut self.files[world]))
    }
}

impl Workspace {
    /// The open files and those under the roots, for which `wanted` holds of the text.
    pub(crate) fn search<'a>(
        &'a self,
        wanted: &'a dyn Fn(&str) -> bool,
    ) -> impl Iterator<Item = Arc<Analysis>> {
        let entries = self.roots.iter().flat_map(|root| {
            WalkDir::new(root)
                .into_iter()
                .filter_entry(|entry| entry.depth() == 0 || is_listed(entry))
        });
        let files = entries.flatten().filter(|entry| !entry.file_type().is_dir());
        let paths: BTreeSet<_> =
            files.map(DirEntry::into_path).chain(self.documents.keys().cloned()).collect();
        paths.into_iter().filter_map(|path| self.analysis_if(&path, wanted))
    }

    /// The files that mention a symbol of `analysis`. A file and all that it imports make one world,
    /// in which a name is one thing, so each mention leads on to every world that its file is part of.
    pub(crate) fn around(&self, analysis: &Arc<Analysis>, symbol: &Symbol) -> Vec<Arc<Analysis>> {
        if let Symbol::Local(..) = symbol {
            return vec![Arc::clone(analysis)];
        }
        let identity = symbol.identity(analysis);
        let mentions = |file: &Arc<Analysis>| !file.occurrences_of(&identity).is_empty();
        let (mut worlds, mut checked) = (Worlds::default(), HashMap::default());
        let importers = self.search(&|text| text.contains("import"));
        let others = importers.filter(|other| other.path() != analysis.path());
        for file in [Arc::clone(analysis)].into_iter().chain(others) {
            worlds.add(&file);
            checked.insert(file.path().to_owned(), Some(file).filter(mentions));
        }

        // A file does not mention itself, but is the home of the path in an import.
        let home = symbol.home(analysis).map(|span| analysis.scene.sources.file_of(span).path());
        let mut queue = VecDeque::from([analysis.path().to_owned()]);
        let (mut found, mut seen) = (Vec::new(), HashSet::default());
        while let Some(path) = queue.pop_front() {
            if !seen.insert(path.clone()) {
                continue;
            }
            let file =
                checked.remove(&path).unwrap_or_else(|| self.analysis(&path).filter(mentions));
            if file.is_some() || home == Some(&path) {
                queue.extend(worlds.take_those_with(&path));
            }
            found.extend(file);
        }
        found
    }

    pub(crate) fn with_imports(&self, analysis: &Arc<Analysis>) -> Vec<Arc<Analysis>> {
        let imported = analysis.scene.sources.files()[1..].iter();
        let imported = imported.filter_map(|file| self.analysis(file.path()));
        [Arc::clone(analysis)].into_iter().chain(imported).collect()
    }
}

/// A `.holo` file, or a folder that is neither hidden nor the output of a build.
fn is_listed(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    if entry.file_type().is_dir() {
        !name.starts_with('.') && !matches!(&*name, "node_modules" | "target")
    } else {
        holoscript_scene::is_source_path(entry.path())
    }
}

/// The names of the `.holo` files in a folder, and of its folders with a `/` after each.
pub(crate) fn list_folder(folder: &Path) -> Vec<String> {
    let entries = WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name();
    let name = |entry: DirEntry| {
        let slash = if entry.file_type().is_dir() { "/" } else { "" };
        format!("{}{slash}", entry.file_name().display())
    };
    entries.into_iter().flatten().filter(is_listed).map(name).collect()
}
