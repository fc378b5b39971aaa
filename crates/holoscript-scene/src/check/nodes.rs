//! Builds nodes from expanded definitions, and checks their keys.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use holoscript_syntax::{Dimension, Span};
use smol_str::SmolStr;

use super::NODE_KEYS;
use super::definition::Definition;
use super::templates::Templates;
use crate::look::FOREIGN_SHAPES;
use crate::schema::vector_parts;
use crate::spelling::{is_everyday_word, near_misses, spelt, suggest, within};
use crate::{
    Color, Entry, Key, Look, Map, Node, NodeId, NumberOrVector, OrderedMap, Registry, Role,
    SHAPE_NAMES, Setting, Shape, Site, Test, TraitSchema, Transform, Value, codes, indexed_name,
};

/// Further from the origin than this, single precision cannot tell metres apart.
const FARTHEST: f64 = 1e9;

pub(super) struct Builder<'a, 's> {
    pub(super) registry: &'a Registry,
    pub(super) templates: &'a Templates<'a>,
    pub(super) site: &'a mut Site<'s>,
    pub(super) nodes: Vec<Node>,
    pub(super) tests: Vec<Test>,
    /// `position`, `rotation` and `scale`.
    place_keys: [Key; 3],
    /// Copies of schemas that take nothing of the world's limits.
    pub(super) unloaded: OrderedMap<SmolStr, Arc<TraitSchema>>,
}

impl<'a, 's> Builder<'a, 's> {
    pub(super) fn new(
        registry: &'a Registry,
        templates: &'a Templates<'a>,
        site: &'a mut Site<'s>,
    ) -> Self {
        let place_keys = [
            Key::new("position", "", &DVec3::ZERO).unit(Dimension::Length),
            Key::new("rotation", "", &NumberOrVector::Vector(DVec3::ZERO)).unit(Dimension::Angle),
            Key::new("scale", "", &NumberOrVector::Number(1.0)),
        ];
        let place_keys = place_keys.map(|key| key.range(-FARTHEST, FARTHEST));
        let (nodes, tests, unloaded) = Default::default();
        Self { registry, templates, site, nodes, tests, place_keys, unloaded }
    }

    /// Adds nodes that share a parent, and all inside them.
    pub(super) fn siblings(&mut self, definitions: Vec<Arc<Definition>>, parent: Option<NodeId>) {
        let (mut names, is_alone) =
            (OrderedMap::<SmolStr, Span>::default(), definitions.len() == 1);
        names.reserve(if is_alone { 0 } else { definitions.len() });
        // A name that is made for a node must not be one that a sibling was given.
        let written = definitions.iter().filter_map(|definition| definition.name.as_ref());
        let taken: OrderedMap<_, _> =
            written.filter(|name| name.contains('#')).map(|name| (name.clone(), ())).collect();
        for (index, definition) in definitions.into_iter().enumerate() {
            let indexed_name = |stem: &str| {
                let mut name = indexed_name(stem, index);
                while taken.contains_key(&name) {
                    name = indexed_name(&name, index);
                }
                name
            };
            let definition = Arc::unwrap_or_clone(definition);
            let name = match &definition.name {
                None => indexed_name(&definition.kind),
                Some(name)
                    if !is_alone
                        && *names.entry(name.clone()).or_insert(definition.span)
                            != definition.span =>
                {
                    let warning = codes::DUPLICATE
                        .at(definition.span, format!("two siblings are named `{name}`"));
                    self.site.diagnostics.push(
                        warning
                            .related(names[name], "first here")
                            .help("rename one: `find` gives the first"),
                    );
                    indexed_name(name)
                }
                Some(name) => name.clone(),
            };
            self.node(definition, name, parent);
            self.site.drop_repeats();
        }
    }

    fn node(&mut self, definition: Definition, name: SmolStr, parent: Option<NodeId>) {
        let Definition {
            kind,
            role,
            span,
            mut properties,
            traits,
            behaviour,
            children,
            data,
            tests,
            ..
        } = definition;
        let id = NodeId(self.nodes.len() as u32);
        let role = if role == Role::World && parent.is_some() { Role::Zone } else { role };
        let scope = parent
            .filter(|_| !role.is_scope())
            .map_or(id, |parent| self.nodes[parent.index()].scope);
        if let Some(gravity) = properties.entry("gravity").filter(|_| role.is_scope()) {
            let warning = codes::NO_EFFECT.at(gravity.key_span, "`gravity` has no effect here");
            self.site.diagnostics.push(warning.help("write `environment { gravity: ... }`"));
        }
        let traits = self.traits(traits, &properties);
        let mut look = self.look(&kind, &properties);
        let transform = self.transform(&mut properties);
        let [_, height, depth] = transform.scale.to_array();
        look.is_upright = matches!(look.shape, Some(Shape::Plane | Shape::Disc))
            && (look.is_upright || depth == 1.0 && height != 1.0);
        self.tests.extend(tests.into_iter().map(|routine| Test { node: id, routine }));
        self.nodes.push(Node {
            kind,
            role,
            name,
            span,
            parent,
            descendants: 0,
            scope,
            transform,
            look,
            properties,
            traits,
            behaviour,
            data,
        });
        self.siblings(children, Some(id));
        self.nodes[id.index()].descendants = self.nodes.len() as u32 - id.0 - 1;
    }

