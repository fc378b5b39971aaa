//! The things that a name can stand for.

use std::path::PathBuf;

use holoscript_scene::{
    BoardSchema, Declared, EventSchema, Key, NODE_KEYS, Role, SHAPE_NAMES, TraitSchema, snake_case,
};
use holoscript_syntax::Span;
use smol_str::{SmolStr, format_smolstr};

use super::{Analysis, NodeRef};

#[derive(Clone)]
pub(crate) enum Symbol<'a> {
    /// In snake case. A simulated one has its own name, not an alias.
    Trait(SmolStr),
    /// A key of a trait, a field of a blackboard, or part of an event's data.
    Key(KeySet<'a>, &'a Key),
    Board(&'a BoardSchema),
    /// In snake case.
    Event(SmolStr),
    /// A template or a material, by its name where it is defined.
    Template(Span),
    Node(NodeRef<'a>),
    /// A function, a variable or a key of `state`, which a node or a trait declares.
    Declared(SmolStr, Declared<'a>),
    /// A parameter or a variable inside code. An implied parameter has an empty span.
    Local(SmolStr, Span),
    /// An imported file, by its start.
    File(Span),
    Provided(Provided),
    /// A key that means something on any node.
    NodeKey(Provided),
    /// The first word of a block.
    Word(Provided),
}

/// A name of the language or of the runtime.
#[derive(Clone, Copy)]
pub(crate) struct Provided {
    pub(crate) name: &'static str,
    pub(crate) signature: &'static str,
    pub(crate) doc: &'static str,
}

impl Provided {
    pub(super) const fn plain(name: &'static str, doc: &'static str) -> Self {
        Self { name, signature: name, doc }
    }

    pub(crate) fn node_keys() -> impl Iterator<Item = Self> {
        NODE_KEYS.iter().map(|&(name, doc)| Self::plain(name, doc))
    }
}

/// The words that start a block, in a node's body or in a trait's definition.
pub(crate) fn block_words(is_in_trait: bool) -> Vec<Provided> {
    let word = |name, signature, doc| Provided { name, signature, doc };
    let mut words = vec![
        word("state", "state { key: value }", "Variables that handlers read and change."),
        word("function", "function name(parameters) { }", "A function that handlers can call."),
    ];
    if is_in_trait {
        words.extend([
            word("config", "config { key: default }", "The keys. A default gives its key's type."),
            word("reads", "reads blackboard", "Lets the trait's handlers read a blackboard."),
            word("writes", "writes blackboard { field: default }", "Makes the trait a hub."),
            word("priority", "priority: 500", "Its place in a tick. The highest runs first."),
        ]);
        return words;
    }
    words.extend([
        word("template", "template Name { }", "A node to copy, with `using` or `spawn`."),
        word("trait", "trait @name { }", "Defines a trait or a hub."),
        word("test", "test \"name\" { }", "Code that only `holoscript test` runs."),
        word("logic", "logic { }", "Adds its handlers and functions to the node around it."),
        word("import", "import \"./other.holo\"", "Takes templates, traits and functions."),
    ]);
    words.extend(Role::WORDS.iter().map(|&(name, role)| {
        let doc = match role {
            Role::World => "The root scope. Its hubs serve every node inside it.",
            Role::Zone => "A scope inside another, which may have hubs of its own.",
            Role::Group => "A node that only groups others.",
            Role::Object => "A node, with a place, a shape, traits, state and handlers.",
            Role::Light => "A node that gives light.",
            Role::Camera => "A node to look from.",
        };
        Provided::plain(name, doc)
    }));
    let shapes = SHAPE_NAMES.iter();
    words.extend(shapes.map(|shape| Provided::plain(shape.0, "An object of this shape.")));
    words
}

/// What a set of keys belongs to.
#[derive(Clone, Copy)]
pub(crate) enum Owner<'a> {
    Trait(&'a TraitSchema),
    Board(&'a BoardSchema),
    Event(&'a EventSchema),
    /// A key whose value is a map.
    Record(&'a Key),
}

#[derive(Clone, Copy)]
pub(crate) struct KeySet<'a> {
    pub(crate) owner: Owner<'a>,
    pub(crate) keys: &'a [Key],
}

impl<'a> KeySet<'a> {
    pub(super) fn of_trait(schema: &'a TraitSchema) -> Self {
        Self { owner: Owner::Trait(schema), keys: &schema.keys }
    }

    pub(super) fn of_board(board: &'a BoardSchema) -> Self {
        Self { owner: Owner::Board(board), keys: &board.fields }
    }

    pub(super) fn of_event(event: &'a EventSchema) -> Self {
        Self { owner: Owner::Event(event), keys: &event.payload }
    }

    pub(crate) fn find(self, written: &str) -> Option<&'a Key> {
        let name = snake_case(written);
        self.keys.iter().find(|key| key.names().any(|known| known == written || known == name))
    }

    pub(crate) fn label(self) -> SmolStr {
        match self.owner {
            Owner::Trait(schema) => format_smolstr!("@{}", schema.name),
            Owner::Board(board) => board.name.clone(),
            Owner::Event(event) => format_smolstr!("on_{}", event.name),
            Owner::Record(key) => key.name.clone(),
        }
    }
}

/// What two analyses can compare, to tell whether they speak of one thing.
#[derive(PartialEq, Eq)]
pub(crate) enum Identity {
    /// A family of names, and one of them. The running world finds these by name alone.
    Named(SmolStr, SmolStr),
    At(PathBuf, usize),
}

impl Symbol<'_> {
    /// Two symbols of one family cannot share a name without one hiding the other.
    pub(crate) fn family(&self) -> SmolStr {
        SmolStr::new_static(match self {
            Self::Key(set, _) => return format_smolstr!("key of `{}`", set.label()),
            Self::Trait(_) => "trait",
            Self::Event(_) => "event",
            Self::Template(_) => "template",
            Self::Node(_) => "node",
            Self::File(_) => "file",
            Self::NodeKey(_) => "key of a node",
            Self::Word(_) => "kind of block",
            Self::Board(_) | Self::Declared(..) | Self::Local(..) | Self::Provided(_) => {
                "name in code"
            }
        })
    }

    pub(crate) fn name(&self, analysis: &Analysis) -> SmolStr {
        match self {
            Self::Trait(name)
            | Self::Event(name)
            | Self::Declared(name, _)
            | Self::Local(name, _) => name.clone(),
            Self::Key(_, key) => key.name.clone(),
            Self::Board(board) => board.name.clone(),
            Self::Node(node) => node.get().name.clone(),
            Self::Template(span) => {
                analysis.template_at(*span).map(|name| name.text.clone()).unwrap_or_default()
            }
            Self::File(span) => {
                let path = analysis.scene.sources.file_of(*span).path();
                path.file_name().unwrap_or_default().to_string_lossy().into()
            }
            Self::Provided(word) | Self::NodeKey(word) | Self::Word(word) => word.name.into(),
        }
    }

    pub(crate) fn identity(&self, analysis: &Analysis) -> Identity {
        match self {
            Self::Template(span) | Self::Local(_, span) | Self::File(span) => {
                let file = analysis.scene.sources.file_of(*span);
                Identity::At(file.path().into(), file.range(*span).start)
            }
            // A key of `state` may be called `x` or `max`, and is still not the language's own.
            Self::Provided(known) => Identity::Named("built-in".into(), known.name.into()),
            Self::Board(board) => Identity::Named("blackboard".into(), board.name.clone()),
            _ => Identity::Named(self.family(), self.name(analysis)),
        }
    }

    /// Where a world defines it. For a key or a blackboard, that is the name of its trait.
    pub(crate) fn home(&self, analysis: &Analysis) -> Option<Span> {
        let registry = analysis.registry();
        let schema: &TraitSchema = match self {
            Self::Template(span)
            | Self::Local(_, span)
            | Self::File(span)
            | Self::Declared(_, Declared::State(span) | Declared::Variable(span)) => {
                return Some(*span);
            }
            Self::Declared(_, Declared::Function(routine)) => return Some(routine.name_span),
            Self::Node(node) => return Some(node.get().span),
            Self::Trait(name) => registry.get(name)?,
            Self::Key(KeySet { owner: Owner::Trait(schema), .. }, _) => schema,
            Self::Key(KeySet { owner: Owner::Board(board), .. }, _) | Self::Board(board) => {
                registry.hub(&board.name)?
            }
            _ => return None,
        };
        Some(schema.definition.as_ref()?.0)
    }
}
