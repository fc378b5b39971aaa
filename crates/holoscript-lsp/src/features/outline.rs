//! The nodes, templates, traits and routines of a file, as a tree.

use holoscript_scene::{Role, snake_case};
use holoscript_syntax::Span;
use holoscript_syntax::ast::{Block, HeaderPart, Item, ItemKind, Name};

use super::Class;
use crate::analysis::Analysis;

pub(crate) struct Heading {
    pub(crate) name: String,
    /// The word that it was declared with.
    pub(crate) detail: String,
    pub(crate) class: Class,
    pub(crate) span: Span,
    pub(crate) name_span: Span,
    pub(crate) children: Vec<Heading>,
}

pub(crate) fn outline(analysis: &Analysis) -> Vec<Heading> {
    headings(analysis, &analysis.parsed.items)
}

fn headings(analysis: &Analysis, items: &[Item]) -> Vec<Heading> {
    items.iter().filter_map(|item| heading(analysis, item)).collect()
}

fn heading(analysis: &Analysis, item: &Item) -> Option<Heading> {
    let leaf = |name_span: Span, class, detail: &str| {
        let written = analysis.written(name_span);
        // The protocol forbids a blank name.
        let name = Some(written.trim_matches(['"', '\''])).filter(|name| !name.trim().is_empty());
        let (name, detail) = (name.unwrap_or(written).into(), detail.into());
        Heading { name, detail, class, span: item.span, name_span, children: Vec::new() }
    };
    let routine = analysis.routine(item.span);
    Some(match (&item.kind, routine) {
        (ItemKind::Export(inner), _) => return heading(analysis, inner),
        (_, Some(routine)) if routine.is_handler => {
            routine.code.parameters.as_ref()?;
            leaf(routine.name_span, Class::Event, "")
        }
        (ItemKind::Block(block), Some(routine)) => {
            leaf(routine.name_span, Class::Function, &block.kind.text)
        }
        (_, Some(routine)) => leaf(routine.name_span, Class::Function, ""),
        (ItemKind::Trait(used), _) => leaf(used.name.span, Class::Trait, ""),
        (ItemKind::Let(declaration), _) => {
            leaf(declaration.bindings.first()?.pattern.span, Class::Variable, "")
        }
        (ItemKind::Command(command), _) if Role::of(&command.name.text).is_some() => {
            leaf(command.arguments.first()?.span, Class::Node, &command.name.text)
        }
        (ItemKind::Block(block), _) => {
            let class = match &*snake_case(&block.kind.text) {
                "template" => Class::Template,
                "trait" => Class::Trait,
                kind if Role::of(kind).is_some() => Class::Node,
                _ => Class::Key,
            };
            let own = match name_of(block) {
                Some(name) => leaf(name.span, class, &block.kind.text),
                None => leaf(block.kind.span, class, ""),
            };
            Heading { children: headings(analysis, &block.body.items), ..own }
        }
        _ => return None,
    })
}

fn name_of(block: &Block) -> Option<&Name> {
    match block.header.first()? {
        HeaderPart::Word(name) if name.text == "using" => None,
        HeaderPart::Word(name) | HeaderPart::String(name) | HeaderPart::Id(name) => Some(name),
        HeaderPart::Trait(used) if block.kind.text == "trait" => Some(&used.name),
        _ => None,
    }
}
