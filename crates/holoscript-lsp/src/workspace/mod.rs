//! The texts that an editor has open, their checks, and which of those are out of date.

mod search;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io, thread};

use holoscript_scene::{Imports, Registry, check_tree};
use holoscript_syntax::Diagnostic;
use holoscript_syntax::limits::MAX_FILE_BYTES;
use ropey::Rope;

pub(crate) use self::search::list_folder;
use crate::analysis::Analysis;

/// Freeing the tree of a file larger than this takes long enough to leave to another thread.
const LARGE_FILE_BYTES: usize = 100_000;

pub(crate) struct Document {
    /// As the editor spells it.
    pub(crate) uri: String,
    pub(crate) version: Option<i64>,
    /// A rope, since one message may bring thousands of changes.
    pub(crate) text: Rope,
    analysis: Option<Arc<Analysis>>,
    /// Each file that its check asked for, found or not.
    imports: Vec<PathBuf>,
}

pub(crate) struct Workspace {
    registry: Registry,
    pub(crate) roots: Vec<PathBuf>,
    documents: BTreeMap<PathBuf, Document>,
    /// The open documents that have each file among their `imports`.
    importers: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
    /// The open documents that must be checked again.
    stale: BTreeSet<PathBuf>,
    /// The files whose diagnostics may differ from those last taken.
    touched: BTreeSet<PathBuf>,
}

struct Reader<'a> {
    workspace: &'a Workspace,
    asked: RefCell<Vec<PathBuf>>,
}

impl Imports for Reader<'_> {
    fn read(&self, path: &Path) -> io::Result<Arc<str>> {
        self.asked.borrow_mut().push(path.into());
        self.workspace.read(path)
    }
}

impl Workspace {
    pub(crate) fn new(registry: Registry) -> Self {
        Self {
            registry,
            roots: Vec::new(),
            documents: BTreeMap::new(),
            importers: BTreeMap::new(),
            stale: BTreeSet::new(),
            touched: BTreeSet::new(),
        }
    }

    pub(crate) fn document(&self, path: &Path) -> Option<&Document> {
        self.documents.get(path)
    }

    pub(crate) fn open(&mut self, path: PathBuf, uri: String, version: Option<i64>, text: Rope) {
        self.close(&path);
        self.stale.insert(path.clone());
        let document = Document { uri, version, text, analysis: None, imports: Vec::new() };
        self.documents.insert(path, document);
    }

    /// An open document, to change.
    pub(crate) fn edit(&mut self, path: &Path) -> Option<&mut Document> {
        self.recheck_importers(path);
        let document = self.documents.get_mut(path)?;
        self.stale.insert(path.into());
        Some(document)
    }

    pub(crate) fn close(&mut self, path: &Path) -> Option<Document> {
        self.recheck_importers(path);
        self.retire(path);
        self.stale.remove(path);
        self.documents.remove(path)
    }

    /// Takes note that a file, or a folder of them, has changed.
    pub(crate) fn recheck_importers(&mut self, path: &Path) {
        let from_here = self.importers.range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        let inside = from_here.take_while(|(import, _)| import.starts_with(path));
        self.stale.extend(inside.flat_map(|(_, importers)| importers).cloned());
    }

    fn touch(&mut self, analysis: &Analysis) {
        self.touched
            .extend(analysis.diagnosed_files().chain([analysis.path()]).map(Path::to_owned));
    }

    /// Forgets the last check of an open document.
    fn retire(&mut self, path: &Path) {
        let Some(document) = self.documents.get_mut(path) else { return };
        for import in document.imports.drain(..) {
            if let Some(importers) = self.importers.get_mut(&import)
                && importers.remove(path)
                && importers.is_empty()
            {
                self.importers.remove(&import);
            }
        }
        let Some(old) = document.analysis.take() else { return };
        self.touch(&old);
        if old.text().len() > LARGE_FILE_BYTES {
            // If no thread can start, it is freed here.
            drop(thread::Builder::new().spawn(move || drop(old)));
        }
    }

    /// Checks each open document that has changed, or whose imports have.
    pub(crate) fn refresh(&mut self) {
        for path in std::mem::take(&mut self.stale) {
            let Ok(text) = self.read(&path) else { continue };
            let (analysis, imports) = self.check(&path, text);
            self.retire(&path);
            self.touch(&analysis);
            for import in &imports {
                self.importers.entry(import.clone()).or_default().insert(path.clone());
            }
            if let Some(document) = self.documents.get_mut(&path) {
                (document.analysis, document.imports) = (Some(analysis), imports);
            }
        }
    }

    fn check(&self, path: &Path, text: Arc<str>) -> (Arc<Analysis>, Vec<PathBuf>) {
        let reader = Reader { workspace: self, asked: RefCell::default() };
        let parsed = holoscript_syntax::parse(&text);
        let checked = check_tree(
            holoscript_syntax::Sources::new(path, text),
            &parsed,
            &self.registry,
            &reader,
        );
        (Arc::new(Analysis::new(parsed, checked)), reader.asked.into_inner())
    }

    /// The text of a file as an editor would show it: unsaved if it is open, and else without its
    /// byte-order mark.
    #[allow(clippy::disallowed_methods, reason = "the language server is at the edge")]
    fn read(&self, path: &Path) -> io::Result<Arc<str>> {
        if let Some(document) = self.documents.get(path) {
            return Ok(String::from(&document.text).into());
        }
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        if metadata.len() > MAX_FILE_BYTES as u64 {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(io::Error::other(format!("it is larger than the limit of {limit} MB")));
        }
        let text = fs::read_to_string(path)?;
        Ok(text.strip_prefix('\u{feff}').unwrap_or(&text).into())
    }

    /// The analysis of a file, open or not, if its text is `wanted`.
    fn analysis_if(&self, path: &Path, wanted: &dyn Fn(&str) -> bool) -> Option<Arc<Analysis>> {
        match self.documents.get(path) {
            Some(document) => document.analysis.clone().filter(|own| wanted(own.text())),
            None => Some(self.check(path, self.read(path).ok().filter(|text| wanted(text))?).0),
        }
    }

    pub(crate) fn analysis(&self, path: &Path) -> Option<Arc<Analysis>> {
        self.analysis_if(path, &|_| true)
    }

    /// The files whose diagnostics may have changed since this was last called.
    pub(crate) fn take_touched(&mut self) -> BTreeSet<PathBuf> {
        std::mem::take(&mut self.touched)
    }

    /// The mistakes in a file, found by its own check and by those of the open files that import it.
    pub(crate) fn diagnostics(&self, path: &Path) -> Vec<(&Analysis, &Diagnostic)> {
        let importers = self.importers.get(path).into_iter().flatten().map(PathBuf::as_path);
        let checks = [path].into_iter().chain(importers.filter(|&importer| importer != path));
        let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
        for analysis in checks.filter_map(|one| self.documents.get(one)?.analysis.as_deref()) {
            for diagnostic in analysis.diagnostics_in(path) {
                let file = analysis.scene.sources.file_of(diagnostic.span);
                let range = file.range(diagnostic.span);
                if seen.insert((range.start, range.end, diagnostic.code.name)) || file.base() == 0 {
                    found.push((analysis, diagnostic));
                }
            }
        }
        found
    }
}
