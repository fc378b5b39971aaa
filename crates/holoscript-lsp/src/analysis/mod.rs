//! What the names in a checked file mean.

mod code;
mod occurrence;
mod place;
mod symbol;

use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use holoscript_scene::{Behaviour, Checked, Declared, Node, NodeId, Registry, Routine, TraitUse};
use holoscript_syntax::{Diagnostic, Parsed, Span};
use smol_str::SmolStr;

pub(crate) use self::code::Step;
pub(crate) use self::occurrence::{Occurrence, shorthand};
pub(crate) use self::place::{Inside, Locals, Place};
pub(crate) use self::symbol::{Identity, KeySet, Owner, Provided, Symbol, block_words};

/// A checked file. Its tables of names are made on first use, since diagnostics need none of them.
pub(crate) struct Analysis {
    pub(crate) parsed: Parsed,
    checked: Checked,
    /// Where the diagnostics of each file lie among them all.
    diagnosed: HashMap<PathBuf, Range<usize>>,
    /// The offset of each name, trait and routine, with each node that has it, in order.
    carriers: OnceLock<Vec<(u32, Address)>>,
    /// The nodes of each name, in order.
    named: OnceLock<HashMap<SmolStr, Vec<Address>>>,
    /// The first node that declares each function, variable and key of `state`.
    declarers: OnceLock<HashMap<SmolStr, Address>>,
    template_names: OnceLock<HashMap<SmolStr, Span>>,
}

/// A node's list (0 for the scene, then each template) and its index there.
type Address = (usize, usize);

/// A node of the scene, or of a template that is not in it.
#[derive(Clone, Copy)]
pub(crate) struct NodeRef<'a> {
    list: &'a [Node],
    address: Address,
}

impl<'a> NodeRef<'a> {
    pub(crate) fn get(self) -> &'a Node {
        &self.list[self.address.1]
    }

    pub(crate) fn id(self) -> Option<NodeId> {
        (self.address.0 == 0).then_some(NodeId(self.address.1 as u32))
    }

    fn parent(self) -> Option<Self> {
        Some(Self { address: (self.address.0, self.get().parent?.index()), ..self })
    }

    /// Its own state and code, then that of each node around it.
    fn behaviours(self) -> impl Iterator<Item = &'a Behaviour> {
        std::iter::successors(Some(self), |node| node.parent())
            .filter_map(|node| node.get().behaviour.as_deref())
    }
}

impl Deref for Analysis {
    type Target = Checked;

    fn deref(&self) -> &Checked {
        &self.checked
    }
}

impl Analysis {
    pub(crate) fn new(parsed: Parsed, mut checked: Checked) -> Self {
        checked.references.sort_by_key(|reference| reference.span);
        checked.templates.sort_by_key(|name| name.span);
        checked.routines.sort_by_key(|routine| routine.code.span);
        let (sources, mut diagnosed) = (&checked.scene.sources, HashMap::default());
        let base = |found: &Diagnostic| sources.file_of(found.span).base();
        checked.diagnostics.sort_by_key(base);
        let mut start = 0;
        for run in checked.diagnostics.chunk_by(|one, next| base(one) == base(next)) {
            diagnosed.insert(sources.file_of(run[0].span).path().into(), start..start + run.len());
            start += run.len();
        }
        let (carriers, named, declarers, template_names) = Default::default();
        Self { parsed, checked, diagnosed, carriers, named, declarers, template_names }
    }

    pub(crate) fn text(&self) -> &str {
        self.scene.sources.root().text()
    }

    pub(crate) fn path(&self) -> &Path {
        self.scene.sources.root().path()
    }

    pub(crate) fn whole(&self) -> Span {
        self.scene.sources.root().span()
    }

    /// The text under a span of this file or of one that it imports.
    pub(crate) fn written(&self, span: Span) -> &str {
        self.scene.sources.text(span)
    }

    /// The files in which its check found mistakes.
    pub(crate) fn diagnosed_files(&self) -> impl Iterator<Item = &Path> {
        self.diagnosed.keys().map(PathBuf::as_path)
    }

    pub(crate) fn diagnostics_in(&self, path: &Path) -> &[Diagnostic] {
        &self.diagnostics[self.diagnosed.get(path).cloned().unwrap_or_default()]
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
        let index = self.routines.binary_search_by_key(&span, |routine| routine.code.span);
        Some(&self.routines[index.ok()?])
    }

    fn routine_named_at(&self, name: Span) -> Option<&Arc<Routine>> {
        let after = self.routines.partition_point(|routine| routine.code.span.start <= name.start);
        self.routines[..after].last().filter(|routine| routine.name_span == name)
    }

