//! `spawn`, `destroy`, `attach` and `detach`. Each checks what it is given at once, so that a mistake
//! points at its call, and takes effect at the end of the tick.

use holoscript_scene::{Entry, Look, Map, Node, NodeId, Role, Shape, Site, TraitUse, Transform};
use holoscript_scene::{catalogue, snake_case, trait_name};
use holoscript_script::{Failure, Record, Result, Value};
use holoscript_syntax::{Diagnostic, Span};
use smol_str::SmolStr;

use super::functions::{Invocation, MAX_NAME_BYTES};
use crate::MAX_PENDING;
use crate::lifecycle::Change;

/// What each spawned node costs the call, which keeps an endless loop of them short of the limit on nodes.
const NODE_STEPS: usize = 16;

impl Invocation<'_> {
    fn check_room(&self) -> Result<()> {
        if self.simulation.changes.len() >= MAX_PENDING {
            let message = format!(
                "more than the limit of {MAX_PENDING} changes are waiting for the end of the tick"
            );
            return Err(Failure::limit(message));
        }
        Ok(())
    }

    fn request(&mut self, change: Change) -> Result<Value> {
        self.check_room()?;
        self.simulation.changes.push(change);
        Ok(Value::NULL)
    }

    fn target(&mut self) -> Result<NodeId> {
        let target = self.take_target().unwrap_or(self.context.node);
        self.simulation.living(target)
    }

    /// The entries of a map, which may be null, with their keys as text.
    fn entries(&self, map: Value) -> Result<Vec<(SmolStr, Value, Value)>> {
        let heap = &self.machine.heap;
        let Some(entries) = heap.entries(map) else {
            return if map == Value::NULL {
                Ok(Vec::new())
            } else {
                Err(Failure::new(format!("a map is needed here, not {}", map.noun())))
            };
        };
        let named = |(key, value)| {
            let name = heap.text(key).unwrap_or_default();
            heap.spend(1 + name.len() / 16).map(|()| (name.into(), key, value))
        };
        entries.map(named).collect()
    }

    /// Each trait that the arguments name, as `"glow", { keys }` or as `@glow(keys)`.
    fn traits(&self) -> Result<Vec<(SmolStr, Value)>> {
        if self.machine.heap.entries(self.argument(0)).is_some() {
            return Ok(self
                .entries(self.argument(0))?
                .into_iter()
                .map(|(name, _, keys)| (name, keys))
                .collect());
        }
        Ok(vec![(self.text(0, "the name of a trait is needed here")?.into(), self.argument(1))])
    }

    /// A use of a trait, under its own name and with its keys checked.
    fn trait_use(&self, node: NodeId, name: &str, keys: Value) -> Result<TraitUse> {
        let (scene, span) = (&self.simulation.stage.scene, self.machine.place());
        let name = trait_name(name);
        self.entries(keys)?;
        let keys = self.simulation.export_paying(&self.machine.heap, keys)?;
        let keys = keys.as_map().cloned().unwrap_or_default();
        self.machine.heap.spend(NODE_STEPS)?;
        let schema = match scene.registry.look_up(&name) {
            Ok(schema) => schema,
            Err(_) if catalogue::keys(&name).is_some() => {
                return Ok(TraitUse { name, span, keys, schema: None });
            }
            Err(help) => {
                return Err(Failure::new(format!("there is no trait `@{name:.80}`")).help(help));
            }
        };
        let mut site = Site::new(&scene.sources);
        let keys = schema.with_node_keys(&keys, &scene.node(node).properties, &scene.sources);
        let keys = schema.check(&keys, span, &mut site);
        schema.check_conflicts(&keys, span, &mut site);
        match site.diagnostics.into_iter().find(Diagnostic::is_error) {
            Some(error) => {
                Err(error.help.into_iter().fold(Failure::new(error.message), Failure::help))
            }
            None => {
                Ok(TraitUse { name: schema.name.clone(), span, keys, schema: Some(schema.clone()) })
            }
        }
    }
}

pub(super) fn attach(call: &mut Invocation) -> Result<Value> {
    let node = call.target()?;
    for (name, keys) in call.traits()? {
        call.request(Change::Attach(node, Box::new(call.trait_use(node, &name, keys)?)))?;
    }
    Ok(Value::NULL)
}

pub(super) fn detach(call: &mut Invocation) -> Result<Value> {
    let node = call.target()?;
    for (name, _) in call.traits()? {
        let name = trait_name(&name);
        let name = call
            .simulation
            .stage
            .scene
            .registry
            .get(&name)
            .map_or(name, |schema| schema.name.clone());
        call.machine.heap.spend(name.len())?;
        call.request(Change::Detach(node, name))?;
    }
    Ok(Value::NULL)
}

/// `destroy()`, `destroy(node)`, `destroy("Name")` or `node.destroy()`. What is gone already stays so.
pub(super) fn destroy(call: &mut Invocation) -> Result<Value> {
    let (target, stage) = (call.take_target(), &call.simulation.stage);
    let node = match (target, call.arguments) {
        (Some(target), _) => call.simulation.living(target).ok(),
        (None, []) => call.own_node().ok(),
        (None, [Value::NULL, ..]) => None,
        _ => stage.search(
            call.text(0, "`destroy` takes a node or its name")?,
            stage.root(call.own_node()?),
        ),
    };
    match node {
        Some(node) if stage.scene.node(node).parent.is_none() => {
            Err(Failure::new("a world cannot be destroyed"))
        }
        Some(node) => call.request(Change::Destroy(node)),
        None => Ok(Value::NULL),
    }
}

