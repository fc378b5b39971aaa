//! The syntax tree. It says how a file is written, not what it means: `object`, `state` and
//! `on_update` are all just [`Block`]s, and `{ ... }` is a [`Body`] whether it holds data or code.
//!
//! Chains (`a + b + c`, `a.b.c()`, `else if`) are flat lists, so the tree is only as deep as the
//! source nests, which [`MAX_NESTING`](crate::limits::MAX_NESTING) bounds. Recursion over it is safe.
#![allow(missing_docs, reason = "each type shows its syntax, which names its fields")]

use std::sync::Arc;

use serde::Serialize;
use smol_str::SmolStr;

use crate::{Quantity, Span};

/// A word, or the decoded text of a string, with its place.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Name {
    pub text: SmolStr,
    pub span: Span,
}

/// `{ items }`, or `( items )` after a trait or in a header. The span includes the brackets.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Body {
    /// Shared, so that a handler keeps its code without a copy.
    pub items: Arc<[Item]>,
    pub span: Span,
}

/// One entry of a file or a body. The span leaves out a `,` or `;` after it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Item {
    #[serde(flatten)]
    pub kind: ItemKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    Trait(Box<Trait>),
    Property(Property),
    Block(Box<Block>),
    /// `word expression+` on one line: `play_audio "x.ogg"`, `reads weather`, `set glow: 0.4`.
    Command(Box<Command>),
    /// An expression on its own. A bare `{ ... }` is one too.
    Expression(Expr),
    Let(Box<Let>),
    If(Box<If>),
    For(Box<For>),
    ForEach(Box<ForEach>),
    While(Box<While>),
    Switch(Box<Switch>),
    Try(Box<Try>),
    Throw(Expr),
    Return(Option<Expr>),
    Break,
    Continue,
    Import(Box<Import>),
    /// `export item`. It changes nothing: a file exports all that it defines.
    Export(Box<Item>),
    /// Text that could not be read. A diagnostic says why.
    Error,
}

/// `@name(arguments) values { body }`, or `@name: value`. The name leaves out the `@`; its span has it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Trait {
    pub name: Name,
    pub arguments: Option<Body>,
    pub values: Vec<Expr>,
    pub body: Option<Body>,
    pub span: Span,
}

/// `key: value`. The key of `a.b-c: 1` is the one name `a.b-c`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Property {
    pub key: Name,
    pub value: Expr,
}

/// `kind header { body }`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Block {
    pub kind: Name,
    pub header: Vec<HeaderPart>,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum HeaderPart {
    /// A word or a number.
    Word(Name),
    String(Name),
    /// `#id`, without the `#`.
    Id(Name),
    Trait(Box<Trait>),
    /// `( items )`: see [`Parameter::list`].
    Parentheses(Body),
    /// `: Type` after parentheses.
    Type(Box<Expr>),
    Dot(Span),
    /// `->`, `=>`, or the `:` of `on_click(e): { }`.
    Arrow(Span),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Command {
    pub name: Name,
    pub arguments: Vec<Expr>,
}

/// `let a = 1, b`, and the same with `const` or `var`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Let {
    pub keyword: LetKeyword,
    pub bindings: Vec<Binding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LetKeyword {
    Let,
    Const,
    Var,
}

/// `pattern: Type = value`. A pattern is a name, or a list or body of patterns.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Binding {
    pub pattern: Expr,
    pub annotation: Option<Expr>,
    pub value: Option<Expr>,
}

/// `if a {} else if b {} else {}`. A branch without braces is a body of one item, with its span.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct If {
    pub branches: Vec<(Expr, Body)>,
    pub otherwise: Option<Body>,
}

/// `for (start; condition; step) body`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct For {
    pub start: Option<Item>,
    pub condition: Option<Expr>,
    pub step: Vec<Expr>,
    pub body: Body,
}

/// `for (const x of list) body`, `for (const key in map) body` and `for x in list {}`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ForEach {
    pub keyword: Option<LetKeyword>,
    pub pattern: Expr,
    /// Written with `in`, not `of`.
    pub is_in: bool,
    pub source: Expr,
    pub body: Body,
}

/// `while condition body`, or `do body while condition`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct While {
    pub condition: Expr,
    pub body: Body,
    pub body_first: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Switch {
    pub subject: Expr,
    pub cases: Vec<Case>,
}

/// `case value: items`, or `default: items`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Case {
    pub value: Option<Expr>,
    pub items: Vec<Item>,
    pub span: Span,
}

/// `try {} catch (error) {} finally {}`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Try {
    pub body: Body,
    pub error: Option<Name>,
    pub catch: Option<Body>,
    pub finally: Option<Body>,
}

