//! A world holds the functions and variables of all that its file imports. Where two have one name, the
//! code of each file must still reach the one that it sees itself.

use std::rc::Rc;
use std::sync::Arc;

use smol_str::SmolStr;

use super::definition::Definition;
use super::files::Exports;
use crate::{Behaviour, OrderedMap, indexed_name};

/// Gives a world, under names of their own, what its imports see and it has lost to a namesake.
pub(super) fn keep_apart(world: &mut Rc<Definition>, files: &OrderedMap<u32, Rc<Exports>>) {
    if world.behaviour.is_none() {
        return;
    }
    let own = Rc::make_mut(world).behaviour_mut();
    if files.len() > 1 {
        own.renamed = Some(Arc::new(rename(own, files)));
    }
    own.prune_set_up();
}

fn names(code: &Behaviour) -> impl Iterator<Item = &SmolStr> {
    code.functions.keys().chain(code.variables.iter().map(|(name, _)| name))
}

fn rename(
    world: &mut Behaviour,
    files: &OrderedMap<u32, Rc<Exports>>,
) -> OrderedMap<(u32, SmolStr), SmolStr> {
    // By where each is defined. One that is also imported `as` another name goes by its first.
    let (mut kept, mut renamed) = (OrderedMap::default(), OrderedMap::default());
    for (name, declared) in names(world).filter_map(|name| Some((name, world.declares(name)?))) {
        kept.entry(declared.span()).or_insert_with(|| name.clone());
    }
    for (index, (&file, exports)) in files.iter().enumerate() {
        let code = &exports.code;
        for (name, declared) in names(code).filter_map(|name| Some((name, code.declares(name)?))) {
            let is_displaced = world.declares(name).is_none_or(|own| own.span() != declared.span());
            if file == 0 && is_displaced {
                continue;
            }
            let key = kept.entry(declared.span()).or_insert_with(|| {
                let key = indexed_name(name, index);
                match (code.functions.get(name), code.variables.entry(name)) {
                    (Some(function), _) => {
                        _ = world.functions.insert(key.clone(), Arc::clone(function))
                    }
                    (_, Some(variable)) => {
                        _ = world.variables.insert(key.clone(), variable.clone())
                    }
                    _ => {}
                }
                key
            });
            if key != name {
                renamed.insert((file, name.clone()), key.clone());
            }
        }
    }
    renamed
}
