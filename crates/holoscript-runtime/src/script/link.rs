//! What the names in code mean where it runs. The order of the search is the checker's: the code's own
//! trait, its node, each ancestor, the blackboards, the runtime's names, and the node's properties.

use std::sync::Arc;

use holoscript_scene::{
    Behaviour, Declared, NodeId, OrderedMap, Routine, Scene, TraitSchema, snake_case,
};
use holoscript_script::{Binding, Channel, Compiled, Linker, Machine, Record, Value};
use smol_str::SmolStr;

use super::blackboard::Reading;
use super::functions::{FUNCTIONS, function_named};
use super::members::is_built_in;
use crate::board::Link;
use crate::simulation::Simulation;

/// What a [`Binding::Slot`] stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Clock,
    Parent,
    /// A function or a variable, or a key of `state`. `above` counts the levels up from the code's node
    /// to the one that declares it.
    Declared {
        above: usize,
        in_state: bool,
        name: SmolStr,
    },
    /// A blackboard, or one of its fields. Only its hub's code is a writer.
    Board {
        name: SmolStr,
        field: Option<usize>,
        is_writer: bool,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Meaning {
    Direct(Binding),
    Slot(Source),
    /// A method of a blackboard.
    Method(SmolStr, &'static str),
}

pub(super) struct Entry {
    /// The name that a [`Source::Declared`] looks up.
    pub(super) key: Value,
    /// What a [`Source::Board`] last gave.
    pub(super) reading: Option<Reading>,
}

/// A routine's address, and the meaning of each name that it uses. A template's instances have the same
/// one, and so share their code.
type Signature = (usize, Vec<Option<Meaning>>);

/// All compiled code, and the tables that its slots and functions are numbered in.
#[derive(Default)]
pub(super) struct Library {
    /// The routine is kept, so that no other takes its address.
    compiled: OrderedMap<Signature, (Compiled, Arc<Routine>)>,
    pub(super) slots: OrderedMap<Source, Entry>,
    /// Blackboards' methods, numbered after [`FUNCTIONS`].
    pub(super) methods: OrderedMap<(SmolStr, &'static str), ()>,
    /// For each scope, the blackboard that each slot reads there.
    pub(super) links: OrderedMap<NodeId, OrderedMap<u32, Link>>,
}

impl Library {
    pub(super) fn forget_scope(&mut self, scope: NodeId) {
        self.links.swap_remove(&scope);
    }
}

/// Where code runs.
#[derive(Clone, Copy)]
struct Place<'a> {
    scene: &'a Scene,
    node: NodeId,
    schema: Option<&'a TraitSchema>,
    /// The offset of the file that the code is in.
    file: u32,
}

impl Place<'_> {
    fn declared(&self, name: &str) -> Option<Meaning> {
        let own = self.schema.and_then(|schema| Some((None, &schema.definition.as_ref()?.1)));
        let nodes = self.scene.ancestors(self.node).enumerate();
        let nodes = nodes
            .filter_map(|(above, id)| Some((Some(above), self.scene.node(id).behaviour.as_ref()?)));
        let (above, declared, kept) =
            own.into_iter().chain(nodes).find_map(|(above, behaviour)| {
                let kept = behaviour.own_name(self.file, name);
                Some((above, behaviour.declares(&kept)?, kept))
            })?;
        let (in_state, is_as_written) = (matches!(declared, Declared::State(_)), kept == name);
        Some(match (above, self.schema) {
            (None, _) | (Some(0), None) if is_as_written => {
                Meaning::Direct(Binding::Field(if in_state {
                    Record::State
                } else {
                    Record::Locals
                }))
            }
            _ => {
                Meaning::Slot(Source::Declared { above: above.unwrap_or(0), in_state, name: kept })
            }
        })
    }

    fn meaning(&self, name: &str, member: Option<&str>) -> Option<Meaning> {
        if let Some(declared) = self.declared(name) {
            return member.is_none().then_some(declared);
        }
        if let Some(board) = self.scene.registry.board(name) {
            let is_writer = self
                .schema
                .and_then(|schema| schema.writes.as_ref())
                .is_some_and(|own| own.name == name);
            if let Some(method) = board.methods.iter().find(|method| Some(method.0) == member) {
                return Some(Meaning::Method(name.into(), method.0));
            }
            let index = |member: &str| board.fields.iter().position(|key| key.name == member);
            let field =
                member.and_then(|member| index(member).or_else(|| index(&snake_case(member))));
            // Any other member is looked for in a copy of the whole, unless it would be lost there.
            let is_found = member.is_none() || field.is_some() || is_writer;
            let is_writer = is_writer && field.is_some();
            return is_found
                .then(|| Meaning::Slot(Source::Board { name: name.into(), field, is_writer }));
        }
        let binding = match (name, member) {
            ("this" | "self", Some(member)) => return self.member(member),
            ("console", Some("log" | "info" | "warn" | "error" | "debug")) => {
                function_named("log")?
            }
            (_, Some(_)) => return None,
            ("clock", _) => return Some(Meaning::Slot(Source::Clock)),
            ("parent", _) => return Some(Meaning::Slot(Source::Parent)),
            ("this" | "self", _) => Binding::This,
            ("state", _) => Binding::Record(Record::State),
            ("config", _) if self.schema.is_some() => Binding::Record(Record::Config),
            _ if let Some(function) = function_named(name) => function,
            _ if let Some(channel) = Channel::of_transform(name) => Binding::Vector(channel),
            _ if name == "config" || self.has_property(name) => Binding::Field(Record::Properties),
            _ => return None,
        };
        Some(Meaning::Direct(binding))
    }

    fn has_property(&self, name: &str) -> bool {
        self.scene.node(self.node).properties.entry(name).is_some()
    }

    /// `this.member`, unless it is left to the node.
    fn member(&self, member: &str) -> Option<Meaning> {
        let has_state = |own: &Arc<Behaviour>| own.state.entry(member).is_some();
        let binding = match self.schema.and_then(|schema| schema.definition.as_ref()) {
            _ if Channel::of_transform(member).is_some() => return None,
            Some((_, own)) if own.functions.contains_key(member) => return self.declared(member),
            Some(_) => Binding::Field(Record::Properties),
            None if member == "state" => Binding::Record(Record::State),
            None if self.scene.node(self.node).behaviour.iter().any(has_state)
                && !is_built_in(member)
                && !self.has_property(member) =>
            {
                Binding::Field(Record::State)
            }
            None => Binding::Field(Record::Properties),
        };
        Some(Meaning::Direct(binding))
    }
}

struct Linking<'a> {
    place: Place<'a>,
    library: &'a mut Library,
}

