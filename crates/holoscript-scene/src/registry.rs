//! The simulated traits that a world may use.

use std::sync::Arc;

use smol_str::SmolStr;

use crate::{BoardSchema, EventSchema, OrderedMap, TraitSchema, near_misses, trait_name};

/// Simulated traits by name. A checked [`Scene`](crate::Scene) has a copy with the world's own added.
#[derive(Clone, Debug, Default)]
pub struct Registry {
    /// Under each name and each alias.
    traits: OrderedMap<SmolStr, Arc<TraitSchema>>,
    /// Under the name of the blackboard that each writes.
    hubs: OrderedMap<SmolStr, Arc<TraitSchema>>,
    /// Those that send or obey any event, under their own names.
    eventful: OrderedMap<SmolStr, Arc<TraitSchema>>,
}

impl Registry {
    /// Adds a trait, in place of any of that name.
    pub fn add(&mut self, schema: TraitSchema) -> Arc<TraitSchema> {
        let schema = Arc::new(schema);
        self.traits.extend(schema.names().map(|name| (name.into(), Arc::clone(&schema))));
        self.hubs
            .extend(schema.writes.iter().map(|board| (board.name.clone(), Arc::clone(&schema))));
        if schema.events.is_empty() {
            self.eventful.shift_remove(&schema.name);
        } else {
            self.eventful.insert(schema.name.clone(), Arc::clone(&schema));
        }
        schema
    }

    /// The trait of a name or an alias in snake case.
    pub fn get(&self, name: &str) -> Option<&Arc<TraitSchema>> {
        self.traits.get(name)
    }

    /// The trait of a name in any spelling, with or without its `@`. The error says what to do.
    pub fn look_up(&self, written: &str) -> Result<&Arc<TraitSchema>, String> {
        let name = trait_name(written);
        self.get(&name).ok_or_else(|| match near_misses(&name, self.names()).first() {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "`holoscript traits` lists them".to_owned(),
        })
    }

    /// Every trait once, in the order that they were added.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<TraitSchema>> + Clone {
        self.traits.iter().filter(|(name, schema)| **name == schema.name).map(|(_, schema)| schema)
    }

    /// Every name and alias.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.traits.keys().map(SmolStr::as_str)
    }

    /// The hub that writes a blackboard.
    pub fn hub(&self, board: &str) -> Option<&Arc<TraitSchema>> {
        self.hubs.get(board)
    }

    /// The blackboard of this name.
    pub fn board(&self, name: &str) -> Option<&BoardSchema> {
        self.hub(name)?.writes.as_ref()
    }

    /// Every blackboard.
    pub fn boards(&self) -> impl Iterator<Item = &BoardSchema> + Clone {
        self.hubs.values().filter_map(|hub| hub.writes.as_ref())
    }

    /// The event of this name, if a trait sends or obeys it.
    pub fn event(&self, name: &str) -> Option<&EventSchema> {
        self.events().find(|event| event.name == name)
    }

    /// The hubs that obey an event only from the nodes that they serve.
    pub fn local_hubs(&self, event: &str) -> impl Iterator<Item = &Arc<TraitSchema>> + Clone {
        let obeys = move |known: &EventSchema| known.is_local && known.name == event;
        self.eventful.values().filter(move |schema| schema.events.iter().any(obeys))
    }

    /// Every event that a trait sends or obeys.
    pub fn events(&self) -> impl Iterator<Item = &EventSchema> + Clone {
        self.eventful.values().flat_map(|schema| &schema.events)
    }
}
