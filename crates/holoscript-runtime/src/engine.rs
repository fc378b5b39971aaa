//! The traits that a program knows, with the means to check and start worlds that use them.

use std::path::PathBuf;
use std::sync::Arc;

use holoscript_scene::{Checked, Imports, OrderedMap, Registry};
use smol_str::SmolStr;

use crate::Trait;
use crate::native::Maker;

/// A set of traits written in Rust. The default has none.
#[derive(Clone, Default)]
pub struct Engine {
    registry: Registry,
    makers: OrderedMap<SmolStr, Maker>,
}

impl Engine {
    /// Adds a trait, in place of any of that name.
    pub fn with<T: Trait>(mut self) -> Self {
        let schema = self.registry.add(T::schema());
        self.makers.insert(schema.name.clone(), Maker::of::<T>());
        self
    }

    /// The declarations of its traits.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// Checks the text of the file at `path`.
    pub fn check(
        &self,
        path: impl Into<PathBuf>,
        text: impl Into<Arc<str>>,
        imports: &dyn Imports,
    ) -> Checked {
        holoscript_scene::check(path, text, &self.registry, imports)
    }

    pub(crate) fn maker(&self, name: &str) -> Option<Maker> {
        self.makers.get(name).copied()
    }
}
