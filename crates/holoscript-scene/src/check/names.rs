//! Checks what code refers to: blackboards, events, other nodes, and names that nothing defines.

use std::cell::OnceCell;
use std::sync::Arc;

use holoscript_script::Use;
use holoscript_syntax::Span;
use holoscript_syntax::ast::Name;
use smol_str::SmolStr;

use super::gather::Declarations;
use super::statements::is_constant;
use crate::spelling::{are_related, near_misses, suggest};
use crate::{
    Behaviour, BoardSchema, Key, Node, NodeId, OrderedMap, RUNTIME_NAMES, Routine, Scene, Site,
    TraitSchema, codes, lifecycle, priority, snake_case,
};

type Names<'a> = OrderedMap<&'a str, ()>;

/// Whose code is being checked.
#[derive(Clone, Copy)]
enum Owner<'a> {
    Node(NodeId),
    Test(NodeId),
    Trait(&'a TraitSchema),
    /// A template that no node uses, or a file that is only imported.
    Unplaced,
}

pub(super) struct NameCheck<'a, 's> {
    scene: &'a Scene,
    site: &'a mut Site<'s>,
    /// The events that something can send. `None` if code sends one whose name it works out.
    sent: Option<OrderedMap<SmolStr, ()>>,
    /// The names that code gives to the nodes that it spawns. `None` if it works one out.
    spawned: Option<OrderedMap<SmolStr, ()>>,
    /// Every node's name.
    node_names: OnceCell<Names<'a>>,
    /// Every name that any node declares, for code that does not know its node.
    declared: OnceCell<Names<'a>>,
    /// Every property of an unplaced node.
    unplaced_keys: OnceCell<Names<'a>>,
    /// Templates that are not in the scene's nodes.
    unplaced: &'a [&'a Node],
}