    /// Takes the node's place out of its properties.
    fn transform(&mut self, properties: &mut Map) -> Transform {
        let (mut transform, mut taken) = (Transform::default(), Vec::new());
        for (written, entry) in properties.iter() {
            let name = spelt(written);
            let Some(key) = self.place_keys.iter().find(|key| key.name == *name) else { continue };
            let value = &entry.value;
            if !super::statements::is_constant(value) || value.as_text().is_some() {
                let warning = codes::NO_EFFECT.at(
                    value.span,
                    format!("`{name}` is not given as numbers, so it has no effect"),
                );
                self.site.diagnostics.push(
                    warning.help(format!("write numbers, or set `this.{name}` in `on_attach`")),
                );
                continue;
            }
            taken.push(entry.key_span);
            let quaternion = value.as_list().filter(|_| name == "rotation").and_then(|parts| {
                parts.iter().map(Value::as_number).collect::<Option<Vec<_>>>()?.try_into().ok()
            });
            if let Some(parts) =
                quaternion.and_then(|parts: [f64; 4]| glam::DVec4::from(parts).try_normalize())
            {
                transform.set_orientation(DQuat::from_vec4(parts));
                continue;
            }
            let whole = (name == "scale")
                .then(|| vector_parts(value, DVec3::ONE))
                .flatten()
                .map(|parts| Value { span: value.span, ..parts.into_iter().collect() });
            let Some(given) = key
                .check(whole.as_ref().unwrap_or(value), self.site)
                .as_ref()
                .and_then(NumberOrVector::from_value)
            else {
                continue;
            };
            match &*name {
                "position" => transform.position = given.along(DVec3::ONE),
                "rotation" => transform.rotation = given.along(DVec3::Y),
                _ => transform.scale = given.along(DVec3::ONE),
            }
        }
        if taken.len() == properties.len() {
            *properties = Map::default();
        } else if !taken.is_empty() {
            properties.retain(|_, entry| !taken.contains(&entry.key_span));
        }
        transform
    }

    fn look(&mut self, kind: &str, properties: &Map) -> Look {
        let shape = if kind == "orb" {
            Some(Shape::Sphere)
        } else {
            SHAPE_NAMES.iter().find(|name| name.0 == kind).map(|name| name.1)
        };
        let mut look = Look { shape, ..Look::default() };
        for (written, entry @ Entry { value, .. }) in properties.iter() {
            let name = spelt(written);
            let material = value
                .as_text()
                .filter(|_| name == "material")
                .and_then(|name| self.templates.material(name, value.span, self.site));
            look.set(&name, material.unwrap_or(value));
            if matches!(&*name, "geometry" | "shape" | "mesh") && look.shape == Some(Shape::Foreign)
            {
                self.near_shape(value.as_map().and_then(|keys| keys.find("type")).unwrap_or(value));
            } else if name == "color" {
                self.check_color(value);
            } else if matches!(&*name, "visible" | "opacity" | "roughness" | "metallic") {
                self.check_finish(&name, value);
            } else if NODE_KEYS.iter().all(|key| key.0 != name) {
                self.near_key(written, &name, entry, properties);
            }
        }
        look.measure(properties);
        look
    }

    /// A bare word may be a variable of another runtime, so only a string or a `#` is held to be a colour.
    fn check_color(&mut self, value: &Value) {
        let written = self.site.written(value.span);
        if value.as_text().is_some()
            && written.starts_with(['"', '\'', '#'])
            && Color::from_value(value).is_none()
        {
            let warning = codes::NO_EFFECT.at(value.span, format!("{written} is not a colour"));
            self.site
                .diagnostics
                .push(warning.help("write a CSS colour, such as \"#ff8800\" or \"teal\""));
        }
    }

    fn check_finish(&mut self, name: &str, value: &Value) {
        let (fits, wanted) = match name {
            "visible" => (value.as_bool().is_some(), "true or false"),
            _ => (
                value.as_number().is_some_and(|share| (0.0..=1.0).contains(&share)),
                "a number from 0 to 1",
            ),
        };
        if !fits {
            let warning = codes::NO_EFFECT.at(value.span, format!("`{name}` takes {wanted}"));
            self.site
                .diagnostics
                .push(warning.help(format!("write {wanted}, or set `this.{name}` in a handler")));
        }
    }

    fn near_shape(&mut self, value: &Value) {
        let Some(word) = value
            .as_text()
            .map(|word| word.to_lowercase())
            .filter(|word| !FOREIGN_SHAPES.contains(&&**word) && !is_everyday_word(word))
        else {
            return;
        };
        let meant =
            within(
                &word,
                SHAPE_NAMES.iter().map(|name| name.0),
                |letters| if letters > 5 { 2 } else { 1 },
            );
        if !meant.is_empty() {
            let warning = codes::NEAR_MISS.at(value.span, format!("there is no shape \"{word}\""));
            self.site.diagnostics.push(suggest(
                warning,
                value.span,
                self.site.written(value.span),
                &meant,
            ));
        }
    }

    /// A key beside the one that it is near is taken to be meant.
    fn near_key(&mut self, written: &str, name: &str, entry: &Entry, properties: &Map) {
        let mut meant = near_node_keys(name);
        meant.retain(|key| properties.find(key).is_none());
        if !meant.is_empty() {
            let warning = codes::NEAR_MISS.at(
                entry.key_span,
                format!("`{written}` is kept as data, and is not one of a node's own keys"),
            );
            self.site.diagnostics.push(suggest(
                warning,
                entry.key_span,
                self.site.written(entry.key_span),
                &meant,
            ));
        }
    }
}

/// The keys of a node that a name may be a slip for. A plural or an everyday word is taken to be meant.
pub(super) fn near_node_keys(name: &str) -> Vec<&'static str> {
    let mut meant =
        near_misses(name, NODE_KEYS.iter().map(|key| key.0).filter(|key| key.len() > 4));
    meant.retain(|key| !is_everyday_word(name) && !name.starts_with(key));
    meant
}
