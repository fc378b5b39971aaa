//! The scene graph as JSON: what `holoscript parse` prints and snapshots hold. It has no positions in
//! the source, so only a change of meaning changes it.

use glam::DVec3;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;
use smol_str::SmolStr;

use crate::{
    Behaviour, Look, NodeId, OrderedMap, Plain, Ranks, Routine, Scene, Setting, TraitSchema,
    TraitUse, Transform,
};

/// Serializes what a function gives, so that a large graph is written as it is walked.
struct Each<F>(F);

impl<F: Fn() -> I, I: IntoIterator<Item: Serialize>> Serialize for Each<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

#[derive(Clone, Copy)]
struct Graph<'a> {
    scene: &'a Scene,
    ranks: &'a Ranks,
}

impl Serialize for Scene {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let graph = Graph { scene: self, ranks: &Ranks::new(&self.registry) };
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("worlds", &Each(|| self.children(None).map(|id| NodeView(graph, id))))?;
        let defined: OrderedMap<_, _> = self
            .registry
            .iter()
            .filter_map(|schema| Some((&schema.name, graph.definition(schema)?)))
            .collect();
        if !defined.is_empty() {
            map.serialize_entry("traits", &defined)?;
        }
        let steps = || {
            self.schedule().into_iter().map(|step| {
                let name = step.used.map_or("handlers".to_owned(), |used| format!("@{}", used.name));
                json!({ "priority": step.order.priority.0, "node": self.path(step.node), "runs": name })
            })
        };
        map.serialize_entry("schedule", &Each(steps))?;
        if !self.tests.is_empty() {
            map.serialize_entry(
                "tests",
                &Each(|| self.tests.iter().map(|test| &test.routine.name)),
            )?;
        }
        map.serialize_entry("not_simulated", &self.not_simulated)?;
        map.end()
    }
}

impl Graph<'_> {
    /// Each blackboard, with the path of the scope whose hub serves the node.
    fn bindings<'a>(
        &self,
        id: NodeId,
        boards: impl Iterator<Item = &'a SmolStr>,
    ) -> OrderedMap<&'a SmolStr, Option<String>> {
        let scene = self.scene;
        boards
            .map(|board| (board, scene.hub(id, board).map(|hub| scene.path(scene.node(hub).scope))))
            .collect()
    }

    fn trait_use(&self, id: NodeId, used: &TraitUse) -> serde_json::Value {
        let Some(schema) = &used.schema else {
            return json!({ "simulated": false, "config": used.keys });
        };
        let mut view = json!({ "config": schema.with_defaults(&used.keys) });
        if !schema.reads.is_empty() {
            view["reads"] = json!(self.bindings(id, schema.reads.iter().map(|read| &read.board)));
        }
        if let Some(board) = &schema.writes {
            view["writes"] = json!(board.name);
        }
        view
    }

    fn definition(
        &self,
        schema: &TraitSchema,
    ) -> Option<OrderedMap<&'static str, serde_json::Value>> {
        let mut view = self.behaviour(&schema.definition.as_ref()?.1);
        if let Some(board) = &schema.writes {
            let fields: OrderedMap<_, _> =
                board.fields.iter().map(|field| (&field.name, &field.default)).collect();
            view.insert("writes", json!({ &*board.name: fields }));
        }
        Some(view)
    }

    fn behaviour(&self, behaviour: &Behaviour) -> OrderedMap<&'static str, serde_json::Value> {
        // Spacing is left out, so that formatting a file leaves its snapshot as it is.
        let source = |routine: &Routine| {
            let text = self.scene.sources.text(routine.code.span);
            let tokens = holoscript_syntax::tokenize(text, 0).tokens;
            let words = tokens.iter().map(|token| text[token.span.range()].replace("\r\n", "\n"));
            words.collect::<Vec<_>>().join(" ").trim_end().to_owned()
        };
        let handlers: Vec<_> = behaviour
            .handlers
            .iter()
            .map(|handler| json!({ "on": handler.name, "code": source(handler) }))
            .collect();
        let functions: OrderedMap<_, _> =
            behaviour.functions.iter().map(|(name, function)| (name, source(function))).collect();
        let set_up: Vec<_> = behaviour.set_up.iter().map(|part| source(&part.routine)).collect();
        let parts = [
            ("state", behaviour.state.is_empty(), json!(behaviour.state)),
            ("variables", behaviour.variables.is_empty(), json!(behaviour.variables)),
            ("set_up", set_up.is_empty(), json!(set_up)),
            ("handlers", handlers.is_empty(), json!(handlers)),
            ("functions", functions.is_empty(), json!(functions)),
        ];
        parts.into_iter().filter(|part| !part.1).map(|part| (part.0, part.2)).collect()
    }
}

struct NodeView<'a>(Graph<'a>, NodeId);

fn plain(vector: DVec3) -> [Plain; 3] {
    vector.to_array().map(Plain)
}

impl Serialize for NodeView<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(graph, id) = *self;
        let (node, mut map) = (graph.scene.node(id), serializer.serialize_map(None)?);
        macro_rules! entry_if {
            ($($key:literal if $condition:expr => $value:expr;)+) => {
                $(if $condition { map.serialize_entry($key, &$value)?; })+
            };
        }
        let (place, origin, look) = (node.transform, Transform::default(), node.look);
        entry_if! {
            "kind" if true => node.kind;
            "name" if true => node.name;
            "position" if place.position != origin.position => plain(place.position);
            "rotation" if place.rotation != origin.rotation => plain(place.rotation);
            "scale" if place.scale != origin.scale => plain(place.scale);
            "shape" if look.shape.is_some() => look.shape.to_value();
            "size" if look.size != Look::default().size => plain(look.size);
            "upright" if look.is_upright => true;
            "color" if look.color.is_some() => look.color.to_value();
            "properties" if !node.properties.is_empty() => node.properties;
            "traits" if !node.traits.is_empty() =>
                node.traits.iter().map(|used| (&used.name, graph.trait_use(id, used))).collect::<OrderedMap<_, _>>();
            "data" if !node.data.is_empty() => node.data;
        }
        if let Some(behaviour) = &node.behaviour {
            for (key, value) in graph.behaviour(behaviour) {
                map.serialize_entry(key, &value)?;
            }
            let reads = graph.bindings(id, graph.ranks.boards_read(behaviour));
            entry_if! { "reads" if !reads.is_empty() => reads; }
        }
        entry_if! {
            "children" if node.descendants > 0 => Each(|| graph.scene.children(Some(id)).map(|child| NodeView(graph, child)));
        }
        map.end()
    }
}
