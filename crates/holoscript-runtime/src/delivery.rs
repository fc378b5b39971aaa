//! Takes events to those that handle them, and into the record.

use std::rc::Rc;
use std::sync::Arc;

use holoscript_scene::{Data, Map, Scope, Site, TraitSchema};
use holoscript_script::{Heap, Machine};
use holoscript_syntax::{Diagnostic, Span};

use crate::event::{Audience, KEPT, KEPT_BYTES, weight};
use crate::schedule::{Actor, Route, Slot, SlotId};
use crate::script::import_event;
use crate::simulation::Simulation;
use crate::{Context, Event, codes};

/// An event as the traits of one schema get it, or why they cannot.
type Checked = (Arc<TraitSchema>, Result<Event, String>);

impl Simulation {
    /// Adds the events that have been sent to the record. Of a flood, it reads only those that are kept.
    pub(crate) fn record_events(&mut self, heap: &Heap) {
        if self.stage.unrecorded == 0 {
            return;
        }
        let (stage, mut newest, mut total) = (&self.stage, Vec::new(), 0);
        for event in stage.queue.iter().rev().take(stage.unrecorded.min(KEPT)) {
            let is_spawned = stage.population.is_spawned(event.source);
            let source_path = is_spawned.then(|| stage.scene.path(event.source).into());
            let event = Event { source_path, ..self.with_data(heap, event) };
            let bytes = event.name.len() + weight(&event.data);
            newest.push((event, bytes));
            total += bytes;
            if total > KEPT_BYTES {
                break;
            }
        }
        self.stage.events.pass_over(std::mem::take(&mut self.stage.unrecorded) - newest.len());
        newest.into_iter().rev().for_each(|(event, bytes)| self.stage.events.push(event, bytes));
    }

    fn with_data(&self, heap: &Heap, event: &Event) -> Event {
        let data = event.payload.map_or_else(|| event.data.clone(), |data| self.export(heap, data));
        Event { data, payload: None, ..event.clone() }
    }

    /// Delivers those that wait now. What their handlers send waits for the next tick.
    pub(crate) fn deliver_events(&mut self, machine: &mut Machine) {
        for _ in 0..self.stage.queue.len() {
            if let Some(event) = self.stage.queue.pop_front() {
                self.deliver(machine, &event);
            }
        }
        self.scripts.delivering = None;
    }

    fn hearers(&mut self, event: &Event) -> Option<Rc<Vec<SlotId>>> {
        let Self { stage, schedule, .. } = self;
        schedule.listeners(&event.name).next()?;
        let (board, place) = match &event.audience {
            Audience::Node(node) => {
                return Some(Rc::new(schedule.listeners_on(*node, &event.name)));
            }
            Audience::World | Audience::FromHost => (None, stage.root(event.source)),
            Audience::Served(board) => (Some(board.clone()), event.source),
        };
        if let Some(route) = schedule.routes.get(&event.name).and_then(|known| known.get(&board)) {
            return route.get(&place).cloned();
        }
        let mut route = Route::default();
        for id in schedule.listeners(&event.name) {
            let Slot { node, ref actor, .. } = schedule.slots[&id];
            let mut local = stage.scene.registry.local_hubs(&event.name);
            if local.any(|hub| actor.schema().is_some_and(|own| own.name == hub.name)) {
                continue;
            }
            let place = match &board {
                Some(board) => stage.boards.scope_serving(&stage.scene, node, board),
                None => Some(stage.root(node)),
            };
            if let Some(place) = place {
                Rc::make_mut(route.entry(place).or_default()).push(id);
            }
        }
        let hearers = route.get(&place).cloned();
        schedule.routes.entry(event.name.clone()).or_default().insert(board, route);
        hearers
    }

