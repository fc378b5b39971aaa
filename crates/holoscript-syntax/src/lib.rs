//! The written form of HoloScript: tokens, the syntax tree, the parser and the formatter, and the
//! [`Diagnostic`] type that every later stage shares.

pub mod ast;
mod brackets;
pub mod codes;
mod diagnostic;
mod format;
mod lexer;
pub mod limits;
mod parser;
mod quantity;
mod source;
mod span;
mod strings;
mod token;
mod walk;

pub use diagnostic::{Code, Diagnostic, Edit, Fix, Severity, apply_fixes};
pub use format::format;
pub use lexer::{Tokens, tokenize};
pub use parser::{Parsed, parse, parse_at};
pub use quantity::{Dimension, Quantity, Unit};
pub use source::{Position, Source, Sources};
pub use span::Span;
pub use token::{Keyword, Token, TokenKind};
pub use walk::Element;
