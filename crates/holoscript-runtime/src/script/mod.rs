//! Binds the interpreter to the world: the handlers, functions and data of nodes, and of the traits
//! that a world defines.

mod blackboard;
mod convert;
mod functions;
mod host;
mod link;
mod members;
mod objects;
mod set_up;
mod spawn;

use std::sync::Arc;

use holoscript_scene::{
    Behaviour, Map, NodeId, Order, OrderedMap, Routine, TraitSchema, TraitUse, lifecycle,
};
use holoscript_script::{Compiled, Context, Failure, Heap, Machine, Node, Record, Result, Value};
use holoscript_syntax::Diagnostic;

pub use self::convert::tagged;
pub(crate) use self::convert::{import_event, length_of_time};
use self::link::Library;
use self::members::Loan;
use self::objects::{Object, Objects};
use crate::plan::Call;
use crate::schedule::{Actor, Slot, SlotId};
use crate::simulation::Simulation;
use crate::stage::Life;

/// A node's handle in code has its id in these low bits, and its generation in as many above them.
const ID_BITS: u32 = 24;
const ID_MASK: u32 = (1 << ID_BITS) - 1;

/// A node's own code is owned by its handle, and each use of a trait by a number from here up.
const FIRST_TRAIT_OWNER: u64 = 1 << 63;

#[inline]
pub(crate) fn node_id(node: Node) -> NodeId {
    NodeId(node.0 as u32 & ID_MASK)
}

/// The handlers of a node, or of a trait on one.
pub(crate) struct Script {
    pub(crate) schema: Option<Arc<TraitSchema>>,
    pub(crate) context: Context,
    behaviour: Arc<Behaviour>,
    /// In the order of their events' names, and then of the source.
    handlers: Box<[Handler]>,
}

struct Handler {
    /// Among the behaviour's.
    written: u32,
    /// Until it fails.
    code: Option<Compiled>,
}

#[derive(Default)]
pub(crate) struct Scripts {
    library: Library,
    objects: Objects,
    /// `"state"`.
    state_key: Value,
    traits_attached: u64,
    /// [`Simulation::set_up_early`] is under way.
    is_setting_up: bool,
    /// Lists and maps that code has read out of the scene's data, and may be changing.
    loans: OrderedMap<Loan, Value>,
    /// The data of the event that is being delivered.
    pub(crate) delivering: Option<Value>,
    /// A test's own code is running.
    pub(crate) can_advance: bool,
}

impl Scripts {
    pub(crate) fn new(heap: &mut Heap) -> Self {
        Self { state_key: heap.constant("state"), ..Self::default() }
    }

    /// Whether an owner's timer of this number should still fire.
    pub(crate) fn keeps_timer(&self, owner: u64, number: u64) -> bool {
        self.objects.get(owner).is_some_and(|object| number > object.cancelled_timers)
    }

    pub(crate) fn cancel_timers(&mut self, owner: u64, last: u64) {
        self.objects.get_mut(owner).into_iter().for_each(|object| object.cancelled_timers = last);
    }

    pub(crate) fn forget(&mut self, owner: u64) {
        self.objects.remove(owner);
    }
}

impl Simulation {
    pub(crate) fn handle(&self, id: NodeId) -> Node {
        let generation = self.stage.status[id.index()].generation & ID_MASK;
        Node(u64::from(generation) << ID_BITS | u64::from(id.0))
    }

    /// The node that a handle means, unless it has been destroyed.
    #[inline]
    fn living(&self, node: Node) -> Result<NodeId> {
        let id = node_id(node);
        if self.stage.status[id.index()].life != Life::Gone && self.handle(id) == node {
            return Ok(id);
        }
        Err(destroyed())
    }

    /// Drops what code keeps for a node that is being destroyed.
    pub(crate) fn forget_code(&mut self, node: NodeId) {
        self.scripts.forget(self.handle(node).0);
        self.scripts.library.forget_scope(node);
    }

    /// Compiles a node's functions, which other nodes may call before it attaches.
    pub(crate) fn prepare_code(&mut self, machine: &mut Machine, node: NodeId) {
        let behaviour = self.stage.scene.node(node).behaviour.as_ref();
        if let Some(behaviour) = behaviour.filter(|own| !own.functions.is_empty()).cloned() {
            let context = self.object(&mut machine.heap, node).context;
            self.define_functions(machine, &behaviour, context, None);
        }
    }

