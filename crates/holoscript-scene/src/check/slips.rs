//! Likely slips in what code hands to the runtime: the names of nodes, templates, traits, events and keys.

use holoscript_script::Use;
use holoscript_syntax::Span;
use holoscript_syntax::ast::Name;
use smol_str::SmolStr;

use super::names::{NameCheck, Names, Owner};
use super::nodes::near_node_keys;
use super::statements::is_constant;
use crate::spelling::{are_related, near_misses, suggest};
use crate::{Key, Node, Routine, Site, Type, catalogue, codes, snake_case, trait_name};

impl NameCheck<'_, '_> {
    pub(super) fn runtime_name(&mut self, used: &Use, owner: Owner) {
        let first_string = used
            .call
            .as_ref()
            .filter(|_| used.members.is_empty())
            .and_then(|call| call.first_string.as_ref());
        match (&*used.name.text, owner, first_string) {
            ("config", Owner::Trait(schema), _) => {
                used.members.iter().take(1).for_each(|key| {
                    _ = self.field(&format!("`@{}`", schema.name), &schema.keys, key)
                });
            }
            ("state", _, _)
                if let Some((key, node)) = used.members.first().zip(self.node_of(owner)) =>
            {
                self.state_key(key, node, owner)
            }
            ("this" | "self", _, _)
                if let Some((key, node)) = used.members.first().zip(self.node_of(owner)) =>
            {
                let is_declared =
                    node.behaviour.as_ref().is_some_and(|own| own.declares(&key.text).is_some());
                if !used.written {
                    self.property_use(key, node);
                } else if !is_declared && node.properties.entry(&key.text).is_none() {
                    let message = format!("`{}` is not one of a node's own keys", key.text);
                    self.near_miss(key.span, message, &near_node_keys(&snake_case(&key.text)));
                }
            }
            ("attach" | "detach", _, Some(Name { text, span })) => {
                let (name, registry) = (trait_name(text), &self.scene.registry);
                if registry.get(&name).is_none() && catalogue::keys(&name).is_none() {
                    let meant = self.site.near_misses(&name, registry.names());
                    self.near_miss(*span, format!("there is no trait `@{name}`"), &meant);
                }
            }
            ("find", _, Some(target)) => self.node_name(target),
            ("spawn", _, Some(template))
                if self.scene.template(&template.text, template.span).is_none() =>
            {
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

    fn node_name(&mut self, Name { text: path, span }: &Name) {
        let last = path.rsplit('/').next().unwrap_or_default();
        if !last.contains('#')
            && self.spawned.as_ref().is_some_and(|names| !names.contains_key(last))
            && !self.node_names().contains_key(last)
            && !self.node_names().contains_key(&**path)
        {
            let names = self.node_names.get().into_iter().flat_map(Names::keys).copied();
            let folder = &path[..path.len() - last.len()];
            let meant = self.site.near_misses(last, names);
            let meant: Vec<_> = meant.iter().map(|name| [folder, name].concat()).collect();
            self.near_miss(*span, format!("no node is named `{last}`"), &meant);
        }
    }

    pub(super) fn camera_target(&mut self, camera: &Node) {
        for value in ["look_at", "target"].into_iter().filter_map(|key| camera.properties.find(key))
        {
            value
                .as_text()
                .into_iter()
                .for_each(|text| self.node_name(&Name { text: text.clone(), span: value.span }));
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

    pub(super) fn near_event(&mut self, handler: &Routine) {
        let mut meant = self.site.near_misses(
            &handler.name,
            self.sent.iter().flat_map(|sent| sent.keys()).map(SmolStr::as_str),
        );
        // A host may answer a world's `gift_send` with `gift_sent`.
        meant.retain(|event| {
            self.scene.registry.event(event).is_some() || !are_related(event, &handler.name)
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

    pub(super) fn emit(&mut self, event: &Name, data: Option<&crate::Value>, handled: &Names) {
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

    /// What code does with a field of a blackboard or of an event, if that cannot be what it means.
    pub(super) fn field_use(&mut self, key: &Key, used: &Use) {
        let is_text = matches!(key.kind, Type::Text | Type::Choice(_));
        match (&key.kind, &used.members[..], &used.compared) {
            (Type::Choice(choices), [_], Some(word)) if !choices.contains(&&*word.text) => {
                let message = format!("`{}` is never \"{}\"", key.name, word.text);
                let warning = codes::NEAR_MISS
                    .at(word.span, message)
                    .help(format!("it is {}", key.kind.describe()));
                let meant = near_misses(&word.text.to_lowercase(), choices.iter().copied());
                self.site.diagnostics.push(suggest(
                    warning,
                    word.span,
                    self.site.written(word.span),
                    &meant,
                ));
            }
            (_, [_, member], _) if is_text && used.call.is_none() && member.text != "length" => {
                let message = format!("`{}` is text, so it has no `{}`", key.name, member.text);
                self.site
                    .diagnostics
                    .push(codes::UNKNOWN_KEY.at(member.span, message).help(&key.doc));
            }
            _ => {}
        }
    }

    /// `state.key`, where the node does not declare that key.
    fn state_key(&mut self, Name { text, span }: &Name, node: &Node, owner: Owner) {
        let Some(own) = node.behaviour.as_ref().filter(|own| own.state.entry(text).is_none())
        else {
            return;
        };
        if self.is_outer_state(text, owner) {
            let message =
                format!("`{text}` is in the `state` of a node around this one, not in this node's");
            let help =
                format!("write just `{text}` for that one, or declare it in this node's `state`");
            return self.site.diagnostics.push(codes::NEAR_MISS.at(*span, message).help(help));
        }
        let mut meant = self.site.near_misses(text, own.state.iter().map(|(key, _)| &**key));
        let is_one_of_a_set = |key: &str| {
            key.len() == text.len()
                && key.bytes().zip(text.bytes()).filter(|(a, b)| a != b).count() == 1
        };
        meant.retain(|key| !are_related(key, text) && !is_one_of_a_set(key));
        self.near_miss(*span, format!("`state` does not declare `{text}`"), &meant);
    }

    /// A property that code reads, and whose value in the source is an expression.
    pub(super) fn property_use(&mut self, name: &Name, node: &Node) {
        if let Some(value) = node.properties.get(&name.text).filter(|value| !is_constant(value)) {
            let message = format!(
                "`{}` has no value before the world runs, so code reads its text",
                name.text
            );
            let warning = codes::NO_EFFECT.at(value.span, message).related(name.span, "read here");
            self.site.diagnostics.push(warning.help("put it in `state`, or set it in `on_attach`"));
        }
    }
}
