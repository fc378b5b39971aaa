//! What can go wrong while a world runs, besides in its code.

holoscript_syntax::codes! {
    /// A trait could not do what it was asked while the world ran: it could not attach, or an event
    /// gave it a value that it cannot take. The world goes on without that, and the run exits 1.
    TRAIT_FAILED = Error "trait-failed";
}
