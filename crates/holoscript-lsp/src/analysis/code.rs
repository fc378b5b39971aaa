//! What a name, or a path such as `find("Door").state.open`, means in code, and what may follow it.

use holoscript_scene::{Behaviour, Declared, RUNTIME_NAMES};
use holoscript_script::BUILTINS;

use super::{Analysis, KeySet, Locals, NodeRef, Place, Provided, Symbol, declared_names};

/// One name of a path.
#[derive(Clone, Copy)]
pub(crate) struct Step<'s> {
    pub(crate) name: &'s str,
    /// If it is called with a string first, that string.
    pub(crate) argument: Option<&'s str>,
}

/// What stands before a dot.
#[derive(Clone, Copy)]
enum Receiver<'a> {
    /// Nothing does: the name starts a path.
    Start,
    Node(Option<NodeRef<'a>>),
    State(Option<NodeRef<'a>>),
    Keys(KeySet<'a>),
    /// `Math`, `JSON` and the like.
    Space(&'static str),
    Vector,
    Unknown,
}

const NODE_MEMBERS: [Provided; 7] = [
    Provided::plain("velocity", "Metres a second."),
    Provided::plain("name", "The node's name."),
    Provided::plain("parent", "The node around this one."),
    Provided::plain("children", "The nodes directly inside this one."),
    Provided::plain("exists", "Whether the node is still in the world."),
    Provided::plain("state", "The variables of the node's `state` block."),
    Provided { name: "emit", signature: "emit(name, data)", doc: "Sends an event to this node." },
];

const AXES: [Provided; 3] = [
    Provided::plain("x", "The part along X."),
    Provided::plain("y", "The part along Y, which is up."),
    Provided::plain("z", "The part along Z."),
];

/// The built-ins whose names are `space.name`, or for an empty space, `name`.
fn builtins(space: &'static str) -> impl Iterator<Item = Provided> {
    BUILTINS.iter().filter_map(move |builtin| {
        let (outer, name) = builtin.name.split_once('.').unwrap_or(("", builtin.name));
        (outer == space).then_some(Provided {
            name,
            signature: builtin.signature,
            doc: builtin.doc,
        })
    })
}

fn spaces() -> impl Iterator<Item = &'static str> {
    BUILTINS.iter().filter_map(|builtin| Some(builtin.name.split_once('.')?.0))
}

impl Analysis {
    /// What each step of a path means.
    pub(crate) fn resolve<'a>(
        &'a self,
        path: &[Step],
        place: Place<'a>,
        locals: &Locals,
    ) -> Vec<Option<Symbol<'a>>> {
        Scope { analysis: self, place, locals }.follow(path).0
    }

    /// What may come after a path and a dot, or for an empty path, start one. Where two have one
    /// name, the first hides the second.
    pub(crate) fn continuations<'a>(
        &'a self,
        path: &[Step],
        place: Place<'a>,
        locals: &Locals,
    ) -> Vec<Symbol<'a>> {
        let scope = Scope { analysis: self, place, locals };
        let receiver = scope.follow(path).1;
        let mut names: Vec<&str> = Vec::new();
        match receiver {
            Receiver::Start => {
                names.extend(locals.names());
                names.sort_unstable();
            }
            Receiver::Keys(set) => names.extend(set.keys.iter().map(|key| &*key.name)),
            _ => {}
        }
        names.extend(scope.behaviours(receiver).flat_map(declared_names).map(|name| &**name));
        if let Receiver::Start = receiver {
            names.extend(self.registry().boards().map(|board| &*board.name));
        }
        let declared = names.into_iter().filter_map(|name| scope.member(receiver, name));
        declared.chain(scope.provided(receiver).map(Symbol::Provided)).collect()
    }
}

struct Scope<'a, 's> {
    analysis: &'a Analysis,
    place: Place<'a>,
    locals: &'s Locals<'s>,
}

