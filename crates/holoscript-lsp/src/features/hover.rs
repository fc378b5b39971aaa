//! The documentation of a symbol, in Markdown.

use holoscript_scene::{
    Data, Declared, Key, Reads, Routine, TraitSchema, catalogue, lifecycle, snake_case,
};
use holoscript_syntax::Span;

use super::markdown::{block, code, text};
use crate::analysis::{Analysis, NodeRef, Symbol};

pub(crate) fn hover(analysis: &Analysis, offset: u32) -> Option<(Span, String)> {
    let found = analysis.occurrence_at(offset)?;
    Some((found.span, describe(analysis, &found.symbol, found.node)))
}

/// `node` is where the symbol is used, which decides the hubs that it reads.
pub(super) fn describe(analysis: &Analysis, symbol: &Symbol, node: Option<NodeRef>) -> String {
    let (registry, home) = (analysis.registry(), symbol.home(analysis));
    let prose = |doc: &str| if home.is_some() { text(doc) } else { doc.to_owned() };
    let mut parts = match symbol {
        Symbol::Trait(name) => match registry.get(name) {
            Some(schema) => simulated(analysis, schema, prose(&schema.doc), node),
            None => foreign(name),
        },
        Symbol::Key(set, key) => vec![
            block(&format!("{}.{}", set.label(), key.name)),
            prose(&key.doc),
            facts(key).join("\n"),
        ],
        Symbol::Board(board) => {
            let hub = registry.hub(&board.name).map_or("", |hub| &hub.name);
            let writer = format!("The blackboard that {} writes", code(&format!("@{hub}")));
            vec![
                block(&board.name),
                format!("{writer}{}", whence(analysis, node, &board.name)),
                listed("Fields", board.fields.iter().map(|key| &key.name)),
            ]
        }
        Symbol::Event(name) => event(analysis, name),
        Symbol::Node(node) => {
            let (path, node) = (node.id().map(|id| analysis.scene.path(id)), node.get());
            let [x, y, z] = node.transform.position.to_array();
            vec![
                block(&format!("{} {}", node.kind, path.as_deref().unwrap_or(&node.name))),
                format!("At `[{x}, {y}, {z}]` from its parent."),
                listed("Traits", node.traits.iter().map(|used| format!("@{}", used.name))),
            ]
        }
        Symbol::Declared(name, Declared::Function(routine)) => vec![
            block(&format!("function {}", signature(analysis, name, routine))),
            comment_above(analysis, routine.name_span),
        ],
        Symbol::Local(name, span) if span.start == span.end => {
            vec![block(name), "The handler's parameter.".into()]
        }
        Symbol::Template(span)
        | Symbol::Local(_, span)
        | Symbol::Declared(_, Declared::State(span) | Declared::Variable(span)) => {
            vec![block(line_of(analysis, *span).1), comment_above(analysis, *span)]
        }
        Symbol::File(span) => {
            vec![code(&analysis.scene.sources.file_of(*span).path().to_string_lossy())]
        }
        Symbol::Provided(known) | Symbol::NodeKey(known) | Symbol::Word(known) => {
            vec![block(known.signature), known.doc.into()]
        }
    };
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

/// `name(parameters)`, as they are written.
pub(super) fn signature(analysis: &Analysis, name: &str, routine: &Routine) -> String {
    format!("{name}({})", parameters(analysis, routine).join(", "))
}

pub(super) fn parameters<'a>(analysis: &'a Analysis, routine: &Routine) -> Vec<&'a str> {
    let items = routine.code.parameters.iter().flat_map(|given| given.items.iter());
    items.map(|item| analysis.written(item.span)).collect()
}

fn simulated(
    analysis: &Analysis,
    schema: &TraitSchema,
    doc: String,
    node: Option<NodeRef>,
) -> Vec<String> {
    let mut parts = vec![block(&format!("@{}", schema.name)), doc];
    for read in &schema.reads {
        let fields: Vec<_> = fields_read(schema, read).iter().map(|field| code(field)).collect();
        let fields = if fields.is_empty() { String::new() } else { fields.join(", ") + " of " };
        let (board, whence) = (code(&read.board), whence(analysis, node, &read.board));
        parts.push(format!("**Reads** {fields}{board}{whence}"));
    }
    parts.extend(schema.writes.iter().map(|board| format!("**Writes** {}.", code(&board.name))));
    parts.push(listed("Keys", schema.keys.iter().map(|key| &key.name)));
    for (title, is_incoming) in [("Sends", false), ("Obeys", true)] {
        let events = schema.events.iter().filter(|event| event.is_incoming == is_incoming);
        parts.push(listed(title, events.map(|event| &event.name)));
    }
    parts.push(format!("**Priority** {}", schema.priority));
    parts
}

