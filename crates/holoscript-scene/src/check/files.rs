//! Reads a file and those that it imports.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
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
use crate::spelling::{near_misses, spelt, suggest};
use crate::{Behaviour, Data, OrderedMap, Purpose, Role, codes, snake_case};

/// Where imported files come from: the disk, or an editor's unsaved text.
pub trait Imports {
    /// The text of the `.holo` file at a path, which is relative in the way that the first file's is.
    fn read(&self, path: &Path) -> io::Result<Arc<str>>;
}

/// For a world that is one piece of text, and can import nothing.
#[derive(Clone, Copy, Debug)]
pub struct NoImports;

impl Imports for NoImports {
    fn read(&self, _: &Path) -> io::Result<Arc<str>> {
        Err(io::Error::other("this world has no files to import from"))
    }
}

/// What one file offers to those that import it: its own, and what it imports in turn.
#[derive(Default)]
pub(super) struct Exports {
    /// Indexes into [`Declarations::templates`].
    pub(super) templates: OrderedMap<SmolStr, usize>,
    traits: OrderedMap<SmolStr, Span>,
    pub(super) code: Behaviour,
    /// What each of its variables is in a key.
    constants: OrderedMap<SmolStr, Data>,
}

pub(super) struct Files<'a> {
    imports: &'a dyn Imports,
    pub(super) sources: Sources,
    pub(super) declarations: Declarations,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) allowances: Allowances,
    pub(super) references: Vec<Reference>,
    /// By the offset of each file.
    pub(super) exports: OrderedMap<u32, Rc<Exports>>,
    /// The offset of each file that has been opened. One with no exports yet is still being read.
    opened: OrderedMap<PathBuf, u32>,
}

impl<'a> Files<'a> {
    pub(super) fn new(sources: Sources, imports: &'a dyn Imports) -> Self {
        Self {
            imports,
            opened: [(normalise(sources.root().path()), 0)].into_iter().collect(),
            sources,
            declarations: Declarations::default(),
            diagnostics: Vec::new(),
            allowances: Allowances::default(),
            references: Vec::new(),
            exports: OrderedMap::default(),
        }
    }

    /// Reads a file as one definition that holds its top-level items and the code that it imports.
    pub(super) fn read(&mut self, source: &Source, parsed: &Parsed) -> Definition {
        self.diagnostics.extend(parsed.diagnostics.iter().cloned());
        self.allowances.read(source, parsed);
        let mut exports = Exports::default();
        if source.text().contains("import") {
            imports_in(&parsed.items, &mut |import| self.import(source, import, &mut exports));
            // Two imports may both bring a third.
            let mut seen = OrderedMap::default();
            exports.code.set_up.retain(|part| seen.insert(part.routine.code.span, ()).is_none());
        }
        let (first_template, first_trait) =
            (self.declarations.templates.len(), self.declarations.traits.len());
        let whole = Span::new(source.base(), source.base() + source.text().len() as u32);
        let mut reader = Reader::new(source);
        let imported = exports.constants.iter();
        reader.constants.extend(imported.map(|(name, data)| (name.clone(), vec![data.clone()])));
        let mut gatherer = Gatherer {
            reader,
            comments: &parsed.comments,
            declarations: &mut self.declarations,
            offered: &mut exports.constants,
            around: whole,
            statements: Vec::new(),
            variables: Vec::new(),
        };
        let mut top = Definition::new("world".into(), Role::World, None, Span::at(whole.start));
        match &parsed.items[..] {
            [
                Item {
                    kind: ItemKind::Expression(Expr { kind: ExprKind::Body(object), .. }), ..
                },
            ] => {
                top.children.push(Rc::new(gatherer.json_node(object, Role::World)));
            }
            items => gatherer.body(items, whole, &mut top),
        }
        self.diagnostics.extend(gatherer.reader.diagnostics);

        let (templates, traits) = (
            first_template..self.declarations.templates.len(),
            first_trait..self.declarations.traits.len(),
        );

        if exports.code.routines().next().is_some() || !exports.code.variables.is_empty() {
            let own = std::mem::replace(top.behaviour_mut(), exports.code.clone());
            top.behaviour_mut().absorb(&own);
        }
        exports.templates.extend(
            templates.map(|index| (self.declarations.templates[index].name.text.clone(), index)),
        );
        let defined = self.declarations.traits[traits].iter();
        exports.traits.extend(
            defined.filter_map(|schema| Some((schema.name.clone(), schema.definition.as_ref()?.0))),
        );
        let worlds = top.children.iter().filter(|child| child.role == Role::World);
        for own in top.behaviour.iter().chain(worlds.filter_map(|world| world.behaviour.as_ref())) {
            exports.code.absorb(&Behaviour {
                functions: own.functions.clone(),
                variables: own.variables.clone(),
                ..Behaviour::default()
            });
        }
        let set_up = top.behaviour.iter().flat_map(|own| &own.set_up);
        exports.code.set_up =
            set_up.filter(|part| matches!(part.purpose, Purpose::Variable(_))).cloned().collect();
        self.exports.insert(source.base(), Rc::new(exports));
        top
    }

