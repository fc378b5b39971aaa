//! Checks what the names in code refer to: declarations, blackboards, the runtime, or nothing.

use std::cell::OnceCell;
use std::sync::Arc;

use holoscript_script::Use;

use holoscript_syntax::ast::Name;
use smol_str::SmolStr;

use super::gather::Declarations;

use crate::spelling::{near_misses, suggest};
use crate::{
    Behaviour, BoardSchema, Key, Map, Node, NodeId, OrderedMap, RUNTIME_NAMES, Role, Routine,
    Scene, Site, TraitSchema, codes, lifecycle, priority, snake_case,
};

pub(super) type Names<'a> = OrderedMap<&'a str, ()>;

/// Whose code is being checked.
#[derive(Clone, Copy)]
pub(super) enum Owner<'a> {
    Node(NodeId),
    Test(NodeId),
    Trait(&'a TraitSchema),
    /// A node of a template that is only spawned, or not used at all.
    Unplaced(&'a Node),
}

pub(super) struct NameCheck<'a, 's> {
    pub(super) scene: &'a Scene,
    pub(super) site: &'a mut Site<'s>,
    /// The events that something can send. `None` if code sends one whose name it works out.
    pub(super) sent: Option<OrderedMap<SmolStr, ()>>,
    /// The names that code gives to the nodes that it spawns. `None` if it works one out.
    pub(super) spawned: Option<OrderedMap<SmolStr, ()>>,
    /// Every node's name.
    pub(super) node_names: OnceCell<Names<'a>>,
    /// Every name that any node declares, for code that does not know its node.
    declared: OnceCell<Names<'a>>,
    /// Every key in the `state` of a world or a zone, which is where nodes are spawned.
    scope_state: OnceCell<Names<'a>>,
    given_state: &'a OrderedMap<SmolStr, ()>,
    /// Templates that are not in the scene's nodes.
    unplaced: &'a [&'a Node],
}

