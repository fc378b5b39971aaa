//! Code with its names resolved. Each spelling of a thing has become one form, and like the syntax
//! tree it is only as deep as the source nests.

use holoscript_syntax::ast::{BinaryOp, UnaryOp};
use holoscript_syntax::{Diagnostic, Quantity, Span};
use smol_str::SmolStr;

/// One [`Code`](crate::Code), resolved.
pub(crate) struct Unit {
    pub function: Function,
    /// For each variable, whether an inner function uses it.
    pub captured: Vec<bool>,
}

/// A local variable, numbered across a whole [`Unit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variable(pub usize);

pub(crate) struct Function {
    /// These receive the arguments. Defaults and patterns are statements of the body.
    pub parameters: Vec<Variable>,
    /// Whether the last parameter takes the remaining arguments as a list.
    pub has_rest: bool,
    /// The variables of outer functions that it uses.
    pub captures: Vec<Variable>,
    pub body: Block,
    pub span: Span,
}

#[derive(Default)]
pub(crate) struct Block {
    /// The variables that begin anew each time that the block is entered.
    pub variables: Vec<Variable>,
    pub statements: Vec<Statement>,
}

pub(crate) enum Statement {
    Expr(Expr),
    Block(Block),
    If(Vec<(Expr, Block)>, Block),
    Loop(Box<Loop>),
    Each(Box<Each>),
    /// A subject and its cases. The case with no value is the default.
    Switch(Expr, Vec<(Option<Expr>, Vec<Statement>)>),
    Try(Box<Try>),
    Throw(Expr),
    Return(Expr),
    Break,
    Continue,
}

pub(crate) struct Loop {
    pub condition: Option<Expr>,
    pub body_first: bool,
    pub body: Block,
    /// The counters, of which closures keep each round's own copy.
    pub counters: Vec<Variable>,
    pub step: Vec<Expr>,
    pub span: Span,
}

pub(crate) struct Each {
    pub source: Expr,
    pub walk: Walk,
    /// Receives each element. Only the first statement of the body reads it.
    pub element: Variable,
    pub body: Block,
    pub span: Span,
}

/// What a loop takes from a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Walk {
    /// `for (const x of list)`.
    Values,
    /// `for (const key in map)`.
    Keys,
    /// `for x in source`: the keys of a map, and the values of anything else.
    Either,
}

pub(crate) struct Try {
    pub body: Block,
    /// What receives the error, and the block that handles it.
    pub catch: Option<(Variable, Block)>,
    pub finally: Option<Block>,
}

pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// Whether evaluating it may change a local variable.
    pub assigns: bool,
}

pub(crate) enum ExprKind {
    Null,
    Bool(bool),
    Number(Quantity),
    Text(SmolStr),
    Template(Vec<Expr>),
    Local(Variable),
    /// A name that is the host's to resolve.
    Global(SmolStr),
    /// An index into [`BUILTINS`](crate::BUILTINS).
    Builtin(usize),
    List(Vec<Expr>),
    /// An entry with no key is spread.
    Map(Vec<(Option<SmolStr>, Expr)>),
    /// `...a`, which occurs only in a list or among arguments.
    Spread(Box<Expr>),
    Function(Box<Function>),
    Chain(Box<Expr>, Vec<Link>),
    /// Never `await`, `new` or a spread.
    Unary(UnaryOp, Box<Expr>),
    Binary(Box<Expr>, Vec<(BinaryOp, Expr)>),
    Conditional(Box<[Expr; 3]>),
    /// Evaluates each, and gives the last.
    Sequence(Vec<Expr>),
    Assign(Box<Target>, Box<Expr>),
    /// `place += value`.
    Modify(BinaryOp, Box<[Expr; 2]>),
    Assert(Box<Assert>),
    /// What cannot run.
    Fail(Box<Diagnostic>),
}

pub(crate) struct Link {
    pub kind: LinkKind,
    pub optional: bool,
    pub span: Span,
}

pub(crate) enum LinkKind {
    Member(SmolStr),
    Index(Expr),
    Call(Vec<Expr>),
}

/// What a value can be assigned to.
pub(crate) enum Target {
    /// A local, a global, or a chain that ends in a member or an index.
    Place(Expr),
    /// `[a, b, ...rest]`.
    List(Vec<Target>, Option<Box<Target>>),
    /// `{ a, b: c, ...rest }`.
    Map(Vec<(SmolStr, Target)>, Option<Box<Target>>),
    /// `target = default`.
    Default(Box<Target>, Expr),
}

pub(crate) struct Assert {
    pub condition: Expr,
    pub message: Option<Expr>,
    /// The variables in which the condition leaves its operands, with their wording and places.
    pub operands: Vec<(Variable, String, Span)>,
}

impl Expr {
    /// An expression that changes no variable.
    pub(crate) fn plain(kind: ExprKind, span: Span) -> Self {
        Self { kind, span, assigns: false }
    }

    pub(crate) fn assign(target: Target, value: Expr, span: Span) -> Self {
        Self { kind: ExprKind::Assign(Box::new(target), Box::new(value)), span, assigns: true }
    }
}

/// Runs one level of a recursion over a tree, on a new stretch of stack if this one is nearly full.
pub fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 << 10, 1 << 20, level)
}
