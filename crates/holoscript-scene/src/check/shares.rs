//! Gathers a long run of nodes on several threads. A node's body changes nothing that the next one
//! sees, so what they give is put together in order, and is the same as from one thread.

use holoscript_syntax::ast::{Item, ItemKind};
use rayon::prelude::*;

use super::data::Reader;
use super::definition::Definition;
use super::gather::{Declarations, Gatherer};
use crate::{OrderedMap, Role};

/// About half a millisecond's work.
const SHARE_BYTES: usize = 32 << 10;

/// Reading a node may go as deep as the source nests, and a host's pool may have small stacks.
const STACK_BYTES: usize = 8 << 20;

fn bytes(items: &[Item]) -> usize {
    items
        .first()
        .zip(items.last())
        .map_or(0, |(first, last)| first.span.to(last.span).range().len())
}

fn is_node(item: &Item) -> bool {
    matches!(&item.kind, ItemKind::Block(block) if Role::of(&block.kind.text).is_some())
}

impl Gatherer<'_> {
    /// Adds each item to a definition.
    pub(super) fn items(&mut self, items: &[Item], into: &mut Definition) {
        let is_long = |run: &[Item]| run.len() > 1 && bytes(run) >= 4 * SHARE_BYTES;
        let may_share = is_long(items);
        for run in items.chunk_by(|one, next| may_share && is_node(one) && is_node(next)) {
            if is_long(run) {
                self.share_out(run, into);
            } else {
                run.iter().for_each(|item| self.item(item, into));
            }
        }
    }

    fn share_out(&mut self, nodes: &[Item], into: &mut Definition) {
        let (outer, comments, around) = (&self.reader, self.comments, self.around);
        let gather = |nodes: &[Item]| {
            let (mut declarations, mut offered) = (Declarations::default(), OrderedMap::default());
            let constant = |name: &str| outer.constant(name);
            let reader = Reader::new(outer.source, &constant);
            let mut gatherer =
                Gatherer::new(reader, comments, &mut declarations, &mut offered, around);
            let mut parent = Definition::new(into.kind.clone(), into.role, None, into.span);
            nodes.iter().for_each(|node| gatherer.item(node, &mut parent));
            (parent.children, gatherer.reader.diagnostics, declarations, offered)
        };
        let shares = nodes.par_chunks(nodes.len().div_ceil(bytes(nodes) / SHARE_BYTES));
        let shares: Vec<_> = shares
            .map(|nodes| stacker::maybe_grow(STACK_BYTES / 2, STACK_BYTES, || gather(nodes)))
            .collect();
        for (children, diagnostics, declarations, offered) in shares {
            into.children.extend(children);
            self.reader.diagnostics.extend(diagnostics);
            self.declarations.append(declarations);
            self.offered.extend(offered);
        }
    }
}
