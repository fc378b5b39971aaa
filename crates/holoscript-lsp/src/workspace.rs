//! The texts that an editor has open, the files around them, and which checks are out of date.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io, thread};

use holoscript_scene::{Imports, Registry, check_tree};
use holoscript_syntax::Diagnostic;
use holoscript_syntax::limits::MAX_FILE_BYTES;
use walkdir::{DirEntry, WalkDir};

use crate::analysis::{Analysis, Symbol};

/// Freeing the tree of a file larger than this takes long enough to leave to another thread.
const LARGE_FILE_BYTES: usize = 100_000;

pub(crate) struct Document {
    /// As the editor spells it.
    pub(crate) uri: String,
    pub(crate) version: Option<i64>,
    pub(crate) text: String,
    analysis: Option<Arc<Analysis>>,
    is_stale: bool,
    /// Each file that its check asked for, found or not.
    imports: Vec<PathBuf>,
}

pub(crate) struct Workspace {
    registry: Registry,
    pub(crate) roots: Vec<PathBuf>,
    documents: BTreeMap<PathBuf, Document>,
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
        Self { registry, roots: Vec::new(), documents: BTreeMap::new(), touched: BTreeSet::new() }
    }

    pub(crate) fn document(&self, path: &Path) -> Option<&Document> {
        self.documents.get(path)
    }

    pub(crate) fn open(&mut self, path: PathBuf, uri: String, version: Option<i64>, text: String) {
        self.close(&path);
        let imports = Vec::new();
        let document = Document { uri, version, text, analysis: None, is_stale: true, imports };
        self.documents.insert(path, document);
    }

    /// An open document, to change.
    pub(crate) fn edit(&mut self, path: &Path) -> Option<&mut Document> {
        self.recheck_importers(path);
        let document = self.documents.get_mut(path)?;
        document.is_stale = true;
        Some(document)
    }

    pub(crate) fn close(&mut self, path: &Path) -> Option<Document> {
        self.recheck_importers(path);
        let mut document = self.documents.remove(path)?;
        self.retire(document.analysis.take());
        Some(document)
    }

    /// Takes note that a file, or a folder of them, has changed.
    pub(crate) fn recheck_importers(&mut self, path: &Path) {
        for document in self.documents.values_mut() {
            document.is_stale |= document.imports.iter().any(|import| import.starts_with(path));
        }
    }

    fn touch(&mut self, analysis: &Analysis) {
        let sources = &analysis.scene.sources;
        let places = analysis.diagnostics.iter().map(|found| sources.file_of(found.span).path());
        for path in places.chain([analysis.path()]) {
            if !self.touched.contains(path) {
                self.touched.insert(path.into());
            }
        }
    }

    fn retire(&mut self, old: Option<Arc<Analysis>>) {
        let Some(old) = old else { return };
        self.touch(&old);
        if old.text().len() > LARGE_FILE_BYTES {
            // If no thread can start, it is freed here.
            drop(thread::Builder::new().spawn(move || drop(old)));
        }
    }

    /// Checks each open document that has changed, or whose imports have.
    pub(crate) fn refresh(&mut self) {
        let stale = self.documents.iter().filter(|(_, document)| document.is_stale);
        for path in stale.map(|(path, _)| path.clone()).collect::<Vec<_>>() {
            let (analysis, imports) = self.check(&path, self.documents[&path].text.as_str().into());
            self.touch(&analysis);
            let Some(document) = self.documents.get_mut(&path) else { continue };
            (document.is_stale, document.imports) = (false, imports);
            let old = document.analysis.replace(analysis);
            self.retire(old);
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
            return Ok(document.text.as_str().into());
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
            Some(document) => document.analysis.clone().filter(|_| wanted(&document.text)),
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
        let own = self.documents.get(path);
        let importers =
            self.documents.values().filter(|other| other.imports.iter().any(|one| one == path));
        let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
        for analysis in own.into_iter().chain(importers).filter_map(|one| one.analysis.as_deref()) {
            let files = analysis.scene.sources.files();
            let Some(file) = files.iter().find(|file| file.path() == path) else { continue };
            for diagnostic in &analysis.diagnostics {
                let range = file.range(diagnostic.span);
                if Arc::ptr_eq(analysis.scene.sources.file_of(diagnostic.span), file)
                    && (seen.insert((range.start, range.end, diagnostic.code.name))
                        || file.base() == 0)
                {
                    found.push((analysis, diagnostic));
                }
            }
        }
        found
    }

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

    /// The files that can mention a symbol of `analysis`: itself, what it imports, and every file that
    /// imports the symbol's definition.
    pub(crate) fn around(&self, analysis: &Arc<Analysis>, symbol: &Symbol) -> Vec<Arc<Analysis>> {
        if let Symbol::Local(..) = symbol {
            return vec![Arc::clone(analysis)];
        }
        let sources = &analysis.scene.sources;
        let home =
            symbol.home(analysis).map_or(sources.root(), |span| sources.file_of(span)).path();
        let mut files = self.with_imports(analysis);
        let importers = self.search(&|text| text.contains("import"));
        files.extend(
            importers.filter(|other| other.includes(home) && !analysis.includes(other.path())),
        );
        files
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
        entry.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("holo"))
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
