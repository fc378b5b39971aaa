//! The one declaration of a trait, from which the checker, the editor and the manual all work.

mod key;
mod manual;
mod setting;
mod site;

use std::fmt;
use std::sync::Arc;

use holoscript_syntax::{Diagnostic, Sources, Span};
use smol_str::SmolStr;

pub(crate) use self::key::vector_parts;
pub use self::key::{Key, Type};
pub use self::setting::{Config, NumberOrVector, Setting};
pub use self::site::Site;
use crate::spelling::{near_misses, same_word, spelt, suggest};
use crate::{Behaviour, Data, Entry, Map, Value, catalogue, codes, snake_case};

/// The usual priorities. The highest runs first.
pub mod priority {
    /// Traits that write a blackboard.
    pub const HUB: i32 = 1000;
    /// A node's own handlers, and traits defined in a world.
    pub const HANDLER: i32 = 500;
    /// Rigid bodies.
    pub const PHYSICS: i32 = 200;
    /// The other consumers.
    pub const CONSUMER: i32 = 100;
}

/// What a hub writes for the nodes in its scope.
#[derive(Clone, Debug)]
pub struct BoardSchema {
    /// The name that consumers and handlers know it by.
    pub name: SmolStr,
    /// Its fields, each with the value that is read where there is no hub.
    pub fields: Vec<Key>,
    /// What else handlers may call on it, as a name and a doc.
    pub methods: Vec<(&'static str, &'static str)>,
}

/// A trait's dependency on a blackboard.
#[derive(Clone, Debug)]
pub struct Reads {
    /// The blackboard.
    pub board: SmolStr,
    /// The fields that the trait looks at.
    pub fields: Vec<SmolStr>,
    /// The trait cannot work without a hub in scope.
    pub is_required: bool,
    /// Where a world declared it.
    pub span: Span,
}

/// An event that a trait sends or obeys.
#[derive(Clone, Debug)]
pub struct EventSchema {
    /// Its name.
    pub name: SmolStr,
    /// What it means.
    pub doc: String,
    /// The keys of its data.
    pub payload: Vec<Key>,
    /// The trait obeys it. Otherwise the trait sends it.
    pub is_incoming: bool,
    /// Only the hub that serves its sender obeys it.
    pub is_local: bool,
}

impl EventSchema {
    /// Checks the data of an event that is sent at `span`.
    pub fn check(&self, data: &Map, span: Span, site: &mut Site) -> Map {
        check_keys(&self.payload, data, (format_args!("`{}`", self.name), span), &|_| false, site)
    }
}

/// Keys that are each in range, but cannot hold together.
#[derive(Clone, Debug)]
pub struct Conflict {
    /// The keys, the one most to blame first.
    pub keys: Vec<&'static str>,
    /// What is wrong.
    pub message: String,
    /// What to do.
    pub help: String,
}

impl Conflict {
    /// A conflict between these keys.
    pub fn new(keys: &[&'static str], message: impl Into<String>, help: &str) -> Self {
        Self { keys: keys.to_vec(), message: message.into(), help: help.to_owned() }
    }
}

/// What a trait takes of a world's limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    /// Particles of liquid or of an emitter.
    Particles(u64),
    /// Vertices of cloth.
    Vertices(u64),
    /// Cells of terrain.
    Cells(u64),
}

/// The particles, the vertices and the cells that one world may have: so many of each.
pub const MAX_LOAD: u64 = 10_000_000;

/// The sum of the loads in one world.
#[derive(Clone, Copy, Debug, Default)]
pub struct Loads([u64; 3]);

impl Loads {
    fn part(&mut self, load: Load) -> (&mut u64, u64, &'static str) {
        match load {
            Load::Particles(count) => (&mut self.0[0], count, "particles"),
            Load::Vertices(count) => (&mut self.0[1], count, "cloth vertices"),
            Load::Cells(count) => (&mut self.0[2], count, "terrain cells"),
        }
    }