/// A built-in trait declares its fields. For one that a world defines, its code tells.
fn fields_read(schema: &TraitSchema, read: &Reads) -> Vec<smol_str::SmolStr> {
    let routines = schema.definition.iter().flat_map(|definition| definition.1.routines());
    let mut in_code: Vec<_> = (routines.flat_map(|routine| &routine.uses))
        .filter(|used| used.name.text == read.board)
        .filter_map(|used| Some(snake_case(&used.members.first()?.text)))
        .collect();
    in_code.sort();
    in_code.dedup();
    [read.fields.clone(), in_code].concat()
}

/// The end of a sentence about a blackboard: which hub serves the node.
fn whence(analysis: &Analysis, node: Option<NodeRef>, board: &str) -> String {
    match analysis.hub(node, board) {
        Some((carrier, _)) => format!(", from the hub on {}.", code(&analysis.scene.path(carrier))),
        None if node.and_then(NodeRef::id).is_some() => ". No hub is in scope here.".into(),
        None => ".".into(),
    }
}

fn foreign(name: &str) -> Vec<String> {
    let title = block(&format!("@{name}"));
    let Some(keys) = catalogue::keys(name) else {
        return vec![title, "An unknown trait. It is kept for the host, and not simulated.".into()];
    };
    let doc = "A trait of other runtimes. It is kept for the host, and not simulated.";
    vec![title, doc.into(), listed("Keys", keys)]
}

fn facts(key: &Key) -> Vec<String> {
    let mut facts = vec![format!("- **Type**: {}", key.describe())];
    if key.is_required {
        facts.push("- **Required**".into());
    } else if key.default.data != Data::Null {
        facts.push(format!("- **Default**: {}", code(&key.default.to_string())));
    }
    if !key.aliases.is_empty() {
        facts.push(format!("- {}", listed("Also written", &key.aliases)));
    }
    facts.extend(key.needs.map(|board| format!("- **Needs** a hub that writes `{board}`")));
    facts
}

fn event(analysis: &Analysis, name: &str) -> Vec<String> {
    let doc = match (analysis.registry().event(name), name) {
        (Some(event), _) => &event.doc,
        (_, lifecycle::ATTACH) => "Once, when the node enters the world.",
        (_, lifecycle::UPDATE) => "In every tick, with the length of the tick in seconds.",
        (_, lifecycle::DETACH) => "Once, when the node leaves the world.",
        (_, lifecycle::CLICK) => "When the node is clicked in the viewer.",
        _ => "An event that is not built in. `emit` or the host sends it.",
    };
    let payload = analysis.registry().event(name).into_iter().flat_map(|event| &event.payload);
    let data = payload.map(|key| format!("- `{}` ({}): {}\n", key.name, key.describe(), key.doc));
    vec![block(&format!("on_{name}")), doc.into(), data.collect()]
}

fn listed(title: &str, names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let names: Vec<_> = names.into_iter().map(|name| code(name.as_ref())).collect();
    if names.is_empty() { String::new() } else { format!("**{title}** {}", names.join(", ")) }
}

/// The text before the line that a span starts on, and that line. Only so much is searched, since a
/// generated file may be one line.
fn line_of(analysis: &Analysis, span: Span) -> (&str, &str) {
    const REACH: usize = 120;
    let file = analysis.scene.sources.file_of(span);
    let (text, at) = (file.text(), file.range(span).start);
    let near = &text[text.floor_char_boundary(at.saturating_sub(REACH))..at];
    let start = at - near.rsplit(['\n', '\r']).next().map_or(0, str::len);
    let line = text[start..text.floor_char_boundary(at + REACH)].split(['\n', '\r']).next();
    (&text[..start], line.unwrap_or_default().trim().trim_end_matches([' ', '{']))
}

/// The `///` lines above the line of a definition.
pub(super) fn comment_above(analysis: &Analysis, span: Span) -> String {
    let above = line_of(analysis, span).0.lines().rev();
    let mut lines: Vec<_> = above.map_while(|line| line.trim_start().strip_prefix("///")).collect();
    lines.reverse();
    text(&lines.join(" "))
}