    pub(crate) fn node_names(&self) -> impl Iterator<Item = &str> {
        self.named().keys().map(SmolStr::as_str)
    }

    fn node_named(&self, name: &str) -> Option<NodeRef<'_>> {
        self.node(*self.named().get(name)?.first()?)
    }

    fn descendant_named(&self, outer: NodeRef, name: &str) -> Option<NodeRef<'_>> {
        let (all, (list, index)) = (self.named().get(name)?, outer.address);
        let next = *all.get(all.partition_point(|&address| address <= outer.address))?;
        self.node(next).filter(|_| next <= (list, index + outer.get().descendants as usize))
    }

    fn template_named(&self, name: &str) -> Option<Symbol<'_>> {
        let all = || self.templates.iter().rev().map(|one| (one.text.clone(), one.span)).collect();
        self.template_names.get_or_init(all).get(name).copied().map(Symbol::Template)
    }

    /// The node that each part of a path such as `Harbour/Boat` names.
    fn nodes_along<'p>(
        &self,
        path: &'p str,
    ) -> impl Iterator<Item = (&'p str, Option<NodeRef<'_>>)> {
        path.split('/').scan(None, |outer: &mut Option<NodeRef>, name| {
            *outer = match *outer {
                Some(outer) => self.descendant_named(outer, name),
                None => self.node_named(name),
            };
            Some((name, *outer))
        })
    }

    /// The first node that has the name, the trait or the routine written at `span`.
    fn carrier(&self, span: Span) -> Option<NodeRef<'_>> {
        let carriers = self.carriers.get_or_init(|| {
            let mut carriers = Vec::new();
            for (address, node) in self.nodes() {
                let routines = node.behaviour.iter().flat_map(|own| own.routines());
                let spans = ([node.span].into_iter())
                    .chain(node.traits.iter().map(|used| used.span))
                    .chain(routines.map(|routine| routine.name_span))
                    .filter(|span| span.start < span.end);
                carriers.extend(spans.map(|span| (span.start, address)));
            }
            carriers.sort();
            carriers
        });
        let first = carriers.get(carriers.partition_point(|carrier| carrier.0 < span.start))?;
        self.node(first.1).filter(|_| first.0 == span.start)
    }

    fn declared_anywhere(&self, name: &str) -> Option<Declared<'_>> {
        let declarers = self.declarers.get_or_init(|| {
            let mut declarers = HashMap::default();
            for (address, node) in self.nodes() {
                for name in node.behaviour.iter().flat_map(|own| declared_names(own)) {
                    declarers.entry(name.clone()).or_insert(address);
                }
            }
            declarers
        });
        self.node(*declarers.get(name)?)?.get().behaviour.as_ref()?.declares(name)
    }

    fn node(&self, (list, index): Address) -> Option<NodeRef<'_>> {
        let nodes = match list.checked_sub(1) {
            None => &self.scene.nodes,
            Some(nth) => self.template_lists().get_index(nth)?.1,
        };
        (index < nodes.len()).then_some(NodeRef { list: nodes, address: (list, index) })
    }

    /// The checker fills one of the two.
    fn template_lists(&self) -> &holoscript_scene::OrderedMap<SmolStr, Vec<Node>> {
        if self.scene.templates.is_empty() { &self.unused_templates } else { &self.scene.templates }
    }

    fn nodes(&self) -> impl Iterator<Item = (Address, &Node)> {
        let lists = [&self.scene.nodes].into_iter().chain(self.template_lists().values());
        lists.enumerate().flat_map(|(list, nodes)| {
            nodes.iter().enumerate().map(move |(index, node)| ((list, index), node))
        })
    }

    fn named(&self) -> &HashMap<SmolStr, Vec<Address>> {
        self.named.get_or_init(|| {
            let mut named = HashMap::<_, Vec<_>>::default();
            for (address, node) in self.nodes() {
                let is_template = address.0 > 0 && node.parent.is_none();
                if !is_template && !node.name.contains('#') {
                    named.entry(node.name.clone()).or_default().push(address);
                }
            }
            named
        })
    }
}

fn declared_names(behaviour: &Behaviour) -> impl Iterator<Item = &SmolStr> {
    let values = behaviour.state.iter().chain(behaviour.variables.iter());
    // One with a `#` is an import's, which another of its name has displaced.
    values.map(|entry| entry.0).chain(behaviour.functions.keys()).filter(|name| !name.contains('#'))
}