    /// Adds the load of the trait at `span`, unless that would pass [`MAX_LOAD`].
    pub fn add(&mut self, load: Load, span: Span) -> Result<(), Diagnostic> {
        let (total, count, noun) = self.part(load);
        if total.saturating_add(count) > MAX_LOAD {
            let message = format!("this takes the world past the limit of {MAX_LOAD} {noun}");
            return Err(holoscript_syntax::codes::LIMIT
                .at(span, message)
                .help("use fewer, or a lower resolution"));
        }
        *total += count;
        Ok(())
    }

    /// Takes off a load that was added.
    pub fn remove(&mut self, load: Load) {
        let (total, count, _) = self.part(load);
        *total = total.saturating_sub(count);
    }
}

/// A simulated trait.
#[derive(Clone, Debug)]
pub struct TraitSchema {
    /// Its name, in snake case, without the `@`.
    pub name: SmolStr,
    /// Other names for it.
    pub aliases: Vec<SmolStr>,
    /// What it does.
    pub doc: String,
    /// Its keys.
    pub keys: Vec<Key>,
    /// Its place in a tick: see [`priority`].
    pub priority: i32,
    /// The blackboards that it reads.
    pub reads: Vec<Reads>,
    /// The blackboard that it writes, if it is a hub.
    pub writes: Option<BoardSchema>,
    /// It belongs to the scope around it, which may have only one. Every hub does.
    pub is_scoped: bool,
    /// The events that it sends and obeys.
    pub events: Vec<EventSchema>,
    /// Finds keys that are at odds.
    pub conflicts: fn(&Map) -> Vec<Conflict>,
    /// What it takes of the world's limits.
    pub load: fn(&Map) -> Option<Load>,
    /// The trait that stands in for it on a node that lacks it, and then bears its default load.
    pub implied_by: Option<&'static str>,
    /// Where its name is written and what it does, if a world defines it.
    pub definition: Option<(Span, Arc<Behaviour>)>,
}

impl TraitSchema {
    /// A consumer whose doc and keys are those of `C`.
    pub fn new<C: Config>(name: &str) -> Self {
        Self::with_keys(
            name,
            C::DOC.lines().map(str::trim).collect::<Vec<_>>().join("\n"),
            C::keys(),
        )
    }

    pub(crate) fn with_keys(name: &str, doc: String, keys: Vec<Key>) -> Self {
        Self {
            name: name.into(),
            aliases: Vec::new(),
            doc,
            keys,
            priority: priority::CONSUMER,
            reads: Vec::new(),
            writes: None,
            is_scoped: false,
            events: Vec::new(),
            conflicts: |_| Vec::new(),
            load: |_| None,
            implied_by: None,
            definition: None,
        }
    }

    /// Gives it another name.
    pub fn alias(mut self, name: &str) -> Self {
        self.aliases.push(name.into());
        self
    }

    /// Sets its place in a tick.
    pub fn priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// Declares that it reads these fields of a blackboard, or their defaults if there is no hub.
    pub fn reads(mut self, board: &str, fields: &[&str]) -> Self {
        let fields = fields.iter().map(|&field| field.into()).collect();
        self.reads.push(Reads {
            board: board.into(),
            fields,
            is_required: false,
            span: Span::default(),
        });
        self
    }

    /// Like [`reads`](Self::reads), but a world with no hub in scope is in error.
    pub fn requires(self, board: &str, fields: &[&str]) -> Self {
        let mut schema = self.reads(board, fields);
        schema.reads.iter_mut().rev().take(1).for_each(|read| read.is_required = true);
        schema
    }

    /// Makes it a hub.
    pub fn writes(self, board: BoardSchema) -> Self {
        Self { writes: Some(board), priority: priority::HUB, ..self.scoped() }
    }

    /// Allows one to a scope. One in a zone takes the outer one's value for each key that it leaves out.
    pub fn scoped(self) -> Self {
        Self { is_scoped: true, ..self }
    }

