//! What an editor asks for, as plain functions of an analysed file and an offset.

pub(crate) mod colors;
pub(crate) mod completion;
mod cursor;
pub(crate) mod folding;
pub(crate) mod hints;
pub(crate) mod hover;
mod markdown;
pub(crate) mod navigation;
pub(crate) mod outline;
pub(crate) mod rename;
pub(crate) mod signature;

use holoscript_scene::Declared;

use crate::analysis::Symbol;

/// What a name is, as far as an editor's colours and icons tell names apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Trait,
    Key,
    Board,
    Event,
    Template,
    Node,
    Function,
    Variable,
    Keyword,
    Choice,
    File,
}

impl Class {
    pub(crate) fn of(symbol: &Symbol) -> Self {
        match symbol {
            Symbol::Trait(_) => Self::Trait,
            Symbol::Key(..) | Symbol::NodeKey(_) | Symbol::Declared(_, Declared::State(_)) => {
                Self::Key
            }
            Symbol::Board(_) => Self::Board,
            Symbol::Event(_) => Self::Event,
            Symbol::Template(_) => Self::Template,
            Symbol::Node(_) => Self::Node,
            Symbol::Declared(_, Declared::Function(_)) => Self::Function,
            Symbol::Provided(known) if known.signature.contains('(') => Self::Function,
            Symbol::Declared(..) | Symbol::Local(..) | Symbol::Provided(_) => Self::Variable,
            Symbol::Word(_) => Self::Keyword,
            Symbol::File(_) => Self::File,
        }
    }
}

fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

/// Whether the lexer reads `text` as one name that is not a keyword.
fn is_word(text: &str) -> bool {
    let tokens = holoscript_syntax::tokenize(text, 0).tokens;
    tokens.first().is_some_and(|first| {
        first.kind == holoscript_syntax::TokenKind::Word
            && first.keyword.is_none()
            && first.span.range() == (0..text.len())
    })
}
