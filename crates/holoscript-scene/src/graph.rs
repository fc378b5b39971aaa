//! The scene graph: what a checked file means, with its templates expanded.

use std::sync::Arc;

use glam::DVec3;
use holoscript_syntax::{Sources, Span};
use serde::Serialize;
use smol_str::{SmolStr, format_smolstr};

use crate::{
    Behaviour, Config, Look, Map, NumberOrVector, OrderedMap, Registry, Routine, Setting,
    TraitSchema, Transform,
};

/// The nodes that one file may have, with those that its handlers spawn.
pub const MAX_NODES: usize = 2_000_000;

/// A node's index in [`Scene::nodes`], and in the running world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

impl NodeId {
    /// The index.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a node is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A root, and a scope.
    World,
    /// A scope inside another.
    Zone,
    /// It only groups.
    Group,
    /// A thing.
    Object,
    /// A light.
    Light,
    /// A camera.
    Camera,
}

impl Role {
    /// The words for each role, besides the names of shapes.
    pub const WORDS: &[(&str, Self)] = &[
        ("object", Self::Object),
        ("entity", Self::Object),
        ("orb", Self::Object),
        ("world", Self::World),
        ("composition", Self::World),
        ("zone", Self::Zone),
        ("spatial_group", Self::Group),
        ("group", Self::Group),
        ("scene", Self::Group),
        ("light", Self::Light),
        ("point_light", Self::Light),
        ("spot_light", Self::Light),
        ("directional_light", Self::Light),
        ("ambient_light", Self::Light),
        ("camera", Self::Camera),
    ];

    /// The role of a block of this kind, in snake case, if it is a node.
    pub fn of(kind: &str) -> Option<Self> {
        let is_shape = || crate::SHAPE_NAMES.iter().any(|shape| shape.0 == kind);
        Self::WORDS
            .iter()
            .find(|word| word.0 == kind)
            .map(|word| word.1)
            .or_else(|| is_shape().then_some(Self::Object))
    }

    /// Whether hubs serve the nodes inside it.
    pub fn is_scope(self) -> bool {
        matches!(self, Self::World | Self::Zone)
    }
}

/// A trait on a node.
#[derive(Clone, Debug)]
pub struct TraitUse {
    /// Its name in snake case. For a simulated trait, its own name, not an alias.
    pub name: SmolStr,
    /// Where its name was written.
    pub span: Span,
    /// The keys that it was given, with those that it takes from its node or from an outer scope.
    pub keys: Map,
    /// Its declaration, if it is simulated.
    pub schema: Option<Arc<TraitSchema>>,
}

impl TraitUse {
    /// Its keys as a struct, with the defaults filled in.
    pub fn config<C: Config>(&self) -> C {
        C::from_keys(&self.keys)
    }
}

/// A block that means nothing to this runtime, kept whole for the host.
#[derive(Clone, Debug, Default, Serialize)]
pub struct DataBlock {
    /// Its first word.
    pub kind: SmolStr,
    /// The source of the rest of its header.
    #[serde(skip_serializing_if = "SmolStr::is_empty")]
    pub header: SmolStr,
    /// Its `key: value` items.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub properties: Map,
    /// The blocks inside it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blocks: Vec<DataBlock>,
    /// The source of each other item.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub source: Vec<SmolStr>,
}

/// One node.
#[derive(Clone, Debug)]
pub struct Node {
    /// The word that it was declared with, in snake case.
    pub kind: SmolStr,
    /// What it is for.
    pub role: Role,
    /// Its part of a path: its name, or `kind#index` if it has none. The later of two siblings of one
    /// name is `name#index`.
    pub name: SmolStr,
    /// Its name in the source, or its first word.
    pub span: Span,
    /// The node around it.
    pub parent: Option<NodeId>,
    /// Its descendants, which follow it in the list of nodes.
    pub descendants: u32,
    /// The nearest world or zone, which may be itself.
    pub scope: NodeId,
    /// Its place.
    pub transform: Transform,
    /// Its shape and surface.
    pub look: Look,
    /// Its other keys.
    pub properties: Map,
    /// Its traits.
    pub traits: Vec<TraitUse>,
    /// Its state and code, if it has any.
    pub behaviour: Option<Arc<Behaviour>>,
    /// The blocks and commands in it that are data.
    pub data: Vec<Arc<DataBlock>>,
}

impl Node {
    /// The trait of this name.
    pub fn trait_named(&self, name: &str) -> Option<&TraitUse> {
        self.traits.iter().find(|used| used.name == name)
    }

    /// The properties of its first block or map of this kind, such as `environment`.
    pub fn block(&self, kind: &str) -> Option<&Map> {
        let block =
            self.data.iter().find(|block| block.kind == kind).map(|block| &block.properties);
        block.or_else(|| self.properties.find(kind)?.as_map())
    }

