//! Reads a file and those that it imports.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use holoscript_syntax::ast::{Expr, ExprKind, Import, Item, ItemKind, Name};
use holoscript_syntax::limits::MAX_NESTING;
use holoscript_syntax::{Diagnostic, Parsed, Source, Sources, Span};
use smol_str::SmolStr;

use super::Reference;
use super::allow::Allowances;
use super::data::Reader;
use super::definition::Definition;
use super::gather::{Declarations, Gatherer};
use super::libraries::{Libraries, Library};
use crate::spelling::{near_misses, spelt, suggest};
use crate::{Behaviour, Declared, OrderedMap, Purpose, Role, codes, snake_case};

/// Where imported files come from: the disk, or an editor's unsaved text.
pub trait Imports {
    /// The text of the `.holo` file at a path, which is relative in the way that the first file's is.
    fn read(&self, path: &Path) -> io::Result<Arc<str>>;

    /// What all paths to one file have in common, so that it is read only once.
    fn identity(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }
}

/// For a world that is one piece of text, and can import nothing.
#[derive(Clone, Copy, Debug)]
pub struct NoImports;

impl Imports for NoImports {
    fn read(&self, _: &Path) -> io::Result<Arc<str>> {
        Err(io::Error::other("this world has no files to import from"))
    }
}

pub(super) struct Files<'a> {
    imports: &'a dyn Imports,
    pub(super) sources: Sources,
    pub(super) declarations: Declarations,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) allowances: Allowances,
    pub(super) references: Vec<Reference>,
    pub(super) libraries: Libraries,
    /// The offset of each file that has been opened. One that is no library yet is still being read.
    opened: OrderedMap<PathBuf, u32>,
}

impl<'a> Files<'a> {
    pub(super) fn new(sources: Sources, imports: &'a dyn Imports) -> Self {
        Self {
            imports,
            opened: [(imports.identity(&normalise(sources.root().path())), 0)]
                .into_iter()
                .collect(),
            sources,
            declarations: Declarations::default(),
            diagnostics: Vec::new(),
            allowances: Allowances::default(),
            references: Vec::new(),
            libraries: Libraries::default(),
        }
    }

    /// Reads a file as one definition that holds its top-level items. The first file's also holds the code of all others.
    pub(super) fn read(&mut self, source: &Source, parsed: &Parsed) -> Definition {
        self.diagnostics.extend(parsed.diagnostics.iter().cloned());
        self.allowances.read(source, parsed);
        let mut library = Library::default();
        if source.text().contains("import") {
            imports_in(&parsed.items, &mut |import| self.import(source, import, &mut library));
        }
        let (first_template, first_trait) =
            (self.declarations.templates.len(), self.declarations.traits.len());
        let whole = source.span();
        let imported =
            |name: &str| self.libraries.declarer(&library, name)?.constants.get(name).cloned();
        let (reader, mut offered) = (Reader::new(source, &imported), OrderedMap::default());
        let mut gatherer =
            Gatherer::new(reader, &parsed.comments, &mut self.declarations, &mut offered, whole);
        let mut top = Definition::new("world".into(), Role::World, None, Span::at(whole.start));
        match &parsed.items[..] {
            [
                Item {
                    kind: ItemKind::Expression(Expr { kind: ExprKind::Body(object), .. }), ..
                },
            ] => {
                top.children.push(Arc::new(gatherer.json_node(object, Role::World)));
            }
            items => gatherer.body(items, whole, &mut top),
        }
        self.diagnostics.extend(gatherer.reader.diagnostics);

        let mut imported = Behaviour::default();
        if source.base() == 0 {
            self.libraries.iter().for_each(|(_, other)| imported.absorb(&other.code));
            imported.absorb(&library.code);
        }
        let templates = self.declarations.templates.iter().enumerate().skip(first_template);
        library.templates.extend(templates.map(|(index, one)| (one.name.text.clone(), index)));
        let traits = self.declarations.traits[first_trait..].iter();
        library
            .traits
            .extend(traits.filter_map(|one| Some((one.name.clone(), one.definition.as_ref()?.0))));
        library.constants.extend(offered);
        library.code.absorb(&offered_code(&top));
        self.libraries.add(source.base(), library);
        if !imported.functions.is_empty() || !imported.variables.is_empty() {
            let own = std::mem::replace(top.behaviour_mut(), imported);
            top.behaviour_mut().absorb(&own);
        }
        top
    }

