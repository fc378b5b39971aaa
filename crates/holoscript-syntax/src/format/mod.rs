//! The formatter. It changes only white space, and never joins or splits a line: [`layout`] walks
//! the tree to say what each token is for, and [`printer`] writes the tokens and comments out.

mod layout;
mod page;
mod printer;
mod spacing;

use self::printer::Printer;
use crate::{Diagnostic, parse, tokenize};

/// A file in the one style, or its syntax errors.
///
/// The result has the same tree and the same comments, keeps a byte-order mark, and ends its lines
/// as the first line ended.
///
/// ```
/// let tidy = holoscript_syntax::format("object Lamp{@glowing(radius:2*3)}").unwrap();
/// assert_eq!(tidy, "object Lamp { @glowing(radius: 2 * 3) }\n");
/// ```
pub fn format(text: &str) -> Result<String, Vec<Diagnostic>> {
    let parsed = parse(text);
    if !parsed.diagnostics.is_empty() {
        return Err(parsed.diagnostics);
    }
    let tokens = tokenize(text, 0).tokens;
    let mut printer = Printer::new(text, &tokens, &parsed.comments);
    layout::items(&mut printer, &parsed.items);
    Ok(printer.finish())
}
