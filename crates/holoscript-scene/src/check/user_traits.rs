//! Traits and hubs that a world defines.

use holoscript_syntax::ast::{Block, ExprKind, HeaderPart, Item, ItemKind, Name};
use holoscript_syntax::{Span, Unit};

use super::definition::Definition;
use super::gather::Gatherer;
use super::routines::{self, word_of};
use super::statements::is_constant;
use crate::schema::vector_parts;
use crate::spelling::{near_misses, suggest};
use crate::{
    BoardSchema, Data, Key, OrderedMap, Ranks, Reads, Registry, Role, Site, TraitSchema, Type,
    Value, codes, priority, snake_case, trait_name,
};

/// A key is found by a search of them all.
const MAX_KEYS: usize = 1024;

const PARTS: &str =
    "a trait has keys, `config`, `state`, `reads`, `writes`, `priority`, handlers and functions";
const PART_NAMES: [&str; 4] = ["config", "reads", "writes", "priority"];

impl Gatherer<'_> {
    pub(super) fn user_trait(&mut self, block: &Block, span: Span) {
        let name = match block.header.first() {
            Some(HeaderPart::Trait(used)) => &used.name,
            Some(HeaderPart::Word(name) | HeaderPart::String(name)) => name,
            _ => {
                return self.bad_definition(
                    block.kind.span,
                    "this trait has no name".into(),
                    "write `trait @name { }`",
                );
            }
        };
        let mut schema =
            TraitSchema::with_keys(&trait_name(&name.text), self.doc_before(span), Vec::new());
        if let Some(HeaderPart::Word(word)) = block.header.get(1) {
            let warning = codes::NO_EFFECT.at(
                word.span,
                format!("`{}` has no effect: a trait takes nothing from another", word.text),
            );
            self.reader.diagnostics.push(warning.help("put both traits on the node"));
        }
        let (mut rest, mut config, mut given_priority) = (Vec::new(), Vec::new(), None);
        if let HeaderPart::Trait(used) = &block.header[0] {
            config
                .extend(used.arguments.iter().chain(&used.body).flat_map(|keys| keys.items.iter()));
        }
        for item in block.body.items.iter() {
            match &item.kind {
                ItemKind::Block(part) if part.kind.text == "config" => {
                    config.extend(part.body.items.iter())
                }
                ItemKind::Block(part) if part.kind.text == "writes" => {
                    match (&part.header[..], &schema.writes) {
                        ([HeaderPart::Word(board) | HeaderPart::String(board)], None) => {
                            let fields = self.keys(part.body.items.iter(), false);
                            schema = schema.writes(BoardSchema {
                                name: board.text.clone(),
                                fields,
                                methods: Vec::new(),
                            });
                        }
                        _ => self.bad_definition(
                            part.kind.span,
                            "a hub writes one named blackboard".into(),
                            "write `writes name { field: 0 }`, once",
                        ),
                    }
                }
                ItemKind::Command(command) if command.name.text == "reads" => {
                    schema.reads.extend(command.arguments.iter().filter_map(word_of).map(reads));
                }
                ItemKind::Property(property) => match (&*property.key.text, &property.value.kind) {
                    ("config", ExprKind::Body(keys)) => config.extend(keys.items.iter()),
                    ("reads", ExprKind::List(boards)) => {
                        schema.reads.extend(boards.iter().filter_map(word_of).map(reads))
                    }
                    ("reads", _) => schema.reads.extend(word_of(&property.value).map(reads)),
                    ("priority", _) => {
                        let value = self.reader.value(&property.value);
                        given_priority = value
                            .as_number()
                            .filter(|number| number.fract() == 0.0)
                            .map(|number| number as i32);
                        if given_priority.is_none() {
                            let error =
                                codes::WRONG_TYPE.at(value.span, "`priority` takes a whole number");
                            self.reader
                                .diagnostics
                                .push(error.help("hubs have 1000, handlers 500, physics 200"));
                        }
                    }
                    (key, _)
                        if key != "state"
                            && near_misses(key, PART_NAMES).is_empty()
                            && routines::of_property(property, item.span).is_none() =>
                    {
                        config.push(item)
                    }
                    _ => rest.push(item.clone()),
                },
                _ => rest.push(item.clone()),
            }
        }
        schema.keys = self.keys(config, true);
        schema.priority = given_priority.unwrap_or(if schema.writes.is_some() {
            priority::HUB
        } else {
            priority::HANDLER
        });
        let mut inside = Definition::new("trait".into(), Role::Object, None, name.span);
        self.body(&rest, block.body.span, &mut inside);
        self.refuse_strays(&rest, &inside);
        inside.behaviour_mut().prune_set_up();
        schema.definition = Some((name.span, inside.behaviour.unwrap_or_default()));
        self.declarations.traits.push(schema);
    }

    /// Reports the items of a trait that were read as keys, nodes, traits or data.
    fn refuse_strays(&mut self, items: &[Item], inside: &Definition) {
        let data: OrderedMap<_, _> = inside.data.iter().map(|data| (&data.kind, ())).collect();
        for item in items {
            let (word, is_stray) = match &item.kind {
                ItemKind::Property(property) => {
                    (&property.key, inside.properties.entry(&property.key.text).is_some())
                }
                ItemKind::Trait(used) => (&used.name, !inside.traits.is_empty()),
                ItemKind::Command(command) => (&command.name, true),
                ItemKind::Block(block) => {
                    let kind = snake_case(&block.kind.text);
                    (&block.kind, Role::of(&kind).is_some() || data.contains_key(&kind))
                }
                _ => continue,
            };
            if is_stray {
                let error = codes::BAD_DEFINITION
                    .at(word.span, format!("a trait cannot hold `{}`", word.text))
                    .help(PARTS);
                if word.text == "reads" {
                    let help = "end `reads` and its names with a line break or `;`";
                    self.bad_definition(
                        word.span,
                        "this `reads` runs on into a block".into(),
                        help,
                    );
                    continue;
                }
                let meant = near_misses(&word.text, PART_NAMES);
                self.reader.diagnostics.push(suggest(error, word.span, &word.text, &meant));
            }
        }
    }

    fn bad_definition(&mut self, span: Span, message: String, help: &str) {
        self.reader.diagnostics.push(codes::BAD_DEFINITION.at(span, message).help(help));
    }

    /// Keys whose defaults give their types. A world may write a key in either case, so those of
    /// `config` also get their snake case as a name.
    fn keys<'i>(&mut self, items: impl IntoIterator<Item = &'i Item>, is_config: bool) -> Vec<Key> {
        let mut entries = crate::Map::default();
        for item in items {
            if !self.reader.entry(&mut entries, item) {
                self.bad_definition(
                    item.span,
                    "this is not a key with a default".into(),
                    "write `name: value`",
                );
            }
        }
        if let Some((_, entry)) = entries.iter().nth(MAX_KEYS) {
            let message = format!("a trait or a blackboard has at most {MAX_KEYS} keys");
            let error = holoscript_syntax::codes::LIMIT.at(entry.key_span, message);
            self.reader.diagnostics.push(error.help("gather keys into maps"));
        }
        let is_formula =
            |value: &&Value| !is_constant(value) && self.reader.text(value.span).contains('(');
        for value in
            entries.iter().map(|(_, entry)| &entry.value).filter(is_formula).collect::<Vec<_>>()
        {
            let warning = codes::NO_EFFECT.at(
                value.span,
                "this default has no value before the world runs, so code reads its text",
            );
            self.reader
                .diagnostics
                .push(warning.help("write a literal, or work it out in `state` or in `on_attach`"));
        }
        let keys = entries.iter().take(MAX_KEYS).map(|(name, entry)| {
            let (kind, default) = match named_type(self.reader.text(entry.value.span)) {
                Some(kind) => (kind, &Value::default()),
                None => (type_of(&entry.value), &entry.value),
            };
            let doc = self.doc_before(entry.key_span);
            let key = Key { kind, unit: unit_of(default), ..Key::new(name, &doc, default) };
            if is_config && snake_case(name) != *name { key.alias(&snake_case(name)) } else { key }
        });
        keys.collect()
    }

    /// The `///` lines just above a place.
    fn doc_before(&self, place: Span) -> String {
        let (mut lines, mut next) = (Vec::new(), place.start);
        for &comment in self.comments
            [..self.comments.partition_point(|comment| comment.end <= place.start)]
            .iter()
            .rev()
        {
            let is_adjacent =
                matches!(self.reader.text(Span::new(comment.end, next)).trim(), "" | "export");
            let Some(line) = self.reader.text(comment).strip_prefix("///").filter(|_| is_adjacent)
            else {
                break;
            };
            lines.push(line.trim());
            next = comment.start;
        }
        lines.reverse();
        lines.join("\n")
    }
}

