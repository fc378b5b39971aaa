//! The mistakes that can be made in writing a file down.

crate::codes! {
    /// The text does not follow the grammar here. The message says what could have come instead.
    ///
    /// ```holo
    /// object Crate { position: [0, 1, *] }
    /// ```
    SYNTAX = Error "syntax";

    /// A bracket is never closed, or closes nothing. Indentation decides which one is reported.
    ///
    /// ```holo
    /// world Yard {
    ///   object Crate {
    ///     position: [0, 1, 0]
    /// }
    /// ```
    UNBALANCED_BRACKET = Error "unbalanced-bracket";

    /// A string or a `/* */` comment has no end. Text of several lines goes in `"""` or backticks.
    ///
    /// ```holo
    /// object Sign { text: "Welcome }
    /// ```
    UNTERMINATED = Error "unterminated";

    /// A character that has no meaning outside strings and comments. Typographic quotes and
    /// full-width punctuation, which word processors and input methods put in, have a fix.
    ///
    /// ```holo
    /// object Sign { text: “Welcome” }
    /// ```
    STRAY_CHARACTER = Error "stray-character";

    /// Blocks are written with `<` and `>`, as HoloScript is sometimes quoted. The fix puts braces in.
    ///
    /// ```holo
    /// world < @weather < start_time: 8 > >
    /// ```
    ANGLE_BRACKETS = Error "angle-brackets";

    /// The source is past one of the limits on its size, its nesting, the length of a chain of
    /// operators or members, or the number of its nodes, particles, vertices or cells. The message
    /// names the limit. Split the file, or name the parts of the expression.
    LIMIT = Error "limit";
}
