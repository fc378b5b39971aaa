//! From a name to its definition.

use holoscript_syntax::Span;

use crate::analysis::{Analysis, Occurrence, Symbol};

/// Where the checker says that a name leads. For a blackboard and for a built-in consumer, that is the
/// hub which serves the node. Empty for a key and an event, whose definitions must be searched for.
pub(crate) fn definitions(analysis: &Analysis, found: &Occurrence) -> Vec<Span> {
    let hub = |board: &str| analysis.hub(found.node, board).map(|hub| hub.1.span);
    match (&found.symbol, found.symbol.home(analysis)) {
        (Symbol::Board(board), _) => hub(&board.name).into_iter().collect(),
        (Symbol::Key(set, _), None) if let crate::analysis::Owner::Board(board) = set.owner => {
            hub(&board.name).into_iter().collect()
        }
        (Symbol::Key(..), _) => Vec::new(),
        (Symbol::Trait(name), None) => {
            let reads = analysis.registry().get(name).into_iter().flat_map(|schema| &schema.reads);
            reads.filter_map(|read| hub(&read.board)).collect()
        }
        (_, home) => home.into_iter().collect(),
    }
}