/// A world's own blackboard has no hub unless the world places one, so reading it requires that.
fn reads(board: Name) -> Reads {
    Reads {
        board: board.text.trim_start_matches('@').into(),
        fields: Vec::new(),
        is_required: true,
        span: board.span,
    }
}

/// `speed: number` gives a type, and no default.
fn named_type(written: &str) -> Option<Type> {
    match written {
        "number" | "float" => Some(Type::Number),
        "int" | "integer" => Some(Type::Integer),
        "string" => Some(Type::Text),
        "bool" | "boolean" => Some(Type::Bool),
        _ => None,
    }
}

fn type_of(default: &Value) -> Type {
    let is_vector = |parts: [Value; 3]| parts.iter().all(|part| part.as_number().is_some());
    match &default.data {
        Data::Bool(_) => Type::Bool,
        Data::Number(_) => Type::Number,
        Data::Text(_) => Type::Text,
        Data::List(list)
            if list.len() == 3
                && vector_parts(default, glam::DVec3::ZERO).is_some_and(is_vector) =>
        {
            Type::Vector
        }
        Data::List(_) => Type::List(Box::new(Type::Any)),
        _ => Type::Any,
    }
}

fn unit_of(default: &Value) -> Option<holoscript_syntax::Dimension> {
    match default.data {
        Data::Number(number) if number.unit == Unit::M => {
            Some(holoscript_syntax::Dimension::Length)
        }
        Data::Number(holoscript_syntax::Quantity { unit: Unit::Known(dimension), .. }) => {
            Some(dimension)
        }
        _ => None,
    }
}

