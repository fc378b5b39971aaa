//! The grammar of statements.

use chumsky::prelude::*;

use super::ahead::Ahead;
use super::expression::Expressions;
use super::item::{body, items};
use super::rules::*;
use crate::ast::{
    Binding, Body, Case, Expr, For, ForEach, If, Import, Item, ItemKind, Let, LetKeyword, Switch,
    Try, While,
};
use crate::token::TokenKind::*;
use crate::token::{Keyword, Token};

/// The rule for the statement that each keyword begins.
pub(super) fn statements<'a>(
    file: &'a File<'a>,
    expressions: &Expressions<'a>,
    item: Shared<'a, Item>,
) -> impl Fn(Keyword) -> Shared<'a, ItemKind> + Clone + use<'a> {
    let expression = expressions.whole.clone();
    let braces = body(file, item.clone());
    let lone = file.nested(item.clone()).map(|item| Body { span: item.span, items: [item].into() });
    let grammar = Grammar {
        file,
        condition: condition(expression.clone()),
        branch: branch(|next| next.is(BraceOpen), braces.clone(), lone).boxed(),
        pattern: expressions.atom.clone(),
        annotation: expressions.annotation.clone(),
        expression: expression.clone(),
        item: item.clone(),
        braces,
    };
    let has_value = |next: Ahead| {
        next.is_operand() && !next.get(0).starts_line && !next.is_keyword(Keyword::Else)
    };
    let a_return = seen().ignore_then(when(has_value, expression.clone())).map(ItemKind::Return);
    let export = seen().ignore_then(file.nested(item)).map(|item| ItemKind::Export(Box::new(item)));
    let rules = [
        (Keyword::If, grammar.conditional()),
        (Keyword::For, grammar.for_loop()),
        (Keyword::While, grammar.while_loop()),
        (Keyword::Do, grammar.do_loop()),
        (Keyword::Switch, grammar.switch()),
        (Keyword::Try, grammar.attempt()),
        (Keyword::Import, grammar.import()),
        (Keyword::Return, a_return.boxed()),
        (Keyword::Throw, seen().ignore_then(expression).map(ItemKind::Throw).boxed()),
        (Keyword::Export, export.boxed()),
        (Keyword::Break, seen().to(ItemKind::Break).boxed()),
        (Keyword::Continue, seen().to(ItemKind::Continue).boxed()),
    ];
    let declaration = grammar.declaration();
    move |keyword| {
        rules
            .iter()
            .find(|(word, _)| *word == keyword)
            .map_or(&declaration, |(_, rule)| rule)
            .clone()
    }
}

/// `(a)`, whatever follows it, or an expression with no parentheses around the whole.
fn condition<'a>(expression: Shared<'a, Expr>) -> Shared<'a, Expr> {
    let is_enclosed = |next: Ahead| {
        let beyond = next.skip(next.after(0));
        next.is(ParenOpen) && beyond.infix_operator().is_none() && !beyond.is(Dot)
    };
    branch(
        is_enclosed,
        expression.clone().delimited_by(seen(), token(ParenClose, "`)`")),
        expression,
    )
    .boxed()
}

fn let_keyword(token: &Token) -> Option<LetKeyword> {
    match token.keyword? {
        Keyword::Let => Some(LetKeyword::Let),
        Keyword::Const => Some(LetKeyword::Const),
        Keyword::Var => Some(LetKeyword::Var),
        _ => None,
    }
}

/// `rule`, if this keyword comes first.
fn after_word<'a, O: 'a>(keyword: Keyword, rule: impl Rule<'a, O>) -> impl Rule<'a, Option<O>> {
    when(move |next| next.is_keyword(keyword), seen().ignore_then(rule))
}

struct Grammar<'a> {
    file: &'a File<'a>,
    item: Shared<'a, Item>,
    expression: Shared<'a, Expr>,
    pattern: Shared<'a, Expr>,
    annotation: Shared<'a, Expr>,
    condition: Shared<'a, Expr>,
    braces: Shared<'a, Body>,
    /// Braces, or one statement.
    branch: Shared<'a, Body>,
}

