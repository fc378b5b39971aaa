//! `node.key`. A property that only code cares about lives in the node's record, where compiled code
//! reaches it directly. One that a trait or the renderer reads is always written through to them.

use holoscript_scene::glam::DVec3;
use holoscript_scene::{self as scene, Data, Map, NODE_KEYS, NodeId, NumberOrVector, Setting};
use holoscript_script::{Channel, Failure, Heap, Record, Result, Value};
use smol_str::SmolStr;

use super::convert::import;
use super::functions::method_named;
use crate::event::weight;
use crate::simulation::Simulation;

/// Properties that are not a part of a node's look, but that what draws a light or a camera reads.
const DRAWN: [&str; 7] = ["intensity", "range", "fov", "target", "look_at", "lookAt", "direction"];

/// The bytes that code may put in one such property, outside the interpreter's own bound on memory.
const MAX_DRAWN_BYTES: usize = 64 << 10;

/// Where a list or a map came from, and goes back to when the handler that read it ends.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Loan {
    /// A property, by its key.
    Property(NodeId, Value),
    /// A field of the blackboard of the hub on this node, by its slot.
    Field(NodeId, u32),
}

/// Whether every node has this member.
pub(super) fn is_built_in(name: &str) -> bool {
    matches!(
        name,
        "name" | "id" | "parent" | "children" | "state" | "transform" | "exists" | "velocity"
    )
}

/// Whether the renderer reads a property, with this value or another.
fn is_drawn(name: &str, value: impl FnOnce() -> scene::Value) -> bool {
    NODE_KEYS.iter().any(|key| key.0 == name)
        || DRAWN.contains(&name)
        || scene::Look::default().set(name, &value())
}

fn name_of(heap: &Heap, key: Value) -> Result<SmolStr> {
    let name = heap.text(key).unwrap_or_default();
    heap.spend(2 + name.len() / 8).map(|()| name.into())
}

impl Simulation {
    fn native_property(&self, node: NodeId, name: &str) -> Option<scene::Value> {
        self.schedule.natives(node).find_map(|(_, instance)| instance.get(name))
    }

    /// Gives `None` if no trait of the node has that property.
    fn set_native_property(
        &mut self,
        node: NodeId,
        name: &str,
        value: &scene::Value,
    ) -> Option<Result<()>> {
        Some(
            self.schedule
                .find_native(node, |_, instance| instance.set(name, value))?
                .map_err(Failure::new),
        )
    }

    #[inline]
    pub(super) fn vector(&self, node: NodeId, channel: Channel) -> DVec3 {
        let transform = &self.stage.scene.node(node).transform;
        match channel {
            Channel::Position => transform.position,
            Channel::Rotation => transform.rotation,
            Channel::Scale => transform.scale,
            Channel::Velocity => self.velocity(node),
        }
    }

    fn velocity(&self, node: NodeId) -> DVec3 {
        let velocity = self.native_property(node, Channel::Velocity.name());
        velocity
            .as_ref()
            .and_then(NumberOrVector::from_value)
            .map_or(DVec3::ZERO, |given| given.along(DVec3::Y))
    }

