//! Tokens to a syntax tree. Parsing never fails: it gives a tree, and the mistakes that it met.

pub(crate) mod ahead;
mod expression;
mod item;
mod rules;
mod shares;
mod statement;

use chumsky::Parser;

use self::rules::{Failure, File, Problem};
use crate::ast::Item;
use crate::lexer::{Tokens, tokenize};
use crate::limits::MAX_CHAIN;
use crate::token::{Token, TokenKind};
use crate::{Diagnostic, Span, brackets, codes};

/// A file's tree, with what lies outside it.
#[derive(Clone, Debug)]
pub struct Parsed {
    /// The items at the top of the file.
    pub items: Vec<Item>,
    /// The comments, with their markers, in order.
    pub comments: Vec<Span>,
    /// The syntax errors, in order.
    pub diagnostics: Vec<Diagnostic>,
}

/// Parses a file that starts at offset 0.
pub fn parse(text: &str) -> Parsed {
    parse_at(text, 0)
}

/// Parses a file whose spans start at `base`: see [`Sources`](crate::Sources).
pub fn parse_at(text: &str, base: u32) -> Parsed {
    let Tokens { mut tokens, comments, mut diagnostics } = tokenize(text, base);
    let (mut items, mut errors) = parse_tokens(&tokens, text, base);
    if !errors.is_empty()
        && let Some(angles) = brackets::angles_to_braces(&mut tokens)
    {
        (items, errors) = parse_tokens(&tokens, text, base);
        errors.push(angles);
    }
    diagnostics.append(&mut errors);
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    Parsed { items, comments, diagnostics }
}

fn parse_tokens(tokens: &[Token], text: &str, base: u32) -> (Vec<Item>, Vec<Diagnostic>) {
    let file = File::new(text, base);
    let grammar = shares::long_list(&file, item::item(&file))
        .then_ignore(rules::token(TokenKind::End, "the end"));
    let (items, failures) = grammar.parse(tokens).into_output_errors();
    (
        items.unwrap_or_default(),
        failures.into_iter().map(|failure| describe(failure, tokens, &file)).collect(),
    )
}

fn describe(failure: Failure, tokens: &[Token], file: &File) -> Diagnostic {
    let index = tokens.len() - failure.left;
    let found = tokens[index];
    let what = match failure.problem {
        Problem::Expected(what) => what,
        Problem::TooDeep => return brackets::too_deep(found.span),
        Problem::TooLong => {
            let message = format!("this chain is longer than the limit of {MAX_CHAIN} steps");
            return codes::LIMIT.at(found.span, message).help("split it over several variables");
        }
    };
    let shown = |token: Token| file.text(token.span).chars().take(30).collect::<String>();
    let is_cut_short =
        found.span.range().is_empty() || found.starts_line && found.kind != TokenKind::Colon;
    let last = index.checked_sub(1).map(|last| tokens[last]);
    match last.filter(|last| {
        is_cut_short && matches!(last.kind, TokenKind::Colon | TokenKind::Dot | TokenKind::Equal)
    }) {
        Some(last) => codes::SYNTAX
            .at(last.span, format!("expected {what} after `{}`", shown(last)))
            .help(format!("add {what}")),
        None if found.span.range().is_empty() => codes::SYNTAX
            .at(found.span, format!("expected {what} here"))
            .help(format!("add {what}")),
        None => codes::SYNTAX
            .at(found.span, format!("expected {what}, found `{}`", shown(found)))
            .help(format!("remove it, or put {what} before it")),
    }
}
