//! What each file offers to those that import it, and which definition a name means in each.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use holoscript_syntax::Span;
use smol_str::SmolStr;

use super::definition::Definition;
use crate::{Behaviour, Data, OrderedMap, indexed_name};

/// What one file defines, or imports by name.
#[derive(Default)]
pub(super) struct Library {
    /// Indexes into [`Declarations::templates`](super::gather::Declarations::templates).
    pub(super) templates: OrderedMap<SmolStr, usize>,
    pub(super) traits: OrderedMap<SmolStr, Span>,
    /// Its functions and variables, with the set-up of those.
    pub(super) code: Behaviour,
    /// What each of its variables is in a key.
    pub(super) constants: OrderedMap<SmolStr, Data>,
    /// The files that it imports, directly or not.
    sees: FixedBitSet,
    /// Those of them whose templates come too, since no import on the way names any.
    sees_templates: FixedBitSet,
}

impl Library {
    pub(super) fn names(&self) -> impl Iterator<Item = &SmolStr> {
        self.templates.keys().chain(self.traits.keys()).chain(code_names(&self.code))
    }
}

fn code_names(code: &Behaviour) -> impl Iterator<Item = &SmolStr> {
    code.functions.keys().chain(code.variables.iter().map(|(name, _)| name))
}

/// No file has a copy of what it imports, so many files can share a large one.
#[derive(Default)]
pub(super) struct Libraries {
    /// By the offset of each file. One comes after all that it imports.
    files: OrderedMap<u32, Library>,
    /// For each name, the indexes of the imported files that have it.
    holders: OrderedMap<SmolStr, Vec<usize>>,
}

impl Libraries {
    pub(super) fn add(&mut self, file: u32, library: Library) {
        for name in library.names().filter(|_| file > 0) {
            self.holders.entry(name.clone()).or_default().push(self.files.len());
        }
        self.files.insert(file, library);
    }

    pub(super) fn len(&self) -> usize {
        self.files.len()
    }

    pub(super) fn get(&self, file: u32) -> Option<&Library> {
        self.files.get(&file)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, &Library)> {
        self.files.iter().map(|(file, library)| (*file, library))
    }

    /// Lets an importer see a file, and all that it sees.
    pub(super) fn show(&self, file: u32, importer: &mut Library, with_templates: bool) {
        let Some((index, _, library)) = self.files.get_full(&file) else { return };
        importer.sees.union_with(&library.sees);
        importer.sees.grow_and_insert(index);
        if with_templates {
            importer.sees_templates.union_with(&library.sees_templates);
            importer.sees_templates.grow_and_insert(index);
        }
    }

    /// A file, and then the files in `seen` that have a name, the latest first.
    fn search<'a>(
        &'a self,
        from: &'a Library,
        seen: &'a FixedBitSet,
        name: &str,
    ) -> impl Iterator<Item = &'a Library> + use<'a> {
        let holders = self.holders.get(name).into_iter().flatten().rev();
        [from]
            .into_iter()
            .chain(holders.filter(|&&index| seen.contains(index)).map(|&index| &self.files[index]))
    }

    pub(super) fn template(&self, from: &Library, name: &str) -> Option<usize> {
        self.search(from, &from.sees_templates, name)
            .find_map(|library| library.templates.get(name).copied())
    }

    pub(super) fn trait_named(&self, from: &Library, name: &str) -> Option<Span> {
        self.search(from, &from.sees, name).find_map(|library| library.traits.get(name).copied())
    }

    /// The file whose function or variable a name means.
    pub(super) fn declarer<'a>(&'a self, from: &'a Library, name: &str) -> Option<&'a Library> {
        self.search(from, &from.sees, name).find(|library| library.code.declares(name).is_some())
    }

    /// A world holds the functions and variables of all files. Where two have one name, this keeps
    /// both, and notes which of them the code of each file means.
    pub(super) fn keep_apart(&self, world: &mut Arc<Definition>) {
        if world.behaviour.is_some() {
            let own = Arc::make_mut(world).behaviour_mut();
            own.renamed = (self.len() > 1).then(|| Arc::new(self.rename(own)));
            own.prune_set_up();
        }
    }

    fn rename(&self, world: &mut Behaviour) -> OrderedMap<(u32, SmolStr), SmolStr> {
        let place =
            |code: &Behaviour, name: &str| code.declares(name).map(|declared| declared.span());
        // By where each is defined. One that is also imported `as` another name goes by its first.
        let (mut kept, mut renamed) = (OrderedMap::default(), OrderedMap::default());
        for name in code_names(world) {
            kept.entry(place(world, name)).or_insert_with(|| name.clone());
        }
        let all = self
            .iter()
            .flat_map(|(_, library)| code_names(&library.code).map(move |name| (name, library)));
        let unclear: OrderedMap<_, _> = all
            .filter(|(name, library)| kept.get(&place(&library.code, name)) != Some(name))
            .map(|(name, _)| (name, ()))
            .collect();
        for ((file, library), &name) in
            self.iter().flat_map(|file| unclear.keys().map(move |name| (file, name)))
        {
            let Some(Library { code, .. }) = self.declarer(library, name) else { continue };
            // The first file's code is the world's own, and means what the world has.
            if file == 0 && place(world, name) != place(code, name) {
                continue;
            }
            let key = kept.entry(place(code, name)).or_insert_with(|| {
                let key = indexed_name(name, renamed.len() + 1);
                world.copy_declaration(code, name, key.clone());
                key
            });
            if key != name {
                renamed.insert((file, name.clone()), key.clone());
            }
        }
        renamed
    }
}

impl Behaviour {
    /// Takes a function or a variable of `from`, under any name.
    pub(super) fn copy_declaration(&mut self, from: &Self, name: &str, own_name: SmolStr) {
        match (from.functions.get(name), from.variables.entry(name)) {
            (Some(function), _) => _ = self.functions.insert(own_name, Arc::clone(function)),
            (_, Some(variable)) => _ = self.variables.insert(own_name, variable.clone()),
            _ => {}
        }
    }
}