/// `import "path"`, `import { a, b as c } from "path"` and `import * as name from "path"`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Import {
    /// Each chosen name, with the name that it takes here if that differs. None means all.
    pub names: Option<Vec<(Name, Option<Name>)>>,
    /// The name given to the whole file.
    pub namespace: Option<Name>,
    pub path: Name,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Expr {
    #[serde(flatten)]
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ExprKind {
    /// `null` or `undefined`.
    Null,
    Bool(bool),
    Number(Quantity),
    String(SmolStr),
    /// `#ff8800` or any other `#word`, with its `#`.
    Color(SmolStr),
    /// A string in backticks: its text as [`ExprKind::String`]s, between the values of its `${}`.
    Template(Vec<Expr>),
    /// A variable, `this`, or a bare choice.
    Name(SmolStr),
    List(Vec<Expr>),
    /// A map, or the code of `on_x: { ... }`.
    Body(Body),
    /// `(a)`, or the tuple `(a, b)`.
    Parentheses(Vec<Expr>),
    Trait(Box<Trait>),
    /// `key: value` among the arguments of a call or a command.
    Named(Box<Property>),
    /// `a => b`, `(a) => {}` or `function name(a) {}`.
    Function(Box<Function>),
    /// A value, then members, indexes and calls: `a.b[0](c)`.
    Chain(Box<Expr>, Vec<Link>),
    Unary(UnaryOp, Box<Expr>),
    /// Operators of one precedence, applied from left to right. `a ** b ** c` nests to the right.
    Binary(Box<Expr>, Vec<(BinaryOp, Expr)>),
    /// `condition ? a : b`.
    Conditional(Box<[Expr; 3]>),
    /// `target = value`, or with an operator, `target += value`.
    Assign(Option<BinaryOp>, Box<[Expr; 2]>),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Function {
    pub name: Option<Name>,
    /// See [`Parameter::list`].
    pub parameters: Body,
    pub annotation: Option<Expr>,
    /// An [`ExprKind::Body`] of statements, or else the value to return.
    pub body: Expr,
}

/// One step of an [`ExprKind::Chain`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Link {
    #[serde(flatten)]
    pub kind: LinkKind,
    /// Written after `?.`.
    pub optional: bool,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkKind {
    Member(Name),
    Index(Expr),
    Call(Vec<Expr>),
    /// The `<string>` of `array<string>`, or, empty, the `[]` of `string[]`.
    TypeArguments(Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum UnaryOp {
    Negate,
    Plus,
    Not,
    BitNot,
    Typeof,
    Delete,
    Await,
    /// Its operand is the whole chain: `new Map().size` is `New(Map().size)`.
    New,
    /// `...a`.
    Spread,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BinaryOp {
    /// `a -> b` or `a => b`: a pair in data, with no meaning in code.
    MapsTo,
    Coalesce,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    NotEqual,
    StrictEqual,
    StrictNotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    Instanceof,
    /// `value as Type`.
    As,
    /// `0..10`, which leaves out its end.
    Range,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

impl BinaryOp {
    /// The higher, the tighter it binds.
    pub(crate) fn precedence(self) -> u8 {
        use BinaryOp::*;
        match self {
            MapsTo => 0,
            Coalesce => 1,
            Or => 2,
            And => 3,
            BitOr => 4,
            BitXor => 5,
            BitAnd => 6,
            Equal | NotEqual | StrictEqual | StrictNotEqual => 7,
            Less | LessOrEqual | Greater | GreaterOrEqual | In | Instanceof | As => 8,
            Range => 9,
            ShiftLeft | ShiftRight | ShiftRightUnsigned => 10,
            Add | Subtract => 11,
            Multiply | Divide | Remainder => 12,
            Power => 13,
        }
    }
}

/// One parameter of a function or a handler.
#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    pub pattern: Pattern<'a>,
    pub default: Option<&'a Expr>,
    /// Written `...name`.
    pub rest: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Pattern<'a> {
    Name(&'a str, Span),
    /// A list or body of patterns.
    Destructure(&'a Expr),
}

impl<'a> Parameter<'a> {
    /// Reads parentheses as parameters: `a`, `a = 1`, `a: Type`, `a: Type = 1`, `...a`, `{ a, b }`
    /// and `[a, b]`. An item that is none of these, such as the string in `on_event("x", e)`, is left out.
    pub fn list(parentheses: &'a Body) -> impl Iterator<Item = Self> {
        parentheses.items.iter().filter_map(|item| {
            let split = |expr: &'a Expr| match &expr.kind {
                ExprKind::Assign(None, sides) => (&sides[0], Some(&sides[1])),
                _ => (expr, None),
            };
            let (target, default) = match &item.kind {
                ItemKind::Property(Property { key, value }) => {
                    let pattern = Pattern::Name(&key.text, key.span);
                    return Some(Self { pattern, default: split(value).1, rest: false });
                }
                ItemKind::Expression(expr) => split(expr),
                _ => return None,
            };
            let (target, rest) = match &target.kind {
                ExprKind::Unary(UnaryOp::Spread, inner) => (&**inner, true),
                _ => (target, false),
            };
            let pattern = match &target.kind {
                ExprKind::Name(name) => Pattern::Name(name, target.span),
                ExprKind::List(_) | ExprKind::Body(_) => Pattern::Destructure(target),
                _ => return None,
            };
            Some(Self { pattern, default, rest })
        })
    }
}

impl Block {
    /// The last parentheses of the header, which hold a function's or a handler's parameters.
    pub fn parentheses(&self) -> Option<&Body> {
        self.header.iter().rev().find_map(|part| match part {
            HeaderPart::Parentheses(body) => Some(body),
            _ => None,
        })
    }

    /// The name of `function f() {}`, `action f() {}` and `method f() {}`, with or without `async`.
    pub fn function_name(&self) -> Option<&Name> {
        let is_keyword =
            |word: &Name| matches!(&*word.text, "function" | "action" | "method" | "fn");
        let header = match &self.header[..] {
            [HeaderPart::Word(keyword), rest @ ..]
                if self.kind.text == "async" && is_keyword(keyword) =>
            {
                rest
            }
            header if is_keyword(&self.kind) || self.kind.text == "async" => header,
            _ => return None,
        };
        match header {
            [HeaderPart::Word(name) | HeaderPart::String(name), HeaderPart::Parentheses(_), ..] => {
                Some(name)
            }
            [HeaderPart::Word(name)] if self.kind.text == "function" => Some(name),
            _ => None,
        }
    }
}
