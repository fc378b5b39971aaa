//! The traits on one node: their uses merged, and their keys checked.

use std::sync::Arc;

use holoscript_syntax::{Quantity, Span, Unit};
use smol_str::SmolStr;

use super::POSITIONAL;
use super::nodes::Builder;
use crate::spelling::suggest;
use crate::{Data, Map, OrderedMap, TraitSchema, TraitUse, Value, catalogue, codes};

/// A node's trait is found by a search of them all.
const MAX_TRAITS: usize = 1024;

impl Builder<'_, '_> {
    /// Merges the uses of each trait, and checks them.
    pub(super) fn traits(&mut self, mut traits: Vec<TraitUse>, properties: &Map) -> Vec<TraitUse> {
        for used in &mut traits {
            used.schema = self.registry.get(&used.name).cloned();
            match &used.schema {
                Some(schema) => {
                    schema.check_repeats(&used.keys, self.site);
                    used.name = schema.name.clone();
                }
                None => self.unknown_trait(used),
            }
        }
        if traits.len() > 1 {
            traits = merged(traits);
        }
        if let Some(over) = traits.get(MAX_TRAITS) {
            let message = format!("a node has at most {MAX_TRAITS} traits");
            let error = holoscript_syntax::codes::LIMIT.at(over.span, message);
            self.site.diagnostics.push(error.help("spread them over several nodes"));
        }
        traits.truncate(MAX_TRAITS);
        for used in &mut traits {
            let Some(schema) = &used.schema else { continue };
            let mut given = schema
                .names()
                .find_map(|name| properties.get(name)?.as_map().cloned())
                .unwrap_or_default();
            given.merge(&used.keys);
            if let Some(values) = given.get(POSITIONAL).and_then(Value::as_list) {
                values.iter().for_each(|value| self.unkeyed(schema, value));
                given.retain(|key, _| key != POSITIONAL);
            }
            let keys = schema.with_node_keys(&given, properties, self.site.sources);
            used.keys = schema.check(&keys, used.span, self.site);
        }
        self.count_loads_once(&mut traits);
        traits
    }

    /// Takes the load off a trait that would stand in for another, where the node has that other.
    fn count_loads_once(&mut self, traits: &mut [TraitUse]) {
        let stand_ins: Vec<_> =
            traits.iter().filter_map(|used| used.schema.as_ref()?.implied_by).collect();
        for used in traits.iter_mut().filter(|used| stand_ins.contains(&&*used.name)) {
            let Some(schema) = &mut used.schema else { continue };
            let unloaded = || Arc::new(TraitSchema::clone(schema).load(|_| None));
            *schema = Arc::clone(self.unloaded.entry(used.name.clone()).or_insert_with(unloaded));
        }
    }

    /// Something in a simulated trait that is not `key: value`.
    fn unkeyed(&mut self, schema: &TraitSchema, value: &Value) {
        let written = self.site.written(value.span);
        let first = &written[..written
            .find(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .unwrap_or(written.len())];
        let rest = written[first.len()..].trim_start_matches([' ', '\t', '=']);
        let message = format!("`@{}` takes `key: value`, so this would be lost", schema.name);
        let error = codes::WRONG_TYPE
            .at(value.span, message)
            .help(format!("`holoscript traits {}` lists the keys", schema.name));
        self.site.diagnostics.push(match (&value.data, schema.key(first)) {
            (Data::Source(_), Some(_)) if !rest.is_empty() => {
                let between = Span::new(
                    value.span.start + first.len() as u32,
                    value.span.end - rest.len() as u32,
                );
                error.help("a key is followed by `:`").fix("write `:`", between, ": ")
            }
            _ if Quantity::parse(&format!("1{written}"))
                .is_some_and(|one| matches!(one.unit, Unit::Known(_) | Unit::M)) =>
            {
                error.help("a unit follows its number with no space between")
            }
            _ => error,
        });
    }

    fn unknown_trait(&mut self, TraitUse { name, span, .. }: &TraitUse) {
        if catalogue::keys(name).is_some() || self.site.has_reported(*span) {
            return;
        }
        let (meant, message) = (
            self.site.near_misses(name, self.registry.names()),
            format!("there is no trait `@{name}`"),
        );
        let diagnostic = if meant.is_empty() {
            let help = match self.site.near_misses(name, catalogue::names()).first() {
                Some(known) => format!("other runtimes have `@{known}`; neither is simulated here"),
                None => {
                    format!("it is kept for the host; to simulate it, define `trait @{name} {{ }}`")
                }
            };
            codes::UNKNOWN_TRAIT.at(*span, message).help(help)
        } else {
            suggest(
                codes::MISSPELT_TRAIT.at(*span, message),
                *span,
                self.site.written(*span),
                &meant,
            )
        };
        self.site.diagnostics.push(diagnostic);
    }
}

/// One use of each trait, where the first stood, with the keys of them all.
fn merged(uses: Vec<TraitUse>) -> Vec<TraitUse> {
    let mut merged = OrderedMap::<SmolStr, TraitUse>::default();
    for used in uses {
        match merged.get_mut(&used.name) {
            Some(first) => first.keys.merge(&used.keys),
            None => drop(merged.insert(used.name.clone(), used)),
        }
    }
    merged.into_values().collect()
}