impl<'a, 's> NameCheck<'a, 's> {
    pub(super) fn new(
        scene: &'a Scene,
        unplaced: &'a [&'a Node],
        declarations: &Declarations,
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
            unplaced_keys: OnceCell::new(),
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
            let Some(behaviour) = &node.behaviour else { continue };
            for (index, routine) in behaviour.routines().enumerate() {
                if seen.insert((Arc::as_ptr(routine), node.parent), ()).is_none() {
                    self.routine(routine, index < behaviour.handlers.len(), Owner::Node(id));
                }
            }
        }
        scene
            .tests
            .iter()
            .for_each(|test| self.routine(&test.routine, false, Owner::Test(test.node)));
        for schema in scene.registry.iter() {
            schema
                .definition
                .iter()
                .for_each(|definition| self.behaviour(&definition.1, Owner::Trait(schema)));
        }
        self.unplaced
            .iter()
            .flat_map(|node| &node.behaviour)
            .for_each(|behaviour| self.behaviour(behaviour, Owner::Unplaced));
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
        for (index, routine) in behaviour.routines().enumerate() {
            self.routine(routine, index < behaviour.handlers.len(), owner);
        }
    }

    fn routine(&mut self, routine: &Routine, is_handler: bool, owner: Owner) {
        let event =
            self.scene.registry.events().find(|event| is_handler && event.name == routine.name);
        if is_handler && !self.can_be_sent(&routine.name) {
            self.near_event(routine);
        }
        let mut unknown = Names::default();
        for used in &routine.uses {
            let name = &*used.name.text;
            if used.is_parameter {
                if let (Some(event), Some(key)) = (event, used.members.first()) {
                    self.field(&format!("the data of `{}`", event.name), &event.payload, key);
                }
            } else if self.is_declared(name, owner) {
            } else if let Some(board) = self.scene.registry.board(name) {
                self.board(used, board, owner);
            } else if RUNTIME_NAMES
                .iter()
                .any(|known| known.name == name && (!known.is_for_tests || !is_handler))
            {
                self.runtime_name(used, owner);
            } else if !self.is_property(name, owner) && unknown.insert(name, ()).is_none() {
                self.unknown_name(&used.name, owner);
            }
        }
        self.site.drop_repeats();
    }

    fn nodes(&self) -> impl Iterator<Item = &'a Node> + use<'a> {
        self.scene.nodes.iter().chain(self.unplaced.iter().copied())
    }

    fn node_names(&self) -> &Names<'a> {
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

    fn is_property(&self, name: &str, owner: Owner) -> bool {
        let unplaced_keys = || {
            let keys = self.unplaced.iter().flat_map(|node| node.properties.iter());
            keys.map(|(key, _)| (&**key, ())).collect()
        };
        matches!(name, "position" | "rotation" | "scale")
            || match owner {
                Owner::Node(id) | Owner::Test(id) => {
                    self.scene.node(id).properties.entry(name).is_some()
                }
                Owner::Unplaced => self.unplaced_keys.get_or_init(unplaced_keys).contains_key(name),
                Owner::Trait(_) => false,
            }
    }

    fn unknown_name(&mut self, Name { text, span }: &Name, owner: Owner) {
        let warning = codes::UNKNOWN_NAME.at(*span, format!("this runtime has no `{text}`"));
        let warning = if self.node_names().contains_key(&**text) {
            warning.help(format!("for the node of that name, write `find(\"{text}\")`"))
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
        {
            self.field(&format!("`{name}`"), &board.fields, field);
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

    fn field(&mut self, owner: &str, keys: &[Key], Name { text, span }: &Name) {
        let name = snake_case(text);
        if keys.iter().any(|key| key.name == *text || key.name == name) {
            return;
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
    }

    fn runtime_name(&mut self, used: &Use, owner: Owner) {
        let first_string = used
            .call
            .as_ref()
            .filter(|_| used.members.is_empty())
            .and_then(|call| call.first_string.as_ref());
        match (&*used.name.text, owner, first_string) {
            ("config", Owner::Trait(schema), _) => {
                used.members
                    .iter()
                    .take(1)
                    .for_each(|key| self.field(&format!("`@{}`", schema.name), &schema.keys, key));
            }
            ("find", _, Some(target)) => {
                let last = target.text.rsplit('/').next().unwrap_or_default();
                if !last.contains('#')
                    && self.spawned.as_ref().is_some_and(|names| !names.contains_key(last))
                    && !self.node_names().contains_key(last)
                    && !self.node_names().contains_key(&*target.text)
                {
                    let names =
                        self.node_names.get().into_iter().flat_map(|names| names.keys().copied());
                    let folder = &target.text[..target.text.len() - last.len()];
                    let meant: Vec<_> = self
                        .site
                        .near_misses(last, names)
                        .iter()
                        .map(|name| [folder, name].concat())
                        .collect();
                    self.near_miss(target.span, format!("no node is named `{last}`"), &meant);
                }
            }
            ("spawn", _, Some(template)) if !self.scene.templates.contains_key(&template.text) => {
                let meant = self
                    .site
                    .near_misses(&template.text, self.scene.templates.keys().map(SmolStr::as_str));
                self.near_miss(
                    template.span,
                    format!("there is no template `{}`", template.text),
                    &meant,
                );
            }
            _ => {}
        }
    }

    fn near_miss(&mut self, span: Span, message: String, meant: &[impl AsRef<str>]) {
        if !meant.is_empty() {
            self.site.diagnostics.push(suggest(
                codes::NEAR_MISS.at(span, message),
                span,
                self.site.written(span),
                meant,
            ));
        }
    }

    fn near_event(&mut self, handler: &Routine) {
        let mut meant = self.site.near_misses(
            &handler.name,
            self.sent.iter().flat_map(|sent| sent.keys()).map(SmolStr::as_str),
        );
        // A host may answer a world's `gift_send` with `gift_sent`.
        meant.retain(|event| {
            self.scene.registry.events().any(|known| known.name == *event)
                || !are_related(event, &handler.name)
        });
        let written = self.site.written(handler.name_span).trim_start_matches('@');
        let prefix =
            if snake_case(written).strip_prefix("on_") == Some(&handler.name) { "on_" } else { "" };
        let meant: Vec<_> = meant.iter().map(|event| [prefix, event].concat()).collect();
        self.near_miss(
            handler.name_span,
            format!("nothing sends the event `{}`", handler.name),
            &meant,
        );
    }

    fn emit(&mut self, event: &Name, data: Option<&crate::Value>, handled: &Names) {
        let (name, registry) = (snake_case(&event.text), &self.scene.registry);
        let incoming = registry.events().filter(|known| known.is_incoming);
        let Some(schema) = incoming.clone().find(|known| known.name == name) else {
            if !handled.contains_key(&*name) {
                let mut meant = near_misses(&name, incoming.map(|known| &*known.name));
                meant.retain(|known| !are_related(known, &name));
                self.near_miss(event.span, format!("nothing handles the event `{name}`"), &meant);
            }
            return;
        };
        let Some((keys, span)) = data.and_then(|data| Some((data.as_map()?, data.span))) else {
            return;
        };
        let mut trial = Site::new(self.site.sources);
        schema.check(keys, span, &mut trial);
        let is_worked_out = |place: Span| {
            keys.iter()
                .any(|(_, entry)| entry.value.span.contains(place) && !is_constant(&entry.value))
        };
        self.site.diagnostics.extend(
            trial.diagnostics.into_iter().filter(|diagnostic| !is_worked_out(diagnostic.span)),
        );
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
