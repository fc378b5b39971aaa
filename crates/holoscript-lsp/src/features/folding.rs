//! What an editor can fold away.

use holoscript_syntax::{Span, tokenize};

pub(crate) struct Fold {
    /// For brackets, from the opener to the last token before the closer, which then stays in sight.
    pub(crate) span: Span,
    pub(crate) is_comment: bool,
}

/// Each pair of brackets and each run of comments, in order, though many lie on one line.
pub(crate) fn folds(text: &str) -> Vec<Fold> {
    let file = tokenize(text, 0);
    let mut runs: Vec<Span> = Vec::new();
    for &comment in &file.comments {
        let before = text[..comment.start as usize].trim_end_matches([' ', '\t']);
        let Some(above) = before.strip_suffix('\n').or(before.is_empty().then_some("")) else {
            continue;
        };
        match runs.last_mut() {
            Some(run) if run.end as usize == above.trim_end_matches('\r').len() => {
                run.end = comment.end
            }
            _ => runs.push(comment),
        }
    }
    let mut folds: Vec<_> = runs.into_iter().map(|span| Fold { span, is_comment: true }).collect();
    for (index, opener) in file.tokens.iter().enumerate().filter(|(_, token)| token.reach > 0) {
        let closer = file.tokens[index + opener.reach as usize];
        let end = text[..closer.span.start as usize].trim_end().len() as u32;
        folds.push(Fold { span: Span::new(opener.span.start, end), is_comment: false });
    }
    folds.sort_by_key(|fold| fold.span.start);
    folds
}