impl Linker for Linking<'_> {
    fn link(&mut self, name: &str, member: Option<&str>) -> Option<Binding> {
        Some(match self.place.meaning(name, member)? {
            Meaning::Direct(binding) => binding,
            Meaning::Slot(source) => {
                let entry = self.library.slots.entry(source);
                let index = entry.index();
                entry.or_insert(Entry { key: Value::NULL, reading: None });
                Binding::Slot(index as u32)
            }
            Meaning::Method(board, method) => {
                let index = self.library.methods.insert_full((board, method), ()).0;
                Binding::Function((FUNCTIONS.len() + index) as u32)
            }
        })
    }
}

impl Simulation {
    /// The code of a routine of a node, or of a trait on it.
    pub(super) fn compile(
        &mut self,
        machine: &mut Machine,
        routine: &Arc<Routine>,
        node: NodeId,
        schema: Option<&TraitSchema>,
    ) -> Compiled {
        let (scene, library) = (&self.stage.scene, &mut self.scripts.library);
        let place =
            Place { scene, node, schema, file: scene.sources.file_of(routine.code.span).base() };
        let meanings = routine.uses.iter().filter(|used| !used.is_parameter).map(|used| {
            let whole = used
                .members
                .first()
                .and_then(|member| place.meaning(&used.name.text, Some(&member.text)));
            whole.or_else(|| place.meaning(&used.name.text, None))
        });
        let key = (Arc::as_ptr(routine).addr(), meanings.collect());
        if let Some((code, _)) = library.compiled.get(&key) {
            return *code;
        }
        let known = library.slots.len();
        let code = machine.compile(&routine.code, &mut Linking { place, library });
        for (source, entry) in &mut library.slots[known..] {
            if let Source::Declared { name, .. } = source {
                entry.key = machine.heap.constant(name);
            }
        }
        library.compiled.insert(key, (code, Arc::clone(routine)));
        code
    }
}