    fn define_functions(
        &mut self,
        machine: &mut Machine,
        behaviour: &Behaviour,
        context: Context,
        schema: Option<&TraitSchema>,
    ) {
        let (locals, node) = (context.records[Record::Locals as usize], node_id(context.node));
        for (name, routine) in &behaviour.functions {
            let code = self.compile(machine, routine, node, schema);
            let (key, function) =
                (machine.heap.symbol(name), machine.heap.new_function(code, context));
            if let Err(failure) = machine.heap.insert(locals, key, function) {
                self.report(failure, node);
            }
        }
    }

    #[inline]
    fn existing_object(&self, node: NodeId) -> Option<&Object> {
        self.scripts.objects.get(self.handle(node).0)
    }

    fn object(&mut self, heap: &mut Heap, node: NodeId) -> &Object {
        let (handle, behaviour) = (self.handle(node), &self.stage.scene.node(node).behaviour);
        self.scripts.objects.get_or_add(handle.0, || {
            let context = Context { node: handle, owner: handle.0, ..Context::default() };
            let mut object = Object::new(heap, behaviour.as_deref(), context);
            object.context.records[Record::Properties as usize] = heap.new_map(0);
            object
        })
    }

    /// Attaches a trait that the world defines, or else the node's own handlers.
    pub(crate) fn attach_script(
        &mut self,
        machine: &mut Machine,
        order: Order,
        node: NodeId,
        used: Option<&TraitUse>,
    ) {
        let (own, schema) =
            (self.stage.scene.node(node), used.and_then(|used| used.schema.clone()));
        let leaf_of = own.parent.filter(|_| own.descendants == 0 && !own.role.is_scope());
        let behaviour = match &schema {
            Some(schema) => schema.definition.as_ref().map(|definition| &definition.1),
            None => own.behaviour.as_ref(),
        };
        let Some(behaviour) = behaviour.cloned() else { return };
        let mut context = self.object(&mut machine.heap, node).context;
        if let Some((used, schema)) = used.zip(schema.clone()) {
            self.scripts.traits_attached += 1;
            context.owner = FIRST_TRAIT_OWNER + self.scripts.traits_attached;
            let config =
                convert::import_lenient(&mut machine.heap, &schema.with_defaults(&used.keys));
            context.records[Record::Config as usize] = config;
            self.open_blackboard(node, &schema);
            let object = Object::new(&mut machine.heap, Some(&behaviour), context);
            context = object.context;
            self.scripts
                .objects
                .get_or_add(context.owner, || Object { schema: Some(schema), ..object });
            self.define_functions(machine, &behaviour, context, used.schema.as_deref());
            for part in &behaviour.set_up {
                self.run_set_up(machine, part, context, used.schema.as_deref());
                self.settle_loans(&machine.heap);
            }
        }
        let (mut handlers, mut calls, mut events) = (Vec::new(), Vec::new(), Vec::new());
        let mut routines: Vec<_> = (0..).zip(&behaviour.handlers).collect();
        routines.sort_by_key(|(_, routine)| &routine.name);
        for (handler, (written, routine)) in routines.into_iter().enumerate() {
            let code = self.compile(machine, routine, node, schema.as_deref());
            handlers.push(Handler { written, code: Some(code) });
            match &*routine.name {
                lifecycle::UPDATE => {
                    let leaf_of =
                        leaf_of.filter(|_| machine.is_self_contained(self, code, &context));
                    calls.push(Some(Call { handler, code, context, leaf_of }));
                }
                lifecycle::ATTACH | lifecycle::DETACH => {}
                _ => events.push(routine.name.clone()),
            }
        }
        let actor = Actor::Script(Box::new(Script {
            schema,
            context,
            behaviour,
            handlers: handlers.into(),
        }));
        let id = self.schedule.add(Slot::new(order, node, actor, events), calls);
        self.fire(machine, id, lifecycle::ATTACH, &[]);
    }

