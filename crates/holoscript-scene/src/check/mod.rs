//! The checker: from source text to a scene graph and its diagnostics.
//!
//! Files are [gathered](gather) into definitions, [templates] are expanded, [nodes] are built with
//! their traits checked, hubs are bound to [scopes], and the [names] in code are resolved. Each stage
//! goes on after a mistake, so one run shows them all.

mod allow;
mod data;
mod definition;
mod files;
mod gather;
mod json_shape;
mod libraries;
mod names;
mod nodes;
mod routines;
mod scopes;
mod shares;
mod slips;
mod state;
mod statements;
mod templates;
mod trait_uses;
mod user_traits;

use std::borrow::Borrow;
use std::path::PathBuf;
use std::sync::Arc;

use holoscript_syntax::ast::Name;
use holoscript_syntax::{Diagnostic, Parsed, Sources, Span};
use smol_str::{SmolStr, format_smolstr};

use self::definition::Definition;
use self::files::Files;
pub use self::files::{Imports, NoImports, is_source_path};
use self::names::NameCheck;
use self::nodes::Builder;
pub use self::routines::emitted;
use self::templates::Templates;
use crate::graph::TemplatePlaces;
use crate::{
    Behaviour, MAX_NODES, Node, OrderedMap, Purpose, Registry, Role, Routine, Scene, Shape, Site,
    codes, indexed_name,
};

/// The keys that mean something on any node, each with its doc.
pub static NODE_KEYS: &[(&str, &str)] = &[
    ("position", "Metres from the parent, as `[x, y, z]` or `{ x, y, z }`. Y is up."),
    ("rotation", "Degrees about X, Y and Z, a quaternion `[x, y, z, w]`, or one angle about Y."),
    ("scale", "A factor along each axis, or one for all three."),
    ("geometry", "The node's shape, 1 m across. Also written `shape` and `mesh`."),
    ("shape", "Another name for `geometry`."),
    (
        "mesh",
        "A shape, or `{ type, radius, width, height, depth }`. A plane given this way stands in XY.",
    ),
    ("color", "A CSS colour, or `[r, g, b]` from 0 to 1."),
    (
        "material",
        "`{ baseColor, roughness, metallic, emissive, opacity }`, or the name of a `material` block.",
    ),
    ("emissive", "The colour of the light that the surface gives off."),
    ("roughness", "0 is a mirror, and 1 is matt."),
    ("metallic", "0 to 1."),
    ("opacity", "0 to 1."),
    ("visible", "Whether the node is drawn."),
];

/// The key under which a trait keeps what it was given without one, as in `@version "1.0"`.
const POSITIONAL: &str = "(values)";

/// A name in the source that stands for something defined elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    /// A template after `using`, an imported name, or the path of an import.
    pub span: Span,
    /// The name at its definition, or the start of the imported file.
    pub target: Span,
}

/// All that checking a file finds.
#[derive(Clone, Debug)]
pub struct Checked {
    /// The scene graph. If there are errors it is the best that could be made, and must not be run.
    pub scene: Scene,
    /// The mistakes, in source order.
    pub diagnostics: Vec<Diagnostic>,
    /// What templates and imports refer to.
    pub references: Vec<Reference>,
    /// The name of every template and material.
    pub templates: Vec<Name>,
    /// The nodes of each template that nothing uses or spawns, laid out as in [`Scene::templates`].
    pub unused_templates: OrderedMap<SmolStr, Vec<Node>>,
    /// Every handler, function and test, whether or not a node carries it.
    pub routines: Vec<Arc<Routine>>,
}