    /// Functions and variables come along whatever is named, since those that are may use them.
    fn import(&mut self, importer: &Source, import: &Import, into: &mut Library) {
        let file = match self.load(importer, &import.path) {
            Ok(file) => file,
            Err(error) => return self.diagnostics.push(error),
        };
        self.references.push(Reference { span: import.path.span, target: Span::at(file) });
        let (libraries, Some(offered)) = (&self.libraries, self.libraries.get(file)) else {
            return;
        };
        libraries.show(file, into, import.names.is_none());
        for (Name { text, span }, alias) in import.names.iter().flatten() {
            let here = alias.as_ref().map_or(text, |alias| &alias.text).clone();
            let target = if let Some(index) = libraries.template(offered, text) {
                into.templates.insert(here, index);
                Some(self.declarations.templates[index].name.span)
            } else if let Some(Library { code, constants, .. }) = libraries.declarer(offered, text)
            {
                into.constants.extend(constants.get(text).map(|data| (here.clone(), data.clone())));
                into.code.copy_declaration(code, text, here);
                code.declares(text).map(Declared::span)
            } else {
                libraries.trait_named(offered, &snake_case(text))
            };
            if let Some(target) = target {
                self.references.push(Reference { span: *span, target });
                continue;
            }
            let error = codes::MISSING_IMPORT
                .at(*span, format!("{} does not define `{text}`", import.path.text))
                .help("a file offers its templates, materials, traits, functions and constants");
            let meant = near_misses(text, offered.names().map(SmolStr::as_str));
            self.diagnostics.push(suggest(error, *span, self.sources.text(*span), &meant));
        }
    }

    fn load(&mut self, importer: &Source, Name { text, span }: &Name) -> Result<u32, Diagnostic> {
        let relative = PathBuf::from(text.replace('\\', "/"));
        let beside =
            |path: &Path| normalise(&importer.path().parent().unwrap_or(Path::new("")).join(path));
        if !is_source_path(&relative) {
            let warning = codes::FOREIGN_IMPORT
                .at(*span, format!("\"{text}\" is not a `.holo` file, so nothing is imported"));
            let whole = beside(&relative.with_added_extension("holo"));
            return Err(warning.help(match self.imports.read(&whole) {
                Ok(_) => format!("write \"{text}.holo\""),
                Err(_) => "only HoloScript files can be imported".to_owned(),
            }));
        }
        let path = beside(&relative);
        let limit =
            |what: String| holoscript_syntax::codes::LIMIT.at(*span, what).help("import less");
        let identity = self.imports.identity(&path);
        match self.opened.get(&identity) {
            Some(base) if self.libraries.get(*base).is_some() => return Ok(*base),
            Some(_) => {
                let error = codes::CYCLE.at(*span, format!("\"{text}\" imports this file in turn"));
                return Err(error.help("move what they share to a third file"));
            }
            None if self.opened.len() - self.libraries.len() > MAX_NESTING => {
                return Err(limit(format!(
                    "imports are nested deeper than the limit of {MAX_NESTING} levels"
                )));
            }
            None => {}
        }
        let text = self.imports.read(&path).map_err(|cause| {
            let error =
                codes::MISSING_IMPORT.at(*span, format!("cannot read {}: {cause}", path.display()));
            error.help("the path is relative to this file")
        })?;
        let source = self
            .sources
            .add(path, text)
            .ok_or_else(|| limit("these files pass the limit of 4 GB in all".into()))?;
        self.opened.insert(identity, source.base());
        self.read(&source, &holoscript_syntax::parse_at(source.text(), source.base()));
        Ok(source.base())
    }
}

/// The functions and variables of a file and of its worlds. Only the file's own are worked out for an importer.
fn offered_code(top: &Definition) -> Behaviour {
    let mut code = Behaviour::default();
    let worlds = top.children.iter().filter(|child| child.role == Role::World);
    for own in top.behaviour.iter().chain(worlds.filter_map(|world| world.behaviour.as_ref())) {
        code.functions.extend(own.functions.clone());
        code.variables.merge(&own.variables);
    }
    let set_up = top.behaviour.iter().flat_map(|own| &own.set_up);
    code.set_up =
        set_up.filter(|part| matches!(part.purpose, Purpose::Variable(_))).cloned().collect();
    code
}

/// Whether a path ends in `.holo`, in any letter case.
pub fn is_source_path(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("holo"))
}

/// Visits the imports among items, and in the bodies of the nodes, templates and traits that they declare.
fn imports_in(items: &[Item], visit: &mut impl FnMut(&Import)) {
    for item in items {
        match &item.kind {
            ItemKind::Import(import) => visit(import),
            ItemKind::Export(inner) => imports_in(std::slice::from_ref(inner), visit),
            ItemKind::Block(block) => {
                let kind = spelt(&block.kind.text);
                if Role::of(&kind).is_some() || matches!(&*kind, "template" | "trait" | "logic") {
                    imports_in(&block.body.items, visit);
                }
            }
            _ => {}
        }
    }
}

/// Takes out `.` and `..` without asking the disk.
fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match (part, normal.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(normal.pop()),
            _ => normal.push(part),
        }
    }
    normal
}