impl<'a> Grammar<'a> {
    fn declaration(&self) -> Shared<'a, ItemKind> {
        let binding = (self.pattern.clone())
            .then(after(Colon, self.annotation.clone()))
            .then(after(Equal, self.expression.clone()))
            .map(|((pattern, annotation), value)| Binding { pattern, annotation, value })
            .boxed();
        let goes_on = |next: Ahead| {
            let beyond = next.get(next.after(1));
            next.is(Comma)
                && matches!(next.kind(1), Word | SquareOpen | BraceOpen)
                && (beyond.starts_line || matches!(beyond.kind, Equal | Comma | Semicolon))
        };
        seen()
            .then(binding.clone())
            .then(each(goes_on, seen().ignore_then(binding)))
            .map(|((word, first), mut bindings)| {
                bindings.insert(0, first);
                ItemKind::Let(Box::new(Let {
                    keyword: let_keyword(word).unwrap_or(LetKeyword::Let),
                    bindings,
                }))
            })
            .boxed()
    }

    fn conditional(&self) -> Shared<'a, ItemKind> {
        let ending =
            when(|next| next.is(Semicolon) && next.skip(1).is_keyword(Keyword::Else), seen());
        let arm = seen()
            .ignore_then(self.condition.clone())
            .then(self.branch.clone())
            .then_ignore(ending)
            .boxed();
        let is_else_if =
            |next: Ahead| next.is_keyword(Keyword::Else) && next.skip(1).is_keyword(Keyword::If);
        arm.clone()
            .then(chain(is_else_if, seen().ignore_then(arm)))
            .then(after_word(Keyword::Else, self.branch.clone()))
            .map(|((first, mut branches), otherwise)| {
                branches.insert(0, first);
                ItemKind::If(Box::new(If { branches, otherwise }))
            })
            .boxed()
    }

    fn for_loop(&self) -> Shared<'a, ItemKind> {
        let is_of = |token: &Token| matches!(token.keyword, Some(Keyword::In | Keyword::Of));
        let each_head = when(|next| let_keyword(next.get(0)).is_some(), seen().map(let_keyword))
            .then(self.pattern.clone())
            .then(token_if("`of` or `in`", is_of))
            .then(self.expression.clone())
            .boxed();
        let closing = token(ParenClose, "`)`");
        let for_each = branch(
            |next| next.is(ParenOpen),
            each_head.clone().delimited_by(seen(), closing.clone()),
            each_head,
        )
        .then(self.branch.clone())
        .map(|((((keyword, pattern), word), source), body)| {
            let is_in = word.keyword == Some(Keyword::In);
            ItemKind::ForEach(Box::new(ForEach {
                keyword: keyword.flatten(),
                pattern,
                is_in,
                source,
                body,
            }))
        });
        let semicolon = token(Semicolon, "`;`");
        let counted = when(|next| !next.is(Semicolon), self.item.clone())
            .then_ignore(semicolon.clone())
            .then(when(|next| !next.is(Semicolon), self.expression.clone()))
            .then_ignore(semicolon)
            .then(each(
                |next| !next.kind(0).is_closer(),
                self.expression.clone().then_ignore(after(Comma, empty())),
            ))
            .delimited_by(seen(), closing)
            .then(self.branch.clone())
            .map(|(((start, condition), step), body)| {
                ItemKind::For(Box::new(For { start, condition, step, body }))
            });
        let is_counted = move |next: Ahead| {
            let pattern = if let_keyword(next.get(1)).is_some() { 2 } else { 1 };
            next.is(ParenOpen) && !is_of(next.get(next.after(pattern)))
        };
        seen().ignore_then(branch(is_counted, counted.boxed(), for_each.boxed())).boxed()
    }

    fn while_loop(&self) -> Shared<'a, ItemKind> {
        seen()
            .ignore_then(self.condition.clone())
            .then(self.branch.clone())
            .map(|(condition, body)| {
                ItemKind::While(Box::new(While { condition, body, body_first: false }))
            })
            .boxed()
    }

    fn do_loop(&self) -> Shared<'a, ItemKind> {
        (self.braces.clone().delimited_by(seen(), seen()))
            .then(self.condition.clone())
            .map(|(body, condition)| {
                ItemKind::While(Box::new(While { condition, body, body_first: true }))
            })
            .boxed()
    }

    fn switch(&self) -> Shared<'a, ItemKind> {
        let is_label =
            |token: &Token| matches!(token.keyword, Some(Keyword::Case | Keyword::Default));
        let label = branch(
            |next| next.get(0).keyword == Some(Keyword::Case),
            seen().ignore_then(self.expression.clone()).map(Some),
            token_if("`case` or `default`", is_label).to(None),
        );
        let case = label
            .then_ignore(token(Colon, "`:`"))
            .then(items(self.file, self.item.clone(), move |next| is_label(next.get(0))))
            .map_with(|(value, items), extra| Case { value, items, span: span_of(extra.slice()) });
        seen()
            .ignore_then(self.condition.clone())
            .then(
                each(|next| !next.kind(0).is_closer(), case)
                    .delimited_by(token(BraceOpen, "`{`"), seen()),
            )
            .map(|(subject, cases)| ItemKind::Switch(Box::new(Switch { subject, cases })))
            .boxed()
    }

    fn attempt(&self) -> Shared<'a, ItemKind> {
        let file = self.file;
        let error = token(Word, "a name").map(|word| file.name(word));
        let error = error
            .then_ignore(after(Colon, self.annotation.clone()))
            .then_ignore(token(ParenClose, "`)`"));
        seen()
            .ignore_then(self.braces.clone())
            .then(after_word(Keyword::Catch, after(ParenOpen, error).then(self.braces.clone())))
            .then(after_word(Keyword::Finally, self.braces.clone()))
            .map(|((body, caught), finally)| {
                let (error, catch) = caught.unzip();
                ItemKind::Try(Box::new(Try { body, error: error.flatten(), catch, finally }))
            })
            .boxed()
    }

    fn import(&self) -> Shared<'a, ItemKind> {
        let file = self.file;
        let name = token_if("a name", |token| matches!(token.kind, Word | String | Trait))
            .map(|token| file.name(token));
        let chosen = name
            .clone()
            .then(after_word(Keyword::As, name.clone()))
            .then_ignore(after(Comma, empty()));
        let chosen = each(|next| !next.kind(0).is_closer(), chosen).delimited_by(seen(), seen());
        let whole = after(Star, token_if("`as`", |token| token.keyword == Some(Keyword::As)))
            .ignore_then(name.clone());
        let what = branch(
            |next| next.is(BraceOpen),
            chosen.map(|names| (Some(names), None)),
            whole.map(|name| (None, Some(name))),
        );
        let from = token_if("`from`", |token| token.keyword == Some(Keyword::From));
        seen()
            .ignore_then(when(|next| !next.is(String), what.then_ignore(from)))
            .then(token(String, "a path in quotes").map(|path| file.name(path)))
            .then(after_word(Keyword::As, name))
            .map(|((what, path), alias)| {
                let (names, namespace) = what.unwrap_or_default();
                ItemKind::Import(Box::new(Import { names, namespace: namespace.or(alias), path }))
            })
            .boxed()
    }
}
