//! A node or a template as one block declares it, and how one is laid over another.

use std::sync::Arc;

use holoscript_syntax::Span;
use holoscript_syntax::ast::Name;
use smol_str::SmolStr;

use crate::{Behaviour, DataBlock, Map, OrderedMap, Purpose, Role, Routine, TraitUse};

#[derive(Clone, Debug)]
pub(super) struct Definition {
    pub(super) kind: SmolStr,
    pub(super) role: Role,
    pub(super) name: Option<SmolStr>,
    pub(super) span: Span,
    /// The templates that it has yet to be laid over.
    pub(super) using: Vec<Name>,
    pub(super) properties: Map,
    /// As written: not yet looked up, checked or merged.
    pub(super) traits: Vec<TraitUse>,
    pub(super) behaviour: Option<Arc<Behaviour>>,
    pub(super) children: Vec<Arc<Definition>>,
    pub(super) data: Vec<Arc<DataBlock>>,
    pub(super) tests: Vec<Arc<Routine>>,
    /// Once its templates are expanded: its nodes, and their levels.
    pub(super) extent: (usize, usize),
}

impl Definition {
    pub(super) fn new(kind: SmolStr, role: Role, name: Option<SmolStr>, span: Span) -> Self {
        Self {
            kind,
            role,
            name,
            span,
            using: Vec::new(),
            properties: Map::default(),
            traits: Vec::new(),
            behaviour: None,
            children: Vec::new(),
            data: Vec::new(),
            tests: Vec::new(),
            extent: (1, 1),
        }
    }

    pub(super) fn behaviour_mut(&mut self) -> &mut Behaviour {
        Arc::make_mut(self.behaviour.get_or_insert_default())
    }

    /// How much a copy of it holds, which bounds the work of expanding templates.
    pub(super) fn weight(&self) -> usize {
        let code = self
            .behaviour
            .as_ref()
            .map_or(0, |own| own.state.len() + own.variables.len() + own.routines().count());
        self.properties.len() + self.traits.len() + self.children.len() + self.data.len() + code
    }

    /// Whether it holds anything that needs a world to be in.
    pub(super) fn needs_a_world(&self) -> bool {
        let does_anything = self.behaviour.as_ref().is_some_and(|own| {
            !own.handlers.is_empty()
                || own.set_up.iter().any(|part| part.purpose == Purpose::Statements)
        });
        does_anything
            || !(self.properties.is_empty()
                && self.traits.is_empty()
                && self.children.is_empty()
                && self.data.is_empty()
                && self.tests.is_empty())
    }

    /// Makes this a copy of `base` in which its own keys, traits, handlers and children win.
    pub(super) fn inherit(&mut self, base: &Self) {
        let own = std::mem::replace(&mut self.properties, base.properties.clone());
        self.properties.merge(&own);
        self.traits.splice(..0, base.traits.iter().cloned());
        self.data.splice(..0, base.data.iter().cloned());
        self.tests.splice(..0, base.tests.iter().cloned());
        if !base.children.is_empty() {
            let own: OrderedMap<_, _> =
                self.children.iter().filter_map(|child| Some((child.name.clone()?, ()))).collect();
            let kept = base
                .children
                .iter()
                .filter(|child| child.name.as_ref().is_none_or(|name| !own.contains_key(name)));
            self.children.splice(..0, kept.cloned());
        }
        self.behaviour = match (&base.behaviour, self.behaviour.take()) {
            (Some(base), Some(own)) => {
                let mut merged = Behaviour::clone(base);
                let over: OrderedMap<_, _> =
                    own.handlers.iter().map(|over| (&over.name, ())).collect();
                merged.handlers.retain(|handler| !over.contains_key(&handler.name));
                merged.absorb(&own);
                Some(Arc::new(merged))
            }
            (base, own) => own.or_else(|| base.clone()),
        };
    }
}

impl Behaviour {
    /// Adds all of `other`, whose variables and functions win.
    pub(super) fn absorb(&mut self, other: &Self) {
        self.state.merge(&other.state);
        self.variables.merge(&other.variables);
        self.set_up.extend(other.set_up.iter().cloned());
        self.handlers.extend(other.handlers.iter().cloned());
        self.functions.extend(
            other.functions.iter().map(|(name, function)| (name.clone(), Arc::clone(function))),
        );
    }
}
