//! What the checker needs to know about a piece of code, found without running it.

use std::sync::Arc;

use holoscript_syntax::{Diagnostic, Span, ast};

use crate::resolve::resolve;

/// One handler, function or test.
#[derive(Clone, Debug)]
pub struct Code {
    /// The parentheses that hold its parameters.
    pub parameters: Option<ast::Body>,
    /// Its statements.
    pub body: Arc<[ast::Item]>,
    /// The whole definition.
    pub span: Span,
}

/// What [`analyse`] finds.
#[derive(Clone, Debug, Default)]
pub struct Analysis {
    /// What the code takes from outside itself, in source order.
    pub uses: Vec<Use>,
    /// The mistakes that show without knowing the world.
    pub diagnostics: Vec<Diagnostic>,
}

/// One occurrence of the first parameter, or of a name that is neither a local nor a built-in.
#[derive(Clone, Debug, PartialEq)]
pub struct Use {
    /// The name.
    pub name: ast::Name,
    /// Whether it is the code's first parameter.
    pub is_parameter: bool,
    /// The `.a.b` after it, up to the first index or call.
    pub members: Vec<ast::Name>,
    /// Whether that path, or something inside it, is assigned to.
    pub written: bool,
    /// Present if that path is called.
    pub call: Option<CallSite>,
    /// The string literal that the path is tested for equality with.
    pub compared: Option<Box<ast::Name>>,
}

/// What is known about a call before it runs.
#[derive(Clone, Debug, PartialEq)]
pub struct CallSite {
    /// The first argument, if it is a string literal.
    pub first_string: Option<ast::Name>,
}

/// Finds what `code` uses, and what is wrong with it in any world.
pub fn analyse(code: &Code) -> Analysis {
    let mut analysis = resolve(code).1;
    analysis.uses.sort_by_key(|found| found.name.span);
    analysis.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    analysis
}