    /// Declares an event that it sends, with the doc and the payload of `P`.
    pub fn sends<P: Config>(self, name: &str) -> Self {
        self.event::<P>(name, false)
    }

    /// Declares an event that it obeys, with the doc and the payload of `P`.
    pub fn obeys<P: Config>(self, name: &str) -> Self {
        self.event::<P>(name, true)
    }

    /// Like [`obeys`](Self::obeys), for a hub that obeys only the nodes that it serves. From the host,
    /// the event goes to each outermost hub.
    pub fn obeys_own<P: Config>(self, name: &str) -> Self {
        let mut schema = self.obeys::<P>(name);
        schema.events.last_mut().into_iter().for_each(|event| event.is_local = true);
        schema
    }

    fn event<P: Config>(mut self, name: &str, is_incoming: bool) -> Self {
        let doc = P::DOC.split_whitespace().collect::<Vec<_>>().join(" ");
        self.events.push(EventSchema {
            name: name.into(),
            doc,
            payload: P::keys(),
            is_incoming,
            is_local: false,
        });
        self
    }

    /// Sets the search for keys that are at odds.
    pub fn conflicts(self, conflicts: fn(&Map) -> Vec<Conflict>) -> Self {
        Self { conflicts, ..self }
    }

    /// Sets what it takes of the world's limits.
    pub fn load(self, load: fn(&Map) -> Option<Load>) -> Self {
        Self { load, ..self }
    }

    /// Names the trait that stands in for it on a node that lacks it. On a node with both, only this
    /// one's load counts.
    pub fn implied_by(self, name: &'static str) -> Self {
        Self { implied_by: Some(name), ..self }
    }

    /// Its name, then its aliases.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        [&self.name].into_iter().chain(&self.aliases).map(SmolStr::as_str)
    }

    /// The key that has this name or alias, in any letter case.
    pub fn key(&self, written: &str) -> Option<&Key> {
        find_key(&self.keys, written)
    }

    /// Checks the keys of a use at `span`, and gives them under their own names, each in its one
    /// form. Unknown keys are kept for the host.
    pub fn check(&self, given: &Map, span: Span, site: &mut Site) -> Map {
        let is_foreign = |key: &str| {
            self.names().filter_map(catalogue::keys).flatten().any(|known| same_word(known, key))
        };
        check_keys(&self.keys, given, (format_args!("`@{}`", self.name), span), &is_foreign, site)
    }

    /// Warns of a key that one use sets under two of its names or spellings.
    pub(crate) fn check_repeats(&self, given: &Map, site: &mut Site) {
        let mut seen: Vec<(&SmolStr, Span)> = Vec::new();
        for (written, entry) in given.iter().filter(|_| given.len() > 1) {
            let Some(Key { name, .. }) = self.key(written) else { continue };
            match seen.iter().find(|first| first.0 == name) {
                Some(first) => site.diagnostics.push(
                    codes::DUPLICATE
                        .at(entry.key_span, format!("`{name}` is given twice"))
                        .related(first.1, "first here")
                        .help("remove one: the later wins"),
                ),
                None => seen.push((name, entry.key_span)),
            }
        }
    }

    /// The keys that it is given, and for each that it is not, the node's property of that name, as
    /// `mass` or as `cloth_mass`, if the value fits.
    pub fn with_node_keys(&self, given: &Map, properties: &Map, sources: &Sources) -> Map {
        let mut keys = Map::default();
        for (written, entry) in properties.iter() {
            let name = spelt(written);
            let short =
                name.strip_prefix(&*self.name).and_then(|rest| self.key(rest.strip_prefix('_')?));
            let Some(key) = short.or_else(|| self.key(&name)) else { continue };
            let is_given = |(written, _): (&SmolStr, _)| {
                self.key(written).is_some_and(|other| other.name == key.name)
            };
            let mut trial = Site::new(sources);
            if !given.iter().any(is_given)
                && key.check(&entry.value, &mut trial).is_some()
                && trial.diagnostics.is_empty()
            {
                keys.insert(key.name.clone(), entry.clone());
            }
        }
        keys.merge(given);
        keys
    }

    /// Reports checked keys that are at odds, for a use at `span`.
    pub fn check_conflicts(&self, keys: &Map, span: Span, site: &mut Site) {
        for Conflict { keys: names, message, help } in (self.conflicts)(keys) {
            let mut places = names.iter().filter_map(|name| Some((name, keys.get(name)?.span)));
            let error =
                codes::CONFLICT.at(places.next().map_or(span, |place| place.1), message).help(help);
            site.diagnostics.push(places.fold(error, |error, (name, span)| {
                error.related(span, format!("`{name}` is set here"))
            }));
        }
    }

    /// Checked keys with the defaults filled in, in the order of the declaration.
    pub fn with_defaults(&self, keys: &Map) -> Map {
        let mut all: Map = self.keys.iter().map(|key| (&*key.name, key.default.clone())).collect();
        keys.iter().for_each(|(key, entry)| all.set(key, entry.value.clone()));
        all
    }
}