    /// The hubs that obey this event because of who sent it. [`hearers`](Self::hearers) leaves them out.
    fn own_hubs(&self, event: &Event) -> Vec<SlotId> {
        let (scene, mut hubs) = (&self.stage.scene, Vec::new());
        for TraitSchema { name, .. } in scene.registry.local_hubs(&event.name).map(Arc::as_ref) {
            let carriers = match (&event.audience, scene.serving(event.source, name)) {
                (Audience::Node(_), _) => continue,
                (_, Some((carrier, _))) => vec![carrier],
                (Audience::FromHost, None) => {
                    let is_outermost = |scope: &&Scope| {
                        scope.outer.is_some_and(|outer| {
                            scene.root(outer) == event.source
                                && scene.serving(outer, name).is_none()
                        })
                    };
                    scene
                        .scopes
                        .values()
                        .filter(is_outermost)
                        .filter_map(|scope| scope.traits.get(name).copied())
                        .collect()
                }
                (_, None) => continue,
            };
            let slots = carriers.into_iter().flat_map(|carrier| self.schedule.of_node(carrier));
            hubs.extend(
                slots
                    .filter(|(_, slot)| slot.actor.schema().is_some_and(|own| own.name == *name))
                    .map(|(id, _)| id),
            );
        }
        hubs
    }

    fn deliver(&mut self, machine: &mut Machine, event: &Event) {
        let hearers = match (self.hearers(event), self.own_hubs(event)) {
            (None, hubs) if hubs.is_empty() => return,
            (Some(hearers), hubs) if hubs.is_empty() => hearers,
            (hearers, hubs) => Rc::new(
                self.schedule
                    .sorted(hearers.iter().flat_map(|all| all.iter().copied()).chain(hubs)),
            ),
        };
        let mut checked: Vec<Checked> = Vec::new();
        self.scripts.delivering = event.payload;
        for &id in hearers.iter() {
            let Actor::Native(schema, _) = &self.schedule.slots[&id].actor else {
                let heap = &mut machine.heap;
                let data =
                    *self.scripts.delivering.get_or_insert_with(|| import_event(heap, &event.data));
                self.fire(machine, id, &event.name, &[data]);
                continue;
            };
            let index = checked.iter().position(|known| Arc::ptr_eq(&known.0, schema));
            let index = index.unwrap_or_else(|| {
                checked.push((Arc::clone(schema), self.check_event(&machine.heap, schema, event)));
                checked.len() - 1
            });
            self.obey(id, event, checked[index].1.as_ref());
        }
    }

    fn check_event(
        &self,
        heap: &Heap,
        schema: &TraitSchema,
        event: &Event,
    ) -> Result<Event, String> {
        let (mut event, mut site) =
            (self.with_data(heap, event), Site::new(&self.stage.scene.sources));
        if let Some(known) = schema.events.iter().find(|known| known.name == event.name) {
            let keys = event.data.as_map().cloned().unwrap_or_else(Map::default);
            event.data = Data::Map(known.check(&keys, Span::default(), &mut site)).into();
        }
        match site.diagnostics.into_iter().find(Diagnostic::is_error) {
            Some(Diagnostic { message, help: Some(help), .. }) => Err(format!("{message}; {help}")),
            Some(refusal) => Err(refusal.message),
            None => Ok(event),
        }
    }

    fn obey(&mut self, id: SlotId, event: &Event, checked: Result<&Event, &String>) {
        let Slot { node, actor: Actor::Native(schema, instance), .. } =
            &mut self.schedule.slots[&id]
        else {
            return;
        };
        let cx = &mut Context::new(&mut self.stage, *node, Some(schema));
        if let Err(cause) =
            checked.map_err(String::clone).and_then(|event| instance.event(event, cx))
        {
            let own = self.stage.scene.node(*node);
            let span = event.span.or(own.trait_named(&schema.name).map(|used| used.span));
            let message = format!("`@{}` cannot obey `{}`: {cause}", schema.name, event.name);
            self.stage.fail(codes::TRAIT_FAILED.at(span.unwrap_or(own.span), message));
        }
    }
}
