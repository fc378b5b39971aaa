//! Binds hubs to their scopes and consumers to their hubs.

use holoscript_syntax::Span;

use crate::{Loads, NodeId, Scene, Scope, Site, TraitSchema, TraitUse, codes};

pub(super) fn bind(scene: &mut Scene, site: &mut Site) {
    place_hubs(scene, site);
    inherit_keys(scene);
    let (mut loads, mut is_over) = (Loads::default(), false);
    for (id, node) in scene.iter() {
        if node.parent.is_none() {
            (loads, is_over) = (Loads::default(), false);
        }
        for used in &node.traits {
            let Some(schema) = &used.schema else { continue };
            schema.check_conflicts(&used.keys, used.span, site);
            check_reads(scene, id, used, schema, site);
            if let Some(Err(error)) = (schema.load)(&used.keys)
                .filter(|_| !is_over)
                .map(|load| loads.add(load, used.span))
            {
                site.diagnostics.push(error);
                is_over = true;
            }
            site.drop_repeats();
        }
    }
}

fn place_hubs(scene: &mut Scene, site: &mut Site) {
    for (id, node) in (0..).map(NodeId).zip(&scene.nodes) {
        if node.scope == id {
            let outer = node.parent.map(|parent| scene.nodes[parent.index()].scope);
            let depth = outer.map_or(0, |outer| scene.scopes[&outer].depth + 1);
            scene.scopes.insert(id, Scope { outer, depth, ..Scope::default() });
        }
        for used in node
            .traits
            .iter()
            .filter(|used| used.schema.as_ref().is_some_and(|schema| schema.is_scoped))
        {
            let first = *scene.scopes[&node.scope].traits.entry(used.name.clone()).or_insert(id);
            if first != id {
                let (scope, first) =
                    (&scene.nodes[node.scope.index()], &scene.nodes[first.index()]);
                let first_span =
                    first.trait_named(&used.name).map_or(first.span, |first| first.span);
                // Two instances of one template have their hub at one place.
                let (here, there) = if first_span == used.span {
                    (node.span, first.span)
                } else {
                    (used.span, first_span)
                };
                let error = codes::SECOND_HUB
                    .at(here, format!("`{}` already has a `@{}`", scope.name, used.name));
                site.diagnostics.push(
                    error
                        .related(there, "the first is here")
                        .help("remove one, or put this one in a `zone` of its own"),
                );
            }
        }
    }
}

/// A zone's hub takes the outer hub's value for each key that it does not set. Scopes are in source
/// order, so the outer one has already taken from those around it.
fn inherit_keys(scene: &mut Scene) {
    for index in 0..scene.scopes.len() {
        let Scope { outer: Some(outer), traits, .. } = scene.scopes[index].clone() else {
            continue;
        };
        for (name, carrier) in traits {
            let Some(mut keys) = scene.serving(outer, &name).map(|found| found.1.keys.clone())
            else {
                continue;
            };
            for used in
                scene.nodes[carrier.index()].traits.iter_mut().filter(|used| used.name == name)
            {
                keys.merge(&used.keys);
                used.keys = keys.clone();
            }
        }
    }
}

fn check_reads(scene: &Scene, id: NodeId, used: &TraitUse, schema: &TraitSchema, site: &mut Site) {
    for read in &schema.reads {
        let Some(hub) =
            scene.registry.hub(&read.board).filter(|_| scene.hub(id, &read.board).is_none())
        else {
            continue;
        };
        let help = format!("add `@{}` to the world or the zone around it", hub.name);
        if read.is_required {
            let error = codes::MISSING_HUB.at(
                used.span,
                format!("`@{}` needs a `@{}`, and none is in scope", schema.name, hub.name),
            );
            let error = if read.span == Span::default() {
                error
            } else {
                error.related(read.span, "because it reads this")
            };
            site.diagnostics.push(error.help(help));
            continue;
        }
        for key in schema.keys.iter().filter(|key| key.needs == Some(&read.board)) {
            let message =
                || format!("`{}` does nothing, since no `@{}` is in scope", key.name, hub.name);
            site.diagnostics.extend(
                used.keys
                    .entry(&key.name)
                    .map(|entry| codes::NO_HUB.at(entry.key_span, message()).help(&help)),
            );
        }
    }
}
