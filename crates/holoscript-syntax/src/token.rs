//! The kinds of token, as logos recognises them.

use logos::Logos;

use crate::Span;
use crate::lexer::{self, Scanner};

/// What a token is.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(extras = Scanner)]
#[logos(skip r"[ \t\x0C\u{A0}\u{2000}-\u{200B}\u{202F}\u{205F}\u{3000}\u{FEFF}]+")]
// A letter of any script: all beyond ASCII but spaces, punctuation, arrows and other symbols.
#[logos(subpattern letter = r"[A-Za-z_$\u{B5}\u{C0}-\u{D6}\u{D8}-\u{F6}\u{F8}-\u{1FFF}\u{200C}\u{200D}\u{2C00}-\u{2FFF}\u{3005}-\u{3007}\u{3040}-\u{FEFC}\u{FF21}-\u{FF3A}\u{FF41}-\u{FF5A}\u{FF66}-\u{10FFFF}]")]
#[logos(subpattern tail = r"((?&letter)|[0-9])")]
#[allow(missing_docs, reason = "each pattern shows its token")]
pub enum TokenKind {
    #[regex(r"(?&letter)(?&tail)*")]
    Word,
    #[regex(r"([0-9]+(_[0-9]+)*(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]+)?", lexer::unit)]
    Number,
    #[regex(r#"["']"#, lexer::string)]
    String,
    /// `@name`.
    #[regex(r"@(?&tail)+(-(?&tail)+)*")]
    Trait,
    /// `#word`.
    #[regex(r"#(?&tail)+(-(?&letter)(?&tail)*)*")]
    Hash,
    #[token("`")]
    TemplateOpen,
    TemplateText,
    /// `${` in a template.
    HoleOpen,
    TemplateClose,

    #[token("{")]
    BraceOpen,
    #[token("}")]
    BraceClose,
    #[token("(")]
    ParenOpen,
    #[token(")")]
    ParenClose,
    #[token("[")]
    SquareOpen,
    #[token("]")]
    SquareClose,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token(":")]
    Colon,
    #[token(".")]
    Dot,
    #[token("..")]
    DotDot,
    #[token("...")]
    Ellipsis,
    #[token("?")]
    Question,
    #[token("?.")]
    QuestionDot,
    #[token("??")]
    Coalesce,
    #[token("->")]
    #[token("→")]
    ThinArrow,
    #[token("=>")]
    FatArrow,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("**")]
    StarStar,
    #[token("/")]
    Slash,
    #[token("%")]
    Percent,
    #[token("++")]
    PlusPlus,
    #[token("--")]
    MinusMinus,
    #[token("!")]
    Bang,
    #[token("~")]
    Tilde,
    #[token("&")]
    Ampersand,
    #[token("&&")]
    AndAnd,
    #[token("|")]
    Bar,
    #[token("||")]
    BarBar,
    #[token("^")]
    Caret,
    #[token("<")]
    Less,
    #[token("<=")]
    LessEqual,
    #[token("<<")]
    LessLess,
    /// `>>` is two of these, since it may also close `a<b<c>>`.
    #[token(">")]
    Greater,
    #[token(">=")]
    GreaterEqual,
    #[token("==")]
    EqualEqual,
    #[token("!=")]
    BangEqual,
    #[token("===")]
    EqualEqualEqual,
    #[token("!==")]
    BangEqualEqual,
    #[token("=")]
    Equal,
    /// An operator followed by `=`.
    #[regex(r"([-+*/%&|^]|\*\*|&&|\|\||\?\?|<<|>>|>>>)=")]
    OperatorEqual,

    #[regex(r"[\r\n][\r\n\t ]*")]
    LineBreak,
    #[token("//", lexer::rest_of_line)]
    #[token("#", lexer::hash_comment)]
    #[token("/*", lexer::block_comment)]
    Comment,
    /// Follows the last token.
    End,
}

impl TokenKind {
    /// The token that closes this one, if it opens a bracket.
    pub fn closer(self) -> Option<Self> {
        match self {
            Self::BraceOpen | Self::HoleOpen => Some(Self::BraceClose),
            Self::ParenOpen => Some(Self::ParenClose),
            Self::SquareOpen => Some(Self::SquareClose),
            Self::TemplateOpen => Some(Self::TemplateClose),
            _ => None,
        }
    }

    /// Whether it closes a bracket, or the file.
    pub fn is_closer(self) -> bool {
        matches!(
            self,
            Self::BraceClose
                | Self::ParenClose
                | Self::SquareClose
                | Self::TemplateClose
                | Self::End
        )
    }
}

macro_rules! keywords {
    ($($keyword:ident = $($text:literal)|+,)+) => {
        /// A word that has a meaning in some places. None is reserved as a key or as a block's kind.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs, reason = "each is its word")]
        pub enum Keyword { $($keyword),+ }

        impl Keyword {
            pub(crate) fn of(word: &str) -> Option<Self> {
                match word {
                    $($($text)|+ => Some(Self::$keyword),)+
                    _ => None,
                }
            }
        }
    };
}

keywords! {
    And = "and", As = "as", Async = "async", Await = "await", Break = "break", Case = "case",
    Catch = "catch", Const = "const", Continue = "continue", Default = "default", Delete = "delete",
    Do = "do", Else = "else", Export = "export", False = "false" | "False" | "FALSE",
    Finally = "finally", For = "for", From = "from", Function = "function", If = "if",
    Import = "import", In = "in", Instanceof = "instanceof", Let = "let", New = "new", Not = "not",
    Null = "null" | "undefined", Of = "of", Or = "or", Return = "return", Switch = "switch",
    Throw = "throw", True = "true" | "True" | "TRUE", Try = "try", Typeof = "typeof", Var = "var",
    While = "while",
}

/// A token, and how it stands to its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// Which keyword it is, if it is one.
    pub keyword: Option<Keyword>,
    /// A line break comes before it.
    pub starts_line: bool,
    /// Nothing lies between it and the token before.
    pub joined: bool,
    /// For an opening bracket, how many tokens further on its closer is. Otherwise 0.
    pub reach: u32,
    /// Its text. A bracket that was missing has an empty span.
    pub span: Span,
}
