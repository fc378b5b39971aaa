//! The diagnostics that code raises only when it runs.

holoscript_syntax::codes! {
    /// A handler did something that cannot be done, such as reading a member of null, or threw an
    /// error that nothing caught. It is switched off for that object, and the world goes on.
    ///
    /// ```holo
    /// object Lamp {
    ///   state { owner: null }
    ///   on_attach { log(state.owner.name) }
    /// }
    /// ```
    HANDLER_FAILED = Error "handler-failed";

    /// A handler reached a name that this runtime does not have. Define it, or test for it first
    /// with `typeof name != "undefined"`.
    ///
    /// ```holo
    /// object Lamp {
    ///   on_attach { play_audio("click.ogg") }
    /// }
    /// ```
    UNDEFINED_NAME = Error "undefined-name";

    /// A handler went past a limit: 10,000,000 steps or 256 nested calls in one run of it, 64 MB in
    /// one string, list or map, 384 MB in all of a world's values, or the world's limit on nodes or on
    /// pending events and timers. A `catch` does not catch this. Look for a loop or a recursion that
    /// never ends, or spread the work over several ticks.
    ///
    /// ```holo
    /// object Lamp {
    ///   on_attach { while (true) {} }
    /// }
    /// ```
    HANDLER_LIMIT = Error "handler-limit";

    /// The condition of an `assert` does not hold. The message gives its operands and the clock.
    ///
    /// ```holo
    /// object Lamp {
    ///   on_attach { assert(this.position.y > 2) }
    /// }
    /// ```
    ASSERTION_FAILED = Error "assertion-failed";
}
