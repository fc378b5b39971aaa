//! Attaching and detaching, at the start, at the stop, and as code adds and removes things.

use std::cmp::Reverse;
use std::sync::Arc;

use holoscript_scene::{NodeId, Order, Site, TraitSchema, TraitUse, lifecycle, priority};
use holoscript_script::Machine;
use holoscript_syntax::Diagnostic;
use smol_str::SmolStr;

use crate::schedule::{Actor, Slot, SlotId};
use crate::simulation::Simulation;
use crate::stage::Life;
use crate::{Context, codes};

pub(crate) enum Change {
    /// A node that has been spawned, with all inside it, enters the world.
    Enter(NodeId),
    Destroy(NodeId),
    /// Its keys have been checked.
    Attach(NodeId, Box<TraitUse>),
    Detach(NodeId, SmolStr),
}

impl Simulation {
    pub(crate) fn start(&mut self, machine: &mut Machine) {
        let all = (0..self.stage.scene.nodes.len() as u32).map(NodeId);
        all.clone().for_each(|node| self.prepare_code(machine, node));
        self.set_up_early(machine, all.clone());
        self.attach_all(machine, all);
        self.apply_changes(machine);
    }

    /// Everything stays in the schedule, so that the report can still tell of it.
    pub(crate) fn stop(&mut self, machine: &mut Machine) {
        if std::mem::replace(&mut self.is_stopped, true) {
            return;
        }
        for id in self.schedule.sorted(self.schedule.slots.keys().copied()).into_iter().rev() {
            self.notify_detach(machine, id);
        }
        self.record_events(&machine.heap);
    }

    /// Changes that are asked for meanwhile wait for the next tick, so that no chain of them is endless.
    pub(crate) fn apply_changes(&mut self, machine: &mut Machine) {
        for change in std::mem::take(&mut self.changes) {
            let (Change::Enter(node)
            | Change::Destroy(node)
            | Change::Attach(node, _)
            | Change::Detach(node, _)) = change;
            match change {
                _ if self.stage.status[node.index()].life == Life::Gone => {}
                Change::Enter(_) => {
                    let entered = self.stage.enter(node);
                    self.attach_all(machine, entered.into_iter());
                }
                Change::Destroy(_) => self.destroy(machine, node),
                Change::Attach(_, used) => self.add_trait(machine, node, *used),
                Change::Detach(_, name) => self.remove_trait(machine, node, &name),
            }
        }
        self.record_events(&machine.heap);
    }

    fn attach_all(&mut self, machine: &mut Machine, nodes: impl Iterator<Item = NodeId> + Clone) {
        let steps = self.stage.scene.steps(&self.ranks, nodes.clone()).into_iter();
        let mut steps: Vec<_> =
            steps.map(|step| (step.order, step.node, step.used.cloned())).collect();
        let mut foreseen = Vec::new();
        for (_, node, used) in &steps {
            let simulated =
                used.as_ref().filter(|used| !self.stage.options.skip.contains(&used.name));
            let maker = simulated.and_then(|used| self.engine.maker(&used.name));
            if let Some(surface) =
                maker.and_then(|maker| (maker.foreseen_surface)(&self.stage, *node))
            {
                self.stage.surfaces.entry(self.stage.root(*node)).or_default().add(&surface);
                foreseen.push(surface);
            }
        }
        // Set-up can read the hubs, and is done for every node before any handler of theirs runs.
        let later =
            steps.split_off(steps.partition_point(|step| step.0.priority.0 > priority::HANDLER));
        self.attach_each(machine, steps);
        nodes.for_each(|node| self.set_up(machine, node));
        self.attach_each(machine, later);
    }

    fn attach_each(
        &mut self,
        machine: &mut Machine,
        steps: Vec<(Order, NodeId, Option<TraitUse>)>,
    ) {
        for (order, node, used) in steps {
            match used {
                Some(used) => self.attach(machine, order, node, used),
                None => self.attach_script(machine, order, node, None),
            }
        }
    }

    fn attach(&mut self, machine: &mut Machine, order: Order, node: NodeId, mut used: TraitUse) {
        let Some(schema) =
            used.schema.clone().filter(|_| !self.stage.options.skip.contains(&used.name))
        else {
            *self.stage.scene.not_simulated.entry(used.name).or_default() += 1;
            return;
        };
        if let Err(refusal) = self.admit(node, &schema, &mut used) {
            return self.stage.fail(refusal);
        }
        let Some(maker) = self.engine.maker(&used.name).filter(|_| schema.definition.is_none())
        else {
            return self.attach_script(machine, order, node, Some(&used));
        };
        let mut cx = Context::new(&mut self.stage, node, Some(&schema));
        match (maker.attach)(&used.keys, &mut cx) {
            Ok(instance) => {
                let obeyed = schema.events.iter().filter(|event| event.is_incoming);
                let events = obeyed.map(|event| event.name.clone()).chain(cx.wanted).collect();
                let (work, actor) =
                    (instance.updates().then_some(None), Actor::Native(schema, instance));
                self.schedule.add(Slot::new(order, node, actor, events), work);
                self.hand_over_properties(&mut machine.heap, node);
            }
            Err(cause) => {
                self.release(node, &schema);
                self.stage.fail(refusal(&used, &cause));
            }
        }
        for (node, resource) in self.stage.new_resources.drain(..) {
            let order =
                Order { priority: Reverse(resource.borrow().priority()), rank: u32::MAX, depth: 0 };
            let slot = Slot::new(order, node, Actor::Resource(resource), Vec::new());
            self.schedule.add(slot, [None]);
        }
    }

