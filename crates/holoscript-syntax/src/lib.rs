//! The written form of HoloScript: tokens, the syntax tree, the parser and the formatter, and the
//! [`Diagnostic`] type that every later stage shares.

pub mod ast;
mod diagnostic;
pub mod limits;
mod quantity;
mod source;
mod span;

pub use diagnostic::{Code, Diagnostic, Edit, Fix, Severity, apply_fixes};
pub use quantity::{Dimension, Quantity, Unit};
pub use source::{Position, Source, Sources};
pub use span::Span;