    /// Runs a script's handlers for an event.
    pub(crate) fn fire(
        &mut self,
        machine: &mut Machine,
        id: SlotId,
        event: &str,
        arguments: &[Value],
    ) {
        let mut from = 0;
        while let Actor::Script(script) = &self.schedule.slots[&id].actor
            && let Some((index, code)) = script.next_handler(event, from)
        {
            let context = script.context;
            if let Err(failure) = machine.call(self, code, &context, arguments) {
                self.switch_off((id, index), failure);
            }
            self.settle_loans(&machine.heap);
            from = index + 1;
        }
    }

    /// Runs code that is no handler of the node that it is written in.
    pub(crate) fn run_routine(
        &mut self,
        machine: &mut Machine,
        node: NodeId,
        routine: &Arc<Routine>,
    ) -> Result<Value> {
        let (code, context) = (
            self.compile(machine, routine, node, None),
            self.object(&mut machine.heap, node).context,
        );
        machine.call(self, code, &context, &[])
    }

    /// Reports the failure of a slot's handler, which will not run again.
    #[cold]
    pub(crate) fn switch_off(&mut self, (id, handler): (SlotId, usize), failure: Failure) {
        let Slot { node, actor: Actor::Script(script), .. } = &mut self.schedule.slots[&id] else {
            return;
        };
        let node = *node;
        script.handlers[handler].code = None;
        self.schedule.end_update(id, handler);
        self.report(failure, node);
    }

    pub(crate) fn report(&mut self, failure: Failure, node: NodeId) {
        self.report_diagnostic(failure.into_diagnostic(), node);
    }

    /// Names the node in the message, and points at it if the failure has no place in code.
    pub(crate) fn report_diagnostic(&mut self, mut failure: Diagnostic, node: NodeId) {
        if failure.span == Default::default() {
            failure.span = self.stage.scene.node(node).span;
        }
        failure.message = format!("in `{}`: {}", self.stage.scene.path(node), failure.message);
        self.stage.fail(failure);
    }

    pub(crate) fn state(&self, heap: &Heap, node: NodeId) -> Map {
        match self.existing_object(node) {
            Some(object) => self.export_map(heap, object.record(Record::State)),
            None => self
                .stage
                .scene
                .node(node)
                .behaviour
                .as_ref()
                .map(|own| own.state.clone())
                .unwrap_or_default(),
        }
    }

    pub(crate) fn exact_state(&self, heap: &Heap, node: NodeId) -> Map {
        match self.existing_object(node) {
            Some(object) => self.export_tagged(heap, object.record(Record::State)),
            None => tagged(&self.state(heap, node)),
        }
    }

    pub(crate) fn set_state(
        &mut self,
        machine: &mut Machine,
        node: NodeId,
        key: &str,
        value: &holoscript_scene::Value,
    ) -> Result<()> {
        let (heap, node) = (&mut machine.heap, self.living(self.handle(node))?);
        let state = self.object(heap, node).record(Record::State);
        let (key, value) = (heap.symbol(key), convert::import(heap, value));
        heap.insert(state, key, value)?;
        machine.collect_if_due(self)
    }

    /// All that code keeps for a node besides the node's own state.
    pub(crate) fn script_data(&self, heap: &Heap, node: NodeId) -> impl Iterator<Item = Map> {
        let traits = self.schedule.of_node(node).filter_map(|(_, slot)| match &slot.actor {
            Actor::Script(script) if script.schema.is_some() => {
                self.scripts.objects.get(script.context.owner)
            }
            _ => None,
        });
        let own = self
            .existing_object(node)
            .map(|own| [own.record(Record::Locals), own.record(Record::Properties)]);
        let maps = own.into_iter().chain(
            traits.map(|object| [object.record(Record::Locals), object.record(Record::State)]),
        );
        maps.flatten().map(|map| self.export_map(heap, map))
    }
}

#[cold]
fn destroyed() -> Failure {
    Failure::new("this node has been destroyed").help("test its `exists` first")
}

impl Script {
    fn next_handler(&self, event: &str, from: usize) -> Option<(usize, Compiled)> {
        let name = |handler: &Handler| &*self.behaviour.handlers[handler.written as usize].name;
        let first = self.handlers.partition_point(|handler| name(handler) < event).max(from);
        let own = (first..).zip(&self.handlers[first..]);
        own.take_while(|(_, handler)| name(handler) == event)
            .find_map(|(index, handler)| Some((index, handler.code?)))
    }
}
