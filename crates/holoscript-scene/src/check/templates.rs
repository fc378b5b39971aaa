//! Expands `using`. Each template is expanded once and then shared, so that the size of a world is
//! known before any of it is built.

use std::sync::Arc;

use holoscript_syntax::Span;
use holoscript_syntax::ast::Name;
use holoscript_syntax::limits::MAX_NESTING;
use smol_str::SmolStr;

use super::Reference;
use super::definition::Definition;
use super::libraries::Libraries;
use crate::spelling::suggest;
use crate::{MAX_NODES, OrderedMap, Role, Site, codes};

/// The keys, traits and children that templates may copy from one another, in all.
const MAX_COPIED: usize = 5_000_000;

pub(super) struct Template {
    pub(super) name: Name,
    /// The body that it was written in.
    pub(super) around: Span,
    stage: Stage,
    pub(super) is_used: bool,
}

enum Stage {
    Written(Box<Definition>),
    Expanding,
    Expanded(Arc<Definition>),
}

impl Template {
    pub(super) fn new(name: Name, around: Span, definition: Definition) -> Self {
        Self { name, around, stage: Stage::Written(Box::new(definition)), is_used: false }
    }
}

pub(super) struct Templates<'a> {
    all: Vec<Template>,
    /// In the order in which the bodies around them begin.
    by_name: OrderedMap<SmolStr, Vec<usize>>,
    /// Each under the body that it was written in.
    by_place: OrderedMap<(SmolStr, Span), usize>,
    pub(super) libraries: &'a Libraries,
    pub(super) references: Vec<Reference>,
    copied: usize,
}

impl<'a> Templates<'a> {
    pub(super) fn new(all: Vec<Template>, libraries: &'a Libraries, site: &mut Site) -> Self {
        let (mut by_name, mut by_place) =
            (OrderedMap::<_, Vec<usize>>::default(), OrderedMap::default());
        for (index, Template { name, around, .. }) in all.iter().enumerate() {
            by_name.entry(name.text.clone()).or_default().push(index);
            if let Some(first) = by_place.insert((name.text.clone(), *around), index) {
                let warning =
                    codes::DUPLICATE.at(name.span, format!("`{}` is defined twice", name.text));
                site.diagnostics.push(
                    warning
                        .related(all[first].name.span, "first here")
                        .help("rename one: the later wins"),
                );
            }
        }
        by_name.values_mut().for_each(|same| same.sort_by_key(|&index| all[index].around.start));
        Self { all, by_name, by_place, libraries, references: Vec::new(), copied: 0 }
    }

    /// The template in the nearest body around the use, else any in its file, else an imported one.
    fn find(&self, name: &str, place: Span, site: &Site) -> Option<usize> {
        let candidates = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        let begun =
            candidates.partition_point(|&index| self.all[index].around.start <= place.start);
        let mut bodies = candidates[..begun].iter().map(|&index| self.all[index].around);
        match bodies.rfind(|around| around.contains(place)) {
            Some(around) => self.by_place.get(&(name.into(), around)).copied(),
            None => self
                .libraries
                .template(self.libraries.get(site.sources.file_of(place).base())?, name),
        }
    }

    /// The keys of the material that a node's `material: "Name"` means, if there is one.
    pub(super) fn material(&self, name: &str, place: Span, site: &Site) -> Option<&crate::Value> {
        match &self.all[self.find(name, place, site)?].stage {
            Stage::Expanded(definition) if definition.kind != "template" => {
                definition.properties.get("material")
            }
            _ => None,
        }
    }

    /// Expands every template, so that the mistakes in those that nothing uses are found too.
    pub(super) fn expand_all(&mut self, site: &mut Site) {
        (0..self.all.len()).for_each(|index| drop(self.expanded(index, site)));
    }

    /// Where the name of the template of this index is written.
    pub(super) fn place(&self, index: usize) -> Span {
        self.all[index].name.span
    }