fn find_key<'a>(keys: &'a [Key], written: &str) -> Option<&'a Key> {
    let name = spelt(written);
    let own = keys.iter().find(|key| key.name == written || key.name == *name);
    own.or_else(|| keys.iter().find(|key| key.aliases.iter().any(|alias| *alias == *name)))
}

/// `owner` is the name and the place of what the keys belong to. A key for which `is_foreign` holds
/// is known elsewhere, and so is not taken for a misspelling.
fn check_keys(
    keys: &[Key],
    given: &Map,
    owner: (fmt::Arguments, Span),
    is_foreign: &dyn Fn(&str) -> bool,
    site: &mut Site,
) -> Map {
    let (mut checked, (owner, span), errors) = (Map::with_room(given.len()), owner, site.errors());
    for (written, Entry { key_span, value }) in given.iter() {
        let Some(key) = find_key(keys, written) else {
            let known = keys.iter().flat_map(Key::names);
            let meant = if is_foreign(written) {
                Vec::new()
            } else {
                near_misses(&snake_case(written), known)
            };
            let message = format!("{owner} has no key `{written}`");
            if meant.is_empty() {
                let start = format!("{}_", snake_case(written));
                let help = match keys.iter().find(|key| key.name.starts_with(&start)) {
Some(key) => format!("it has no effect here; the nearest is `{}`", key.name),
None => "it is kept for the host, and has no effect here; `holoscript traits` lists the keys".to_owned(),
};
                site.diagnostics.push(codes::UNKNOWN_KEY.at(*key_span, message).help(help));
                checked
                    .insert(written.clone(), Entry { key_span: *key_span, value: value.clone() });
            } else {
                site.refuse::<()>(suggest(
                    codes::MISSPELT_KEY.at(*key_span, message),
                    *key_span,
                    site.written(*key_span),
                    &meant,
                ));
            }
            continue;
        };
        if let (Some(ends), Some(both @ [_, _])) = (key.ends, value.as_list()) {
            for (end, value) in ends.into_iter().zip(both) {
                let end_key = find_key(keys, end).unwrap_or(key);
                if let Some(value) = end_key.check(value, site) {
                    checked.insert(end.into(), Entry { key_span: *key_span, value });
                }
            }
            continue;
        }
        let is_unset = value.data == Data::Null && key.default.data == Data::Null;
        if let Some(value) = if is_unset { None::<Value> } else { key.check(value, site) } {
            checked.insert(key.name.clone(), Entry { key_span: *key_span, value });
        }
    }
    if site.errors() == errors {
        for key in keys.iter().filter(|key| key.is_required && checked.get(&key.name).is_none()) {
            let error = codes::MISSING_KEY.at(span, format!("{owner} needs `{}`", key.name));
            site.refuse::<()>(error.help(format!("add `{}`: {}", key.name, key.describe())));
        }
    }
    checked
}