    #[inline]
    pub(super) fn change_vector(
        &mut self,
        node: NodeId,
        channel: Channel,
        change: impl FnOnce(&mut DVec3),
    ) -> Result<()> {
        match channel {
            Channel::Position => change(&mut self.stage.transform_mut(node).position),
            Channel::Rotation => change(&mut self.stage.transform_mut(node).rotation),
            Channel::Scale => change(&mut self.stage.transform_mut(node).scale),
            Channel::Velocity => {
                let mut velocity = self.velocity(node);
                change(&mut velocity);
                return self.set_velocity(node, velocity);
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn set_velocity(&mut self, node: NodeId, velocity: DVec3) -> Result<()> {
        let velocity = velocity.to_array().into_iter().map(scene::Value::from).collect();
        self.set_native_property(node, Channel::Velocity.name(), &velocity).unwrap_or(Ok(()))
    }

    fn channel(&self, node: NodeId, name: &str) -> Option<Channel> {
        let is_velocity =
            name == Channel::Velocity.name() && self.native_property(node, name).is_some();
        Channel::of_transform(name).or(is_velocity.then_some(Channel::Velocity))
    }

    pub(super) fn member(&mut self, heap: &mut Heap, node: NodeId, key: Value) -> Result<Value> {
        if let Some(channel) = self.channel(node, heap.text(key).unwrap_or_default()) {
            return Ok(heap.new_vector(
                self.vector(node, channel).to_array(),
                Some((self.handle(node), channel)),
            ));
        }
        let set = self
            .existing_object(node)
            .and_then(|own| heap.entry(own.record(Record::Properties), key));
        if let Some(value) =
            set.or_else(|| self.scripts.loans.get(&Loan::Property(node, key)).copied())
        {
            return Ok(value);
        }
        let name = name_of(heap, key)?;
        if let Some(data) = self.native_property(node, &name) {
            return Ok(import(heap, &data));
        }
        let own = self.stage.scene.node(node);
        let data = match &*name {
            "name" => return Ok(heap.new_text(&own.name)),
            "id" if own.properties.get("id").is_none() => {
                return Ok(heap.new_text(&self.stage.scene.path(node)));
            }
            "parent" => return Ok(self.parent(node)),
            "transform" => return Ok(self.handle(node).into()),
            "state" => return Ok(self.object(heap, node).record(Record::State)),
            "children" => {
                let children: Vec<_> =
                    self.stage.children(node).map(|id| self.handle(id).into()).collect();
                heap.spend(children.len())?;
                return Ok(heap.new_list(children));
            }
            _ => own.properties.get(&name).cloned(),
        };
        if data.is_none()
            && let Some(declared) = self.declared_member(heap, node, key, &name)
        {
            return Ok(declared);
        }
        let Some(data) = data.or_else(|| self.implied_property(node, &name)) else {
            return Ok(method_named(&name).unwrap_or_default());
        };
        let value = import(heap, &data);
        if !is_drawn(&name, || data.clone()) {
            let properties = self.object(heap, node).record(Record::Properties);
            heap.insert(properties, key, value)?;
        } else if matches!(data.data, Data::List(_) | Data::Map(_)) {
            self.scripts.loans.insert(Loan::Property(node, key), value);
        }
        Ok(value)
    }

    /// A node's function, variable or key of `state`, or else a function of an ancestor.
    fn declared_member(
        &mut self,
        heap: &mut Heap,
        node: NodeId,
        key: Value,
        name: &str,
    ) -> Option<Value> {
        if self.stage.scene.node(node).behaviour.is_some() {
            let own = self.object(heap, node);
            if let Some(found) = heap
                .entry(own.record(Record::Locals), key)
                .or_else(|| heap.entry(own.record(Record::State), key))
            {
                return Some(found);
            }
        }
        let scene = &self.stage.scene;
        let defines = |id: &NodeId| {
            scene.node(*id).behaviour.iter().any(|own| own.functions.contains_key(name))
        };
        heap.entry(
            self.existing_object(scene.ancestors(node).find(defines)?)?.record(Record::Locals),
            key,
        )
    }

    /// What a node has without a key of that name: a block, a trait's keys, or a default.
    fn implied_property(&self, node: NodeId, name: &str) -> Option<scene::Value> {
        let own = self.stage.scene.node(node);
        let block = own.data.iter().find(|block| block.kind == name).map(|block| &block.properties);
        if let Some(keys) = block.or_else(|| own.trait_named(name).map(|used| &used.keys)) {
            return Some(Data::Map(keys.clone()).into());
        }
        Some(match name {
            "visible" => Data::Bool(own.look.is_visible).into(),
            "opacity" => f64::from(own.look.opacity).into(),
            "material" => Data::Map(Map::default()).into(),
            "velocity" => {
                let given = own.traits.iter().find_map(|used| used.keys.get(name)).cloned();
                given.unwrap_or_else(|| [0.0; 3].into_iter().map(scene::Value::from).collect())
            }
            _ => return None,
        })
    }

    pub(super) fn set_member(
        &mut self,
        heap: &mut Heap,
        node: NodeId,
        key: Value,
        value: Value,
    ) -> Result<()> {
        if let Some(channel) = self.channel(node, heap.text(key).unwrap_or_default()) {
            let name = channel.name();
            let vector = match (channel, heap.number(value)) {
                (Channel::Scale, Some(_)) => DVec3::splat(heap.finite(value, name)?),
                (Channel::Rotation, Some(_)) => DVec3::Y * heap.finite(value, name)?,
                _ => heap.vector(value, self.vector(node, channel).to_array(), name)?.into(),
            };
            return self.change_vector(node, channel, |old| *old = vector);
        }
        if self.existing_object(node).is_some_and(|own| own.last_drawn == [key, value]) {
            return Ok(());
        }
        let name = name_of(heap, key)?;
        if self.native_property(node, &name).is_some() {
            let data = self.export_paying(heap, value)?;
            let refusal = || Err(Failure::new(format!("`{name}` can only be read")));
            return self.set_native_property(node, &name, &data).unwrap_or_else(refusal);
        }
        // Only the kind of value bears on whether it is drawn, so a list or a map is not copied to ask.
        let sample = || match heap.text(value).filter(|text| text.len() < 256) {
            Some(text) => text.into(),
            None if value.is_plain() => self.export(heap, value),
            None => Data::Map(Map::default()).into(),
        };
        let is_drawn = is_drawn(&name, sample);

        let own = self.object(heap, node);
        let (state, locals, properties) =
            (own.record(Record::State), own.record(Record::Locals), own.record(Record::Properties));
        let declarer = [locals, state].into_iter().find(|&map| heap.entry(map, key).is_some());
        let has_property = || self.stage.scene.node(node).properties.entry(&name).is_some();
        match declarer.filter(|_| !has_property() && !is_built_in(&name)) {
            Some(map) => heap.insert(map, key, value),
            None if name == "state" => replace_entries(heap, state, value),
            None if matches!(&*name, "parent" | "transform" | "exists") => {
                Err(Failure::new(format!("`{name}` can only be read")))
            }
            None if is_drawn => {
                self.scripts.loans.swap_remove(&Loan::Property(node, key));
                heap.remove(properties, key);
                self.set_drawn(heap, node, key, value)
            }
            None => heap.insert(properties, key, value),
        }
    }

    fn set_drawn(&mut self, heap: &Heap, node: NodeId, key: Value, value: Value) -> Result<()> {
        let (name, data) = (heap.text(key).unwrap_or_default(), self.export_paying(heap, value)?);
        if weight(&data) > MAX_DRAWN_BYTES {
            return Err(Failure::limit(format!(
                "`{name}` would take over {} KB",
                MAX_DRAWN_BYTES >> 10
            )));
        }
        if let Some(own) = self.scripts.objects.get_mut(self.handle(node).0) {
            let can_change = matches!(data.data, Data::List(_) | Data::Map(_));
            own.last_drawn = if can_change { [Value::NULL; 2] } else { [key, value] };
        }
        let own = &mut self.stage.scene.nodes[node.index()];
        own.look.set(name, &data);
        own.properties.set(name, data);
        Ok(())
    }

    /// Writes back the lists and maps that code has read, with whatever it did to them.
    #[inline]
    pub(crate) fn settle_loans(&mut self, heap: &Heap) {
        while let Some((loan, value)) = self.scripts.loans.pop() {
            self.settle(heap, loan, value);
        }
    }

    #[inline(never)]
    fn settle(&mut self, heap: &Heap, loan: Loan, value: Value) {
        let (Loan::Property(node, _) | Loan::Field(node, _)) = loan;
        heap.refuel();
        let outcome = match loan {
            Loan::Property(_, key) => self.set_drawn(heap, node, key, value),
            Loan::Field(_, slot) => self.write_board(heap, node, slot, value),
        };
        if let Err(failure) = outcome {
            self.report(failure, node);
        }
    }

    /// Gives a trait that has just attached the properties of its own that code set before then.
    pub(crate) fn hand_over_properties(&mut self, heap: &mut Heap, node: NodeId) {
        let Some(properties) = self.existing_object(node).map(|own| own.record(Record::Properties))
        else {
            return;
        };
        for (key, value) in heap.entries(properties).into_iter().flatten().collect::<Vec<_>>() {
            if heap.text(key).is_some_and(|name| self.native_property(node, name).is_some()) {
                heap.remove(properties, key);
                heap.refuel();
                if let Err(failure) = self.set_member(heap, node, key, value) {
                    self.report(failure, node);
                }
            }
        }
    }
}

/// `node.state = { ... }`. Compiled code holds the map itself, so it is refilled.
fn replace_entries(heap: &mut Heap, map: Value, source: Value) -> Result<()> {
    let entries = |heap: &Heap, map| heap.entries(map).map(Iterator::collect::<Vec<_>>);
    let new = entries(heap, source)
        .ok_or_else(|| Failure::new(format!("`state` needs a map, not {}", source.noun())))?;
    let old = entries(heap, map).unwrap_or_default();
    heap.spend(old.len() + new.len())?;
    old.into_iter().for_each(|(key, _)| heap.remove(map, key));
    new.into_iter().try_for_each(|(key, value)| heap.insert(map, key, value))
}