impl Checked {
    /// Whether any diagnostic stops the world from running.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// Checks the text of the file at `path` against the traits of `registry`.
pub fn check(
    path: impl Into<PathBuf>,
    text: impl Into<Arc<str>>,
    registry: &Registry,
    imports: &dyn Imports,
) -> Checked {
    let sources = Sources::new(path, text);
    let parsed = holoscript_syntax::parse(sources.root().text());
    check_tree(sources, parsed, registry, imports)
}

/// [`check`] for a file that is parsed already. A tree that is handed over, not lent, is freed before
/// the scene is built.
pub fn check_tree(
    sources: Sources,
    parsed: impl Borrow<Parsed>,
    registry: &Registry,
    imports: &dyn Imports,
) -> Checked {
    let source = Arc::clone(sources.root());
    let mut files = Files::new(sources, imports);
    let mut top = files.read(&source, parsed.borrow());
    drop(parsed);
    let Files {
        sources, mut declarations, diagnostics, allowances, mut references, libraries, ..
    } = files;
    let mut site = Site::new(&sources);
    site.diagnostics = diagnostics;

    let mut registry = registry.clone();
    user_traits::register(std::mem::take(&mut declarations.traits), &mut registry, &mut site);
    let mut templates =
        Templates::new(std::mem::take(&mut declarations.templates), &libraries, &mut site);
    templates.expand_all(&mut site);
    templates.expand(&mut top, &mut site);

    let mut builder = Builder::new(&registry, &templates, &mut site);
    builder.nodes.reserve_exact(top.extent.0);
    let mut worlds = worlds(top);
    worlds.iter_mut().for_each(|world| libraries.keep_apart(world));
    builder.siblings(worlds, None);
    let (nodes, tests) = (std::mem::take(&mut builder.nodes), std::mem::take(&mut builder.tests));
    let spawns = declarations
        .routines
        .iter()
        .flat_map(|routine| &routine.uses)
        .any(|used| used.name.text == "spawn");
    let (spare, template_places) = build_templates(&mut builder, spawns);

    let (spawnable, unused) =
        if spawns { (spare, OrderedMap::default()) } else { (OrderedMap::default(), spare) };
    let (scopes, not_simulated) = Default::default();
    let mut scene = Scene {
        sources: sources.clone(),
        registry,
        nodes,
        scopes,
        templates: spawnable,
        template_places,
        tests: tests.into(),
        not_simulated,
    };
    scopes::bind(&mut scene, &mut site);
    let unplaced: Vec<&Node> = scene.templates.values().chain(unused.values()).flatten().collect();
    let mut names = NameCheck::new(&scene, &unplaced, &declarations, &mut site);
    names.run(&declarations);
    scene.not_simulated = count_not_simulated(&scene, &names);

    site.drop_repeats();
    let mut diagnostics = site.diagnostics;
    diagnostics.retain(|diagnostic| !allowances.silences(diagnostic));
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    references.append(&mut templates.references);
    Checked {
        scene,
        diagnostics,
        references,
        templates: templates.iter().map(|found| found.0.name.clone()).collect(),
        unused_templates: unused,
        routines: declarations.routines,
    }
}

/// Builds the templates that nothing uses, so that they are checked, or all of them if code `spawns`.
/// Gives their nodes, and where those of each name were written.
fn build_templates(
    builder: &mut Builder,
    spawns: bool,
) -> (OrderedMap<SmolStr, Vec<Node>>, TemplatePlaces) {
    let (mut built, mut places, mut room) =
        (OrderedMap::default(), OrderedMap::<_, Vec<_>>::default(), MAX_NODES);
    let mut numbers = OrderedMap::default();
    for (template, definition, number) in builder.templates.iter() {
        let is_wanted = (spawns || !template.is_used) && definition.kind == "template";
        let Some(left) = room.checked_sub(definition.extent.0).filter(|_| is_wanted) else {
            continue;
        };
        room = left;
        builder.siblings(
            vec![Arc::new(Definition { kind: "object".into(), ..Definition::clone(definition) })],
            None,
        );
        for test in std::mem::take(&mut builder.tests).iter().filter(|_| !template.is_used) {
            let warning = codes::NO_EFFECT.at(
                test.routine.name_span,
                "this test never runs, since no node of the source uses its template",
            );
            builder.site.diagnostics.push(warning.help("move it into the world"));
        }
        let name = &template.name.text;
        let key =
            if built.contains_key(name) { indexed_name(name, built.len()) } else { name.clone() };
        let (index, _) = built.insert_full(key, std::mem::take(&mut builder.nodes));
        places.entry(name.clone()).or_default().push((template.around, index));
        numbers.insert(number, index);
    }
    // A template that is imported by name is meant throughout the importing file.
    for (file, library) in builder.templates.libraries.iter().filter(|_| spawns) {
        let whole = builder.site.sources.file_of(Span::at(file)).span();
        for (name, number) in &library.templates {
            let is_imported = !whole.contains(builder.templates.place(*number));
            if let Some(&index) = numbers.get(number).filter(|_| is_imported) {
                places.entry(name.clone()).or_default().push((whole, index));
            }
        }
    }
    (built, places)
}

/// The worlds of a file. What stands outside its one world belongs to that world. With several, they
/// share the functions and variables outside them, and the rest is one more, unnamed.
fn worlds(mut top: Definition) -> Vec<Arc<Definition>> {
    let (mut worlds, outside): (Vec<_>, _) =
        std::mem::take(&mut top.children).into_iter().partition(|child| child.role == Role::World);
    top.children = outside;
    let shared = match (&mut worlds[..], &top.behaviour) {
        ([only], _) => {
            let world = Arc::make_mut(only);
            let outer = top.behaviour.take();
            world.inherit(&Definition { children: Vec::new(), ..top.clone() });
            world.children.append(&mut top.children);
            if let Some(outer) = outer {
                let own = std::mem::replace(world.behaviour_mut(), Behaviour::clone(&outer));
                world.behaviour_mut().absorb(&own);
            }
            return worlds;
        }
        (_, behaviour) => behaviour.as_deref().map(|own| {
            let mut shared = Behaviour { handlers: Vec::new(), ..own.clone() };
            shared.set_up.retain(|part| part.purpose != Purpose::Statements);
            Arc::new(shared)
        }),
    };
    let shared = Definition {
        behaviour: shared,
        ..Definition::new(top.kind.clone(), top.role, None, top.span)
    };
    worlds.iter_mut().for_each(|world| Arc::make_mut(world).inherit(&shared));
    if worlds.is_empty() || top.needs_a_world() {
        worlds.push(Arc::new(top));
    }
    worlds
}

fn count_not_simulated(scene: &Scene, names: &NameCheck) -> OrderedMap<SmolStr, usize> {
    let mut counts = OrderedMap::default();
    for node in &scene.nodes {
        let traits =
            node.traits.iter().filter(|used| used.schema.is_none()).map(|used| used.name.clone());
        let blocks = node.data.iter().filter(|block| {
            let is_only_gravity = block.kind == "environment"
                && block.properties.len() == 1
                && block.blocks.is_empty();
            !(is_only_gravity && node.gravity().is_some())
        });
        let blocks = blocks.map(|block| format_smolstr!("{} {{}}", block.kind));
        let defined = node
            .traits
            .iter()
            .filter_map(|used| Some(&used.schema.as_ref()?.definition.as_ref()?.1));
        let handlers = node.behaviour.iter().chain(defined).flat_map(|own| &own.handlers);
        let handlers = handlers
            .filter(|handler| !names.can_be_sent(&handler.name))
            .map(|handler| format_smolstr!("on_{}", handler.name));
        let shape = match node.look.shape {
            Some(Shape::Model) => Some("model file".into()),
            Some(Shape::Foreign) => Some("unknown shape".into()),
            _ => None,
        };
        traits
            .chain(blocks)
            .chain(handlers)
            .chain(shape)
            .for_each(|name| *counts.entry(name).or_default() += 1);
    }
    counts
}