impl<'a> Scope<'a, '_> {
    fn follow(&self, path: &[Step]) -> (Vec<Option<Symbol<'a>>>, Receiver<'a>) {
        let (mut symbols, mut receiver) = (Vec::new(), Receiver::Start);
        for step in path {
            let symbol = self.member(receiver, step.name);
            receiver = self.next(receiver, symbol.as_ref(), step);
            symbols.push(symbol);
        }
        (symbols, receiver)
    }

    fn member(&self, receiver: Receiver<'a>, name: &str) -> Option<Symbol<'a>> {
        let declared = |found| Symbol::Declared(name.into(), found);
        let near = || self.behaviours(receiver).find_map(|own| own.declares(name));
        let anywhere = || self.analysis.declared_anywhere(name);
        let provided =
            || self.provided(receiver).find(|known| known.name == name).map(Symbol::Provided);
        match receiver {
            Receiver::Start => (self.locals.get(name).map(|span| Symbol::Local(name.into(), span)))
                .or_else(|| near().map(declared))
                .or_else(|| self.analysis.registry().board(name).map(Symbol::Board))
                .or_else(provided)
                .or_else(|| anywhere().map(declared)),
            Receiver::Node(_) => provided().or_else(|| near().or_else(anywhere).map(declared)),
            Receiver::State(_) => {
                let key = |own: &Behaviour| Some(Declared::State(own.state.entry(name)?.key_span));
                let near = self.behaviours(receiver).find_map(key);
                near.or_else(|| anywhere().filter(|found| matches!(found, Declared::State(_))))
                    .map(declared)
            }
            Receiver::Keys(set) => {
                set.find(name).map(|key| Symbol::Key(set, key)).or_else(provided)
            }
            Receiver::Space(_) | Receiver::Vector | Receiver::Unknown => provided(),
        }
    }

    fn behaviours(&self, receiver: Receiver<'a>) -> impl Iterator<Item = &'a Behaviour> + use<'a> {
        let (node, definition) = match receiver {
            Receiver::Start | Receiver::State(None) => (self.place.node, self.place.definition),
            Receiver::Node(node) | Receiver::State(node) => (node, None),
            _ => (None, None),
        };
        let own = definition.and_then(|schema| schema.definition.as_ref()).map(|own| &*own.1);
        own.into_iter().chain(node.into_iter().flat_map(NodeRef::behaviours))
    }

    fn provided(&self, receiver: Receiver<'a>) -> Box<dyn Iterator<Item = Provided> + 'a> {
        let place = self.place;
        match receiver {
            Receiver::Start => Box::new(
                (RUNTIME_NAMES.iter())
                    .filter(move |known| place.is_test || !known.is_for_tests)
                    .filter(move |known| place.definition.is_some() || known.name != "config")
                    .map(|known| Provided {
                        name: known.name,
                        signature: known.signature,
                        doc: known.doc,
                    })
                    .chain(builtins(""))
                    .chain(spaces().map(|name| Provided::plain(name, "Built-in functions."))),
            ),
            Receiver::Node(_) => Box::new(Provided::node_keys().chain(NODE_MEMBERS)),
            Receiver::Keys(KeySet { owner: super::Owner::Board(board), .. }) => {
                Box::new(board.methods.iter().map(|&(name, doc)| Provided::plain(name, doc)))
            }
            Receiver::Space(space) => Box::new(builtins(space)),
            Receiver::Vector => Box::new(AXES.into_iter()),
            _ => Box::new(std::iter::empty()),
        }
    }

    fn next(
        &self,
        receiver: Receiver<'a>,
        symbol: Option<&Symbol<'a>>,
        step: &Step,
    ) -> Receiver<'a> {
        let Place { node, definition, received, .. } = self.place;
        let keys = |set: Option<KeySet<'a>>| set.map_or(Receiver::Unknown, Receiver::Keys);
        match (symbol, receiver, step.name) {
            (Some(Symbol::Board(board)), ..) => Receiver::Keys(KeySet::of_board(board)),
            (Some(Symbol::Local(_, span)), ..) => {
                keys(received.filter(|data| data.0 == *span).map(|data| KeySet::of_event(data.1)))
            }
            (Some(Symbol::Key(_, key)), ..) if let holoscript_scene::Type::Vector = key.kind => {
                Receiver::Vector
            }
            (Some(Symbol::Declared(..) | Symbol::Key(..)), ..) => Receiver::Unknown,
            (_, Receiver::Start, "this" | "self") => Receiver::Node(node),
            (_, Receiver::Start, "config") => keys(definition.map(KeySet::of_trait)),
            (_, Receiver::Start, "spawn") => Receiver::Node(None),
            (_, Receiver::Start, "find") => Receiver::Node(
                step.argument.and_then(|path| self.analysis.nodes_along(path).last()?.1),
            ),
            (_, Receiver::Start, "parent") => Receiver::Node(node.and_then(NodeRef::parent)),
            (_, Receiver::Node(node), "parent") => Receiver::Node(node.and_then(NodeRef::parent)),
            (_, Receiver::Node(node), "state") => Receiver::State(node),
            (_, _, "state") => Receiver::State(None),
            (_, _, "position" | "rotation" | "scale" | "velocity") => Receiver::Vector,
            (_, Receiver::Start, name) => {
                spaces().find(|space| *space == name).map_or(Receiver::Unknown, Receiver::Space)
            }
            _ => Receiver::Unknown,
        }
    }
}