    /// The `gravity` of its `environment`, in m/s². One number is its strength downward.
    pub fn gravity(&self) -> Option<DVec3> {
        let gravity = match NumberOrVector::from_value(self.block("environment")?.find("gravity")?)?
        {
            NumberOrVector::Number(strength) => DVec3::NEG_Y * strength.abs(),
            NumberOrVector::Vector(vector) => vector,
        };
        gravity.is_finite().then(|| gravity.clamp_length_max(1e4))
    }
}

/// A world or a zone.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// The scope around it.
    pub outer: Option<NodeId>,
    /// The scopes around it.
    pub depth: u32,
    /// For each trait of which a scope has one, the node that carries it here.
    pub traits: OrderedMap<SmolStr, NodeId>,
}

/// A `test` block.
#[derive(Clone, Debug)]
pub struct Test {
    /// The node that it was written in.
    pub node: NodeId,
    /// Its name and code.
    pub routine: Arc<Routine>,
}

/// For each name, the body that each template of that name was written in, and its index in
/// [`Scene::templates`].
pub(crate) type TemplatePlaces = OrderedMap<SmolStr, Vec<(Span, usize)>>;

/// Everything that a file and its imports declare.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The files.
    pub sources: Sources,
    /// The simulated traits, with those that the files define.
    pub registry: Registry,
    /// The nodes of every world, in source order, each before its descendants.
    pub nodes: Vec<Node>,
    /// The worlds and zones, by their nodes.
    pub scopes: OrderedMap<NodeId, Scope>,
    /// If any code calls `spawn`, the nodes of each template. Their ids count from the template's
    /// root, which stands in for the scope that they will be spawned in.
    pub templates: OrderedMap<SmolStr, Vec<Node>>,
    pub(crate) template_places: TemplatePlaces,
    /// The tests.
    pub tests: Arc<[Test]>,
    /// What this runtime does not act on, and how often each occurs: a trait by its name, a block as
    /// `kind {}`, a handler that nothing sends as `on_event`, and shapes and model files.
    pub not_simulated: OrderedMap<SmolStr, usize>,
}

impl Scene {
    /// A node.
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    /// The nodes of the template that a `spawn` at `place` means: the one in the nearest body around
    /// it, or else the last of that name.
    pub fn template(&self, name: &str, place: Span) -> Option<&[Node]> {
        let all = self.template_places.get(name)?;
        let nearest =
            all.iter().filter(|found| found.0.contains(place)).max_by_key(|found| found.0.start);
        Some(self.templates.get_index(nearest.or(all.last())?.1)?.1)
    }

    /// Every node with its id.
    pub fn iter(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        (0..).map(NodeId).zip(&self.nodes)
    }

    /// The nodes directly inside one, or the worlds.
    pub fn children(&self, parent: Option<NodeId>) -> impl Iterator<Item = NodeId> + Clone {
        let (first, count) =
            parent.map_or((0, self.nodes.len() as u32), |id| (id.0 + 1, self.node(id).descendants));
        let within = move |index: u32| (index < first + count).then_some(NodeId(index));
        std::iter::successors(within(first), move |&id| {
            within(id.0 + 1 + self.node(id).descendants)
        })
        // In a running world, spawned nodes follow the last world.
        .take_while(move |&id| self.node(id).parent == parent)
    }

    /// A node, then each one around it.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        std::iter::successors(Some(id), |&id| self.node(id).parent)
    }

    /// The world that a node is in.
    pub fn root(&self, id: NodeId) -> NodeId {
        self.ancestors(self.node(id).scope).last().unwrap_or(id)
    }

    /// The names from the world down to a node, joined by `/`.
    pub fn path(&self, id: NodeId) -> String {
        let mut names: Vec<&str> = self.ancestors(id).map(|id| &*self.node(id).name).collect();
        names.reverse();
        names.join("/")
    }

    /// For a trait of which a scope has one: the use that serves a node, and the node that carries it.
    pub fn serving(&self, id: NodeId, name: &str) -> Option<(NodeId, &TraitUse)> {
        let mut scopes = std::iter::successors(self.scopes.get(&self.node(id).scope), |scope| {
            self.scopes.get(&scope.outer?)
        });
        let carrier = *scopes.find_map(|scope| scope.traits.get(name))?;
        Some((carrier, self.node(carrier).trait_named(name)?))
    }

    /// The node that carries the hub whose blackboard a node reads.
    pub fn hub(&self, id: NodeId, board: &str) -> Option<NodeId> {
        self.serving(id, &self.registry.hub(board)?.name).map(|found| found.0)
    }
}

/// The name of a node that has none, or that shares one with an earlier sibling.
pub fn indexed_name(stem: &str, index: usize) -> SmolStr {
    format_smolstr!("{stem}#{index}")
}
