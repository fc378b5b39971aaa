//! The simulation as the interpreter's host.

use holoscript_scene::NodeId;
use holoscript_script::{
    Channel, Context, Failure, Heap, Host, Machine, Node, Record, Result, Value,
};

use super::functions::{FUNCTIONS, Invocation};
use super::link::Source;
use super::members::Loan;
use super::node_id;
use super::objects::Object;
use crate::simulation::Simulation;

impl Simulation {
    fn source(&self, slot: u32) -> Option<&Source> {
        self.scripts.library.slots.get_index(slot as usize).map(|(source, _)| source)
    }

    /// The map that holds a [`Source::Declared`], and its key there.
    fn holder(&mut self, heap: &mut Heap, context: &Context, slot: u32) -> Result<(Value, Value)> {
        let Some(&Source::Declared { above, in_state, .. }) = self.source(slot) else {
            return Err(Failure::new("this cannot be assigned to"));
        };
        let object = self.object(heap, self.declarer(context, above)?);
        Ok((object.holder(in_state), self.scripts.library.slots[slot as usize].key))
    }

    /// The node so many levels above that of a context.
    #[inline]
    fn declarer(&self, context: &Context, above: usize) -> Result<NodeId> {
        let node = self.living(context.node)?;
        Ok(self.stage.scene.ancestors(node).nth(above).unwrap_or(node))
    }

    pub(super) fn parent(&self, node: NodeId) -> Value {
        self.stage.scene.node(node).parent.map_or(Value::NULL, |parent| self.handle(parent).into())
    }
}

impl Host for Simulation {
    fn load(&mut self, heap: &mut Heap, context: &Context, slot: u32) -> Result<Value> {
        match self.source(slot) {
            Some(Source::Clock) => Ok(self.seconds().into()),
            Some(Source::Parent) => Ok(self.parent(self.living(context.node)?)),
            Some(Source::Board { .. }) => self.read_board(heap, self.living(context.node)?, slot),
            _ => {
                let (map, key) = self.holder(heap, context, slot)?;
                Ok(heap.entry(map, key).unwrap_or_default())
            }
        }
    }

    fn peek(&self, heap: &Heap, context: &Context, slot: u32) -> Option<Value> {
        let (source, entry) = self.scripts.library.slots.get_index(slot as usize)?;
        match *source {
            Source::Board { .. } => self.last_reading(node_id(context.node), slot),
            Source::Declared { above, in_state, .. } => {
                let object = self.existing_object(self.declarer(context, above).ok()?)?;
                heap.entry(object.holder(in_state), entry.key)
            }
            Source::Clock => Some(self.seconds().into()),
            Source::Parent => None,
        }
    }

    /// The contexts are those of siblings.
    fn load_shared(&mut self, heap: &mut Heap, context: &Context, slot: u32) -> Option<Value> {
        let value = self.load(heap, context, slot).ok()?;
        match self.source(slot)? {
            Source::Board { .. } => self.last_reading(node_id(context.node), slot),
            Source::Declared { above: 0, .. } => None,
            &Source::Declared { above, .. } if let Some(owner) = heap.owner_of(value) => {
                (owner == self.handle(self.declarer(context, above).ok()?).0).then_some(value)
            }
            _ => (heap.list(value).is_none() && heap.entries(value).is_none()).then_some(value),
        }
    }

    fn store(&mut self, heap: &mut Heap, context: &Context, slot: u32, value: Value) -> Result<()> {
        if let Some(Source::Board { .. }) = self.source(slot) {
            let node = self.living(context.node)?;
            self.scripts.loans.swap_remove(&Loan::Field(node, slot));
            return self.write_board(heap, node, slot, value);
        }
        let (map, key) = self.holder(heap, context, slot)?;
        heap.insert(map, key, value)
    }

    fn call(
        &mut self,
        machine: &mut Machine,
        context: &Context,
        function: u32,
        receiver: Value,
        arguments: &[Value],
    ) -> Result<Value> {
        let Some((_, body)) = FUNCTIONS.get(function as usize) else {
            let method = function as usize - FUNCTIONS.len();
            return self.call_board(
                &mut machine.heap,
                self.living(context.node)?,
                method,
                arguments,
            );
        };
        body(&mut Invocation {
            simulation: self,
            machine,
            context,
            receiver: receiver.as_node(),
            arguments,
        })
    }

    fn get(&mut self, heap: &mut Heap, node: Node, key: Value) -> Result<Value> {
        if heap.text(key) == Some("exists") {
            return Ok(self.living(node).is_ok().into());
        }
        self.member(heap, self.living(node)?, key)
    }

    fn peek_member(&self, heap: &Heap, node: Node, key: Value) -> Option<Value> {
        let own = self.existing_object(self.living(node).ok()?)?;
        if key == self.scripts.state_key {
            return Some(own.record(Record::State));
        }
        heap.entry(own.record(Record::Properties), key)
    }

    fn set(&mut self, heap: &mut Heap, node: Node, key: Value, value: Value) -> Result<()> {
        self.set_member(heap, self.living(node)?, key, value)
    }

    #[inline]
    fn axis(&self, node: Node, channel: Channel, axis: usize) -> Result<f64> {
        Ok(self.vector(self.living(node)?, channel)[axis])
    }

    #[inline]
    fn set_axis(&mut self, node: Node, channel: Channel, axis: usize, value: f64) -> Result<()> {
        let node = self.living(node)?;
        self.change_vector(node, channel, |vector| vector[axis] = value)
    }

    fn write_axes(&mut self, contexts: &[Context], channel: Channel, axis: usize, values: &[f64]) {
        let writes =
            contexts.iter().map(|context| node_id(context.node)).zip(values.iter().copied());
        match channel {
            Channel::Rotation => {
                self.stage.transform_each(writes, |own, value| own.rotation[axis] = value)
            }
            Channel::Scale => {
                self.stage.transform_each(writes, |own, value| own.scale[axis] = value)
            }
            _ => self.stage.transform_each(writes, |own, value| own.position[axis] = value),
        }
    }

    fn name(&self, node: Node) -> String {
        self.living(node)
            .map_or("(destroyed)".into(), |node| self.stage.scene.node(node).name.to_string())
    }

    /// Each node, and each trait on it, has its own stream, so a new use never shifts another's.
    fn random(&mut self, context: &Context) -> f64 {
        let (node, stage) = (node_id(context.node), &self.stage);
        let Some(Object { random, schema, .. }) = self.scripts.objects.get_mut(context.owner)
        else {
            return stage.roll(node, "Math.random").unit(stage.ticks);
        };
        let purpose =
            || ["Math.random", schema.as_ref().map_or("", |schema| &schema.name)].join(" ");
        let (roll, draws) = random.get_or_insert_with(|| (stage.roll(node, &purpose()), 0));
        *draws += 1;
        roll.unit(*draws)
    }

    fn seconds(&self) -> f64 {
        self.stage.clock.seconds()
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        let kept = self
            .scripts
            .objects
            .iter()
            .flat_map(|object| object.context.records.into_iter().chain(object.last_drawn));
        let loans = self.scripts.loans.iter().flat_map(|(loan, &value)| match *loan {
            Loan::Property(_, key) => [key, value],
            Loan::Field(..) => [value; 2],
        });
        let events = self
            .stage
            .queue
            .iter()
            .filter_map(|event| event.payload)
            .chain(self.scripts.delivering);
        kept.chain(loans).chain(events).chain(self.stage.timers.values()).for_each(visit);
    }
}
