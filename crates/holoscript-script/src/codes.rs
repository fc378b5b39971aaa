//! The diagnostics of handler code.

holoscript_syntax::codes! {
    /// A variable that was declared with `const` is assigned to. Declare it with `let`.
    ///
    /// ```holo
    /// object Lamp {
    ///   on_attach {
    ///     const watts = 40
    ///     watts = 60
    ///   }
    /// }
    /// ```
    ASSIGNMENT_TO_CONSTANT = Error "assignment-to-constant";

    /// `break` stands outside any loop or `switch`, or `continue` outside any loop. To leave a
    /// handler or a function, write `return`.
    ///
    /// ```holo
    /// object Lamp {
    ///   on_attach { break }
    /// }
    /// ```
    JUMP_OUTSIDE_LOOP = Error "jump-outside-loop";

    /// A variable is used above its `let` or `const`. The handler fails if it gets there. Move the
    /// declaration up.
    ///
    /// ```holo
    /// object Lamp {
    ///   on_attach {
    ///     log(watts)
    ///     let watts = 40
    ///   }
    /// }
    /// ```
    USED_BEFORE_DECLARATION = Warning "used-before-declaration";

    /// `Math`, `JSON` or another built-in has no such member. The handler fails if it gets there.
    ///
    /// ```holo
    /// object Lamp {
    ///   on_attach { log(Math.sqr(2)) }
    /// }
    /// ```
    UNKNOWN_BUILTIN = Warning "unknown-builtin";

    /// A handler holds something that has no meaning as code, such as a `key: value` line or a trait.
    /// The handler fails if it gets there. To set a property, write `this.key = value`.
    ///
    /// ```holo
    /// object Lamp {
    ///   on_sunset { intensity: 2 }
    /// }
    /// ```
    NOT_CODE = Warning "not-code";
}