    /// Does for any trait what the checker has done for those in the source: one hub to a scope, with
    /// the outer hub's keys; the hubs that it requires; and the world's limits.
    fn admit(
        &mut self,
        node: NodeId,
        schema: &TraitSchema,
        used: &mut TraitUse,
    ) -> Result<(), Diagnostic> {
        let (root, scene) = (self.stage.root(node), &mut self.stage.scene);
        let (scope, mut site) = (scene.node(node).scope, Site::new(&scene.sources));
        let carrier = scene.scopes[&scope].traits.get(&used.name).filter(|_| schema.is_scoped);
        if carrier.is_some_and(|&carrier| carrier != node) {
            return Err(refusal(used, &format!("`{}` already has one", scene.path(scope))));
        }
        if schema.is_scoped
            && let Some((_, outer)) = scene.serving(node, &used.name)
        {
            let own = std::mem::replace(&mut used.keys, outer.keys.clone());
            used.keys.merge(&own);
        }
        let missing = schema
            .reads
            .iter()
            .find(|read| read.is_required && scene.hub(node, &read.board).is_none());
        if let Some(read) = missing {
            return Err(refusal(used, &format!("no hub in scope writes `{}`", read.board)));
        }
        schema.check_conflicts(&used.keys, used.span, &mut site);
        site.diagnostics.into_iter().find(Diagnostic::is_error).map_or(Ok(()), Err)?;
        if let Some(load) = (schema.load)(&used.keys) {
            self.loads.entry(root).or_default().add(load, used.span)?;
        }
        if schema.is_scoped {
            scene.scopes[&scope].traits.insert(used.name.clone(), node);
        }
        let traits = &mut scene.nodes[node.index()].traits;
        traits
            .iter_mut()
            .filter(|known| known.name == used.name)
            .for_each(|known| known.clone_from(used));
        Ok(())
    }

    /// Undoes [`Simulation::admit`].
    fn release(&mut self, node: NodeId, schema: &TraitSchema) {
        let (root, scene) = (self.stage.root(node), &mut self.stage.scene);
        let (scope, used) = (scene.node(node).scope, scene.node(node).trait_named(&schema.name));
        if let Some(load) = used.and_then(|used| (schema.load)(&used.keys)) {
            self.loads.entry(root).or_default().remove(load);
        }
        if schema.is_scoped {
            scene.scopes[&scope].traits.swap_remove(&schema.name);
        }
        if let Some(board) = &schema.writes {
            self.stage.boards.write(scene, scope, &board.name, None);
        }
    }

    fn notify_detach(&mut self, machine: &mut Machine, id: SlotId) {
        match &mut self.schedule.slots[&id] {
            Slot { node, actor: Actor::Native(schema, instance), .. } => {
                instance.detach(&mut Context::new(&mut self.stage, *node, Some(schema)));
            }
            _ => self.fire(machine, id, lifecycle::DETACH, &[]),
        }
    }

    fn detach(&mut self, machine: &mut Machine, id: SlotId) {
        self.notify_detach(machine, id);
        let Some(Slot { node, actor, .. }) = self.schedule.remove(id) else { return };
        if let Some(schema) = actor.schema().map(Arc::clone) {
            self.release(node, &schema);
            if let Actor::Script(script) = actor {
                self.scripts.forget(script.context.owner);
            }
        }
    }

    /// A trait that the node has with other keys is replaced.
    fn add_trait(&mut self, machine: &mut Machine, node: NodeId, used: TraitUse) {
        let scene = &self.stage.scene;
        if scene.node(node).trait_named(&used.name).is_some_and(|known| known.keys == used.keys) {
            return;
        }
        let depth = scene.scopes[&scene.node(node).scope].depth;
        self.remove_trait(machine, node, &used.name);
        self.stage.scene.nodes[node.index()].traits.push(used.clone());
        match &used.schema {
            Some(schema) => self.attach(machine, self.ranks.of_trait(schema, depth), node, used),
            None => *self.stage.scene.not_simulated.entry(used.name).or_default() += 1,
        }
    }

    fn remove_trait(&mut self, machine: &mut Machine, node: NodeId, name: &str) {
        let is_named = |slot: &Slot| slot.actor.schema().is_some_and(|schema| schema.name == name);
        let found = self.schedule.of_node(node).find(|(_, slot)| is_named(slot)).map(|(id, _)| id);
        found.into_iter().for_each(|id| self.detach(machine, id));
        self.stage.scene.nodes[node.index()].traits.retain(|used| used.name != name);
    }

    /// A node of the source keeps its place in the scene, so a save can still ask how it ended.
    fn keep_last_state(&mut self, machine: &Machine, node: NodeId) {
        if !self.stage.population.is_spawned(node) {
            let state = self.exact_state(&machine.heap, node);
            if !state.is_empty() {
                let behaviour =
                    self.stage.scene.nodes[node.index()].behaviour.get_or_insert_default();
                std::sync::Arc::make_mut(behaviour).state = state;
            }
        }
    }

    fn destroy(&mut self, machine: &mut Machine, node: NodeId) {
        let doomed = self.stage.subtree(node);
        let slots = doomed.iter().flat_map(|&node| self.schedule.of_node(node)).map(|(id, _)| id);
        for id in self.schedule.sorted(slots).into_iter().rev() {
            self.detach(machine, id);
        }
        // Their `on_detach` may have spawned more inside them.
        for node in self.stage.subtree(node) {
            self.keep_last_state(machine, node);
            self.forget_code(node);
            self.stage.bury(node);
        }
    }
}

fn refusal(used: &TraitUse, cause: &str) -> Diagnostic {
    codes::TRAIT_FAILED.at(used.span, format!("`@{}` could not attach: {cause}", used.name))
}
