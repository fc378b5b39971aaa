//! The parameters of the call that the cursor is in.

use holoscript_scene::Declared;

use super::cursor::Cursor;
use super::hover::{comment_above, parameters, signature};
use crate::analysis::{Analysis, Symbol};

pub(crate) struct Signature {
    pub(crate) label: String,
    /// Each is part of the label, in order.
    pub(crate) parameters: Vec<String>,
    pub(crate) active: usize,
    /// In Markdown.
    pub(crate) doc: String,
}

pub(crate) fn signature_at(analysis: &Analysis, offset: u32) -> Option<Signature> {
    let cursor = Cursor::new(analysis, offset)?;
    let mut calls = cursor.open().into_iter().filter(|open| cursor.before(open.index, 0) == "(");
    calls.by_ref().rev().find_map(|call| {
        let path = cursor.path_before(call.index);
        let (label, parameters, doc) =
            match analysis.resolve(&path, cursor.place, &cursor.locals).pop()?? {
                Symbol::Provided(known) => {
                    let inside = known.signature.split_once('(')?.1.strip_suffix(')')?;
                    let parameters = inside.split_terminator(", ").collect();
                    (known.signature.into(), parameters, known.doc.into())
                }
                Symbol::Declared(name, Declared::Function(routine)) => (
                    signature(analysis, &name, routine),
                    parameters(analysis, routine),
                    comment_above(analysis, routine.name_span),
                ),
                _ => return None,
            };
        let rest = parameters.iter().position(|name| name.starts_with("..."));
        let active = call.commas.min(rest.unwrap_or(usize::MAX));
        let parameters = parameters.into_iter().map(String::from).collect();
        Some(Signature { label, parameters, active, doc })
    })
}