impl<'a, 's> NameCheck<'a, 's> {
    pub(super) fn new(
        scene: &'a Scene,
        unplaced: &'a [&'a Node],
        declarations: &'a Declarations,
        site: &'a mut Site<'s>,
    ) -> Self {
        let built_in = scene
            .registry
            .events()
            .map(|event| event.name.clone())
            .chain(lifecycle::ALL.map(SmolStr::from));
        let sent = built_in.map(Some).chain(
            declarations
                .emits
                .iter()
                .map(|emit| emit.0.as_ref().map(|name| snake_case(&name.text))),
        );
        let sent = sent.map(|name| name.map(|name| (name, ()))).collect();
        let spawned = declarations.spawned.iter().map(|name| Some((name.clone()?, ()))).collect();
        Self {
            scene,
            site,
            sent,
            spawned,
            node_names: OnceCell::new(),
            declared: OnceCell::new(),
            scope_state: OnceCell::new(),
            given_state: &declarations.given_state,
            unplaced,
        }
    }

    pub(super) fn can_be_sent(&self, event: &str) -> bool {
        self.sent.as_ref().is_none_or(|sent| sent.contains_key(event))
    }

    pub(super) fn run(&mut self, declarations: &Declarations) {
        let scene = self.scene;
        // Instances of one template under one parent see the same names.
        let mut seen = OrderedMap::default();
        for (id, node) in scene.iter() {
            if node.role == Role::Camera {
                self.camera_target(node);
            }
            let Some(behaviour) = &node.behaviour else { continue };
            for routine in behaviour.routines() {
                if seen.insert((Arc::as_ptr(routine), node.parent), ()).is_none() {
                    self.routine(routine, Owner::Node(id));
                }
            }
        }
        scene.tests.iter().for_each(|test| self.routine(&test.routine, Owner::Test(test.node)));
        for schema in scene.registry.iter() {
            schema
                .definition
                .iter()
                .for_each(|definition| self.behaviour(&definition.1, Owner::Trait(schema)));
        }
        for node in self.unplaced {
            node.behaviour
                .iter()
                .for_each(|behaviour| self.behaviour(behaviour, Owner::Unplaced(node)));
        }
        let handlers = scene
            .nodes
            .iter()
            .chain(self.unplaced.iter().copied())
            .flat_map(|node| &node.behaviour);
        let traits = scene
            .registry
            .iter()
            .flat_map(|schema| &schema.definition)
            .map(|definition| &definition.1);
        let handled: Names = handlers
            .chain(traits)
            .flat_map(|own| &own.handlers)
            .map(|handler| (&*handler.name, ()))
            .collect();
        for (event, data) in &declarations.emits {
            event.iter().for_each(|event| self.emit(event, data.as_ref(), &handled));
        }
    }

    fn behaviour(&mut self, behaviour: &Behaviour, owner: Owner) {
        behaviour.routines().for_each(|routine| self.routine(routine, owner));
    }

    fn routine(&mut self, routine: &Routine, owner: Owner) {
        let is_handler = routine.is_handler;
        let event = self.scene.registry.event(&routine.name).filter(|_| is_handler);
        if is_handler && !self.can_be_sent(&routine.name) {
            self.near_event(routine);
        }
        let mut unknown = Names::default();
        for used in &routine.uses {
            let name = &*used.name.text;
            if used.is_parameter {
                if let (Some(event), Some(key)) = (event, used.members.first())
                    && let Some(key) =
                        self.field(&format!("the data of `{}`", event.name), &event.payload, key)
                {
                    self.field_use(key, used);
                }
            } else if self.is_declared(name, owner) {
            } else if let Some(board) = self.scene.registry.board(name) {
                self.board(used, board, owner);
            } else if RUNTIME_NAMES
                .iter()
                .any(|known| known.name == name && (!known.is_for_tests || !is_handler))
            {
                self.runtime_name(used, owner);
            } else if let Some(node) =
                self.node_of(owner).filter(|node| node.properties.entry(name).is_some())
            {
                if !used.written {
                    self.property_use(&used.name, node);
                }
            } else if !matches!(name, "position" | "rotation" | "scale")
                && unknown.insert(name, ()).is_none()
            {
                self.unknown_name(used, owner);
            }
        }
        self.site.drop_repeats();
    }

    fn nodes(&self) -> impl Iterator<Item = &'a Node> + use<'a> {
        self.scene.nodes.iter().chain(self.unplaced.iter().copied())
    }

    pub(super) fn node_names(&self) -> &Names<'a> {
        self.node_names.get_or_init(|| self.nodes().map(|node| (&*node.name, ())).collect())
    }

    fn is_declared(&self, name: &str, owner: Owner) -> bool {
        let declares = |behaviour: &Arc<Behaviour>| behaviour.declares(name).is_some();
        match owner {
            Owner::Node(id) | Owner::Test(id) => self
                .scene
                .ancestors(id)
                .any(|id| self.scene.node(id).behaviour.iter().any(declares)),
            Owner::Trait(schema)
                if schema.definition.iter().any(|definition| declares(&definition.1)) =>
            {
                true
            }
            _ => {
                self.scene.registry.board(name).is_none()
                    && self
                        .declared
                        .get_or_init(|| {
                            self.nodes().flat_map(declared_by).map(|name| (name, ())).collect()
                        })
                        .contains_key(name)
            }
        }
    }

    /// The node whose code it is. That of a trait is not known.
    pub(super) fn node_of<'n>(&self, owner: Owner<'n>) -> Option<&'n Node>
    where
        'a: 'n,
    {
        match owner {
            Owner::Node(id) | Owner::Test(id) => Some(self.scene.node(id)),
            Owner::Unplaced(node) => Some(node),
            Owner::Trait(_) => None,
        }
    }

    pub(super) fn is_outer_state(&self, key: &str, owner: Owner) -> bool {
        let scene = self.scene;
        let state = |id| scene.node(id).behaviour.as_ref().map(|own| &own.state);
        match owner {
            Owner::Node(id) | Owner::Test(id) => scene
                .ancestors(id)
                .skip(1)
                .filter_map(state)
                .any(|state| state.entry(key).is_some()),
            _ => {
                let all = || {
                    let keys = scene.scopes.keys().copied().filter_map(state).flat_map(Map::iter);
                    keys.map(|(key, _)| (&**key, ())).collect()
                };
                self.scope_state.get_or_init(all).contains_key(key)
                    && !self.given_state.contains_key(key)
            }
        }
    }

    fn unknown_name(&mut self, used: &Use, owner: Owner) {
        let Name { text, span } = &used.name;
        let warning = codes::UNKNOWN_NAME.at(*span, format!("this runtime has no `{text}`"));
        let warning = if self.node_names().contains_key(&**text) {
            warning.help(format!("for the node of that name, write `find(\"{text}\")`"))
        } else if Role::of(text).is_some() && used.members.is_empty() && used.call.is_some() {
            warning.help("code cannot declare a node: write a `template`, and `spawn` it")
        } else {
            let scene = self.scene;
            let node = if let Owner::Node(id) | Owner::Test(id) = owner { Some(id) } else { None };
            let declared = node
                .into_iter()
                .flat_map(|id| scene.ancestors(id))
                .flat_map(|id| declared_by(scene.node(id)));
            let known = RUNTIME_NAMES
                .iter()
                .map(|known| known.name)
                .chain(scene.registry.boards().map(|board| &*board.name));
            match self.site.near_misses(text, known.chain(declared)).first() {
                Some(meant) => warning.help(format!("did you mean `{meant}`?")),
                None => warning.help("define it with `function`, `let` or `state`; the code fails only if it gets here"),
            }
        };
        self.site.diagnostics.push(warning);
    }

    fn board(&mut self, used: &Use, board: &BoardSchema, owner: Owner) {
        let (scene, name) = (self.scene, &board.name);
        let Some(hub) = scene.registry.hub(name) else { return };
        let span =
            used.name.span.to(used.members.first().map_or(used.name.span, |member| member.span));
        if let Some(field) = used
            .members
            .first()
            .filter(|field| board.methods.iter().all(|method| method.0 != field.text))
            && let Some(key) = self.field(&format!("`{name}`"), &board.fields, field)
        {
            self.field_use(key, used);
        }
        let serving = if let Owner::Node(id) | Owner::Test(id) = owner {
            Some(scene.serving(id, &hub.name))
        } else {
            None
        };
        let hub_place = hub
            .definition
            .as_ref()
            .map(|definition| definition.0)
            .or(serving.flatten().map(|found| found.1.span));
        let diagnostic = match owner {
            Owner::Trait(schema) if schema.name == hub.name => return,
            _ if used.written => {
                let events: Vec<_> = hub
                    .events
                    .iter()
                    .filter(|event| event.is_incoming)
                    .map(|event| format!("`{}`", event.name))
                    .collect();
                let help = if events.is_empty() {
                    "send it an event that it handles".to_owned()
                } else {
                    format!("emit one of {}", events.join(", "))
                };
                codes::FOREIGN_WRITE
                    .at(span, format!("only `@{}` may write `{name}`", hub.name))
                    .help(help)
            }
            Owner::Trait(schema) if schema.reads.iter().all(|read| read.board != *name) => {
                let error = codes::UNDECLARED_READ.at(
                    used.name.span,
                    format!("`@{}` reads `{name}` without declaring it", schema.name),
                );
                return self
                    .site
                    .diagnostics
                    .push(error.help(format!("add `reads {name}` to the trait")));
            }
            Owner::Node(_) | Owner::Test(_) if matches!(serving, Some(None)) => {
                let warning = codes::NO_HUB.at(
                    used.name.span,
                    format!("no `@{}` is in scope, so `{name}` has only its defaults", hub.name),
                );
                return self.site.diagnostics.push(
                    warning.help(format!("add `@{}` to the world or the zone around it", hub.name)),
                );
            }
            Owner::Node(_) if hub.priority < priority::HANDLER => {
                let message = format!(
                    "handlers run before `@{}`, whose priority is {}",
                    hub.name, hub.priority
                );
                codes::ORDER
                    .at(used.name.span, message)
                    .help(format!("give the hub a priority of {} or more", priority::HANDLER))
            }
            _ => return,
        };
        self.site.diagnostics.push(
            hub_place
                .into_iter()
                .fold(diagnostic, |diagnostic, place| diagnostic.related(place, "the hub is here")),
        );
    }

    /// The key of this name. If there is none, that is reported.
    pub(super) fn field<'k>(
        &mut self,
        owner: &str,
        keys: &'k [Key],
        Name { text, span }: &Name,
    ) -> Option<&'k Key> {
        let name = snake_case(text);
        if let found @ Some(_) = keys.iter().find(|key| key.name == *text || key.name == name) {
            return found;
        }
        let known = keys.iter().map(|key| &*key.name);
        let meant = near_misses(&name, known.clone());
        let code = if meant.is_empty() { &codes::UNKNOWN_KEY } else { &codes::MISSPELT_KEY };
        let help = if keys.is_empty() {
            "it has no field".to_owned()
        } else {
            format!("it has {}", known.collect::<Vec<_>>().join(", "))
        };
        self.site.diagnostics.push(suggest(
            code.at(*span, format!("{owner} has no `{text}`")).help(help),
            *span,
            text,
            &meant,
        ));
        None
    }
}

fn declared_by(node: &Node) -> impl Iterator<Item = &str> {
    let own = node.behaviour.iter();
    own.flat_map(|own| {
        own.state
            .iter()
            .chain(own.variables.iter())
            .map(|entry| entry.0)
            .chain(own.functions.keys())
    })
    .map(SmolStr::as_str)
}