    /// Functions and variables come along whatever is named, since those that are may use them.
    fn import(&mut self, importer: &Source, import: &Import, into: &mut Exports) {
        let Some(offered) = self.open(importer, &import.path) else { return };
        into.code.absorb(&offered.code);
        into.constants
            .extend(offered.constants.iter().map(|(name, data)| (name.clone(), data.clone())));
        let Some(names) = &import.names else {
            into.templates
                .extend(offered.templates.iter().map(|(name, &index)| (name.clone(), index)));
            return into
                .traits
                .extend(offered.traits.iter().map(|(name, &span)| (name.clone(), span)));
        };
        for (name, alias) in names {
            let here = alias.as_ref().unwrap_or(name).text.clone();
            let target = if let Some(&index) = offered.templates.get(&name.text) {
                into.templates.insert(here, index);
                self.declarations.templates[index].name.span
            } else if let Some(function) = offered.code.functions.get(&name.text) {
                into.code.functions.insert(here, Arc::clone(function));
                function.name_span
            } else if let Some(variable) = offered.code.variables.entry(&name.text) {
                into.constants.extend(
                    offered.constants.get(&name.text).map(|data| (here.clone(), data.clone())),
                );
                into.code.variables.insert(here, variable.clone());
                variable.key_span
            } else if let Some(&span) = offered.traits.get(&snake_case(&name.text)) {
                span
            } else {
                let error = codes::MISSING_IMPORT
                    .at(name.span, format!("{} does not define `{}`", import.path.text, name.text));
                let error = error.help(
                    "a file offers its templates, materials, traits, functions and constants",
                );
                let known = offered
                    .templates
                    .keys()
                    .chain(offered.traits.keys())
                    .chain(offered.code.functions.keys());
                let meant = near_misses(&name.text, known.map(SmolStr::as_str));
                self.diagnostics.push(suggest(
                    error,
                    name.span,
                    self.sources.text(name.span),
                    &meant,
                ));
                continue;
            };
            self.references.push(Reference { span: name.span, target });
        }
    }

    fn open(&mut self, importer: &Source, written: &Name) -> Option<Rc<Exports>> {
        let base =
            self.load(importer, written).map_err(|error| self.diagnostics.push(error)).ok()?;
        self.references.push(Reference { span: written.span, target: Span::at(base) });
        self.exports.get(&base).cloned()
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
        match self.opened.get(&path) {
            Some(base) if self.exports.contains_key(base) => return Ok(*base),
            Some(_) => {
                let error = codes::CYCLE.at(*span, format!("\"{text}\" imports this file in turn"));
                return Err(error.help("move what they share to a third file"));
            }
            None if self.opened.len() - self.exports.len() > MAX_NESTING => {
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
            .add(path.clone(), text)
            .ok_or_else(|| limit("these files pass the limit of 4 GB in all".into()))?;
        self.opened.insert(path, source.base());
        self.read(&source, &holoscript_syntax::parse_at(source.text(), source.base()));
        Ok(source.base())
    }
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