/// Adds a world's traits to its registry, and checks what they read against one another.
pub(super) fn register(mut traits: Vec<TraitSchema>, registry: &mut Registry, site: &mut Site) {
    traits.sort_by_key(|schema| schema.definition.as_ref().map(|definition| definition.0));
    let mut added = Vec::new();
    for mut schema in traits {
        let span = schema.definition.as_ref().map_or_else(Span::default, |definition| definition.0);
        let board = schema
            .writes
            .as_ref()
            .and_then(|board| Some((&board.name, registry.hub(&board.name)?)));
        let (first, error) = match (registry.get(&schema.name), board) {
            (Some(first), _) => (
                first,
                codes::BAD_DEFINITION.at(span, format!("`@{}` is already defined", schema.name)),
            ),
            (_, Some((board, hub))) => (
                hub,
                codes::FOREIGN_WRITE.at(span, format!("only `@{}` may write `{board}`", hub.name)),
            ),
            _ => {
                for read in &mut schema.reads {
                    read.is_required =
                        registry.hub(&read.board).is_none_or(|hub| hub.definition.is_some());
                }
                added.push((span, registry.add(schema)));
                continue;
            }
        };
        let error = error.help("choose another name");
        site.diagnostics.push(
            first
                .definition
                .iter()
                .fold(error, |error, first| error.related(first.0, "defined here")),
        );
    }
    let ranks = Ranks::new(registry);
    for (span, schema) in added {
        for read in &schema.reads {
            let (name, board) = (&schema.name, &read.board);
            let Some(hub) = registry.hub(board) else {
                let error =
                    codes::UNDECLARED_READ.at(read.span, format!("no hub writes `{board}`"));
                let error = error.help(format!("define a trait with `writes {board} {{ }}`"));
                let meant = near_misses(board, registry.boards().map(|known| &*known.name));
                site.diagnostics.push(suggest(error, read.span, site.written(read.span), &meant));
                continue;
            };
            let error = if schema.writes.is_some() && ranks.is_stuck(board) {
                let message =
                    format!("`@{name}` waits for `{board}`, which depends on a cycle of hubs");
                codes::ORDER
                    .at(read.span, message)
                    .help("remove one of the `reads`, and send an event instead")
            } else if schema.priority > hub.priority {
                let message = format!(
                    "`@{name}` has priority {}, so it would run before `@{}`, which it reads",
                    schema.priority, hub.name
                );
                codes::ORDER
                    .at(span, message)
                    .related(read.span, "read here")
                    .help(format!("give it a priority of {} or less", hub.priority))
            } else {
                continue;
            };
            site.diagnostics.push(
                hub.definition
                    .iter()
                    .fold(error, |error, hub| error.related(hub.0, "the hub is defined here")),
            );
        }
    }
}