    /// Every template, with what it expands to and its index.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&Template, &Arc<Definition>, usize)> {
        (0..).zip(&self.all).filter_map(|(index, template)| match &template.stage {
            Stage::Expanded(definition) => Some((template, definition, index)),
            _ => None,
        })
    }

    fn expanded(&mut self, index: usize, site: &mut Site) -> Option<Arc<Definition>> {
        let definition = match std::mem::replace(&mut self.all[index].stage, Stage::Expanding) {
            Stage::Expanding => return None,
            Stage::Expanded(definition) => definition,
            Stage::Written(mut definition) => {
                self.copied += self.expand(&mut definition, site);
                Arc::new(*definition)
            }
        };
        self.all[index].stage = Stage::Expanded(Arc::clone(&definition));
        Some(definition)
    }

    /// Lays a definition and those inside it over their templates, and says how much that copied.
    /// One that would pass a limit is reported, and loses its children.
    pub(super) fn expand(&mut self, definition: &mut Definition, site: &mut Site) -> usize {
        let mut copied = 0;
        // A chain of templates is as long as the file likes.
        holoscript_script::deeper(|| {
            for child in &mut definition.children {
                copied += self.expand(Arc::make_mut(child), site);
            }
            for name in std::mem::take(&mut definition.using).iter().rev() {
                if let Some(base) = self.base(name, site) {
                    copied += base.weight();
                    definition.inherit(&base);
                }
            }
        });
        // A file has no text of its own. Its imports' variables are settled with each of its worlds.
        let is_file = definition.span.range().is_empty();
        // One that is still shared with its template has been put in order there.
        if let Some(own) = definition.behaviour.as_mut().and_then(Arc::get_mut).filter(|_| !is_file)
        {
            own.prune_set_up();
        }
        let extents = definition.children.iter().map(|child| child.extent);
        definition.extent = extents
            .fold((1, 1), |(nodes, levels), child| (nodes + child.0, levels.max(child.1 + 1)));
        // A file is a node only if it has no world.
        let is_only_a_file =
            is_file && definition.children.iter().any(|child| child.role == Role::World);
        let message = match definition.extent {
            (nodes, _) if nodes - usize::from(is_only_a_file) > MAX_NODES => {
                format!("this expands to more than the limit of {MAX_NODES} nodes")
            }
            // The file itself is the first level.
            (_, levels) if levels > MAX_NESTING + 1 => {
                format!("this expands to more than the limit of {MAX_NESTING} levels")
            }
            _ => return copied,
        };
        site.diagnostics.push(
            holoscript_syntax::codes::LIMIT
                .at(definition.span, message)
                .help("use fewer templates inside templates"),
        );
        (definition.children, definition.extent) = (Vec::new(), (1, 1));
        copied
    }

    fn base(&mut self, name: &Name, site: &mut Site) -> Option<Arc<Definition>> {
        let Some(index) = self.find(&name.text, name.span, site) else {
            let error = codes::UNKNOWN_TEMPLATE
                .at(name.span, format!("there is no template `{}`", name.text));
            let error = error
                .help(format!("define it with `template \"{}\" {{ }}`, or import it", name.text));
            let meant = site.near_misses(
                &name.text,
                self.by_name.keys().map(SmolStr::as_str).filter(|known| *known != name.text),
            );
            site.diagnostics.push(suggest(error, name.span, site.written(name.span), &meant));
            return None;
        };
        let target = self.all[index].name.span;
        self.references.push(Reference { span: name.span, target });
        self.all[index].is_used = true;
        let base = self.expanded(index, site);
        let error = match &base {
            None => codes::CYCLE
                .at(name.span, format!("the template `{}` uses itself", name.text))
                .related(target, "it begins here")
                .help("remove this `using`"),
            Some(_) if self.copied > MAX_COPIED => {
                let message = format!(
                    "templates copy more than the limit of {MAX_COPIED} keys from one another"
                );
                holoscript_syntax::codes::LIMIT
                    .at(target, message)
                    .help("shorten the chain of templates")
            }
            Some(_) => return base,
        };
        site.diagnostics.push(error);
        None
    }
}
