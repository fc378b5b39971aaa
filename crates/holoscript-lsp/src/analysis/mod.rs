//! What the names in a checked file mean.

mod code;
mod occurrence;
mod place;
mod symbol;

use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use holoscript_scene::{Behaviour, Checked, Declared, Node, NodeId, Registry, Routine, TraitUse};
use holoscript_syntax::Span;
use smol_str::SmolStr;

pub(crate) use self::code::Step;
pub(crate) use self::occurrence::Occurrence;
pub(crate) use self::place::{Inside, Locals, Place};
pub(crate) use self::symbol::{Identity, KeySet, Owner, Provided, Symbol, block_words};

/// A checked file. Its look-up tables are made on first use, since diagnostics need none of them.
pub(crate) struct Analysis {
    checked: Checked,
    tables: OnceLock<Tables>,
}

/// A node's list (0 for the scene, then each template) and its index there.
type Address = (usize, usize);

#[derive(Default)]
struct Tables {
    /// The first node that has the name, the trait or the routine written at an offset.
    carriers: HashMap<u32, Address>,
    /// The first node of each name.
    named: HashMap<SmolStr, Address>,
    /// The first node that declares each function, variable and key of `state`.
    declarers: HashMap<SmolStr, Address>,
    /// By the span of the item that defines each.
    routines: HashMap<Span, Arc<Routine>>,
}

/// A node of the scene, or of a template that is not in it.
#[derive(Clone, Copy)]
pub(crate) struct NodeRef<'a> {
    list: &'a [Node],
    index: usize,
    is_in_scene: bool,
}

impl<'a> NodeRef<'a> {
    pub(crate) fn get(self) -> &'a Node {
        &self.list[self.index]
    }

    pub(crate) fn id(self) -> Option<NodeId> {
        self.is_in_scene.then_some(NodeId(self.index as u32))
    }

    fn parent(self) -> Option<Self> {
        Some(Self { index: self.get().parent?.index(), ..self })
    }

    /// Its own state and code, then that of each node around it.
    fn behaviours(self) -> impl Iterator<Item = &'a Behaviour> {
        std::iter::successors(Some(self), |node| node.parent())
            .filter_map(|node| node.get().behaviour.as_deref())
    }

    fn descendant(self, name: &str) -> Option<Self> {
        let mut inside = self.index + 1..=self.index + self.get().descendants as usize;
        Some(Self { index: inside.find(|&index| self.list[index].name == name)?, ..self })
    }
}

impl Deref for Analysis {
    type Target = Checked;

    fn deref(&self) -> &Checked {
        &self.checked
    }
}

impl Analysis {
    pub(crate) fn new(mut checked: Checked) -> Self {
        checked.references.sort_by_key(|reference| reference.span);
        checked.templates.sort_by_key(|name| name.span);
        Self { checked, tables: OnceLock::new() }
    }

    pub(crate) fn text(&self) -> &str {
        self.scene.sources.root().text()
    }

    pub(crate) fn path(&self) -> &Path {
        self.scene.sources.root().path()
    }

    pub(crate) fn whole(&self) -> Span {
        Span::new(0, self.text().len() as u32)
    }

    /// The text under a span of this file or of one that it imports.
    pub(crate) fn written(&self, span: Span) -> &str {
        self.scene.sources.text(span)
    }

    /// Whether a file is this one, or one that it imports.
    pub(crate) fn includes(&self, path: &Path) -> bool {
        self.scene.sources.files().iter().any(|file| file.path() == path)
    }

    pub(crate) fn registry(&self) -> &Registry {
        &self.scene.registry
    }

    /// The hub whose blackboard a node reads: the node that carries it, and the use of its trait.
    pub(crate) fn hub(&self, node: Option<NodeRef>, board: &str) -> Option<(NodeId, &TraitUse)> {
        self.scene.serving(node?.id()?, &self.registry().hub(board)?.name)
    }

    /// The handler, function or test that the item at `span` defines.
    pub(crate) fn routine(&self, span: Span) -> Option<&Arc<Routine>> {
        self.tables().routines.get(&span)
    }

    pub(crate) fn node_names(&self) -> impl Iterator<Item = &str> {
        self.tables().named.keys().map(SmolStr::as_str)
    }

    fn node_named(&self, name: &str) -> Option<NodeRef<'_>> {
        self.node(*self.tables().named.get(name)?)
    }

    /// The node that each part of a path such as `Harbour/Boat` names.
    fn nodes_along<'p>(
        &self,
        path: &'p str,
    ) -> impl Iterator<Item = (&'p str, Option<NodeRef<'_>>)> {
        path.split('/').scan(None, |outer: &mut Option<NodeRef>, name| {
            *outer = match *outer {
                Some(outer) => outer.descendant(name),
                None => self.node_named(name),
            };
            Some((name, *outer))
        })
    }

    fn carrier(&self, span: Span) -> Option<NodeRef<'_>> {
        self.node(*self.tables().carriers.get(&span.start)?)
    }

    fn declared_anywhere(&self, name: &str) -> Option<Declared<'_>> {
        self.node(*self.tables().declarers.get(name)?)?.get().behaviour.as_ref()?.declares(name)
    }

    fn node(&self, (list, index): Address) -> Option<NodeRef<'_>> {
        let nodes = match list.checked_sub(1) {
            None => &self.scene.nodes,
            Some(nth) => self.template_lists().get_index(nth)?.1,
        };
        (index < nodes.len()).then_some(NodeRef { list: nodes, index, is_in_scene: list == 0 })
    }

    /// The checker fills one of the two.
    fn template_lists(&self) -> &holoscript_scene::OrderedMap<SmolStr, Vec<Node>> {
        if self.scene.templates.is_empty() { &self.unused_templates } else { &self.scene.templates }
    }

    fn tables(&self) -> &Tables {
        self.tables.get_or_init(|| {
            let mut tables = Tables::default();
            let lists = [&self.scene.nodes].into_iter().chain(self.template_lists().values());
            for (list, nodes) in lists.enumerate() {
                for (index, node) in nodes.iter().enumerate() {
                    tables.add(node, (list, index));
                }
            }
            let routines = self.routines.iter();
            tables.routines = routines.map(|one| (one.code.span, Arc::clone(one))).collect();
            tables
        })
    }
}

impl Tables {
    fn add(&mut self, node: &Node, address: Address) {
        let routines = node.behaviour.iter().flat_map(|own| own.routines());
        let spans = [node.span]
            .into_iter()
            .chain(node.traits.iter().map(|used| used.span))
            .chain(routines.map(|routine| routine.name_span));
        for span in spans.filter(|span| span.start < span.end) {
            self.carriers.entry(span.start).or_insert(address);
        }
        let is_template = address.0 > 0 && node.parent.is_none();
        if !is_template && !node.name.contains('#') {
            self.named.entry(node.name.clone()).or_insert(address);
        }
        for name in node.behaviour.iter().flat_map(|own| declared_names(own)) {
            self.declarers.entry(name.clone()).or_insert(address);
        }
    }
}

fn declared_names(behaviour: &Behaviour) -> impl Iterator<Item = &SmolStr> {
    let values = behaviour.state.iter().chain(behaviour.variables.iter());
    values.map(|entry| entry.0).chain(behaviour.functions.keys())
}