/// A node of no template, as `spawn("sphere")` or `spawn({ ... })` makes.
fn plain(kind: &str, span: Span) -> Option<Node> {
    let (kind, none) = (snake_case(kind), NodeId(0));
    Some(Node {
        role: Role::of(&kind).filter(|&role| role != Role::World)?,
        look: Look { shape: Shape::named(&kind), ..Look::default() },
        name: kind.clone(),
        kind,
        span,
        parent: None,
        descendants: 0,
        scope: none,
        transform: Transform::default(),
        properties: Map::default(),
        traits: Vec::new(),
        behaviour: None,
        data: Vec::new(),
    })
}

/// `spawn(template, properties)`, `spawn(properties)` and `spawn using "T" at [x, y, z]`.
pub(super) fn spawn(call: &mut Invocation) -> Result<Value> {
    let heap = &call.machine.heap;
    let is_filler = |value: &Value| matches!(heap.text(*value), Some("using" | "at" | "with"));
    let (mut template, mut name, mut entries) = (None, None, Vec::new());
    for &argument in call.arguments.iter().filter(|argument| !is_filler(argument)) {
        match heap.text(argument) {
            Some(text) if template.is_none() => template = Some(SmolStr::from(text)),
            _ if heap.list(argument).is_some() => {
                entries.push(("position".into(), Value::NULL, argument))
            }
            _ => entries.extend(call.entries(argument)?),
        }
    }
    for (key, _, value) in entries.extract_if(.., |entry| matches!(&*entry.0, "name" | "template"))
    {
        let text = heap.text(value).filter(|text| text.len() <= MAX_NAME_BYTES).map(SmolStr::from);
        let text = text.ok_or_else(|| {
            Failure::new(format!("`{key}` needs a string of at most {MAX_NAME_BYTES} bytes"))
        })?;
        *(if key == "name" { &mut name } else { &mut template }) = Some(text);
    }
    let (scene, template) =
        (&call.simulation.stage.scene, template.unwrap_or_else(|| "object".into()));
    let nodes = scene
        .template(&template, call.machine.place())
        .map(<[_]>::to_vec)
        .or_else(|| Some(vec![plain(&template, call.machine.place())?]));
    let nodes =
        nodes.ok_or_else(|| Failure::new(format!("there is no template `{template:.80}`")))?;
    heap.spend(nodes.len() * NODE_STEPS)?;
    call.check_room()?;
    let scope = scene.node(call.own_node()?).scope;
    let root = call.simulation.stage.spawn(nodes, scope, name.as_deref())?;
    call.simulation.changes.push(Change::Enter(root));
    for node in call.simulation.stage.extent(root) {
        call.simulation.prepare_code(call.machine, node);
    }
    for (name, _, value) in entries {
        configure(call, root, &name, value)?;
    }
    call.simulation.set_up_early(call.machine, call.simulation.stage.extent(root));
    Ok(call.simulation.handle(root).into())
}

/// Gives a spawned node one entry of the properties that it was spawned with.
fn configure(call: &mut Invocation, node: NodeId, name: &str, value: Value) -> Result<()> {
    if name.starts_with('@') {
        let used = call.trait_use(node, name, value)?;
        let traits = &mut call.simulation.stage.scene.nodes[node.index()].traits;
        match traits.iter_mut().find(|known| known.name == used.name) {
            Some(known) => known.keys.merge(&used.keys),
            None => traits.push(used),
        }
        return Ok(());
    }
    if name == "state" {
        let state = call.simulation.object(&mut call.machine.heap, node).record(Record::State);
        return call
            .entries(value)?
            .into_iter()
            .try_for_each(|(_, key, value)| call.machine.heap.insert(state, key, value));
    }
    offer_to_traits(call, node, name, value)?;
    let key = call.machine.heap.symbol(name);
    call.simulation.set_member(&mut call.machine.heap, node, key, value)
}

/// A property that a node is spawned with is a key of its traits, as it would be in the source: unless
/// the trait was itself given that key.
fn offer_to_traits(call: &mut Invocation, node: NodeId, name: &str, value: Value) -> Result<()> {
    if call.simulation.stage.scene.node(node).traits.iter().all(|used| used.schema.is_none()) {
        return Ok(());
    }
    let offered =
        Map::from_iter([(name, call.simulation.export_paying(&call.machine.heap, value)?)]);
    let scene = &mut call.simulation.stage.scene;
    let Node { traits, properties, .. } = &mut scene.nodes[node.index()];
    for used in traits {
        let Some(schema) = &used.schema else { continue };
        let is_from_node =
            |taken: &Entry| properties.iter().any(|(_, own)| own.key_span == taken.key_span);
        for (name, entry) in schema.with_node_keys(&Map::default(), &offered, &scene.sources).iter()
        {
            let checked = schema
                .key(name)
                .and_then(|key| key.check(&entry.value, &mut Site::new(&scene.sources)));
            if let Some(checked) =
                checked.filter(|_| used.keys.entry(name).is_none_or(is_from_node))
            {
                used.keys.set(name, checked);
            }
        }
    }
    Ok(())
}
